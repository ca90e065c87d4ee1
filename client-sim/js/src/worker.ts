// Runs the C worker on this process's own descriptors. It blocks, so Node's loop stands still.
import { fstatSync, readSync, writeSync } from "node:fs";
import { inspect } from "node:util";

import { Binding } from "./binding.js";
import { Core, type Functions, type Pointer } from "./core.js";
import type { Game } from "./game.js";
import { type Platform, systemCalls, transfer, WASI, writeU64 } from "./wasi.js";

const FILESTAT_SIZE_AT = 32;

/** A file that the worker takes to be mapped, and in which its parent reads what it is doing. */
class SharedFile {
  #mapping: { descriptor: number; at: Pointer; size: number } | undefined;

  constructor(private readonly core: Core) {}

  map(descriptor: number, at: Pointer, size: number): void {
    this.#mapping = { descriptor, at, size };
  }

  /** The same functions, each of which first brings the file up to date. */
  writtenBefore(functions: Functions): Functions {
    const wrap =
      (call: Functions[string]) =>
      (...args: never[]) => {
        if (this.#mapping) {
          const { descriptor, at, size } = this.#mapping;
          writeSync(descriptor, this.core.bytes(at, size), 0, size, 0);
        }
        return call(...args);
      };
    return Object.fromEntries(Object.entries(functions).map(([name, call]) => [name, wrap(call)]));
  }
}

/** The parent quotes a worker's last line, so that one says what went wrong. */
function printStack(error: unknown): void {
  const trace = inspect(error).replace(/^ +at .*wasm:\/\/.*\n?/gm, "");
  writeSync(2, `${trace.trimEnd()}\n${String(error)}\n`);
}

async function start(platform: Platform, game: Game<unknown, unknown>): Promise<Core> {
  const core = new Core();
  const binding = new Binding(core, game, printStack);
  const activity = new SharedFile(core);
  await core.start({
    game: activity.writtenBefore(binding.hooks()),
    system: {
      map: (descriptor: number, at: Pointer, size: number, shared: number) => {
        readSync(descriptor, core.bytes(at, size), 0, size, 0);
        if (shared) activity.map(descriptor, at, size);
      },
    },
    [WASI]: {
      ...systemCalls(core, { ...platform, write: writeSync }),
      ...activity.writtenBefore({
        fd_read: (descriptor: number, ...rest: [Pointer, number, Pointer]) =>
          transfer(core, rest, (bytes) => readSync(descriptor, bytes)),
      }),
      fd_filestat_get: (descriptor: number, at: Pointer) =>
        writeU64(core, at + FILESTAT_SIZE_AT, fstatSync(descriptor).size),
    },
  });
  binding.describe();
  return core;
}

/** Gives the status to exit with. */
export async function serve(platform: Platform, game: Game<unknown, unknown>): Promise<number> {
  try {
    return (await start(platform, game)).exports.worker_main();
  } catch (error) {
    printStack(error);
    return 1;
  }
}
