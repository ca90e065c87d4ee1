/* The states at a client's checked frames, kept until the referee can no longer ask for them. */
#pragma once

#include "base/blob.h"
#include "game/match.h"
#include "wire/datagrams.h"

/* A client with this many unanswered stands still until it is answered. */
enum { LS_MAX_CHECKED_STATES = 512 };

typedef struct ls_checked_state {
    uint32_t frame;
    uint64_t checksum;
    ls_blob *state;
} ls_checked_state;

/* Zeroed, it is empty. */
typedef struct ls_checked_states {
    ls_checked_state *at;
    size_t count, capacity;
    uint32_t agreed;
} ls_checked_states;

/* Forgets them all, and starts again after `agreed`. */
void ls_checked_states_reset(ls_checked_states *checked, uint32_t agreed);

void ls_checked_states_add(ls_checked_states *checked, const ls_match *match, uint64_t checksum);
/* Forgets those that are agreed, but for the last `keep_frames` of them. */
void ls_checked_states_agree(ls_checked_states *checked, uint32_t agreed, uint32_t keep_frames);

/* Gives the last frame that is then either agreed or reported. */
uint32_t ls_checked_states_report(const ls_checked_states *checked, ls_reports *reports);
const ls_checked_state *ls_checked_states_find(const ls_checked_states *checked, uint32_t frame);
