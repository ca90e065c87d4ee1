// Plays a replay through a game: lockstep/replay.h, in TypeScript.
import { checkWhole } from "./checks.js";
import type { Frame, FrameCue, Game } from "./game.js";
import { Instance } from "./instance.js";
import { checksumText } from "./structs.js";
import type { Platform } from "./wasi.js";

export interface ReplayOptions {
  /** The clients' content, for a relayed match. Any other replay holds its own. */
  readonly content?: Uint8Array;
  /** After each step, with the frame that was run. Not during a seek. */
  readonly onFrame?: (frame: Frame) => void;
  /** Before that, for each of the frame's cues, whichever seat it is for. */
  readonly onCue?: (cue: FrameCue) => void;
}

export interface ReplayStatus {
  /** The last frame that was run; 0 at the start. */
  readonly frame: number;
  readonly lastFrame: number;
  readonly seats: number;
  readonly tickHz: number;
  /** The first frame that was found to differ from its recorded checksum, or 0. */
  readonly divergedFrame: number;
  /** Of the last checked frame that was stepped to or sought: 16 hex digits. */
  readonly checksum: string;
  readonly room: string;
  /** Empty, or what is wrong: the file is damaged, or the game has failed or diverged. */
  readonly message: string;
}

/** A recorded match, with its own copy of the game at one of its frames. It has no clock. */
export interface Replay<State> {
  /** Runs the next frame. False if there is none. */
  step(): boolean;
  /** Runs the frames that fall in the next `seconds`. False once the last has been run. */
  advance(seconds: number): boolean;
  /** Goes forwards or back to that frame, or to the last. False if the game refuses a snapshot. */
  seek(frame: number): boolean;
  /** Undefined after a seek has failed. Read it anew after a seek. */
  readonly match: State | undefined;
  readonly status: ReplayStatus;
  close(): void;
}

/** @internal */
export async function startReplay<State>(
  platform: Platform,
  game: Game<State, unknown>,
  file: Uint8Array | ArrayBuffer,
  options: ReplayOptions,
): Promise<Replay<State>> {
  const instance = new Instance(game);
  await instance.start(platform, options);
  const { core, binding } = instance;
  const { exports } = core;
  instance.open(() =>
    core.lend(file instanceof ArrayBuffer ? new Uint8Array(file) : file, (...recorded) =>
      core.lend(options.content ?? "", (...content) =>
        exports.replay_open(
          core.newWords(recorded),
          core.newWords(content),
          Boolean(options.onFrame),
          Boolean(options.onCue),
        ),
      ),
    ),
  );
  return {
    step: () => instance.run((replay) => exports.ls_replay_step(replay) !== 0),
    advance: (seconds) =>
      instance.run((replay) => exports.ls_replay_advance(replay, seconds) !== 0),
    seek(frame) {
      checkWhole("the frame", frame);
      return instance.run((replay) => exports.ls_replay_seek(replay, frame) !== 0);
    },
    get match() {
      return binding.stateOf(instance.ask((replay) => exports.ls_replay_match(replay)));
    },
    get status() {
      const status = core.struct(instance.ask((replay) => exports.replay_status(replay)) + 4);
      return {
        frame: status.u32(),
        lastFrame: status.u32(),
        seats: status.u32(),
        tickHz: status.u32(),
        divergedFrame: status.u32(),
        checksum: checksumText(status.u64()),
        room: status.chars(32),
        message: status.chars(256),
      };
    },
    close() {
      instance.close((replay) => {
        exports.ls_replay_close(replay);
      });
    },
  };
}
