// One instance of the C core, and its memory. ../wasm/ has the other side of all this.
import base64 from "./wasm.js";

/** An address in the core's memory; 0 is NULL. */
export type Pointer = number;

/** A C `bool` comes back as 0 or 1. */
interface Exports {
  readonly memory: WebAssembly.Memory;
  _initialize(): void;
  allocate(size: number): Pointer;
  release(memory: Pointer): void;
  sink_write(sink: Pointer, data: Pointer, size: number): void;
  game_set(member: Pointer, value: number): void;
  game_use_hook(member: Pointer): void;
  game_command_function(index: number): Pointer;
  open_error(): Pointer;
  worker_main(): number;

  client_open(...config: (number | boolean)[]): Pointer;
  client_status(client: Pointer): Pointer;
  client_pose(client: Pointer): Pointer;
  ls_client_update_words(client: Pointer, words: Pointer): number;
  ls_client_match(client: Pointer): Pointer;
  ls_client_predicted_match(client: Pointer): Pointer;
  ls_client_command(client: Pointer, data: Pointer, size: number): number;
  ls_client_close(client: Pointer): void;

  replay_open(file: Pointer, content: Pointer, frames: boolean, cues: boolean): Pointer;
  replay_status(replay: Pointer): Pointer;
  ls_replay_step(replay: Pointer): number;
  ls_replay_advance(replay: Pointer, seconds: number): number;
  ls_replay_seek(replay: Pointer, frame: number): number;
  ls_replay_match(replay: Pointer): Pointer;
  ls_replay_close(replay: Pointer): void;
}

export type Functions = Record<string, (...args: never[]) => unknown>;
/** By module. */
export type Imports = Record<string, Functions>;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function bytesOf(data: Uint8Array | string): Uint8Array {
  if (typeof data === "string") return encoder.encode(data);
  if (data instanceof Uint8Array) return data;
  throw new TypeError(`expected a Uint8Array or a string, and not ${String(data)}`);
}

let compiled: Promise<WebAssembly.Module> | undefined;

function compile(): Promise<WebAssembly.Module> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return WebAssembly.compile(bytes);
}

export class Core {
  exports!: Exports;
  #words = new Uint32Array();

  /** An import that is not given throws if it is called: a replay has no socket. */
  async start(imports: Imports): Promise<void> {
    const module = await (compiled ??= compile());
    for (const { module: group, name } of WebAssembly.Module.imports(module)) {
      (imports[group] ??= {})[name] ??= () => {
        throw new Error(`Lockstep's core has no ${group}.${name} here`);
      };
    }
    const instance = await WebAssembly.instantiate(module, imports);
    this.exports = instance.exports as unknown as Exports;
    this.exports._initialize();
  }

  /** In place, and good until the core next runs. */
  bytes(at: Pointer, size: number): Uint8Array {
    return new Uint8Array(this.#memory().buffer, at >>> 0, size);
  }

  /** The same. */
  words(at: Pointer, count: number): Uint32Array {
    return this.#memory().subarray(at >>> 2, (at >>> 2) + count);
  }

  word(at: Pointer): number {
    return this.#memory()[at >>> 2] ?? 0;
  }

  text(at: Pointer): string {
    const rest = new Uint8Array(this.#memory().buffer, at >>> 0);
    return decode(rest.subarray(0, rest.indexOf(0)));
  }

  struct(at: Pointer): Struct {
    return new Struct(this, at);
  }

  // What these three make lasts until it is released, or for as long as the instance.

  newBytes(bytes: Uint8Array): Pointer {
    const at = this.exports.allocate(bytes.length + 1);
    this.bytes(at, bytes.length).set(bytes);
    return at;
  }

  newWords(words: readonly number[]): Pointer {
    const at = this.exports.allocate(4 * words.length);
    this.words(at, words.length).set(words);
    return at;
  }

  newText(text: string | undefined): Pointer {
    if (text === undefined) return 0;
    const bytes = bytesOf(text);
    if (bytes.includes(0)) throw new TypeError(`${JSON.stringify(text)} has a NUL character`);
    return this.newBytes(bytes);
  }

  /** Lends `use` a copy of the data. */
  lend<T>(data: Uint8Array | string, use: (at: Pointer, size: number) => T): T {
    const bytes = bytesOf(data);
    const at = this.newBytes(bytes);
    const result = use(at, bytes.length);
    this.exports.release(at);
    return result;
  }

  /** Appends to an ls_sink. */
  write(sink: Pointer, data: Uint8Array | string): void {
    this.lend(data, (at, size) => {
      this.exports.sink_write(sink, at, size);
    });
  }

  // Memory that grows gets a new buffer, and empties the views of the old.
  #memory(): Uint32Array {
    if (this.#words.length === 0) this.#words = new Uint32Array(this.exports.memory.buffer);
    return this.#words;
  }
}

/** Reads a C struct's members, in their order. */
export class Struct {
  constructor(
    private readonly core: Core,
    private at: Pointer,
  ) {}

  /** Gives the address of the next `size` bytes. */
  skip(size: number): Pointer {
    this.at += size;
    return this.at - size;
  }

  /** Also a pointer. */
  u32(): number {
    return this.core.word(this.skip(4));
  }

  /** Also a seat, since LS_NO_SEAT is -1. */
  i32(): number {
    return this.u32() | 0;
  }

  u64(): bigint {
    this.skip(this.at & 4);
    return BigInt(this.u32()) | (BigInt(this.u32()) << 32n);
  }

  /** A `const char *`. */
  text(): string {
    const at = this.u32();
    return at ? this.core.text(at) : "";
  }

  /** A `char[size]`. */
  chars(size: number): string {
    return this.core.text(this.skip(size));
  }

  /** An ls_bytes, in place. */
  bytes(): Uint8Array {
    return this.core.bytes(this.u32(), this.u32());
  }
}
