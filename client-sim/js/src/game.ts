// The interface between Lockstep and a game: lockstep/game.h, in TypeScript.
import type { SnapshotReader, SnapshotWriter } from "./snapshot.js";

/** In place of a seat: no one, or everyone. */
export const NO_SEAT = -1;

/** What a match starts from. */
export interface Setup<Content = undefined> {
  /** 64 bits, and the only source of randomness. */
  readonly seed: bigint;
  /** 1 to 128, all empty until a `join`. */
  readonly seats: number;
  /** Frames a second. */
  readonly tickHz: number;
  /** The version to play by; an old replay asks for an old one. */
  readonly rules: number;
  /** Which level or mode to play, in the game's own words. */
  readonly world: string;
  /** The server's `--content`, the same for everyone; may be empty. */
  readonly content: Uint8Array;
  /** What `openContent` made of it. Matches share it, so only read it. */
  readonly opened: Content;
  /** What `persist` gave in an earlier match; empty for a fresh start. */
  readonly progress: Uint8Array;
  /** What the backend ordered: the mode, the teams. Empty if it gave none. */
  readonly options: string;
}

/** Something that happens in a frame, besides the inputs. */
export interface FrameEvent {
  /**
   * - `join`: a player takes the seat, or returns to it; the data is their name.
   * - `leave`: they are gone from it.
   * - `command`: bytes from that player, unchecked.
   * - `admin`: the `event` of a console command; its seat may be `NO_SEAT`.
   * - `playerData`: what the backend vouches for, straight after a player's first `join`.
   */
  readonly kind: "join" | "leave" | "command" | "admin" | "playerData";
  readonly seat: number;
  readonly data: Uint8Array;
  /** The data, as UTF-8. */
  readonly text: string;
}

/** One step's worth of everything that changes a match. Apply the events first, in order. */
export interface Frame {
  /** The first is 1. */
  readonly number: number;
  readonly seats: number;
  readonly events: readonly FrameEvent[];
  /** One 32-bit word of a seat's input, by default the first. Zero is no input. */
  input(seat: number, word?: number): number;
  /** Whether the seat's input was late, so that the server made this one up. */
  filled(seat: number): boolean;
}

/** What one word of a seat's input may hold. */
export interface InputBits {
  /** Other bits are cleared and counted. Default: all. */
  readonly legal?: number;
  /** A late press of one of these is carried into the next frame. Default: none. */
  readonly press?: number;
}

/** Each is saved in 32 bits. `fixed` is an `int` that a report shows as Q16.16. */
export type FieldType = "int" | "unsigned" | "fixed" | "boolean";

/** Rows that all have the same fields. */
export interface Table {
  /** The length of an array of rows. Default: one row, which is an object and no array. */
  readonly rows?: number;
  /** Rows may be `undefined`. They are saved as a count, then each live one behind its index. */
  readonly sparse?: boolean;
  /** In the order in which they are saved. `[type, length]` is an array. */
  readonly fields: Readonly<Record<string, FieldType | readonly [FieldType, number]>>;
}

/** The state's tables, in order. With it, a desync is reported as `player[2].score`. */
export type Schema = Readonly<Record<string, Table>>;

/** Something to show or play. The value of a `warning` also goes to the server's log. */
export interface Cue {
  /** The game's own word, such as "sound". */
  readonly kind: string;
  /** Which of that kind, such as "door_opens". */
  readonly value?: string;
  /** The game's name for what it happens to. */
  readonly subject?: string;
  /** Who it is for. Default: all. */
  readonly seat?: number;
}

/** A cue as a client or a replay gives it. */
export interface FrameCue extends Required<Cue> {
  /** Whose step gave it. */
  readonly frame: number;
}

/** Where a player's character is. It is only drawn, so fractions do no harm. */
export interface Pose {
  /** Metres, within 32,767 either way. */
  readonly x: number;
  readonly y: number;
  readonly z?: number;
  /** Degrees. */
  readonly facing?: number;
  readonly animation?: string;
  /** How far into it, in frames. */
  readonly animationFrame?: number;
}

/** A bot's own memory: no part of the state. Use it only during the call. */
export interface BotMemory {
  /** Differs from bot to bot. */
  readonly seed: bigint;
  /** 62 words, zero at first. The default `botInput` uses the first three. */
  readonly words: Uint32Array;
}

/** What a console command answers. */
export interface ConsoleAnswer {
  /** For a person. */
  readonly text?: string;
  /** For a program. */
  readonly json?: object;
  /** To change the match: this reaches `step` as an `admin` event. */
  readonly event?: Uint8Array | string;
}

/** A command that the game adds to the operator's console. */
export interface ConsoleCommand<State> {
  /** One or more words. */
  readonly name: string;
  readonly alias?: string;
  /** "X Y [FACING]"; Lockstep counts the arguments against it. */
  readonly usage?: string;
  /** One line. */
  readonly help: string;
  /** Reads the state and never changes it. Throw to fail. `seat` is the selected player. */
  run(state: State, args: readonly string[], seat: number): ConsoleAnswer;
}

/**
 * A game is a pure function: the same setup and the same frames give the same state, in every
 * browser and in Node. It needs `name`, `rules`, `create`, `step`, and either a `schema` or `save`
 * and `load`. Unless a hook says otherwise, an exception ends the match.
 */
export interface Game<State, Content = undefined> {
  /** Up to 31 bytes; a client must give the server's. */
  readonly name: string;
  /** Raise it whenever the same frames would give another state. */
  readonly rules: number;
  /** The oldest that `create` still plays by. Default: `rules`. */
  readonly oldestRules?: number;
  /** The only rate that the game runs at. Default: any. */
  readonly tickHz?: number;
  /** One for each word of a seat's input, up to 16. Default: one word of any bits. */
  readonly input?: readonly InputBits[];
  /** The size of a player's command, up to 16,384. Default: 128. */
  readonly maxCommandBytes?: number;
  /** Each player's budget for commands, up to 65,536. Default: 4 commands a second. */
  readonly commandBytesPerSecond?: number;
  /** It can hold only one match in a process or page. */
  readonly usesGlobals?: boolean;
  /** Without `save` and `load`, the state is just this: a member of that name for each table. */
  readonly schema?: Schema;
  /** For the console; up to 64. */
  readonly commands?: readonly ConsoleCommand<State>[];

  /** Gives the state at frame 0. Throw to refuse the match. */
  create(setup: Setup<Content>): State;
  /** Runs one frame. */
  step(state: State, frame: Frame): void;
  /** Frees what the garbage collector does not. */
  destroy?(state: State): void;

  /** Writes the whole state, in up to 16 MiB. Equal states must give equal bytes. */
  save?(state: State, snapshot: SnapshotWriter): void;
  /** Replaces the whole state. The bytes come from a network or a file: throw to refuse them. */
  load?(state: State, snapshot: SnapshotReader): void;
  /** Makes a rollback quicker than the default, which is `save` and then `load`. */
  copy?(to: State, from: State): void;
  /** 64 bits that cover all that `save` writes. Default: a hash of just that. */
  checksum?(state: State): bigint;

  /** Checks and prepares content once, for all the matches that share it. Throw to refuse it. */
  openContent?(content: Uint8Array): Content;
  /** After the last match that uses it. */
  closeContent?(opened: Content): void;

  /** True makes the frame just run the last. Default: never. */
  over?(state: State): boolean;
  /** For the signed result, as JSON. Default: null. */
  result?(state: State): unknown;
  /** What outlasts the match. It is stored at the end, and whenever `checkpoints` changes. */
  persist?(state: State): Uint8Array | string;
  /** How many checkpoints the match has reached. */
  checkpoints?(state: State): number;

  /** The cues of the last step. They are output, and no part of what is saved. */
  cues?(state: State): readonly Cue[];
  /** What to draw that never changes in a match, as JSON. */
  map?(state: State): unknown;
  /** What `seat` sees now, as JSON; everything, for `NO_SEAT`. */
  view?(state: State, seat: number): unknown;
  /** Guesses where `seat`'s character will be after these inputs, each with all its words. */
  predict?(state: State, seat: number, inputs: readonly Uint32Array[]): Pose | undefined;

  /** A bot's next input: its first word, or all of them. Default: random legal bits. */
  botInput?(state: State, seat: number, memory: BotMemory): number | ArrayLike<number>;
  /** Called after a bot's frames. What it gives is sent as that player's command. */
  botCommand?(state: State, seat: number, memory: BotMemory): Uint8Array | string | undefined;
  /** Edits the state in `seat`'s favour, to try the referee. Default: alters a saved value. */
  cheat?(state: State, seat: number): void;
}

/** Gives `game` back, so that TypeScript infers the state's type from `create`. */
export function defineGame<State, Content = undefined>(
  game: Game<State, Content>,
): Game<State, Content> {
  return game;
}
