#!/usr/bin/env node
// crowd.js SERVER COUNT: that many players of coins, who draw 60 frames a second until it is killed.
import { connect } from "lockstep-netcode";

import { chase, coins } from "./coins.js";

const [server, count] = process.argv.slice(2);
for (let player = 0; player < Number(count); player++) {
  const client = await connect(coins, { server });
  setInterval(() => {
    const { match, status } = client;
    client.update(match ? chase(match.board, match.player[status.seat]) : 0);
  }, 1000 / 60);
}
