#include "base/memory.h"
#include "room/internal.h"

enum {
    MAX_FRAME_BYTES = LS_MAX_MESSAGE - LS_DOWNLINK_OVERHEAD,
    /* More than one only while what is unacknowledged does not fit in one. */
    MAX_DATAGRAMS_A_TICK = 8,
    /* A session that has been quiet for this long is not sent more than one. */
    QUIET_MS = 500,
    STATE_OVERHEAD_BYTES = 7,
};

_Static_assert((int)LS_BASIC_FRAME_BYTES <= (int)MAX_FRAME_BYTES,
               "a basic frame fits in a datagram");

uint32_t ls_feed_head(const ls_session *session)
{
    const ls_room *room = session->room;
    uint32_t head = room->info.frame;
    if (session->seat != LS_NO_SEAT || room->end != 0)
        return head;
    uint32_t delay = ls_room_ticks(room, room->info.settings.spectator_delay_ms);
    return head - LS_MIN(head, delay);
}

/* The snapshot that this seat's last session was getting, if it can still be used. To go on with it
 * wastes none of what has come. */
static const ls_snapshot *interrupted_download(const ls_session *session)
{
    if (session->seat == LS_NO_SEAT || session->generation != 0 ||
        !(session->netchan.features & LS_FEATURE_PACKED))
        return NULL;
    const ls_snapshot *download = &session->room->seats[session->seat].download;
    return download->state && download->frame >= session->room->history.base->number ? download
                                                                                     : NULL;
}

void ls_feed_restart(ls_session *session, bool repairs)
{
    ls_room *room = session->room;
    session->synced = false;
    session->awaits_snapshot = true;
    session->awaits_repair = repairs;
    if (ls_feed_head(session) == room->info.frame && !interrupted_download(session))
        room->judge->want_snapshot(room);
}

static void start_generation(ls_session *session, uint32_t frame)
{
    session->generation = (uint8_t)(session->generation % UINT8_MAX + 1);
    session->awaits_snapshot = false;
    session->started = frame;
    if (session->seat == LS_NO_SEAT)
        return;
    ls_seat *seat = &session->room->seats[session->seat];
    seat->agreed = session->room->decided;
    seat->reports.count = 0;
    ls_seat_forget_download(seat);
}

/* Where the pieces of the frames after that one start. */
static void write_offset(ls_buffer *out, const ls_session *session, uint32_t frame)
{
    if (session->netchan.features & LS_FEATURE_PIECES)
        ls_write_varint(out, ls_history_offset(&session->room->history, frame));
}

void ls_feed_resume(ls_session *session, uint32_t frame)
{
    start_generation(session, frame);
    /* The frames need not wait for its next uplink. */
    session->acked = frame;
    session->streaming = true;
    uint8_t storage[16];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_write_u8(&out, LS_MESSAGE_RESUME);
    ls_write_u8(&out, session->generation);
    write_offset(&out, session, frame);
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
}

static void send_snapshot(ls_session *session)
{
    ls_room *room = session->room;
    const ls_snapshot *found = interrupted_download(session);
    if (!found)
        found = ls_history_snapshot_before(&room->history, ls_feed_head(session));
    if (!found)
        return; /* just after a resume, a delayed spectator waits until there is one */
    ls_snapshot snapshot = {found->frame, ls_blob_retain(found->state)};
    start_generation(session, snapshot.frame);

    ls_baseline baseline;
    ls_history_seek(&room->history, snapshot.frame, &baseline);
    ls_buffer head = {0};
    ls_write_u8(&head, LS_MESSAGE_SNAPSHOT);
    ls_write_u8(&head, session->generation);
    ls_write_u8(&head, session->awaits_repair);
    ls_baseline_write(&head, &baseline);
    if (session->netchan.features & LS_FEATURE_RESUME)
        ls_write_u64(&head, ls_history_trail(&room->history, snapshot.frame));
    write_offset(&head, session, snapshot.frame);
    ls_netchan_post_blob(&session->netchan, &head, snapshot.state);

    if (session->seat == LS_NO_SEAT) {
        ls_blob_release(snapshot.state);
        return;
    }
    room->seats[session->seat].loaded = snapshot.frame;
    room->seats[session->seat].download = snapshot;
}

void ls_feed_fetch(ls_session *session, uint32_t frame)
{
    ls_buffer message = {0};
    ls_write_u8(&message, LS_MESSAGE_FETCH);
    ls_write_varint(&message, frame);
    ls_netchan_post(&session->netchan, &message, (ls_bytes){0});
    session->fetches++;
    session->netchan.bulk_limit = LS_MAX_SNAPSHOT_BYTES + STATE_OVERHEAD_BYTES;
}

/* All but its frames. What its flags leave out stays unset, since to clear that costs more than all
 * the rest. */
static void start_downlink(ls_downlink *downlink, const ls_session *session, uint64_t due_us)
{
    const ls_room *room = session->room;
    uint32_t behind = room->end == 0 ? room->owed + ls_room_is_stepping(room) : 0;
    uint64_t debt_us = behind > 0 ? (uint64_t)behind * 1000000 / room->tick_hz : 0;
    downlink->held = room->info.phase == LS_ROOM_WAITING || room->info.phase == LS_ROOM_PAUSED;
    downlink->ended = room->end != 0;
    downlink->head = ls_feed_head(session);
    downlink->due_ms = (uint16_t)((due_us - debt_us) / 1000);
    downlink->timed = session->timed;
    downlink->transit_ms = session->transit_ms;
    downlink->missed = session->netchan.missed;
    downlink->inputs_ahead = 0;
    downlink->judged = downlink->has_ack = downlink->has_piece = false;
    if (session->seat == LS_NO_SEAT)
        return;

    const ls_seat *seat = &room->seats[session->seat];
    uint32_t newest = LS_MAX(seat->inputs.newest, downlink->head);
    downlink->inputs_ahead = (uint8_t)(newest - downlink->head);
    /* One that is being repaired must keep its states until it has been asked for them. */
    downlink->judged = session->synced && (session->reported || downlink->ended);
    downlink->agreed = seat->agreed;
    downlink->filled = seat->audit.filled;
    downlink->has_ack = session->awaits_commands;
    if (downlink->has_ack) {
        downlink->commands_run = seat->commands_run;
        downlink->ack = ls_reassembly_ack(&session->commands);
    }
}

static void send_downlink(ls_session *session, const ls_downlink *downlink)
{
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_downlink_write(&out, downlink);
    ls_netchan_send(&session->netchan, LS_CHANNEL_FRAMES, ls_buffer_bytes(&out));
}

static size_t space_in(const ls_downlink *downlink)
{
    return MAX_FRAME_BYTES - (downlink->has_ack ? LS_DOWNLINK_ACK_BYTES : 0);
}

/* Every frame from `next` on, or as many as `count` datagrams hold. */
static void send_whole_frames(ls_session *session, ls_downlink *downlink, uint32_t next, int count)
{
    const ls_history *history = &session->room->history;
    bool has_ack = downlink->has_ack;
    do {
        /* The largest basic frame leaves no room for an ack, which the next downlink repeats. */
        uint32_t first = downlink->first = next;
        downlink->has_ack = has_ack;
        downlink->frames = ls_history_span(history, &next, downlink->head, space_in(downlink));
        if (next == first && next <= downlink->head) {
            downlink->has_ack = false;
            downlink->frames = ls_history_span(history, &next, downlink->head, MAX_FRAME_BYTES);
        }
        send_downlink(session, downlink);
    } while (next <= downlink->head && --count > 0);
    session->in_pieces = false;
}

static void send_pieces(ls_session *session, ls_downlink *downlink, bool quiet)
{
    const ls_history *history = &session->room->history;
    uint64_t acked = ls_history_offset(history, session->acked);
    uint64_t end = ls_history_offset(history, downlink->head);
    ls_resender *resender = &session->resender;
    if (!session->in_pieces)
        *resender =
            (ls_resender){.repeat = acked, .next = acked, .end = acked, .round = resender->round};
    session->in_pieces = downlink->has_piece = true;
    resender->ack.received = LS_CLAMP(resender->ack.received, acked, end);

    ls_round round =
        quiet ? (ls_round){resender->next, resender->round} : ls_resender_round(resender, end);
    do {
        ls_range range = ls_round_next(&round, space_in(downlink));
        downlink->piece =
            (ls_piece){round.due, range.start, ls_history_bytes(history, range.start, range.end),
                       round.number};
        send_downlink(session, downlink);
    } while (!ls_round_is_over(&round));
}

static bool needs_pieces(const ls_session *session, const ls_downlink *downlink)
{
    const ls_history *history = &session->room->history;
    return !ls_room_is_basic(session->room) &&
           ls_history_offset(history, downlink->head) >
               ls_history_offset(history, session->acked) + space_in(downlink);
}

void ls_feed_frames(ls_session *session)
{
    const ls_room *room = session->room;
    if (session->absent)
        return;
    bool reachable = session->streaming && session->acked >= room->history.base->number;
    if (session->synced && !reachable)
        ls_feed_restart(session, false);
    if (session->awaits_snapshot && !room->snapshot_wanted)
        send_snapshot(session);

    uint64_t due_us = ls_room_due_us(room);
    ls_downlink downlink;
    start_downlink(&downlink, session, due_us);
    bool quiet = ls_room_has_passed(room, session->heard_tick, QUIET_MS);
    if (reachable && needs_pieces(session, &downlink))
        send_pieces(session, &downlink, quiet);
    else
        send_whole_frames(session, &downlink, reachable ? session->acked + 1 : downlink.head + 1,
                          quiet ? 1 : MAX_DATAGRAMS_A_TICK);

    session->timed = session->reported = false;
    ls_netchan_pump(&session->netchan, &room->services->packing, due_us);
}
