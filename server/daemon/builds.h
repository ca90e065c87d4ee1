/* The builds of the game that new rooms may use: one for each --game, with its content. */
#pragma once

#include "lobby/lobby.h"

/* What a room of a game in workers is expected to take. */
typedef struct ls_room_cost {
    uint64_t step_ns, bytes;
    uint32_t tick_hz;
} ls_room_cost;

/* Zeroed, it is empty. It never changes once it is loaded, so any thread may read a copy. */
typedef struct ls_builds {
    ls_content *at[LS_MAX_BUILDS]; /* each with its game; the newest rules first */
    size_t count;
} ls_builds;

ls_builds ls_builds_retain(const ls_builds *builds);
void ls_builds_release(ls_builds *builds);

/* The build of those rules, or else the newest that still plays by them; or NULL, and why. */
ls_content *ls_builds_find(const ls_builds *builds, uint32_t rules, ls_error *error);
/* The content that a recorded match needs, with a build that can play it. It blocks, and gives a
 * new reference. `bytes` is read only if no build has that content. */
ls_content *ls_builds_open_content(const ls_builds *builds, const ls_header *header, ls_bytes bytes,
                                   ls_error *error);

/* The content that resumed rooms have needed and no build has, so that they share it again. Zeroed,
 * it is empty. One thread uses it at a time. */
typedef struct ls_content_cache {
    ls_content **at;
    size_t count, capacity;
} ls_content_cache;

/* ls_builds_open_content, by way of the cache. */
ls_content *ls_content_cache_open(ls_content_cache *cache, const ls_builds *builds,
                                  const ls_opening *opening, ls_error *error);
void ls_content_cache_free(ls_content_cache *cache);
