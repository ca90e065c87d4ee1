// A game that has every hook, and counts all that it is given.
import { type Cue, defineGame, SnapshotReader } from "lockstep-netcode";

export const FRAMES = 240;
const FATAL_FRAME = 20;

/** `alive` is the matches and levels that have not been let go of. */
export const counts = { alive: 0, copies: 0 };

export const tally = defineGame({
  name: "tally",
  rules: 3,
  oldestRules: 2,
  tickHz: 60,
  input: [{ legal: 0x3, press: 0x2 }, { legal: 0xffff }],
  maxCommandBytes: 2000,
  commandBytesPerSecond: 65536,
  schema: {
    match: { fields: { frames: "int", bonus: "fixed" } },
    player: { rows: 2, fields: { x: "int", aim: "unsigned", bytes: ["int", 2] } },
    mark: { rows: 8, sparse: true, fields: { frame: "int", odd: "boolean" } },
  },
  openContent(content) {
    const name = new TextDecoder().decode(content.subarray(0, 6));
    if (name === "broken") throw new Error("the level is broken");
    counts.alive++;
    return { name, size: content.length };
  },
  closeContent: () => counts.alive--,
  create({ world, opened, options, progress }) {
    if (world === "nowhere") throw new Error("there is no such world");
    counts.alive++;
    return {
      match: { frames: 0, bonus: 0 },
      player: [0, 1].map(() => ({ x: 0, aim: 0, bytes: new Int32Array(2) })),
      mark: new Array<{ frame: number; odd: boolean } | undefined>(8),
      earlier: progress.length > 0 ? new SnapshotReader(progress).int() : 0,
      cues: [] as Cue[],
      ...{ world, level: opened, options },
    };
  },
  destroy: () => counts.alive--,
  step(state, frame) {
    if (frame.number === FATAL_FRAME) {
      if (state.world === "fatal") throw new Error("the step blew up");
      if (state.world === "fraction") state.player[1].x += 0.5;
      while (state.world === "endless");
    }
    state.match.frames++;
    state.mark[frame.number % 8] = { frame: frame.number, odd: frame.number % 2 === 1 };
    state.mark[(frame.number + 5) % 8] = undefined;
    for (const { kind, seat, data, text } of frame.events) {
      if (kind === "command") state.player[seat].bytes[0] += data.length;
      if (kind === "playerData") state.player[seat].bytes[1] += text.length;
      if (kind === "admin") state.match.bonus += Number(text) << 16;
    }
    state.cues = [];
    state.player.forEach((player, seat) => {
      player.x += frame.input(seat) & 1;
      player.aim = Math.max(player.aim, frame.input(seat, 1));
      if (frame.input(seat) & 1)
        state.cues.push({ kind: "sound", value: "足音", subject: `${seat}` });
    });
  },
  copy(to, from) {
    const { match, player, mark } = from;
    Object.assign(to, structuredClone({ match, player, mark }));
    counts.copies++;
  },
  // Its top bits show that it is the one in use.
  checksum({ match, player }) {
    const values = player.flatMap(({ x, aim, bytes }) => [x, aim, ...bytes]);
    const sum = values.reduce((all, one) => (all * 31 + one) >>> 0, match.frames + match.bonus);
    return 0xc0ffee00_00000000n | BigInt(sum);
  },
  over: ({ match }) => match.frames === FRAMES,
  result: ({ match, player, level, options, earlier }) => ({
    ...{ level, options, earlier, frames: match.frames },
    players: player.flatMap(({ x, aim, bytes }) => [x, aim, ...bytes]),
  }),
  persist: ({ earlier }) => Uint8Array.of(earlier + 1, 0, 0, 0),
  checkpoints: ({ match }) => Math.floor(match.frames / 100),
  cues: (state) => state.cues,
  map: ({ level }) => ({ level: level.name }),
  view: (_, seat) => ({ seen_by: seat }),
  predict: ({ player }, seat, inputs) => ({
    x: inputs.reduce((x, input) => x + (input[0] & 1), player[seat].x) / 100,
    y: -1.5,
    animation: "run",
    animationFrame: 7,
  }),
  botInput: (_, seat, { words }) => [++words[61] % 2, 100 + seat],
  botCommand: (_, __, { words }) => (words[60]++ === 0 ? "12345" : undefined),
  cheat: ({ player }, seat) => (player[seat].x += 1000),
  commands: [
    {
      name: "bonus",
      alias: "b",
      usage: "POINTS",
      help: "Give points",
      run({ match }, [points], seat) {
        if (!/^\d+$/.test(points)) throw new Error("that is no number");
        return { json: { seat, had: match.bonus >> 16 }, event: points };
      },
    },
    { name: "greet", help: "Say hello", run: () => ({ text: "hello" }) },
  ],
});
