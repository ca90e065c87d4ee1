// Makes a Game into the core's ls_game.
import { checkBits, checkInput, checkWhole } from "./checks.js";
import type { Core, Functions, Pointer } from "./core.js";
import { type BotMemory, type Cue, type Game, NO_SEAT } from "./game.js";
import { fieldTypes, loadTables, saveTables, type Table, tablesOf } from "./schema.js";
import { SnapshotReader, SnapshotWriter } from "./snapshot.js";
import { readFrame, writePose } from "./structs.js";

const BOT_WORDS = 62;

/** The members of an ls_game that are set only if the game has their hook. */
const optionalHooks = {
  checksum: "checksum",
  over: "over",
  result: "result",
  persist: "persist",
  checkpoints: "checkpoints",
  cue: "cues",
  map: "map",
  view: "view",
  predict: "predict",
  bot_words: "botInput",
  bot_command: "botCommand",
  cheat: "cheat",
  copy: "copy",
  open_content: "openContent",
  close_content: "openContent",
} as const;

interface Match<State> {
  readonly state: State;
  frame: number;
  cues: readonly Cue[];
  /** What the core has been given, and may still read. */
  readonly cueTexts: Pointer[];
  readonly animations: Map<string, Pointer>;
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function checkRequired(game: Game<unknown, unknown>): void {
  const bySchema = game.schema && !("save" in game || "load" in game);
  for (const hook of ["create", "step", ...(bySchema ? [] : ["save", "load"])]) {
    if (typeof Reflect.get(game, hook) !== "function") {
      throw new TypeError(
        `the game has no ${hook}; it needs create, step, and a schema or both save and load`,
      );
    }
  }
}

export class Binding<State, Content> {
  readonly inputWords: number;
  readonly #tables: readonly Table[];
  // The core knows each of these by a number, in place of a pointer.
  readonly #matches = new Map<Pointer, Match<State>>();
  readonly #contents = new Map<Pointer, Content>();
  #lastNumber = 0;
  #snapshot = new SnapshotWriter();

  constructor(
    private readonly core: Core,
    private readonly game: Game<State, Content>,
    /** Told of what `create` or `openContent` threw, of which the core keeps only the message. */
    private readonly onRefusal?: (error: unknown) => void,
  ) {
    checkRequired(game);
    this.inputWords = checkWhole("the length of input", game.input?.length ?? 1, 1, 16);
    this.#tables = tablesOf(game.schema ?? {});
  }

  /** Undefined for NULL. */
  stateOf(match: Pointer): State | undefined {
    return this.#matches.get(match)?.state;
  }

  /** Fills in the ls_game, once the core has started. */
  describe(): void {
    const { core, game } = this;
    const input = (game.input ?? [{}]).flatMap(({ legal = 0, press = 0 }) => [
      checkBits("an input's legal", legal),
      checkBits("an input's press", press),
    ]);
    const values = {
      name: core.newText(game.name),
      rules: checkWhole("rules", game.rules),
      oldest_rules: checkWhole("oldestRules", game.oldestRules ?? 0),
      tick_hz: checkWhole("tickHz", game.tickHz ?? 0),
      input_words: this.inputWords,
      input_bits: core.newWords(input),
      max_command_bytes: checkWhole("maxCommandBytes", game.maxCommandBytes ?? 0),
      command_bytes_per_second: checkWhole(
        "commandBytesPerSecond",
        game.commandBytesPerSecond ?? 0,
      ),
      uses_globals: game.usesGlobals ? 1 : 0,
      tables: this.#describeTables(),
      table_count: this.#tables.length,
      commands: this.#describeCommands(),
      command_count: checkWhole("the number of commands", game.commands?.length ?? 0, 0, 64),
    };
    for (const [member, value] of Object.entries(values)) {
      core.exports.game_set(core.newText(member), value);
    }
    const optional = Object.entries(optionalHooks).filter(([, hook]) => game[hook] !== undefined);
    for (const member of [
      "create",
      "destroy",
      "step",
      "save",
      "load",
      ...optional.map(([m]) => m),
    ]) {
      core.exports.game_use_hook(core.newText(member));
    }
  }

  /** The hooks of ls_game, for the core to import. */
  hooks(): Functions {
    return {
      ...this.#matchHooks(),
      ...this.#contentHooks(),
      ...this.#outputHooks(),
      ...this.#botHooks(),
    };
  }

  #matchHooks(): Functions {
    const { core, game } = this;
    return {
      create: (setup: Pointer, error: Pointer) =>
        this.#orRefuse(error, this.onRefusal, () => this.#create(setup)),
      destroy: (match: Pointer) => {
        const { state, cueTexts, animations } = this.#find(match);
        this.#matches.delete(match);
        for (const text of [...cueTexts, ...animations.values()]) core.exports.release(text);
        game.destroy?.(state);
      },
      step: (match: Pointer, at: Pointer) => {
        const found = this.#find(match);
        const frame = readFrame(core, at);
        found.frame = frame.number;
        game.step(found.state, frame);
      },
      save: (match: Pointer, sink: Pointer) => {
        if (game.save) game.save(this.#state(match), this.#snapshot);
        else saveTables(this.#tables, this.#state(match), this.#snapshot);
        core.write(sink, this.#snapshot.take());
      },
      load: (match: Pointer, bytes: Pointer) =>
        this.#load(this.#state(match), new SnapshotReader(core.struct(bytes).bytes())),
      copy: (to: Pointer, from: Pointer) => game.copy?.(this.#state(to), this.#state(from)),
      checksum: (match: Pointer) => game.checksum?.(this.#state(match)),
      over: (match: Pointer) => Boolean(game.over?.(this.#state(match))),
    };
  }

  #contentHooks(): Functions {
    const { core, game } = this;
    return {
      open_content: (bytes: Pointer, error: Pointer) =>
        this.#orRefuse(error, this.onRefusal, () => {
          const opened = game.openContent?.(core.struct(bytes).bytes().slice()) as Content;
          this.#contents.set(++this.#lastNumber, opened);
          return this.#lastNumber;
        }),
      close_content: (opened: Pointer) => {
        game.closeContent?.(this.#contents.get(opened) as Content);
        this.#contents.delete(opened);
      },
    };
  }

  #outputHooks(): Functions {
    const { core, game } = this;
    const writeJson = (sink: Pointer, value: unknown) => {
      core.write(sink, JSON.stringify(value ?? null));
    };
    return {
      result: (match: Pointer, sink: Pointer) => {
        writeJson(sink, game.result?.(this.#state(match)));
      },
      map: (match: Pointer, sink: Pointer) => {
        writeJson(sink, game.map?.(this.#state(match)));
      },
      view: (match: Pointer, seat: number, sink: Pointer) => {
        writeJson(sink, game.view?.(this.#state(match), seat));
      },
      persist: (match: Pointer, sink: Pointer) => {
        core.write(sink, game.persist?.(this.#state(match)) ?? "");
      },
      checkpoints: (match: Pointer) =>
        checkWhole("checkpoints", game.checkpoints?.(this.#state(match))),
      cue: (match: Pointer, index: number, to: Pointer) => this.#cue(this.#find(match), index, to),
      predict: (match: Pointer, seat: number, inputs: Pointer, count: number, to: Pointer) =>
        this.#predict(this.#find(match), seat, core.words(inputs, count * this.inputWords), to),
      command: (index: number, match: Pointer, call: Pointer) =>
        this.#command(index, this.#state(match), call),
    };
  }

  #botHooks(): Functions {
    const { core, game } = this;
    const memoryAt = (at: Pointer): BotMemory => ({
      seed: core.struct(at).u64(),
      words: core.words(at + 8, BOT_WORDS),
    });
    return {
      bot_words: (match: Pointer, seat: number, memory: Pointer, to: Pointer) => {
        const input = game.botInput?.(this.#state(match), seat, memoryAt(memory)) ?? 0;
        core.words(to, this.inputWords).set(checkInput(input, this.inputWords));
      },
      bot_command: (match: Pointer, seat: number, memory: Pointer, sink: Pointer) => {
        core.write(sink, game.botCommand?.(this.#state(match), seat, memoryAt(memory)) ?? "");
      },
      cheat: (match: Pointer, seat: number) => game.cheat?.(this.#state(match), seat),
    };
  }

  #describeTables(): Pointer {
    const { core } = this;
    const tables = this.#tables.flatMap(({ name, rows = 1, sparse, fields }) => {
      const listed = fields.flatMap((field) => [
        core.newText(field.name),
        fieldTypes[field.type],
        field.length ?? 1,
      ]);
      return [core.newText(name), sparse ? 0 : rows, fields.length, core.newWords(listed)];
    });
    return core.newWords(tables);
  }

  #describeCommands(): Pointer {
    const { core, game } = this;
    const commands = (game.commands ?? []).flatMap(({ name, alias, usage = "", help }, index) => [
      ...[name, alias, usage, help].map((text) => core.newText(text)),
      core.exports.game_command_function(index),
    ]);
    return core.newWords(commands);
  }

  #find(match: Pointer): Match<State> {
    const found = this.#matches.get(match);
    if (!found) throw new Error(`Lockstep's core asked for match ${match}, which is gone`);
    return found;
  }

  #state(match: Pointer): State {
    return this.#find(match).state;
  }

  /** An exception gives 0, and its message goes to the sink. */
  #orRefuse(
    sink: Pointer,
    tell: ((error: unknown) => void) | undefined,
    run: () => number,
  ): number {
    try {
      return run();
    } catch (error) {
      tell?.(error);
      this.core.write(sink, messageOf(error));
      return 0;
    }
  }

  #create(at: Pointer): Pointer {
    const setup = this.core.struct(at);
    const state = this.game.create({
      seed: setup.u64(),
      seats: setup.u32(),
      tickHz: setup.u32(),
      rules: setup.u32(),
      world: setup.text(),
      content: setup.bytes().slice(),
      opened: this.#contents.get(setup.u32()) as Content,
      progress: setup.bytes().slice(),
      options: setup.text(),
    });
    if (state === undefined) throw new TypeError("create gave no state");
    // A state that does not fit its schema is better refused now, and by name.
    if (!this.game.save) saveTables(this.#tables, state, new SnapshotWriter());
    const match = {
      state,
      frame: 0,
      cues: [],
      cueTexts: [],
      animations: new Map<string, Pointer>(),
    };
    this.#matches.set(++this.#lastNumber, match);
    return this.#lastNumber;
  }

  #load(state: State, snapshot: SnapshotReader): boolean {
    try {
      if (this.game.load) this.game.load(state, snapshot);
      else loadTables(this.#tables, state, snapshot);
      if (snapshot.left > 0) throw new RangeError(`load left ${snapshot.left} bytes unread`);
      return true;
    } catch (error) {
      // The core has nowhere to put the reason.
      console.error(`${this.game.name} refuses a snapshot:`, error);
      return false;
    }
  }

  #cue(match: Match<State>, index: number, to: Pointer): boolean {
    const { core } = this;
    for (const text of match.cueTexts.splice(0)) core.exports.release(text);
    if (index === 0) match.cues = this.game.cues?.(match.state) ?? [];
    const cue = match.cues[index];
    if (!cue) return false;
    const { kind, value = "", subject = "", seat = NO_SEAT } = cue;
    match.cueTexts.push(...[kind, value, subject].map((text) => core.newText(text)));
    core.words(to, 5).set([match.frame, seat, ...match.cueTexts]);
    return true;
  }

  #predict(match: Match<State>, seat: number, words: Uint32Array, to: Pointer): boolean {
    const inputs = Array.from({ length: words.length / this.inputWords }, (_, i) =>
      words.slice(i * this.inputWords, (i + 1) * this.inputWords),
    );
    const pose = this.game.predict?.(match.state, seat, inputs);
    if (!pose) return false;
    const { animation = "" } = pose;
    const text = match.animations.get(animation) ?? this.core.newText(animation);
    match.animations.set(animation, text);
    writePose(this.core, to, pose, text);
    return true;
  }

  #command(index: number, state: State, at: Pointer): number {
    const { core } = this;
    const call = core.struct(at);
    const seat = call.i32();
    const [count, words] = [call.u32(), core.struct(call.u32())];
    const args = Array.from({ length: count }, () => words.text());
    const [text, json, event] = [call.skip(8), call.skip(8), call.skip(8)];
    return this.#orRefuse(text, undefined, () => {
      const answer = this.game.commands?.[index]?.run(state, args, seat) ?? {};
      core.write(json, answer.json ? JSON.stringify(answer.json) : "");
      core.write(event, answer.event ?? "");
      core.write(text, answer.text ?? "");
      return 1;
    });
  }
}
