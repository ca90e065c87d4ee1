// Copies the structs of lockstep/game.h out of the core, so that a game may keep them.
import { type Core, decode, type Pointer } from "./core.js";
import type { Frame, FrameCue, FrameEvent, Pose } from "./game.js";

const eventKinds = [undefined, "join", "leave", "command", "admin", "playerData"] as const;

const ONE = 65536;

function readEvents(core: Core, at: Pointer, count: number): FrameEvent[] {
  const events: FrameEvent[] = [];
  for (const event = core.struct(at); count > 0; count--) {
    const [kind, seat, data] = [eventKinds[event.u32()], event.i32(), event.bytes().slice()];
    if (kind) events.push({ kind, seat, data, text: decode(data) });
  }
  return events;
}

export function readFrame(core: Core, at: Pointer): Frame {
  const frame = core.struct(at);
  const [number, seats, inputsAt, filledAt] = [frame.u32(), frame.u32(), frame.u32(), frame.u32()];
  const events = readEvents(core, frame.u32(), frame.u32());
  const words = frame.u32();
  const inputs = core.words(inputsAt, seats * words).slice();
  const filled = core.bytes(filledAt, seats).slice();
  return {
    number,
    seats,
    events,
    input: (seat, word = 0) => (word >= 0 && word < words ? (inputs[seat * words + word] ?? 0) : 0),
    filled: (seat) => filled[seat] === 1,
  };
}

export function readCue(core: Core, at: Pointer): FrameCue {
  const cue = core.struct(at);
  return {
    frame: cue.u32(),
    seat: cue.i32(),
    kind: cue.text(),
    value: cue.text(),
    subject: cue.text(),
  };
}

export function readPose(core: Core, at: Pointer): Required<Pose> {
  const pose = core.struct(at);
  return {
    x: pose.i32() / ONE,
    y: pose.i32() / ONE,
    z: pose.i32() / ONE,
    facing: pose.i32() / ONE,
    animation: pose.text(),
    animationFrame: pose.u32(),
  };
}

export function writePose(core: Core, at: Pointer, pose: Pose, animation: Pointer): void {
  const place = [pose.x, pose.y, pose.z ?? 0, pose.facing ?? 0].map((n) => Math.round(n * ONE));
  core.words(at, 6).set([...place, animation, pose.animationFrame ?? 0]);
}

/** As the server writes it: 16 hex digits. */
export function checksumText(checksum: bigint): string {
  return checksum.toString(16).padStart(16, "0");
}
