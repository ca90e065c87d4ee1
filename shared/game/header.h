/* What everyone must agree on before the first frame of a match. */
#pragma once

#include "base/hash.h"
#include "game/limits.h"

enum { LS_MIN_TICK_HZ = 10, LS_MAX_TICK_HZ = 60, LS_WORLD_BYTES = 64 };

/* The most that any reader accepts. */
enum {
    LS_MAX_CONTENT_BYTES = 64 << 20,
    LS_MAX_PROGRESS_BYTES = 16 << 20,
    LS_MAX_SNAPSHOT_BYTES = 16 << 20,
};

typedef struct ls_header {
    char game[32];
    uint32_t rules;
    uint32_t seats;
    uint32_t tick_hz;
    uint64_t seed;
    char world[LS_WORLD_BYTES];
    ls_digest content;
    ls_digest progress; /* of no bytes, for a fresh start */
    ls_limits limits;
    ls_bytes options; /* UTF-8; whoever keeps a header must keep these too */
} ls_header;

/* Whether it has nothing that version 1 of the replay and of the wire cannot say. */
bool ls_header_is_basic(const ls_header *header);

void ls_header_write(ls_buffer *out, const ls_header *header);

/* Fails `in` as well if the bytes are short, a number is out of range or a name is not plain text.
 * `options` points into the reader's bytes. */
bool ls_header_read(ls_reader *in, ls_header *header, ls_error *error);

/* True if the server runs no game, so that each client brings its own game and content. */
bool ls_header_is_relay(const ls_header *header);

bool ls_game_plays_by(const ls_game *game, uint32_t rules);

/* Whether `game` can play this match. If not, the error names both values. */
bool ls_header_suits(const ls_header *header, const ls_game *game, ls_error *error);
