/* The judge of a relay. It has no game, so the truth of a checked frame is what most of its players
 * report, and its snapshots are theirs. Their checksum is the hash of the snapshot, so a donor
 * cannot lie. */
#include "base/json.h"
#include "base/memory.h"
#include "room/internal.h"

enum {
    VOTE_LIMIT_MS = 2000,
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
    /* Whoever holds a seat counts, so that one cannot outvote others who are reconnecting. */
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
    entry->status = LS_CHECKSUM_UNDECIDED;
    entry->checksum = room->info.checksum = count->checksum;
    room->info.undecided++;
    if (count->most == count->votes)
        return; /* too few were there, which is no disagreement */
    if (!room->vote.tied)
        ls_room_notify(room, (ls_notice){LS_NOTICE_UNDECIDED, .frame = frame});
    room->vote.tied = true;
}

static void take_reports(ls_room *room, const ls_reports *reports)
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
    return ls_room_has_passed(room, voted_tick, VOTE_LIMIT_MS) ||
           room->info.frame - frame >= LS_INPUT_REACH / 2 + LS_MAX_REPORTS;
}

/* False if the next checked frame must wait for more votes. */
static bool decide_next(ls_room *room)
{
    uint32_t frame = ls_room_check_after(room, room->decided);
    if (frame > room->info.frame)
        return false;
    tally count = count_votes(room, frame);
    if (count.votes == 0)
        return false;

    if (2 * count.most > count.electors) {
        ls_room_settle(room, frame, count.checksum);
        room->vote.tied = false;
    } else if (count.votes == count.electors || has_waited_enough(room, frame)) {
        leave_undecided(room, frame, &count);
    } else {
        return false;
    }

    room->decided = frame;
    return true;
}

static bool is_fit_for_snapshot(const ls_room *room, uint32_t frame)
{
    const ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    uint32_t last = ls_history_last_snapshot(&room->history)->frame;
    if (!entry || entry->status == LS_CHECKSUM_UNKNOWN || frame <= last)
        return false;
    return entry->status == LS_CHECKSUM_SETTLED ||
           frame - last >= ls_room_ticks(room, SETTLE_FOR_LESS_MS);
}

/* The frame of an open mismatch, to compare with; or the newest, if a snapshot is due; or 0. */
static uint32_t wanted_snapshot(const ls_room *room)
{
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_mismatch *open = &room->seats[i].mismatch;
        if (open->open && !open->withheld && !open->has_truth)
            return open->frame;
    }
    uint32_t frame = room->decided;
    uint32_t age = frame - ls_history_last_snapshot(&room->history)->frame;
    return age >= ls_room_ticks(room, LS_SNAPSHOT_EVERY_MS) && is_fit_for_snapshot(room, frame)
               ? frame
               : 0;
}

static void ask_for_snapshot(ls_room *room)
{
    ls_vote *vote = &room->vote;
    if (vote->asked_tick != 0 && !ls_room_has_passed(room, vote->asked_tick, ASK_AGAIN_MS))
        return;
    uint32_t frame = wanted_snapshot(room);
    for (uint32_t tried = 0; frame != 0 && tried < room->seat_count; tried++) {
        vote->donor = (vote->donor + 1) % room->seat_count;
        ls_seat *seat = &room->seats[vote->donor];
        if (ls_seat_is_synced(seat) && seat->agreed >= frame && !seat->mismatch.open &&
            seat->session->fetches == 0) {
            ls_feed_fetch(seat->session, frame);
            vote->asked_tick = room->tick;
            return;
        }
    }
}

static void poll(ls_room *room)
{
    ask_for_snapshot(room);
    while (decide_next(room))
        continue;
    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (ls_seat_is_synced(seat))
            ls_mismatches_check(room, seat);
}

static void take_state(ls_room *room, uint32_t frame, ls_bytes state)
{
    const ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    if (!entry || entry->checksum != ls_hash(state, 0))
        return;
    room->vote.asked_tick = 0;
    /* A mismatch keeps its own copy: snapshots only go forward, and may be past its frame. */
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_mismatch *open = &room->seats[i].mismatch;
        if (open->open && open->frame == frame && !open->has_truth) {
            open->has_truth = true;
            ls_write(&open->truth, state.data, state.size);
        }
    }
    if (!is_fit_for_snapshot(room, frame))
        return;
    ls_buffer copy = {0};
    ls_write(&copy, state.data, state.size);
    ls_snapshots_add(room, frame, &copy);
}

static bool take_step(ls_room *room, uint32_t frame, const uint64_t *checksum)
{
    (void)room, (void)frame, (void)checksum;
    return true;
}

static void want_snapshot(ls_room *room)
{
    (void)room;
}

static bool examine(ls_room *room, ls_mismatch *mismatch)
{
    return !mismatch->has_state || mismatch->has_truth || ls_mismatch_is_stalled(room, mismatch);
}

static void report(const ls_room *room, ls_buffer *json)
{
    ls_json_bool(json, "voted", true);
    ls_json_integer(json, "undecided", room->info.undecided);
    ls_json_bool(json, "settled", room->settled == room->info.frame);
}

const ls_judge ls_vote_judge = {
    take_step, take_reports, take_state, want_snapshot, poll, examine, report,
};
