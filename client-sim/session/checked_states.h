/* The states at a client's checked frames, kept until the referee can no longer ask for them. */
#pragma once

#include "game/match.h"
#include "wire/datagrams.h"

/* A client with this many unanswered stands still until it is answered. */
enum { LS_MAX_CHECKS = 512 };

typedef struct ls_check {
    uint32_t frame;
    uint64_t checksum;
    ls_buffer state;
} ls_check;

/* Zeroed, it is empty. */
typedef struct ls_checks {
    ls_check *at;
    size_t count, capacity;
    uint32_t agreed;
} ls_checks;

/* Forgets them all, and starts again after `agreed`. */
void ls_checks_reset(ls_checks *checks, uint32_t agreed);

void ls_checks_add(ls_checks *checks, const ls_match *match, uint64_t checksum);
/* Forgets those that are agreed, but for the last `keep_frames` of them. */
void ls_checks_agree(ls_checks *checks, uint32_t agreed, uint32_t keep_frames);

/* Gives the last frame that is then either agreed or reported. */
uint32_t ls_checks_report(const ls_checks *checks, ls_reports *reports);
const ls_check *ls_checks_find(const ls_checks *checks, uint32_t frame);
