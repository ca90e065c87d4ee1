// What the pages get from the daemon, for their JSDoc. configs/openapi.json describes the routes,
// and docs/play.md what a game's map and view may hold.

interface Server {
  version: string; game: string; rules: number; world: string; address: string; started_s: number;
  rooms: number; players: number; spectators: number; queued: number; max_players: number;
  draining: boolean; overloaded: boolean;
}

interface Audit {
  seat: number; name: string; state: string;
  filled: number; mismatches: number; illegal_bits: number; floods: number; reconnects: number;
}

interface Player extends Audit { connected: boolean; lag_frames: number }

interface Room {
  room: string; phase: string; world: string; frame: number; match_frames: number; epoch: number;
  recorded: boolean; seats: number; spectators: number; players: Player[];
}

interface Member {
  member: string; self: boolean; state: string; address: string; version: string; builds: number[];
  players: number; free_seats: number; silent_ms: number; rooms: string[];
}

interface GameWorker { pid: number; state: string; cpu_ms: number; bytes: number; rooms: string[] }

interface Result {
  room: string; world: string; frames: number; ending: string; started_s?: number; ended_s?: number;
  players: Audit[]; result: unknown; suspect?: boolean; fault?: { cause: string };
}

interface Desync {
  room: string; player: string; seat: number; frame: number; time_s?: number; note: string;
  fields: { name: string; server: unknown; client: unknown }[];
}

interface Command { name: string; alias?: string; usage: string; help: string }
interface Answer { text?: string; rows?: unknown[]; commands?: Command[] }

type Point = [number, number];
type Segment = [number, number, number, number];

interface Shape { points?: Point[]; radius?: number }
interface Region extends Shape { name?: string; group?: string }
interface Block { name?: string; area?: Shape; active?: Shape; visible?: Shape }
interface Note { x: number; y: number; text: string; layer?: string }
interface TreeNode { depth: number; type: string; class?: string; name?: string }

interface Entity {
  guid: number; kind?: string; name?: string; template?: string; model?: string; id?: number;
  x: number; y: number; facing?: number; radius?: number; seat?: number; faction?: string;
  group?: string; block?: string; set?: string; tag?: string; state?: string; health?: number; max_health?: number;
  target?: number; barrier?: Segment; tree?: { name: string; running: TreeNode[] };
  strike?: { active: boolean; range: number; arc?: number; width?: number };
}

interface GameMap {
  world?: string; worlds?: string[]; templates?: string[]; weathers?: string[];
  bounds?: Segment; walls?: Segment[]; starts?: Point[];
  blocks?: Block[]; regions?: Region[]; groups?: { name: string }[]; entities?: Entity[];
}

interface View {
  entities?: Entity[]; minute?: number; weather?: string; outcome?: string;
  players?: { seat: number; name: string; score?: number; present?: boolean }[];
  blocks?: Record<string, string>; groups?: Record<string, string>;
}

interface MapAnswer {
  world: string; tick_hz: number; map?: GameMap;
  report?: string; stale?: boolean; frames?: number; damage?: string;
}

interface Moment { frame: number; view?: View }

interface NotesAnswer {
  world: string; stamp: string; free_guid?: number;
  notes?: Note[]; fault?: string; worlds?: string[]; writable?: boolean;
}

/** The members of an address's query. One with no value is left out. */
type Query = Record<string, string | number | false | null | undefined>;
type Visit = import('./pages/visit.js').Visit;
