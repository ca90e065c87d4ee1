/* What a run of bots adds up to. */
#pragma once

#include "bot/bot.h"

enum { LS_LATENCY_BUCKETS = 4096 };

typedef struct ls_bot_room_stats {
    char room[32];
    /* From the most reliable bot: an honest bot before a cheat, and then the one that got furthest.
     */
    uint64_t checksum;
    uint32_t frame;
    bool honest, finished;
} ls_bot_room_stats;

/* Zeroed, it is empty. */
typedef struct ls_bot_stats {
    uint64_t outcomes[LS_BOT_OUTCOMES];
    uint64_t frames, filled, desyncs, reconnects, rollbacks;
    uint64_t rewound;          /* frames that a bot had run when a snapshot took it back */
    uint64_t longest_stall_us; /* that any bot went between two frames */
    uint64_t failures;         /* honest bots that went out of sync, were lost or never got in */
    ls_error last_failure;
    uint64_t latencies[LS_LATENCY_BUCKETS]; /* by millisecond; the last takes all beyond */
    ls_bot_room_stats *rooms;               /* those that a bot has played in and left */
    size_t room_count, room_capacity;
} ls_bot_stats;

void ls_bot_stats_free(ls_bot_stats *stats);

/* Give it a bot's two events. The second gives `last_failure` if it is this bot's, or NULL. */
void ls_bot_stats_frame(ls_bot_stats *stats, const ls_bot *bot, const ls_frame *frame);
const char *ls_bot_stats_change(ls_bot_stats *stats, const ls_bot *bot,
                                const ls_client_status *before);

/* Nearest rank; 0 if no input has been run. */
uint32_t ls_bot_stats_latency_ms(const ls_bot_stats *stats, uint32_t percentile);
