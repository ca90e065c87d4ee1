/* A relay has no game, so the truth of a checked frame is what most of its players report, and its
 * snapshots are theirs. Their checksum is the hash of the snapshot, so a donor cannot lie. */
#include "base/memory.h"
#include "room/internal.h"

enum {
    POLL_LIMIT_MS = 2000,
    ASK_AGAIN_MS = 1000,
    /* With no majority for this long, a snapshot from the largest party is better than none. */
    SETTLE_FOR_LESS_MS = 60000,
};

typedef struct tally {
    uint32_t electors, votes;
    uint32_t most; /* votes for `checksum`; among equals the lowest seat's leads */
    uint64_t checksum;
} tally;

static bool vote_of(const ls_room *room, const ls_seat *seat, uint32_t frame, uint64_t *vote)
{
    uint32_t reported = seat->reports.first;
    for (uint32_t i = 0; i < seat->reports.count; i++) {
        if (reported == frame) {
            *vote = seat->reports.checksums[i];
            return true;
        }
        reported = ls_room_check_after(room, reported);
    }
    return false;
}

static tally count_votes(const ls_room *room, uint32_t frame)
{
    /* Whoever holds a seat counts, so that one player cannot outvote others who are reconnecting.
     */
    tally count = {.electors = ls_room_seats_held(room)};
    uint64_t votes[LS_MAX_SEATS];
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        count.votes +=
            seat->state == LS_SEAT_HELD && vote_of(room, seat, frame, &votes[count.votes]);
    for (uint32_t i = 0; i < count.votes && 2 * count.most <= count.votes; i++) {
        uint32_t alike = 0;
        for (uint32_t j = i; j < count.votes; j++)
            alike += votes[j] == votes[i];
        if (alike > count.most) {
            count.most = alike;
            count.checksum = votes[i];
        }
    }
    return count;
}

static void leave_undecided(ls_room *room, uint32_t frame, const tally *count)
{
    ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    entry->standing = LS_STANDING_UNDECIDED;
    entry->checksum = room->info.checksum = count->checksum;
    room->info.undecided++;
    if (count->most == count->votes)
        return; /* too few were there, which is no disagreement */
    if (!room->poll.tied)
        ls_room_notify(room, (ls_notice){LS_NOTICE_UNDECIDED, .frame = frame});
    room->poll.tied = true;
}

void ls_poll_hear(ls_room *room, const ls_reports *reports)
{
    uint32_t frame = reports->first;
    for (uint32_t i = 0; i < reports->count; i++, frame = ls_room_check_after(room, frame)) {
        ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
        if (entry && entry->voted_tick == 0)
            entry->voted_tick = room->tick;
    }
}

/* The missing are waited for, but never for so long that those who have voted cannot play on. */
static bool has_waited_enough(const ls_room *room, uint32_t frame)
{
    uint32_t voted_tick = ls_history_entry_of(&room->history, frame)->voted_tick;
    if (room->end != 0)
        voted_tick = LS_MIN(voted_tick, room->end_tick);
    return ls_room_has_passed(room, voted_tick, POLL_LIMIT_MS) ||
           room->info.frame - frame >= LS_INPUT_REACH / 2 + LS_MAX_REPORTS;
}

/* False if the next checked frame must wait for more votes. */
static bool decide_next(ls_room *room)
{
    ls_poll *poll = &room->poll;
    uint32_t frame = ls_room_check_after(room, poll->decided);
    if (frame > room->info.frame)
        return false;
    tally count = count_votes(room, frame);
    if (count.votes == 0)
        return false;

    if (2 * count.most > count.electors) {
        ls_referee_settle(room, frame, count.checksum);
        poll->tied = false;
    } else if (count.votes == count.electors || has_waited_enough(room, frame)) {
        leave_undecided(room, frame, &count);
    } else {
        return false;
    }

    poll->decided = frame;
    return true;
}

static bool is_fit_for_mark(const ls_room *room, uint32_t frame)
{
    const ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    uint32_t last = ls_history_last_mark(&room->history)->frame;
    if (!entry || entry->standing == LS_STANDING_NONE || frame <= last)
        return false;
    return entry->standing == LS_STANDING_SETTLED ||
           frame - last >= ls_room_ticks(room, SETTLE_FOR_LESS_MS);
}

/* The frame of an open case, to compare with; or the newest, if a mark is due; or 0. */
static uint32_t wanted_snapshot(const ls_room *room)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_case *open = &room->seats[i].last_case;
        if (open->open && !open->withheld && !open->has_truth)
            return open->frame;
    }
    uint32_t frame = room->poll.decided;
    uint32_t age = frame - ls_history_last_mark(&room->history)->frame;
    return age >= ls_room_ticks(room, LS_MARK_EVERY_MS) && is_fit_for_mark(room, frame) ? frame : 0;
}

static void ask_for_snapshot(ls_room *room)
{
    ls_poll *poll = &room->poll;
    if (poll->asked_tick != 0 && !ls_room_has_passed(room, poll->asked_tick, ASK_AGAIN_MS))
        return;
    uint32_t frame = wanted_snapshot(room);
    for (uint32_t tried = 0; frame != 0 && tried < room->seat_count; tried++) {
        poll->donor = (poll->donor + 1) % room->seat_count;
        ls_seat *seat = &room->seats[poll->donor];
        if (ls_seat_is_synced(seat) && seat->agreed >= frame && !seat->last_case.open &&
            seat->session->fetches == 0) {
            ls_feed_fetch(seat->session, frame);
            poll->asked_tick = room->tick;
            return;
        }
    }
}

void ls_poll_tick(ls_room *room)
{
    ask_for_snapshot(room);
    while (decide_next(room))
        continue;
}

void ls_poll_take_state(ls_room *room, uint32_t frame, ls_bytes state)
{
    const ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    if (!entry || entry->checksum != ls_hash(state, 0))
        return;
    room->poll.asked_tick = 0;
    /* A case keeps its own copy: marks only go forward, and may be past its frame already. */
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_case *open = &room->seats[i].last_case;
        if (open->open && open->frame == frame && !open->has_truth) {
            open->has_truth = true;
            ls_write(&open->truth, state.data, state.size);
        }
    }
    if (!is_fit_for_mark(room, frame))
        return;
    ls_buffer copy = {0};
    ls_write(&copy, state.data, state.size);
    ls_frames_mark(room, frame, &copy);
}
