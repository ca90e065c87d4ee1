#!/usr/bin/env node
// Tally's referee, and the clients that the tests run. Each prints what it saw, as JSON.
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";

import { type ClientOptions, connect, openReplay, referee } from "lockstep-netcode";

import { counts, tally } from "./tally.js";

await referee(tally);

async function play(options: ClientOptions & { cheat?: boolean; lingerAt?: number }) {
  const seen = { frames: 0, cues: 0, cue: "", sent: 0, ahead: 0, depth: 0, drewAhead: false };
  const stages = { predicted: 0, confirmed: 0, cancelled: 0 };
  const client = await connect(tally, {
    ...options,
    onFrame: () => seen.frames++,
    onCue({ kind, value, frame }) {
      seen.cues++;
      seen.cue = frame === client.status.frame ? `${kind} ${value}` : "of another frame";
    },
    onPredictedCue: options.rollbackFrames ? (_, __, stage) => stages[stage]++ : undefined,
  });
  let pose;
  for (let turn = 0; !["ended", "failed"].includes(client.status.state); turn++) {
    // A room that waits for its players so cannot end before a test has had it resumed.
    const lingers =
      client.status.epoch === 0 && client.status.frame >= (options.lingerAt ?? Infinity);
    await setTimeout(lingers ? 400 : 4);
    client.update([(turn >> 3) & 1, 500 + Math.max(client.status.seat, 0)]);
    const { status, match, predictedMatch } = client;
    if (!match || !predictedMatch) continue;
    if (status.frame > 0 && seen.sent === 0 && client.command(new Uint8Array(2000)))
      seen.sent = 2000;
    if (options.cheat && status.frame > 30 && status.desyncs === 0) match.player[0].bytes[1] = 99;
    seen.ahead = Math.max(seen.ahead, status.predictedFrames);
    seen.depth = Math.max(seen.depth, status.rollbackDepth);
    seen.drewAhead ||= predictedMatch.match.frames > match.match.frames;
    pose = client.pose ?? pose;
  }
  const match = client.match && tally.result?.(client.match);
  client.close();
  return { ...client.status, ...seen, stages, pose, match };
}

async function watch(path: string) {
  const seen = { frames: 0, cues: 0 };
  const replay = await openReplay(tally, await readFile(path), {
    onFrame: () => seen.frames++,
    onCue: () => seen.cues++,
  });
  replay.advance(1.01);
  replay.step();
  const reached = replay.match?.match.frames;
  replay.seek(200);
  replay.seek(0);
  while (replay.advance(0.3));
  const end = { ...replay.status, match: replay.match && tally.result?.(replay.match) };
  replay.close();
  return { ...seen, ...end, reached };
}

const [verb, ...words] = process.argv.slice(2);
const reports = await Promise.all<object>(
  words.map((word) => (verb === "play" ? play(JSON.parse(word) as ClientOptions) : watch(word))),
);
for (const report of reports) console.log(JSON.stringify({ ...report, ...counts }));
