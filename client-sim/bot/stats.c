#include "bot/stats.h"

#include <string.h>

#include "base/memory.h"

void ls_bot_stats_free(ls_bot_stats *stats)
{
    free(stats->rooms);
}

void ls_bot_stats_frame(ls_bot_stats *stats, const ls_bot *bot, const ls_frame *frame)
{
    const ls_client_status *status = &bot->status;
    uint64_t stall_us = bot->frames_run > 1 ? ls_client_now_us() - bot->stepped_us : 0;
    stats->longest_stall_us = LS_MAX(stats->longest_stall_us, stall_us);
    if (status->seat == LS_NO_SEAT || frame->filled[status->seat])
        return;
    /* An input from before the first frame waited for the room to start, which is not latency. */
    if (bot->began_us + status->latency_ms * 1000ULL < ls_client_now_us() && bot->frames_run > 1)
        stats->latencies[LS_MIN(status->latency_ms, LS_LATENCY_BUCKETS - 1)]++;
}

static ls_bot_room_stats *room_of(ls_bot_stats *stats, const char *id)
{
    for (size_t i = stats->room_count; i-- > 0;)
        if (strcmp(stats->rooms[i].room, id) == 0)
            return &stats->rooms[i];
    stats->rooms =
        ls_grow(stats->rooms, &stats->room_capacity, stats->room_count + 1, sizeof *stats->rooms);
    ls_bot_room_stats *room = &stats->rooms[stats->room_count++];
    *room = (ls_bot_room_stats){0};
    memcpy(room->room, id, sizeof room->room);
    return room;
}

/* False if two honest bots ended the match on different checksums. No repair follows a match's
 * last check, so nothing else would show that. */
static bool take_checksum(ls_bot_stats *stats, const ls_bot *bot)
{
    ls_bot_room_stats *room = room_of(stats, bot->status.room);
    bool honest = !bot->plan.cheats, finished = bot->outcome == LS_BOT_FINISHED;
    if (room->honest && room->finished)
        return !honest || !finished || room->checksum == bot->status.checksum;
    if (honest != room->honest ? honest : bot->status.frame >= room->frame) {
        room->checksum = bot->status.checksum;
        room->frame = bot->status.frame;
        room->honest = honest;
        room->finished = finished;
    }
    return true;
}

static const char *take_outcome(ls_bot_stats *stats, const ls_bot *bot)
{
    stats->outcomes[bot->outcome]++;
    if (bot->frames_run > 0 && !take_checksum(stats, bot))
        return "ended on another checksum than its room";
    if (bot->plan.cheats)
        return NULL;
    if (bot->status.desyncs > 0)
        return "went out of sync";
    if (bot->outcome == LS_BOT_LOST)
        return "was lost";
    return bot->outcome == LS_BOT_NOT_ADMITTED ? "never got in" : NULL;
}

static void note_failure(ls_bot_stats *stats, const ls_bot *bot, const char *failure)
{
    const ls_client_status *status = &bot->status;
    ls_error *note = &stats->last_failure;
    stats->failures++;
    ls_error_set(note, "%s %s", bot->name, failure);
    if (ls_bot_has_room(bot))
        ls_error_set(note, "%s, in room %s by frame %u", note->text, status->room, status->frame);
    if (status->message[0])
        ls_error_set(note, "%s: %s", note->text, status->message);
}

const char *ls_bot_stats_change(ls_bot_stats *stats, const ls_bot *bot,
                                const ls_client_status *before)
{
    /* A frame number and the server's count can go back after a crash, and the sums then do too. */
    const ls_client_status *now = &bot->status;
    stats->rewound += before->frame - LS_MIN(before->frame, now->frame);
    stats->frames += (uint64_t)now->frame - before->frame;
    stats->filled += (uint64_t)now->filled - before->filled;
    stats->desyncs += now->desyncs - before->desyncs;
    stats->reconnects += now->reconnects - before->reconnects;
    stats->rollbacks += now->rollbacks - before->rollbacks;

    const char *failure = bot->outcome == LS_BOT_BUSY ? NULL : take_outcome(stats, bot);
    if (!failure)
        return NULL;
    note_failure(stats, bot, failure);
    return stats->last_failure.text;
}

uint32_t ls_bot_stats_latency_ms(const ls_bot_stats *stats, uint32_t percentile)
{
    uint64_t total = 0, seen = 0;
    for (uint32_t ms = 0; ms < LS_LATENCY_BUCKETS; ms++)
        total += stats->latencies[ms];
    uint32_t ms = 0;
    while ((seen += stats->latencies[ms]) * 100 < total * percentile)
        ms++;
    return ms;
}
