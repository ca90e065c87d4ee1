/* What a player may send: the words of an input, and the size and rate of commands. A game sets
 * them, and each match's header has them, so that a relay and a replay know them too. */
#pragma once

#include "base/bytes.h"

enum { LS_MAX_COMMAND_BYTES_PER_SECOND = 65536 };

typedef struct ls_limits {
    uint32_t input_words;
    uint32_t command_bytes;
    uint32_t command_bytes_per_second; /* 0 counts commands instead */
} ls_limits;

/* Those of a game that sets none, which are all that interface 1 has. */
#define LS_DEFAULT_LIMITS ((ls_limits){1, LS_MAX_EVENT_BYTES, 0})

ls_limits ls_game_limits(const ls_game *game);
/* Of one word of its input. `legal` is never 0. */
ls_input_bits ls_game_input_bits(const ls_game *game, uint32_t word);

bool ls_limits_equal(ls_limits a, ls_limits b);
/* Whether a game with limits `own` can take all that `match` lets through. If not, the error names
 * both values, and calls the game `whose`. */
bool ls_limits_suit(ls_limits match, ls_limits own, const char *whose, ls_error *error);

void ls_limits_write(ls_buffer *out, ls_limits limits);
/* Fails `in` if any is out of range. */
ls_limits ls_limits_read(ls_reader *in);

/* A budget is kept in time, as an ls_rate is: a command costs as long as it takes to earn. */
uint64_t ls_command_cost_us(ls_limits limits, size_t size);
/* The size of the largest command that costs no more than that. */
uint32_t ls_command_bytes_for(ls_limits limits, uint64_t cost_us);
/* How much may be spent at once. Any one command fits in it. */
uint64_t ls_command_burst_us(ls_limits limits);
/* How much a client may have on its way: at least the burst. */
uint64_t ls_command_window_us(ls_limits limits);
