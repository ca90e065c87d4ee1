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

interface Result { world: string; frames: number; ending: string; checksum: string; players: Audit[] }
interface StoredReplay { room: string; bytes: number; ended_s: number }

interface Desync {
  room: string; player: string; seat: number; frame: number; note: string;
  fields: { name: string; server: unknown; client: unknown }[];
}

interface Answer {
  ok: boolean; text?: string; error?: string;
  commands?: { name: string; alias?: string; usage: string; help: string }[];
}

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
  group?: string; tag?: string; state?: string; health?: number; max_health?: number;
  target?: number; barrier?: Segment; tree?: { name: string; running: TreeNode[] };
  strike?: { active: boolean; range: number; arc?: number; width?: number };
}

interface GameMap {
  world?: string; worlds?: string[]; bounds?: Segment; walls?: Segment[]; starts?: Point[];
  blocks?: Block[]; regions?: Region[]; groups?: { name: string }[]; entities?: Entity[];
}

interface View {
  entities?: Entity[]; minute?: number; weather?: string; outcome?: string;
  players?: { seat: number; name: string; score?: number; present?: boolean }[];
  blocks?: Record<string, string>; groups?: Record<string, string>;
}

interface MapAnswer {
  world: string; tick_hz: number; map?: GameMap;
  notes?: Note[]; notes_error?: string; frames?: number; damage?: string;
}

interface Moment { frame: number; view?: View }

/** What a page is given. Its timers and requests end with `signal`, when the user leaves it. */
interface Visit { main: HTMLElement; id: string; query: URLSearchParams; signal: AbortSignal }
