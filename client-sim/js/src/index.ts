// The package in a browser. node.ts has the same for Node.
import { type Client, type ClientOptions, CoreClient } from "./client.js";
import type { Game } from "./game.js";
import { type Replay, type ReplayOptions, startReplay } from "./replay.js";
import { type Platform, writeToConsole } from "./wasi.js";

export type { Client, ClientOptions, ClientState, ClientStatus, CueStage } from "./client.js";
export * from "./game.js";
export type { Replay, ReplayOptions, ReplayStatus } from "./replay.js";
export { SnapshotReader, SnapshotWriter } from "./snapshot.js";

const platform: Platform = {
  fillRandomly: (bytes) => crypto.getRandomValues(bytes),
  write: writeToConsole,
};

/** Starts to connect, and does not wait for the server. Rejects options that cannot work. */
export async function connect<State>(
  game: Game<State, unknown>,
  options: ClientOptions,
): Promise<Client<State>> {
  return new CoreClient(game, WebSocket).open(platform, options);
}

/** Gives the replay in a `.lsr` file, at frame 0. A damaged one plays as far as it is sound. */
export function openReplay<State>(
  game: Game<State, unknown>,
  file: Uint8Array | ArrayBuffer,
  options: ReplayOptions = {},
): Promise<Replay<State>> {
  return startReplay(platform, game, file, options);
}

/**
 * If Lockstep started this program for `--game`, runs its matches and then exits the process.
 * Anywhere else it does nothing, so the same file can go on to be the client.
 */
export const referee: <State>(game: Game<State, unknown>) => Promise<void> = () =>
  Promise.resolve();
