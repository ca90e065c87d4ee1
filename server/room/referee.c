/* The judge of a room that runs its game: the truth is what the live match says. It trusts the game
 * no more than the players, and so has determinism.c test it before anyone is blamed. */
#include "base/json.h"
#include "room/internal.h"

enum { OTHERS_LIMIT_MS = 3000 };

static bool take_step(ls_room *room, uint32_t frame, const uint64_t *checksum)
{
    if (frame == room->info.frame) {
        room->decided = frame;
        ls_snapshots_plan(room);
    }
    if (checksum && frame > room->settled)
        ls_room_settle(room, frame, *checksum);
    return !checksum || ls_history_agrees(&room->history, frame, *checksum);
}

static void take_reports(ls_room *room, const ls_reports *reports)
{
    (void)room, (void)reports;
}

static void take_state(ls_room *room, uint32_t frame, ls_bytes state)
{
    (void)room, (void)frame, (void)state;
}

static void want_snapshot(ls_room *room)
{
    room->snapshot_wanted |= ls_snapshots_can_afford(room);
}

static bool have_all_reported(const ls_room *room, uint32_t frame)
{
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (ls_seat_is_synced(seat) && seat->agreed < frame)
            return false;
    return true;
}

static bool is_outvoted(const ls_room *room, const ls_mismatch *mismatch)
{
    uint32_t voters = 0, alike = 0;
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        voters += seat->present;
        alike += seat->mismatch.frame == mismatch->frame && !seat->mismatch.withheld &&
                 seat->mismatch.checksum == mismatch->checksum;
    }
    return alike >= 2 && 2 * alike > voters;
}

static bool examine(ls_room *room, ls_mismatch *mismatch)
{
    if (mismatch->withheld)
        return true;
    if (!mismatch->tested || !(have_all_reported(room, mismatch->frame) ||
                               ls_room_has_passed(room, mismatch->opened_tick, OTHERS_LIMIT_MS)))
        return false;
    if (is_outvoted(room, mismatch))
        ls_room_suspect(room, mismatch->frame, "most players agree against the server", NULL);
    if (room->build == LS_BUILD_OTHER)
        ls_room_suspect(room, mismatch->frame,
                        "the match was resumed by another build than began it", NULL);
    /* If `save` omits something, a client that ran on while the server reloaded is the one that
     * still has it. No test can show that, but it happens only once. */
    mismatch->excused |= mismatch->started < room->live.start;
    return true;
}

static void report(const ls_room *room, ls_buffer *json)
{
    ls_json_bool(json, "voted", false);
    if (room->settled != room->info.frame)
        ls_json_bool(json, "settled", false); /* the game failed before it could tell */
}

const ls_judge ls_referee_judge = {
    take_step, take_reports, take_state, want_snapshot, ls_determinism_poll, examine, report,
};
