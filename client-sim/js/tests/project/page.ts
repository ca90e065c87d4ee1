// Plays coins in a browser. The query has the client's options.
import { connect } from "lockstep-netcode";

import { chase, coins } from "./coins.js";

const query = Object.fromEntries(new URLSearchParams(location.search));
const client = await connect(coins, query);
Object.assign(globalThis, { client });

// As in a hidden tab, which gets no animation frames.
const isHidden = () => query.hide && client.status.frame >= Number(query.hide);

while (!isHidden()) {
  await new Promise(requestAnimationFrame);
  const { match, status } = client;
  client.update(match ? chase(match.board, match.player[status.seat]) : 0);
}
