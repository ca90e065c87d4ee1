/* Coins: a complete game for Lockstep. Players race across a grid to a coin, which then moves. The
 * first to take 100 wins. Input bits 0 to 3 are right, up, left and down.
 *
 *     cc -shared -fPIC $(pkg-config --cflags lockstep) coins.c -o coins.so
 *     lockstepd --game ./coins.so */
#include <lockstep/game.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RIGHT = 1, UP = 2, LEFT = 4, DOWN = 8 };
enum { GRID = 256, REACH = 8, WINNING_SCORE = 100 };

/* The state is 32-bit fields alone, so saving and loading it are one loop each. */
typedef struct player {
    uint32_t present, x, y, score;
} player;

typedef struct board {
    uint32_t random, coin_x, coin_y, best_score;
} board;

typedef union coins {
    struct {
        board board;
        player players[LS_MAX_SEATS];
    } as;
    uint32_t words[(sizeof(board) + sizeof(player) * LS_MAX_SEATS) / 4];
} coins;

/* With a schema, a desync is reported as `player[2].score server 4 client 54`. */
static const ls_field board_fields[] = {
    {"random", LS_FIELD_UNSIGNED, 1},
    {"coin_x", LS_FIELD_INT, 1},
    {"coin_y", LS_FIELD_INT, 1},
    {"best_score", LS_FIELD_INT, 1},
};
static const ls_field player_fields[] = {
    {"present", LS_FIELD_INT, 1},
    {"x", LS_FIELD_INT, 1},
    {"y", LS_FIELD_INT, 1},
    {"score", LS_FIELD_INT, 1},
};
static const ls_table tables[] = {
    {"board", 1, 4, board_fields},
    {"player", LS_MAX_SEATS, 4, player_fields},
};

/* Never rand(): the generator's state is part of the game's. */
static uint32_t random_cell(board *b)
{
    b->random = b->random * 1664525U + 1013904223U;
    return (b->random >> 16) % GRID;
}

static void move_coin(board *b)
{
    b->coin_x = random_cell(b);
    b->coin_y = random_cell(b);
}

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    coins *game = calloc(1, sizeof *game);
    if (game) {
        game->as.board.random = (uint32_t)(setup->seed ^ setup->seed >> 32);
        move_coin(&game->as.board);
    }
    return game;
}

static void step(void *match, const ls_frame *frame)
{
    coins *game = match;
    board *b = &game->as.board;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const ls_event *event = &frame->events[i];
        if (event->kind == LS_EVENT_JOIN || event->kind == LS_EVENT_LEAVE)
            game->as.players[event->seat].present = event->kind == LS_EVENT_JOIN;
    }
    /* Seat order settles a tie, the same way on every machine. */
    for (uint32_t seat = 0; seat < frame->seats; seat++) {
        player *p = &game->as.players[seat];
        uint32_t input = frame->inputs[seat];
        if (!p->present)
            continue;
        p->x = (p->x + !!(input & RIGHT) - !!(input & LEFT)) % GRID;
        p->y = (p->y + !!(input & UP) - !!(input & DOWN)) % GRID;
        if (abs((int)(p->x - b->coin_x)) + abs((int)(p->y - b->coin_y)) > REACH)
            continue;
        if (++p->score > b->best_score)
            b->best_score = p->score;
        move_coin(b);
    }
}

/* Little-endian, whatever the CPU. */
static void save(const void *match, ls_sink snapshot)
{
    const coins *game = match;
    uint8_t bytes[sizeof *game];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(game->words[i / 4] >> (8 * (i % 4)));
    snapshot.write(snapshot.context, bytes, sizeof bytes);
}

/* The bytes come from a network: refuse what `step` could not handle. */
static bool load(void *match, ls_bytes snapshot)
{
    coins *game = match;
    if (snapshot.size != sizeof *game)
        return false;
    memset(game, 0, sizeof *game);
    for (size_t i = 0; i < snapshot.size; i++)
        game->words[i / 4] |= (uint32_t)snapshot.data[i] << (8 * (i % 4));
    return game->as.board.coin_x < GRID && game->as.board.coin_y < GRID;
}

/* All that follows is optional. */

static bool over(const void *match)
{
    const coins *game = match;
    return game->as.board.best_score >= WINNING_SCORE;
}

static void result(const void *match, ls_sink json)
{
    const coins *game = match;
    const player *players = game->as.players;
    unsigned leader = 0;
    for (unsigned seat = 1; seat < LS_MAX_SEATS; seat++)
        if (players[seat].score > players[leader].score)
            leader = seat;
    char text[64];
    int size = snprintf(text, sizeof text, "{\"leader\":%u,\"score\":%u}", leader,
                        (unsigned)players[leader].score);
    json.write(json.context, text, (size_t)size);
}

static uint32_t bot_input(const void *match, uint32_t seat, ls_bot_memory *memory)
{
    (void)memory;
    const coins *game = match;
    const board *b = &game->as.board;
    const player *p = &game->as.players[seat];
    return (p->x < b->coin_x ? RIGHT : LEFT) | (p->y < b->coin_y ? UP : DOWN);
}

static void cheat(void *match, uint32_t seat)
{
    coins *game = match;
    game->as.players[seat].score += 50;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "coins",
        .rules = 1,
        .create = create,
        .destroy = free,
        .step = step,
        .save = save,
        .load = load,
        .legal_bits = RIGHT | UP | LEFT | DOWN,
        .tables = tables,
        .table_count = 2,
        .over = over,
        .result = result,
        .bot_input = bot_input,
        .cheat = cheat,
    };
    return &game;
}
