/* What a run of bots adds up to. */
#pragma once

#include "bot/bot.h"

enum { LS_TALLY_LATENCIES = 4096 };

typedef struct ls_room_tally {
    char room[32];
    /* From the best witness: an honest bot before a cheat, and then the one that got furthest. */
    uint64_t checksum;
    uint32_t frame;
    bool honest, finished;
} ls_room_tally;

/* Zeroed, it is empty. */
typedef struct ls_tally {
    uint64_t outcomes[LS_BOT_OUTCOMES];
    uint64_t frames, filled, desyncs, reconnects;
    uint64_t failures; /* honest bots that went out of sync, were lost or never got in */
    ls_error last_failure;
    uint64_t latencies[LS_TALLY_LATENCIES]; /* by millisecond; the last takes all beyond */
    ls_room_tally *rooms;                   /* those that a bot has played in and left */
    size_t room_count, room_capacity;
} ls_tally;

void ls_tally_free(ls_tally *tally);

/* Give it a bot's two events. The second gives `last_failure` if it is this bot's, or NULL. */
void ls_tally_frame(ls_tally *tally, const ls_bot *bot, const ls_frame *frame);
const char *ls_tally_change(ls_tally *tally, const ls_bot *bot, const ls_client_status *before);

/* Nearest rank; 0 if no input has been run. */
uint32_t ls_tally_latency_ms(const ls_tally *tally, uint32_t percentile);
