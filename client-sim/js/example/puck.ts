#!/usr/bin/env node
// Puck: air hockey for two, with rollback. The page runs this file to play, and the server runs the
// same file to referee.
import { connect, defineGame, referee } from "lockstep-netcode";
import type { ClientStatus, Cue, FrameCue } from "lockstep-netcode";

// The game. It is whole numbers alone, in 256ths of a pixel from the centre spot.

const PX = 256;
const [HALF_WIDTH, HALF_HEIGHT, CORNER, HALF_GOAL] = [500 * PX, 270 * PX, 120 * PX, 92 * PX];
const [SKATER_RADIUS, PUCK_RADIUS] = [30 * PX, 17 * PX];
const [LEFT, RIGHT, UP, DOWN, DASH] = [1, 2, 4, 8, 16];
const [HZ, WINNING_SCORE] = [60, 5];
const [FACE_OFF_FRAMES, CHEER_FRAMES, DASH_REST_FRAMES] = [120, 100, 60];

interface Body {
  x: number;
  y: number;
  vx: number;
  vy: number;
}

interface Skater extends Body {
  present: boolean;
  rest: number;
  score: number;
}

interface Rink {
  clock: { faceOff: number; cheer: number; scorer: number };
  puck: Body;
  skater: Skater[];
  cues: Cue[]; // not in the schema, so no part of the state
}

const divide = (a: number, b: number) => (a / b) | 0;
const length = (x: number, y: number) => Math.sqrt(x * x + y * y) | 0 || 1;
const still = (x: number, y = 0): Body => ({ x, y, vx: 0, vy: 0 });
/** The sign of x at that seat's own goal. */
const sideOf = (seat: number) => (seat === 0 ? -1 : 1);

function push(body: Body, x: number, y: number, speed: number): void {
  body.vx += divide(x * speed, length(x, y));
  body.vy += divide(y * speed, length(x, y));
}

function glide(body: Body, keepPerMille: number, topSpeed: number): void {
  const keep = Math.min(keepPerMille, divide(topSpeed * 1000, length(body.vx, body.vy)));
  body.x += body.vx = divide(body.vx * keep, 1000);
  body.y += body.vy = divide(body.vy * keep, 1000);
}

/** `b` takes `share` tenths of the bounce. Gives how fast the two met. */
function collide(a: Body, b: Body, reach: number, share: number): number {
  const [x, y] = [b.x - a.x || 1, b.y - a.y];
  const distance = length(x, y);
  if (distance >= reach) return 0;
  const speed = Math.max(divide((a.vx - b.vx) * x + (a.vy - b.vy) * y, distance), 0);
  const part = (body: Body, tenths: number) => {
    body.x += divide(x * (reach - distance) * tenths, distance * 10);
    body.y += divide(y * (reach - distance) * tenths, distance * 10);
    push(body, x, y, divide(speed * 19 * tenths, 100));
  };
  part(a, share - 10);
  part(b, share);
  return speed;
}

/** The boards are a rounded rectangle. Gives how fast the body hit them. */
function keepIn(body: Body, radius: number): number {
  const beyond = (at: number, half: number) =>
    Math.sign(at) * Math.max(Math.abs(at) - (half - CORNER), 0);
  const [x, y] = [beyond(body.x, HALF_WIDTH), beyond(body.y, HALF_HEIGHT)];
  const distance = length(x, y);
  const over = distance - (CORNER - radius);
  if (over <= 0) return 0;
  body.x -= divide(x * over, distance);
  body.y -= divide(y * over, distance);
  const speed = Math.max(divide(body.vx * x + body.vy * y, distance), 0);
  push(body, x, y, divide(speed * -18, 10));
  return speed;
}

function toward(x: number, y: number): number {
  const slack = Math.max(length(x, y) >> 2, 6 * PX);
  return (x < -slack ? LEFT : x > slack ? RIGHT : 0) | (y < -slack ? UP : y > slack ? DOWN : 0);
}

/** Plays an empty seat, and the bots: get behind the puck, and then go through it. */
function think({ puck, skater }: Rink, seat: number): number {
  const [me, side] = [skater[seat], sideOf(seat)];
  const rivalsGap = length(puck.x - skater[1 - seat].x, puck.y - skater[1 - seat].y);
  const onBoards = Math.abs(puck.y) > HALF_HEIGHT - 3 * PUCK_RADIUS;
  // Two who both pushed there would pin the puck for ever, so the attacker backs off.
  if (onBoards && side * puck.x < 0 && rivalsGap < 2 * SKATER_RADIUS) return toward(-me.x, -me.y);
  const [goalX, goalY] = [-side * HALF_WIDTH - puck.x, -puck.y];
  const [x, y] = [puck.x + 6 * puck.vx - me.x, puck.y + 6 * puck.vy - me.y];
  const ahead = divide(x * goalX + y * goalY, length(goalX, goalY));
  const shoots = ahead < 80 * PX && Math.abs(puck.x) > 200 * PX;
  if (3 * ahead > 2 * length(x, y)) return toward(x, y) | (shoots ? DASH : 0);
  const behind = (part: number) => divide(part * 50 * PX, length(goalX, goalY));
  const swerve = ahead < 0 ? (y < 0 ? 70 : -70) * PX : 0;
  return toward(x - behind(goalX), y - behind(goalY) + swerve);
}

function skate(rink: Rink, seat: number, input: number): void {
  const me = rink.skater[seat];
  const x = (input & RIGHT ? PX : 0) - (input & LEFT ? PX : 0);
  const y = (input & DOWN ? PX : 0) - (input & UP ? PX : 0);
  push(me, x, y, me.present ? 200 : 150);
  if (me.rest > 0) {
    me.rest--;
  } else if (input & DASH && (x || y)) {
    push(me, x, y, 12 * PX);
    me.rest = DASH_REST_FRAMES;
    rink.cues.push({ kind: "dash", value: `${seat}` });
  }
  glide(me, 900, 18 * PX);
}

function movePuck(rink: Rink): void {
  const { puck, skater, clock, cues } = rink;
  glide(puck, 993, 19 * PX);
  skater.forEach((one, seat) => {
    if (collide(one, puck, SKATER_RADIUS + PUCK_RADIUS, 8) > 2 * PX) {
      cues.push({ kind: "hit", value: `${seat}` });
    }
  });
  const post = still(Math.sign(puck.x) * HALF_WIDTH, Math.sign(puck.y) * HALF_GOAL);
  const inMouth = Math.abs(puck.y) < HALF_GOAL;
  const speed = inMouth ? collide(post, puck, PUCK_RADIUS, 10) : keepIn(puck, PUCK_RADIUS);
  if (speed > 2 * PX) cues.push({ kind: "boards" });
  if (Math.abs(puck.x) < HALF_WIDTH + PUCK_RADIUS) return;
  clock.scorer = puck.x > 0 ? 0 : 1;
  clock.cheer = CHEER_FRAMES;
  skater[clock.scorer].score++;
  cues.push({ kind: "goal", value: `${clock.scorer}` });
}

const isWon = (rink: Rink) => rink.skater.some(({ score }) => score >= WINNING_SCORE);

/** Whoever was scored on gets the puck. */
function faceOff({ clock, puck, skater }: Rink): void {
  clock.faceOff = FACE_OFF_FRAMES;
  Object.assign(puck, still(sideOf(clock.scorer) * -110 * PX));
  skater.forEach((one, seat) => Object.assign(one, still(sideOf(seat) * 340 * PX), { rest: 0 }));
}

const body = { x: "int", y: "int", vx: "int", vy: "int" } as const;

function newRink(): Rink {
  return {
    clock: { faceOff: FACE_OFF_FRAMES, cheer: 0, scorer: 0 },
    puck: still(0),
    skater: [-1, 1].map((side) => ({
      ...still(side * 340 * PX),
      present: false,
      rest: 0,
      score: 0,
    })),
    cues: [],
  };
}

const puck = defineGame({
  name: "puck",
  rules: 1,
  tickHz: HZ,
  input: [{ legal: LEFT | RIGHT | UP | DOWN | DASH, press: DASH }],
  schema: {
    clock: { fields: { faceOff: "int", cheer: "int", scorer: "int" } },
    puck: { fields: body },
    skater: { rows: 2, fields: { ...body, present: "boolean", rest: "int", score: "int" } },
  },
  create(setup) {
    if (setup.seats !== 2) throw new Error("puck is for two; use --room-size 2");
    return newRink();
  },
  step(rink, frame) {
    const { clock, skater } = rink;
    rink.cues = [];
    for (const { kind, seat } of frame.events) {
      if (kind === "join" || kind === "leave") skater[seat].present = kind === "join";
    }
    if (clock.faceOff > 0) {
      if (clock.faceOff-- % 40 === 0) rink.cues.push({ kind: "count" });
      return;
    }
    const inputs = skater.map((one, seat) => (one.present ? frame.input(seat) : think(rink, seat)));
    inputs.forEach((input, seat) => {
      skate(rink, seat, input);
    });
    collide(skater[0], skater[1], 2 * SKATER_RADIUS, 5);
    if (clock.cheer === 0 && !isWon(rink)) movePuck(rink);
    else if (clock.cheer > 0 && --clock.cheer === 0 && !isWon(rink)) faceOff(rink);
    for (const one of skater) keepIn(one, SKATER_RADIUS);
  },
  over: (rink) => rink.clock.cheer === 0 && isWon(rink),
  result: (rink) => ({ scores: rink.skater.map(({ score }) => score) }),
  cues: (rink) => rink.cues,
  botInput: think,
  cheat: (rink, seat) => rink.skater[seat].score++,
});

await referee(puck); // On the server, this is as far as the file runs.

// The page. Nothing below changes the game, so it may use fractions, the clock and Math.random.

const COLORS = ["#38d9ff", "#ff6b8b"];
const ICE = "#eef3ff";

const element = (id: string) => document.getElementById(id) as HTMLElement;
const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const pen = canvas.getContext("2d") as CanvasRenderingContext2D;

/** In pixels. Each eases towards its body, so that a rollback is a swerve and never a jump. */
const [shownPuck, ...shownSkaters] = [0, -340, 340].map((x) => ({ x, y: 0, trail: [[x, 0]] }));
let sparks: (Body & { life: number; color: string; cue: number })[] = [];
let shake = 0;
let audio: AudioContext | undefined;

function beep(hertz: number, endHertz: number, seconds: number): void {
  if (!audio || document.hidden) return;
  const [tone, gain] = [new OscillatorNode(audio, { type: "triangle" }), new GainNode(audio)];
  const [now, end] = [audio.currentTime, audio.currentTime + seconds];
  tone.frequency.setValueAtTime(hertz, now).exponentialRampToValueAtTime(endHertz, end);
  gain.gain.setValueAtTime(0.2, now).exponentialRampToValueAtTime(0.001, end);
  tone.connect(gain).connect(audio.destination);
  tone.start();
  tone.stop(end);
}

function playCue({ kind, value }: FrameCue, cue: number): void {
  const color = value ? COLORS[Number(value)] : ICE;
  const burst = ({ x, y }: { x: number; y: number }, count: number, topSpeed: number) => {
    for (let i = 0; i < count; i++) {
      const [angle, speed] = [Math.random() * 2 * Math.PI, Math.random() * topSpeed];
      const [vx, vy] = [Math.cos(angle) * speed, Math.sin(angle) * speed];
      sparks.push({ x, y, vx, vy, life: 0.4 + 0.6 * Math.random(), color, cue });
    }
  };
  if (kind === "count") {
    beep(520, 520, 0.15);
  } else if (kind === "dash") {
    burst(shownSkaters[Number(value)], 12, 260);
    beep(140, 420, 0.15);
  } else if (kind === "goal") {
    burst(shownPuck, 180, 1700);
    beep(220, 880, 0.9);
    shake = 14;
  } else {
    burst(shownPuck, kind === "hit" ? 22 : 8, 600);
    beep(kind === "hit" ? 660 : 260, 160, 0.12);
    shake = Math.max(shake, kind === "hit" ? 4 : 2);
  }
}

function paint(color: string, width: number, glow: number, trace: () => void): void {
  pen.beginPath();
  trace();
  pen.strokeStyle = pen.fillStyle = pen.shadowColor = color;
  pen.shadowBlur = glow * Math.hypot(pen.getTransform().a, pen.getTransform().b);
  pen.lineCap = pen.lineJoin = "round";
  pen.lineWidth = width;
  if (width > 0) pen.stroke();
  else pen.fill();
}

function disc(color: string, width: number, glow: number, [x, y]: number[], r: number, turn = 1) {
  paint(color, width, glow, () => {
    pen.arc(x, y, r, -Math.PI / 2, (2 * turn - 0.5) * Math.PI);
  });
}

function line(color: string, width: number, glow: number, ...points: number[][]): void {
  paint(color, width, glow, () => {
    for (const [x, y] of points) pen.lineTo(x, y);
  });
}

function drawRink(): void {
  const [w, h, goal] = [HALF_WIDTH / PX, HALF_HEIGHT / PX, HALF_GOAL / PX];
  paint("#0d1530", 0, 0, () => {
    pen.roundRect(-w, -h, 2 * w, 2 * h, CORNER / PX);
  });
  pen.save();
  pen.clip();
  for (let x = -w; x <= w; x += 50) line("#ffffff08", 1, 0, [x, -h], [x, h]);
  for (let y = -250; y <= h; y += 50) line("#ffffff08", 1, 0, [-w, y], [w, y]);
  line("#2b3a6b", 2, 0, [0, -h], [0, h]);
  disc("#0d1530", 0, 0, [0, 0], 78);
  disc("#2b3a6b", 2, 0, [0, 0], 78);
  disc("#2b3a6b", 0, 0, [0, 0], 5);
  COLORS.forEach((color, seat) => {
    disc(`${color}12`, 0, 0, [sideOf(seat) * w, 0], 140);
    disc(`${color}55`, 2, 0, [sideOf(seat) * w, 0], 140);
  });
  pen.restore();
  for (const side of [-1, 1]) {
    paint("#6f86d8", 4, 18, () => {
      pen.moveTo(-w, side * goal);
      pen.arcTo(-w, side * h, 0, side * h, CORNER / PX);
      pen.arcTo(w, side * h, w, 0, CORNER / PX);
      pen.lineTo(w, side * goal);
    });
  }
  COLORS.forEach((color, seat) => {
    const [front, back] = [sideOf(seat) * w, sideOf(seat) * (w + 42)];
    const net = [[front, -goal], [back, -goal], [back, goal], [front, goal]]; // prettier-ignore
    line(`${color}26`, 0, 0, ...net);
    for (let y = 23 - goal; y < goal; y += 23) line(`${color}44`, 1, 0, [front, y], [back, y]);
    line(color, 5, 22, ...net);
  });
}

function follow(shown: typeof shownPuck, to: Body, color: string, radius: number, dt: number) {
  const far = Math.hypot(to.x / PX - shown.x, to.y / PX - shown.y) > 200;
  const ease = far ? 1 : 1 - Math.exp(-55 * dt);
  shown.x += (to.x / PX - shown.x) * ease;
  shown.y += (to.y / PX - shown.y) * ease;
  shown.trail = [[shown.x, shown.y], ...shown.trail.slice(0, far ? 0 : Math.min(0.25 / dt, 60))];
  shown.trail.forEach((_, i, all) => {
    line(`${color}12`, 2 * radius * (1 - i / all.length), 0, ...all.slice(0, i + 1));
  });
  return [shown.x, shown.y];
}

/** On a phone, or in half a screen, the rink stands on its left end. */
const isUpright = () => canvas.height > canvas.width;

/** Glows are slow to draw, so the rink is drawn once for each size. */
const backdrop = document.createElement("canvas");

function clear(dt: number): void {
  const width = Math.ceil(canvas.clientWidth * devicePixelRatio) || 1;
  const height = Math.ceil(canvas.clientHeight * devicePixelRatio) || 1;
  const scale = Math.min(Math.max(width, height) / 1150, Math.min(width, height) / 600);
  const aim = (x: number, y: number) => {
    pen.setTransform(scale, 0, 0, scale, width / 2 + x, height / 2 + y);
    if (isUpright()) pen.rotate(-Math.PI / 2);
  };
  if (backdrop.width !== width || backdrop.height !== height) {
    canvas.width = backdrop.width = width;
    canvas.height = backdrop.height = height;
    aim(0, 0);
    drawRink();
    backdrop.getContext("2d")?.drawImage(canvas, 0, 0);
  }
  shake *= Math.exp(-7 * dt);
  const [x, y] = [0, 0].map(() => Math.round((Math.random() - 0.5) * shake * scale));
  pen.reset();
  pen.drawImage(backdrop, x, y);
  aim(x, y);
}

function draw(rink: Rink, mySeat: number, dt: number): void {
  clear(dt);
  rink.skater.forEach((one, seat) => {
    const [color, radius] = [COLORS[seat], SKATER_RADIUS / PX];
    const at = follow(shownSkaters[seat], one, color, radius, dt);
    disc("#0a1024", 0, 0, at, radius);
    disc(`${color}44`, 5, 0, at, radius - 2);
    disc(color, 5, 20, at, radius - 2, 1 - one.rest / DASH_REST_FRAMES);
    disc(color, seat === mySeat ? 0 : 3, 12, at, 12);
    if (seat === mySeat && rink.clock.faceOff > 0) {
      line(ICE, 0, 10, [at[0] - 11, at[1] - 62], [at[0] + 11, at[1] - 62], [at[0], at[1] - 46]);
    }
  });
  disc(ICE, 0, 26, follow(shownPuck, rink.puck, ICE, PUCK_RADIUS / PX, dt), PUCK_RADIUS / PX);

  pen.globalCompositeOperation = "lighter";
  sparks = sparks.filter((spark) => (spark.life -= dt) > 0);
  for (const spark of sparks) {
    spark.x += (spark.vx *= Math.exp(-4 * dt)) * dt;
    spark.y += (spark.vy *= Math.exp(-4 * dt)) * dt;
    const tail = [spark.x - spark.vx / 30, spark.y - spark.vy / 30];
    line(spark.color, 4 * spark.life, 0, [spark.x, spark.y], tail);
  }
}

function noticeOf({ state, seat, message }: ClientStatus, { clock, skater }: Rink): string[] {
  const again = "Press Enter, or tap, to play again";
  if (state === "failed") return ["Disconnected", `${message}. ${again}`];
  if (state === "ended") {
    return [skater[seat].score > skater[1 - seat].score ? "You win!" : "You lose", again];
  }
  if (state === "queued") {
    return ["Finding a rival", "Open this page in a second window, or wait to play the computer"];
  }
  if (state !== "playing") return [state === "reconnecting" ? "Reconnecting" : "Get ready", " "];
  return [clock.cheer ? "Goal!" : clock.faceOff ? `${Math.ceil(clock.faceOff / 40)}` : "", ""];
}

function report(status: ClientStatus, rink: Rink): void {
  const [banner, hint] = noticeOf(status, rink);
  const [name0, name1] = rink.skater.map(({ present }, seat) =>
    status.frame === 0 ? "" : seat === status.seat ? "You" : present ? "Rival" : "Computer",
  );
  const [score0, score1] = rink.skater.map(({ score }) => `${score}`);
  const texts = {
    ...{ banner, hint, name0, name1, score0, score1 },
    trip: `${status.roundTripMs} ms`,
    ahead: `${status.predictedFrames} frames`,
    rollbacks: `${status.rollbacks}`,
    referee: status.desyncs ? `caught you ${status.desyncs}×, and undid it` : "agrees",
  };
  element("referee").classList.toggle("caught", status.desyncs > 0);
  for (const [id, text] of Object.entries(texts)) {
    if (element(id).textContent !== text) element(id).textContent = text;
  }
}

// The slider delays what is sent, so that there is something to roll back on one machine.
globalThis.WebSocket = class extends WebSocket {
  #sent = Promise.resolve();
  override send(data: Uint8Array<ArrayBuffer>) {
    const lag = document.hidden ? 0 : (element("lag") as HTMLInputElement).valueAsNumber;
    const delay = lag > 0 && new Promise((resolve) => setTimeout(resolve, lag));
    this.#sent = Promise.all([this.#sent, delay]).then(() => {
      if (this.readyState === this.OPEN) super.send(data);
    });
  }
};

const client = await connect(puck, {
  server: new URLSearchParams(location.search).get("server") ?? location.hostname,
  rollbackFrames: 20,
  inputDelayFrames: 1,
  onPredictedCue(cue, id, stage) {
    if (stage === "predicted" && !document.hidden) playCue(cue, id);
    if (stage === "cancelled") sparks = sparks.filter((spark) => spark.cue !== id);
  },
});

// prettier-ignore
const KEYS: Partial<Record<string, number>> = {
  KeyA: LEFT, KeyD: RIGHT, KeyW: UP, KeyS: DOWN, Space: DASH,
  ArrowLeft: LEFT, ArrowRight: RIGHT, ArrowUp: UP, ArrowDown: DOWN,
};
const UPRIGHT: Partial<Record<number, number>> = {
  [UP]: RIGHT, [DOWN]: LEFT, [LEFT]: UP, [RIGHT]: DOWN,
}; // prettier-ignore
const held = new Set<string>();
let pointer: DOMPoint | undefined;
let tapped = 0;

const isOver = () => client.status.state === "ended" || client.status.state === "failed";

function cheat(): void {
  if (client.match && !isOver()) puck.cheat?.(client.match, client.status.seat);
}

onkeydown = (event) => {
  audio ??= new AudioContext();
  held.add(event.code);
  if (KEYS[event.code]) event.preventDefault();
  if (event.code === "Space") tapped = DASH;
  if (event.code === "Enter" && isOver()) location.reload();
  if (event.code === "KeyC" && !event.repeat) cheat();
};
element("cheat").onpointerdown = cheat;
onkeyup = (event) => held.delete(event.code);
onblur = () => {
  held.clear();
};
canvas.onpointermove = ({ buttons, offsetX, offsetY }) => {
  const at = new DOMPoint(offsetX * devicePixelRatio, offsetY * devicePixelRatio);
  pointer = buttons ? at.matrixTransform(pen.getTransform().inverse()) : undefined;
};
canvas.onpointerup = () => (pointer = undefined);
canvas.onpointerdown = (event) => {
  audio ??= new AudioContext();
  canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove?.(event);
  tapped = DASH;
  if (isOver()) location.reload();
};

function readInput(): number {
  const me = client.predictedMatch?.skater.at(client.status.seat);
  let input = pointer && me ? toward(pointer.x * PX - me.x, pointer.y * PX - me.y) : 0;
  for (const code of held) {
    const key = KEYS[code] ?? 0;
    input |= (isUpright() && UPRIGHT[key]) || key;
  }
  [input, tapped] = [input | tapped, 0];
  return input;
}

for (let last = performance.now(); ;) {
  const now = await new Promise(requestAnimationFrame);
  client.update(readInput());
  const [rink, status] = [client.predictedMatch ?? newRink(), client.status];
  draw(rink, status.seat, Math.min(Math.max(now - last, 1) / 1000, 0.1));
  report(status, rink);
  last = now;
}
