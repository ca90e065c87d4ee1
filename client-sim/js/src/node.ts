// The package in Node. Its types are index.ts's.
import { webcrypto } from "node:crypto";

import { CoreClient } from "./client.js";
import type * as browser from "./index.js";
import { startReplay } from "./replay.js";
import type { SocketClass } from "./socket.js";
import { type Platform, writeToConsole } from "./wasi.js";
import { serve } from "./worker.js";

export * from "./index.js";

const platform: Platform = {
  fillRandomly: (bytes) => webcrypto.getRandomValues(bytes),
  write: writeToConsole,
};

export const connect: typeof browser.connect = async (game, options) => {
  // Only now, since a referee starts sooner without it.
  const { WebSocket } = await import("ws");
  return new CoreClient(game, WebSocket as unknown as SocketClass).open(platform, options);
};

export const openReplay: typeof browser.openReplay = (game, file, options) =>
  startReplay(platform, game, file, options ?? {});

export const referee: typeof browser.referee = async (game) => {
  if (process.env.LOCKSTEP_WORKER === undefined) return;
  process.exit(await serve(platform, game));
};
