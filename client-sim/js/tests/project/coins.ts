// tools/example/coins.c, to the same checksums.
import { defineGame } from "lockstep-netcode";

const [RIGHT, UP, LEFT, DOWN] = [1, 2, 4, 8];
const [GRID, REACH, SEATS] = [256, 8, 128];

interface Board {
  random: number;
  coin_x: number;
  coin_y: number;
  best_score: number;
}

function moveCoin(board: Board): Board {
  const cell = () => {
    board.random = (Math.imul(board.random, 1664525) + 1013904223) >>> 0;
    return (board.random >>> 16) % GRID;
  };
  [board.coin_x, board.coin_y] = [cell(), cell()];
  return board;
}

export const coins = defineGame({
  name: "coins",
  rules: 1,
  input: [{ legal: RIGHT | UP | LEFT | DOWN }],
  schema: {
    board: { fields: { random: "unsigned", coin_x: "int", coin_y: "int", best_score: "int" } },
    player: { rows: SEATS, fields: { present: "boolean", x: "int", y: "int", score: "int" } },
  },
  create({ seed }) {
    const random = Number(BigInt.asUintN(32, seed ^ (seed >> 32n)));
    return {
      board: moveCoin({ random, coin_x: 0, coin_y: 0, best_score: 0 }),
      player: Array.from({ length: SEATS }, () => ({ present: false, x: 0, y: 0, score: 0 })),
    };
  },
  step({ board, player }, frame) {
    for (const { kind, seat } of frame.events) {
      if (kind === "join" || kind === "leave") player[seat].present = kind === "join";
    }
    player.slice(0, frame.seats).forEach((one, seat) => {
      if (!one.present) return;
      const held = (bit: number) => (frame.input(seat) & bit ? 1 : 0);
      one.x = (one.x + held(RIGHT) - held(LEFT) + GRID) % GRID;
      one.y = (one.y + held(UP) - held(DOWN) + GRID) % GRID;
      if (Math.abs(one.x - board.coin_x) + Math.abs(one.y - board.coin_y) > REACH) return;
      board.best_score = Math.max(board.best_score, ++one.score);
      moveCoin(board);
    });
  },
  over: ({ board }) => board.best_score >= 100,
  botInput: (state, seat) => chase(state.board, state.player[seat]),
});

export function chase(board: Board, { x, y }: { x: number; y: number }): number {
  return (x < board.coin_x ? RIGHT : LEFT) | (y < board.coin_y ? UP : DOWN);
}
