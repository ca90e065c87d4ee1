// Joins a match and keeps a game in step with it: lockstep/client.h, in TypeScript.
import { checkInput, checkWhole } from "./checks.js";
import { bytesOf, type Core, type Pointer } from "./core.js";
import type { Frame, FrameCue, Game, Pose } from "./game.js";
import { Instance } from "./instance.js";
import { Socket, type SocketClass } from "./socket.js";
import { checksumText, readPose } from "./structs.js";
import type { Platform } from "./wasi.js";

/** How to join. One of `ticket` and `server` is required. */
export interface ClientOptions {
  /** From your backend. With one, `serverKey`, `name` and `watch` are ignored. Default: a guest. */
  readonly ticket?: string;
  /**
   * A `ws://` or `wss://` URL, or HOST:PORT, which has TLS if the page has. The port defaults to
   * 7777. Default: the ticket's address.
   */
  readonly server?: string;
  /** The server's public key, as 64 hex digits. Default: a guest accepts any server. */
  readonly serverKey?: string;
  /** A guest's name: up to 32 bytes. Default: the server chooses one. */
  readonly name?: string;
  /** The id of the room that a guest spectates, or "" for the oldest. Default: play. */
  readonly watch?: string;
  /** The game's content, if you have it already. With a relay, this is what is played. */
  readonly content?: Uint8Array;
  /** The jitter buffer: also 1 to 60 frames beyond the slowest recent trip. Default: adaptive. */
  readonly buffer?: "adaptive" | "off" | number;
  /** Turns rollback on: `predictedMatch` runs up to this many frames ahead, at most 32. */
  readonly rollbackFrames?: number;
  /** With rollback, how many frames your own inputs wait before they show; at most 16. */
  readonly inputDelayFrames?: number;

  /** After each confirmed step, with the frame that was run. */
  readonly onFrame?: (frame: Frame) => void;
  /** Once for each confirmed cue that is for this player or for all. */
  readonly onCue?: (cue: FrameCue) => void;
  /** In place of `onCue`, with rollback. Each cue is predicted, then confirmed or cancelled. */
  readonly onPredictedCue?: (cue: FrameCue, id: number, stage: CueStage) => void;
}

export type CueStage = "predicted" | "confirmed" | "cancelled";

const states = [
  "connecting",
  "queued",
  "loading",
  "waiting",
  "playing",
  "reconnecting",
  "ended",
  "failed",
] as const;

/** What a client is doing. `waiting` is in a room that stands still. The last two are final. */
export type ClientState = (typeof states)[number];

/** A member is zero or empty until it is known. */
export interface ClientStatus {
  readonly state: ClientState;
  /** `NO_SEAT` for a spectator, and before there is a room. */
  readonly seat: number;
  readonly seats: number;
  readonly tickHz: number;
  /** The last confirmed frame that was run. */
  readonly frame: number;
  /** How many frames have arrived and wait in the jitter buffer. */
  readonly buffered: number;
  readonly roundTripMs: number;
  /** From sampling an input to running it: the delay that the player feels without prediction. */
  readonly latencyMs: number;
  /** Always 0 over a WebSocket, where a loss shows as delay. */
  readonly lossPerMille: number;
  /** How many of your inputs came too late, so that the server filled one in. */
  readonly filled: number;
  /** How often this client's state was found wrong, and replaced. */
  readonly desyncs: number;
  readonly reconnects: number;
  /** Rises each time that the server resumes the room; `frame` may then go back. */
  readonly epoch: number;
  /** Of the last checked frame, as the server writes it: 16 hex digits. */
  readonly checksum: string;
  readonly room: string;
  /** Why the client failed or was last disconnected, to show. */
  readonly message: string;
  /** While content, a save or a snapshot is on its way: how much is here, and its size. */
  readonly downloadBytes: number;
  readonly downloadTotalBytes: number;
  /** The size of the largest command that would be taken now. */
  readonly commandBytes: number;
  /** How many frames the predicted match is ahead of `frame`, and how many it may be. */
  readonly predictedFrames: number;
  readonly predictionLimit: number;
  /** How often a guess was wrong, and how many frames the last rollback ran again. */
  readonly rollbacks: number;
  readonly rollbackDepth: number;
}

/** One player's or spectator's connection to a match, with its own copy of the game. */
export interface Client<State> {
  /**
   * Call it for each frame that you draw, with what is held now: the first word of the input, or
   * all of them. It runs the frames that are due, and calls the callbacks.
   *
   * After half a second with no call, as in a hidden tab, the client goes on by itself with no
   * input until the next. The callbacks are then called between your updates.
   */
  update(input?: number | ArrayLike<number>): ClientState;
  /** It can still be read after `close`. */
  readonly status: ClientStatus;
  /** The confirmed state; undefined until it has been loaded. Read it anew after each update. */
  readonly match: State | undefined;
  /** The state to draw: with rollback the predicted one, and otherwise the confirmed one. */
  readonly predictedMatch: State | undefined;
  /** Where to draw the player's own character, if the game has `predict`. */
  readonly pose: Required<Pose> | undefined;
  /**
   * Sends what reaches every `step` as a `command` event, once and in order. False, to try again
   * later, if there is no seat just now or the game's budget is spent. Throws if it could never go.
   */
  command(data: Uint8Array | string): boolean;
  /** Gives up the seat. */
  close(): void;
}

const UNATTENDED_MS = 500;

function readStatus(core: Core, at: Pointer): ClientStatus {
  const status = core.struct(at + 4);
  return {
    state: states[status.u32()] ?? "failed",
    seat: status.i32(),
    seats: status.u32(),
    tickHz: status.u32(),
    frame: status.u32(),
    buffered: status.u32(),
    roundTripMs: status.u32(),
    latencyMs: status.u32(),
    lossPerMille: status.u32(),
    filled: status.u32(),
    desyncs: status.u32(),
    reconnects: status.u32(),
    epoch: status.u32(),
    checksum: checksumText(status.u64()),
    room: status.chars(32),
    message: status.chars(256),
    downloadBytes: status.u32(),
    downloadTotalBytes: status.u32(),
    commandBytes: status.u32(),
    predictedFrames: status.u32(),
    predictionLimit: status.u32(),
    rollbacks: status.u32(),
    rollbackDepth: status.u32(),
  };
}

function bufferFrames(buffer: ClientOptions["buffer"] = "adaptive"): number {
  return buffer === "adaptive" ? 0 : buffer === "off" ? -1 : checkWhole("buffer", buffer, 1, 60);
}

/** @internal */
export class CoreClient<State> implements Client<State> {
  readonly #socket: Socket;
  readonly #instance: Instance<State>;
  readonly #core: Core;
  readonly #maxCommandBytes: number;
  #input: Pointer = 0;
  #updatedMs = 0;
  #timer: ReturnType<typeof setInterval> | undefined;
  #lastStatus: ClientStatus | undefined;

  constructor(game: Game<State, unknown>, socketClass: SocketClass) {
    this.#socket = new Socket(socketClass, () => {
      this.#keepUp();
    });
    this.#instance = new Instance(game, () => {
      this.#rest();
    });
    this.#core = this.#instance.core;
    this.#maxCommandBytes = game.maxCommandBytes ?? 128;
  }

  async open(platform: Platform, options: ClientOptions): Promise<this> {
    const core = this.#core;
    await this.#instance.start(platform, options, { socket: this.#socket.imports(core) });
    const { ticket, server, serverKey, name, watch, content = "" } = options;
    this.#instance.open(() =>
      core.lend(content, (at, size) =>
        core.exports.client_open(
          ...[ticket, server, serverKey, name, watch].map((text) => core.newText(text)),
          core.newWords([at, size]),
          bufferFrames(options.buffer),
          checkWhole("rollbackFrames", options.rollbackFrames ?? 0, 0, 32),
          checkWhole("inputDelayFrames", options.inputDelayFrames ?? 0, 0, 16),
          ...[options.onFrame, options.onCue, options.onPredictedCue].map(Boolean),
        ),
      ),
    );
    this.#input = core.exports.allocate(4 * this.#instance.binding.inputWords);
    this.#updatedMs = performance.now();
    // A hidden tab's timers run once a second at best, but its messages still come at once.
    this.#timer = setInterval(() => {
      this.#keepUp();
    }, UNATTENDED_MS / 2);
    return this;
  }

  update(input: number | ArrayLike<number> = 0): ClientState {
    try {
      return this.#update(input);
    } finally {
      this.#updatedMs = performance.now();
    }
  }

  get status(): ClientStatus {
    return (
      this.#lastStatus ??
      this.#instance.ask((client) =>
        readStatus(this.#core, this.#core.exports.client_status(client)),
      )
    );
  }

  get match(): State | undefined {
    const match = this.#instance.ask((client) => this.#core.exports.ls_client_match(client));
    return this.#instance.binding.stateOf(match);
  }

  get predictedMatch(): State | undefined {
    const { exports } = this.#core;
    const match = this.#instance.ask((client) => exports.ls_client_predicted_match(client));
    return this.#instance.binding.stateOf(match);
  }

  get pose(): Required<Pose> | undefined {
    const pose = this.#instance.ask((client) => this.#core.exports.client_pose(client));
    return pose ? readPose(this.#core, pose) : undefined;
  }

  command(data: Uint8Array | string): boolean {
    const core = this.#core;
    const bytes = bytesOf(data);
    checkWhole("the command's size", bytes.length, 1, this.#maxCommandBytes);
    return this.#instance.ask((client) =>
      core.lend(bytes, (at, size) => core.exports.ls_client_command(client, at, size) !== 0),
    );
  }

  close(): void {
    const { exports } = this.#core;
    this.#instance.close((client) => {
      this.#lastStatus = readStatus(this.#core, exports.client_status(client));
      exports.ls_client_close(client);
    });
  }

  #update(input: number | ArrayLike<number>): ClientState {
    const core = this.#core;
    const words = checkInput(input, this.#instance.binding.inputWords);
    return this.#instance.run((client) => {
      core.words(this.#input, words.length).set(words);
      const state = states[core.exports.ls_client_update_words(client, this.#input)] ?? "failed";
      if (state === "ended" || state === "failed") this.#rest();
      return state;
    });
  }

  #keepUp(): void {
    if (performance.now() - this.#updatedMs >= UNATTENDED_MS) this.#update(0);
  }

  /** Leaves nothing that would keep Node running. */
  #rest(): void {
    clearInterval(this.#timer);
    this.#socket.close();
  }
}
