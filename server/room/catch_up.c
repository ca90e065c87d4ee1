/* A client that is behind, after an outage or a lost session, still has a good state. It can run
 * the frames that it missed, or load a snapshot. Frames nearly always win, since they cost the same
 * at any size of state; so the history keeps them for as long as they would. */
#include "base/memory.h"
#include "room/internal.h"

enum {
    /* A snapshot costs a few round trips, in which a client could run about this much... */
    FRAMES_LIKE_A_SNAPSHOT = 1000,
    BYTES_LIKE_A_SNAPSHOT = 32 * 1024,
    /* ...and then its download. Frames come a sixth as fast, being sent until acknowledged. */
    STATE_BYTES_LIKE_A_FRAME = 200,
    STATE_BYTES_LIKE_A_FRAME_BYTE = 6,

    /* After a download, a client has this long to catch up on what it missed meanwhile. */
    CATCH_UP_MS = 120000,
    /* A download may take any time, so only memory bounds the frames that wait for it. This is
     * hours for a room of ten. */
    MAX_WAITING_BYTES = 16 << 20,
};

static bool are_frames_quicker(const ls_room *room, uint32_t after)
{
    size_t state = ls_history_last_snapshot(&room->history)->state->bytes.size;
    return room->info.frame - after <= FRAMES_LIKE_A_SNAPSHOT + state / STATE_BYTES_LIKE_A_FRAME &&
           ls_history_bytes_after(&room->history, after) <=
               BYTES_LIKE_A_SNAPSHOT + state / STATE_BYTES_LIKE_A_FRAME_BYTE;
}

bool ls_catch_up_allows(const ls_session *session, const ls_resume_point *point)
{
    const ls_room *room = session->room;
    const ls_history *history = &room->history;
    bool checksum_is_good =
        point->checked == 0 || (ls_room_is_checked(room, point->checked) &&
                                ls_history_agrees(history, point->checked, point->checksum));
    /* A spectator who is held behind would be no nearer with a snapshot. */
    bool is_near = point->frame >= history->snapshots[0].frame;
    return point->frame >= history->base->number && point->frame <= ls_feed_head(session) &&
           point->agreed <= room->decided && checksum_is_good &&
           (is_near || are_frames_quicker(room, point->frame)) &&
           point->trail == ls_history_trail(history, point->frame);
}

/* `after`, if the frames since are still there, and are worth keeping. */
static uint32_t keep(const ls_room *room, uint32_t after, bool for_a_download)
{
    size_t bytes = ls_history_bytes_after(&room->history, after) +
                   (room->info.frame - after) * sizeof(ls_history_entry);
    return after >= room->history.base->number && bytes <= MAX_WAITING_BYTES &&
                   (for_a_download || are_frames_quicker(room, after))
               ? after
               : UINT32_MAX;
}

static uint32_t oldest_needed_by(const ls_room *room, const ls_session *session)
{
    if (session->generation == 0)
        return UINT32_MAX;
    if (!session->synced)
        return keep(room, session->started, true);
    bool catches_up =
        !session->absent && !ls_room_has_passed(room, session->synced_tick, CATCH_UP_MS);
    return keep(room, session->acked, catches_up);
}

static uint32_t oldest_needed_at(const ls_room *room, const ls_seat *seat)
{
    if (seat->session && seat->session->generation != 0)
        return oldest_needed_by(room, seat->session);
    if (seat->state != LS_SEAT_HELD || !seat->visited)
        return UINT32_MAX;
    if (seat->download.state)
        return keep(room, seat->download.frame, true);
    /* Its player will come back from the last frame that they ran, not the last that they got. */
    uint32_t ran = seat->acked - LS_MIN(seat->acked, (uint32_t)LS_INPUT_REACH);
    return keep(room, LS_MAX(ran, room->history.base->number), false);
}

uint32_t ls_catch_up_oldest_needed(const ls_room *room)
{
    uint32_t oldest = UINT32_MAX;
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        uint32_t needed = oldest_needed_at(room, seat);
        oldest = LS_MIN(oldest, needed);
    }
    for (uint32_t i = 0; i < room->info.spectators; i++) {
        uint32_t needed = oldest_needed_by(room, room->spectators[i]);
        oldest = LS_MIN(oldest, needed);
    }
    return oldest;
}
