// What a client and a replay have in common: a core of their own with the game in it, and the rules
// for calling that.
import { Binding } from "./binding.js";
import { Core, type Imports, type Pointer } from "./core.js";
import type { Frame, FrameCue, Game } from "./game.js";
import { readCue, readFrame } from "./structs.js";
import { type Platform, systemCalls, WASI } from "./wasi.js";

const cueStages = ["predicted", "confirmed", "cancelled"] as const;

interface Callbacks {
  readonly onFrame?: (frame: Frame) => void;
  readonly onCue?: (cue: FrameCue) => void;
  readonly onPredictedCue?: (cue: FrameCue, id: number, stage: (typeof cueStages)[number]) => void;
}

/** The open games that use globals. Each core knows only of its own. */
const globalsTaken = new WeakSet();

export class Instance<State> {
  readonly core = new Core();
  readonly binding: Binding<State, unknown>;
  #opened: Pointer = 0;
  #running: "nothing" | "core" | "callback" = "nothing";
  /** Why it can no longer be used. */
  #end: Error | undefined;
  readonly #thrown: unknown[] = [];

  constructor(
    private readonly game: Game<State, unknown>,
    private readonly onEnd?: () => void,
  ) {
    this.binding = new Binding(this.core, game);
  }

  get ended(): boolean {
    return this.#end !== undefined;
  }

  async start(platform: Platform, callbacks: Callbacks, imports: Imports = {}): Promise<void> {
    const { core } = this;
    await core.start({
      ...imports,
      [WASI]: systemCalls(core, platform),
      game: this.binding.hooks(),
      callbacks: {
        frame: (_: Pointer, frame: Pointer) => {
          this.#callBack(() => callbacks.onFrame?.(readFrame(core, frame)));
        },
        cue: (_: Pointer, cue: Pointer) => {
          this.#callBack(() => callbacks.onCue?.(readCue(core, cue)));
        },
        predicted_cue: (_: Pointer, cue: Pointer, id: number, stage: 0 | 1 | 2) => {
          this.#callBack(() =>
            callbacks.onPredictedCue?.(readCue(core, cue), id >>> 0, cueStages[stage]),
          );
        },
      },
    });
    this.binding.describe();
  }

  /** `open` gives the C client or replay, which the calls below are then given. */
  open(open: () => Pointer): void {
    const { core, game } = this;
    if (globalsTaken.has(game)) {
      throw new Error(`${game.name} uses globals, so close its other client or replay first`);
    }
    this.#opened = open();
    if (!this.#opened) throw new Error(core.text(core.exports.open_error()));
    if (game.usesGlobals) globalsTaken.add(game);
  }

  /** For a call that runs no frames, which a callback may make. */
  ask<T>(call: (opened: Pointer) => T): T {
    if (this.#end) throw this.#end;
    if (this.#running === "core") throw new Error("a game's hook cannot call its client or replay");
    const before = this.#running;
    this.#running = "core";
    try {
      return call(this.#opened);
    } catch (cause) {
      // It has unwound the core's own stack too, halfway through something.
      this.#finish(new Error("the game has thrown an exception, and cannot go on", { cause }));
      throw cause;
    } finally {
      this.#running = before;
    }
  }

  /** For a call that may run frames. Afterwards it throws what a callback threw. */
  run<T>(call: (opened: Pointer) => T): T {
    if (this.#running === "callback") throw new Error("that cannot be called from a callback");
    const result = this.ask(call);
    const thrown = this.#thrown.splice(0);
    if (thrown.length > 1) throw new AggregateError(thrown, "several callbacks have thrown");
    if (thrown.length > 0) throw thrown[0];
    return result;
  }

  close(close: (opened: Pointer) => void): void {
    if (this.#end) return;
    this.run(close);
    this.#finish(new Error("it has been closed"));
  }

  #finish(why: Error): void {
    this.#end = why;
    globalsTaken.delete(this.game);
    this.onEnd?.();
  }

  #callBack(callback: () => void): void {
    this.#running = "callback";
    try {
      callback();
    } catch (error) {
      this.#thrown.push(error);
    }
    this.#running = "core";
  }
}
