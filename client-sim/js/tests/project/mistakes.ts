// What a programmer is told about each mistake. It takes a replay of tally's "fatal" world.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { connect, type Game, openReplay, SnapshotReader, SnapshotWriter } from "lockstep-netcode";

import { coins } from "./coins.js";
import { tally } from "./tally.js";

const file = await readFile(process.argv[2]);
const server = "127.0.0.1:1"; // every client here is closed before it connects
const altered = (changes: object) => ({ ...tally, ...changes }) as Game<unknown, unknown>;

for (const [options, message] of [
  [{}, /give a ticket, or a server/],
  [{ server: "https://example.com/" }, /is not an address/],
  [{ server, name: "a\0b" }, /NUL character/],
  [{ server, serverKey: "12" }, /64 hex digits/],
  [{ ticket: "lst1.AAAA" }, /damaged or cut short/],
  [{ server, rollbackFrames: 1.5 }, /rollbackFrames is 1.5; use a whole number from 0 to 32/],
  [{ server, buffer: 61 }, /buffer is 61/],
  [{ server, content: new TextEncoder().encode("broken") }, /the level is broken/],
] as const) {
  await assert.rejects(connect(tally, options), message);
}

for (const [changes, message] of [
  [{ step: undefined }, /has no step/],
  [{ schema: undefined }, /has no save/],
  [{ save: () => undefined }, /has no load/],
  [{ rules: -1 }, /rules is -1/],
  [{ name: "" }, /name must be/],
  [{ schema: { match: { fields: { frames: "float" } } } }, /schema.match.fields.frames is "float"/],
  [{ schema: { match: { fields: { framse: "int" } } } }, /match.framse is undefined/],
  [{ schema: { player: { rows: 3, fields: { x: "int" } } } }, /player must be an array of 3 rows/],
  [{ create: () => undefined }, /create gave no state/],
] as const) {
  await assert.rejects(openReplay(altered(changes), file), message);
}
await assert.rejects(openReplay(tally, new ArrayBuffer(40)), /not a Lockstep replay/);
await assert.rejects(openReplay(coins, file), /tally/);

const client = await connect(tally, { server });
assert.throws(() => client.update([1, 2, 3]), /has 3 words, but the game takes 2/);
assert.throws(() => client.update(0.5), /an input is 0.5/);
assert.throws(() => client.command("x".repeat(2001)), /size is 2001/);
assert.equal(client.command("too early"), false);
client.close();
client.close();
assert.throws(() => client.update(), /has been closed/);

// A callback's exception is the caller's, and harms nothing. A hook's ends the replay.
const replay = await openReplay(tally, file, {
  onFrame: ({ number }) => number === 2 && replay.step(),
});
assert.throws(() => replay.advance(0.1), /cannot be called from a callback/);
assert.equal(replay.status.frame, 6);
const broken = await openReplay(altered({ step: () => assert.fail("a bug") }), file);
assert.throws(() => broken.advance(1), /a bug/);
assert.throws(() => broken.step(), /cannot go on/);

// The frame that killed the referee is left out.
assert.equal(replay.advance(1), false);
assert.equal(replay.status.frame, 19);
assert.match(replay.status.message, /failed on the server/);

const global = altered({ usesGlobals: true });
const first = await openReplay(global, file);
await assert.rejects(openReplay(global, file), /uses globals/);
first.close();
(await openReplay(global, file)).close();

// A game's own save and load, through which a seek goes back.
const byHand = await openReplay(
  {
    ...tally,
    save({ match }, snapshot) {
      snapshot.int(match.frames);
      snapshot.bytes(new Uint8Array(100_000));
    },
    load({ match }, snapshot) {
      match.frames = snapshot.unsigned();
      snapshot.bytes(100_000);
    },
  },
  file,
);
assert.ok(byHand.seek(10) && byHand.seek(3));
assert.equal(byHand.match?.match.frames, 3);
assert.throws(() => {
  new SnapshotWriter().int(NaN);
}, /cannot save NaN/);
assert.throws(() => new SnapshotReader(new Uint8Array(3)).int(), /cut short/);
