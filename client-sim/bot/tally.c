#include "bot/tally.h"

#include <string.h>

#include "base/memory.h"

void ls_tally_free(ls_tally *tally)
{
    free(tally->rooms);
}

void ls_tally_frame(ls_tally *tally, const ls_bot *bot, const ls_frame *frame)
{
    const ls_client_status *status = &bot->status;
    if (status->seat == LS_NO_SEAT || frame->filled[status->seat])
        return;
    /* An input from before the first frame waited for the room to start, which is not latency. */
    if (bot->began_us + status->latency_ms * 1000ULL < ls_client_now_us() && bot->frames_run > 1)
        tally->latencies[LS_MIN(status->latency_ms, LS_TALLY_LATENCIES - 1)]++;
}

static ls_room_tally *room_of(ls_tally *tally, const char *id)
{
    for (size_t i = tally->room_count; i-- > 0;)
        if (strcmp(tally->rooms[i].room, id) == 0)
            return &tally->rooms[i];
    tally->rooms =
        ls_grow(tally->rooms, &tally->room_capacity, tally->room_count + 1, sizeof *tally->rooms);
    ls_room_tally *room = &tally->rooms[tally->room_count++];
    *room = (ls_room_tally){0};
    memcpy(room->room, id, sizeof room->room);
    return room;
}

/* False if two honest bots ended the match on different checksums. No repair follows a match's
 * last check, so nothing else would show that. */
static bool take_checksum(ls_tally *tally, const ls_bot *bot)
{
    ls_room_tally *room = room_of(tally, bot->status.room);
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

static const char *take_outcome(ls_tally *tally, const ls_bot *bot)
{
    tally->outcomes[bot->outcome]++;
    if (bot->frames_run > 0 && !take_checksum(tally, bot))
        return "ended on another checksum than its room";
    if (bot->plan.cheats)
        return NULL;
    if (bot->status.desyncs > 0)
        return "went out of sync";
    if (bot->outcome == LS_BOT_LOST)
        return "was lost";
    return bot->outcome == LS_BOT_SHUT_OUT ? "never got in" : NULL;
}

static void note_failure(ls_tally *tally, const ls_bot *bot, const char *failure)
{
    const ls_client_status *status = &bot->status;
    ls_error *note = &tally->last_failure;
    tally->failures++;
    ls_error_set(note, "%s %s", bot->name, failure);
    if (ls_bot_has_room(bot))
        ls_error_set(note, "%s, in room %s by frame %u", note->text, status->room, status->frame);
    if (status->message[0])
        ls_error_set(note, "%s: %s", note->text, status->message);
}

const char *ls_tally_change(ls_tally *tally, const ls_bot *bot, const ls_client_status *before)
{
    /* A frame number and the server's count can go back after a crash, and the sums then do too. */
    const ls_client_status *now = &bot->status;
    tally->frames += (uint64_t)now->frame - before->frame;
    tally->filled += (uint64_t)now->filled - before->filled;
    tally->desyncs += now->desyncs - before->desyncs;
    tally->reconnects += now->reconnects - before->reconnects;

    const char *failure = bot->outcome == LS_BOT_BUSY ? NULL : take_outcome(tally, bot);
    if (!failure)
        return NULL;
    note_failure(tally, bot, failure);
    return tally->last_failure.text;
}

uint32_t ls_tally_latency_ms(const ls_tally *tally, uint32_t percentile)
{
    uint64_t total = 0, seen = 0;
    for (uint32_t ms = 0; ms < LS_TALLY_LATENCIES; ms++)
        total += tally->latencies[ms];
    uint32_t ms = 0;
    while ((seen += tally->latencies[ms]) * 100 < total * percentile)
        ms++;
    return ms;
}
