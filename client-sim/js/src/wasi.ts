// The few system calls that the core makes everywhere. Each gives 0, or an errno.
import { type Core, decode, type Functions, type Pointer } from "./core.js";

export const WASI = "wasi_snapshot_preview1";

export interface Platform {
  fillRandomly(bytes: Uint8Array): void;
  /** Gives how many bytes it took. */
  write(descriptor: number, bytes: Uint8Array): number;
}

/** Gives each buffer of an iovec array to `move`, and stores how many bytes that moved. */
export function transfer(
  core: Core,
  [vectors, count, moved]: readonly [Pointer, number, Pointer],
  move: (bytes: Uint8Array) => number,
): number {
  let total = 0;
  for (const vector = core.struct(vectors); count > 0; count--) {
    const bytes = vector.bytes();
    const size = bytes.length > 0 ? move(bytes) : 0;
    total += size;
    if (size < bytes.length) break;
  }
  core.words(moved, 1).set([total]);
  return 0;
}

export function writeU64(core: Core, at: Pointer, value: number): number {
  core.words(at, 2).set([value % 2 ** 32, value / 2 ** 32]);
  return 0;
}

/** The core writes only to complain, unless it is a worker. */
export function writeToConsole(_descriptor: number, bytes: Uint8Array): number {
  console.error(decode(bytes));
  return bytes.length;
}

export function systemCalls(core: Core, platform: Platform): Functions {
  return {
    // The core takes a time near zero to mean never, so the clock starts an hour on.
    clock_time_get: (_clock: number, _precision: bigint, at: Pointer) =>
      writeU64(core, at, Math.floor((performance.now() + 3600e3) * 1e6)),
    random_get: (at: Pointer, size: number) => {
      platform.fillRandomly(core.bytes(at, size));
      return 0;
    },
    fd_write: (descriptor: number, ...rest: [Pointer, number, Pointer]) =>
      transfer(core, rest, (bytes) => platform.write(descriptor, bytes)),
  };
}
