
#include "base/memory.h"
#include "base/text.h"
#include "replay/journal.h"
#include "room/internal.h"

enum {
    /* After a stall a room makes up this much, a few frames a tick, and lets the rest slip. */
    MAX_DEBT_MS = 500,
    MAX_FRAMES_A_TICK = 3,
    LAST_REPORTS_MS = 5000,
    FAILURE_NEWS_MS = 1000,
};

ls_room_settings ls_room_settings_default(void)
{
    return (ls_room_settings){
        .late = LS_LATE_EMPTY,
        .checksum_every = 15,
        .snapshot_every = 1800,
        .strikes = 3,
        .start_ms = 10000,
        .wait_ms = 5000,
        .silence_ms = 5000,
        .grace_ms = 30000,
    };
}

const char *ls_room_phase_name(ls_room_phase phase)
{
    static const char *const names[] = {"waiting", "playing", "paused", "ending", "ended"};
    return names[phase];
}

void ls_room_notify(ls_room *room, ls_notice notice)
{
    notice.room = room;
    notice.text = notice.text ? notice.text : "";
    room->services->host.notice(room->services->host.context, &notice);
}

/* The first tick after `now_us`. Deadlines are counted from the clock's zero, so none drifts. */
static uint64_t grid_after(const ls_room *room, uint64_t now_us)
{
    if (now_us < room->phase_us)
        return 0;
    return ((now_us - room->phase_us + 1) * room->tick_hz + 999999) / 1000000;
}

uint64_t ls_room_due_us(const ls_room *room)
{
    return room->phase_us + room->grid * 1000000 / room->tick_hz;
}

static ls_bytes copy_of(ls_bytes bytes)
{
    ls_buffer copy = {0};
    ls_write(&copy, bytes.data, bytes.size);
    return ls_buffer_bytes(&copy);
}

ls_room *ls_room_alloc(ls_room_services *services, ls_content *content, const ls_header *header,
                       ls_bytes progress, ls_schedule schedule)
{
    ls_room *room = ls_alloc(1, sizeof *room + header->seats * sizeof room->seats[0]);
    room->info.progress = copy_of(progress);
    room->info.content = ls_content_retain(content);
    room->info.header = *header;
    room->info.header.options = copy_of(header->options);
    room->info.loading = true;
    room->services = services;
    room->judge = ls_header_is_relay(header) ? &ls_vote_judge : &ls_referee_judge;
    room->game = content->game;
    room->tick_hz = header->tick_hz;
    room->seat_count = header->seats;
    room->phase_us = schedule.phase_us;
    room->grid = grid_after(room, schedule.now_us);
    room->tick = 1;
    for (uint32_t i = 0; i < room->seat_count; i++)
        ls_input_buffer_init(&room->seats[i].inputs, room->game, header->limits.input_words);
    ls_room_wake(room);
    return room;
}

void ls_room_begin_history(ls_room *room)
{
    ls_baseline start = ls_baseline_of(&room->info.header);
    ls_history_init(&room->history, &start, 0, &(ls_buffer){0});
}

ls_room *ls_room_create(ls_room_services *services, const ls_room_plan *plan, uint64_t unix_s,
                        ls_schedule schedule, ls_error *error)
{
    if (plan->player_count > plan->header.seats) {
        ls_error_set(error, "%u players do not fit in %u seats", plan->player_count,
                     plan->header.seats);
        return NULL;
    }
    if (!ls_header_suits(&plan->header, plan->content->game, error))
        return NULL;

    ls_room *room = ls_room_alloc(services, plan->content, &plan->header, plan->progress, schedule);
    ls_text_copy(room->info.id, sizeof room->info.id, plan->id);
    ls_text_copy(room->info.save, sizeof room->info.save, plan->save);
    room->info.settings = plan->settings;
    room->info.user = plan->user;
    for (uint32_t i = 0; i < plan->player_count; i++)
        ls_seat_assign(room, i, &plan->players[i]);
    ls_room_begin_history(room);

    ls_room_notify(room, (ls_notice){LS_NOTICE_OPENED});
    ls_record_start(room, unix_s);
    for (uint32_t i = 0; i < plan->player_count; i++)
        ls_seat_offer_data(room, i, plan->players[i].data);
    ls_record_flush(room);
    return room;
}

static void put_on_list(ls_room *room, ls_room_list list)
{
    if (room->lists[list].listed)
        return;
    room->lists[list].listed = true;
    room->lists[list].next = room->services->lists[list];
    room->services->lists[list] = room;
}

static void take_off_list(ls_room *room, ls_room_list list)
{
    if (!room->lists[list].listed)
        return;
    ls_room **link = &room->services->lists[list];
    while (*link != room)
        link = &(*link)->lists[list].next;
    *link = room->lists[list].next;
    room->lists[list].listed = false;
}

void ls_room_wake(ls_room *room)
{
    put_on_list(room, LS_ROOMS_TO_POLL);
}

ls_room *ls_rooms_take(ls_room_services *services, ls_room_list list)
{
    ls_room *room = services->lists[list];
    if (room)
        take_off_list(room, list);
    return room;
}

void ls_room_halt(ls_room *room)
{
    ls_simulation_close(&room->test.copy);
    ls_live_halt(room, "the room has closed");
}

void ls_room_destroy(ls_room *room)
{
    ls_room_halt(room);
    for (ls_room_list list = 0; list < LS_ROOM_LISTS; list++)
        take_off_list(room, list);
    ls_room_each_session(room, ls_session_lose);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_buffer_free(&room->seats[i].mismatch.state);
        ls_buffer_free(&room->seats[i].mismatch.truth);
        ls_seat_forget_download(&room->seats[i]);
        ls_events_discard(&room->seats[i].commands);
        ls_input_buffer_free(&room->seats[i].inputs);
        free((void *)room->seats[i].player.data);
    }
    ls_history_free(&room->history);
    ls_events_discard(&room->admin_commands);
    ls_buffer_free(&room->records);
    ls_buffer_free(&room->result);
    ls_content_release(room->info.content);
    free((void *)room->info.progress.data);
    free((void *)room->info.header.options.data);
    ls_buffer_free(&room->spectator_keys);
    ls_buffer_free(&room->others);
    free(room->spectators);
    free(room);
}

static bool may_start(const ls_room *room)
{
    if (room->info.loading)
        return false;
    if (room->deadline_tick != 0 && room->tick >= room->deadline_tick)
        return true;
    uint32_t ready = 0;
    for (uint32_t i = 0; i < room->seat_count; i++)
        ready += ls_seat_is_ready(room, &room->seats[i]);
    return ready > 0 && ready == ls_room_seats_held(room);
}

static void owe_frames(ls_room *room, uint64_t ticks)
{
    uint64_t owed = room->owed + ticks;
    room->owed = (uint32_t)LS_MIN(owed, ls_room_ticks(room, MAX_DEBT_MS) + 1);
    room->services->totals.slipped_frames += owed - room->owed;
    room->burst = MAX_FRAMES_A_TICK;
}

void ls_room_begin_ending(ls_room *room, const char *ending)
{
    room->info.phase = LS_ROOM_ENDING;
    room->info.ending = ending;
    room->end = room->info.frame;
    room->owed = 0;
    room->end_tick = room->tick;
    room->note_due = true;
    room->progress_due = room->end > 0 && ls_room_keeps_progress(room);
}

static bool has_finished(const ls_room *room, const ls_session *session)
{
    if (!session->synced || session->acked != room->end)
        return false;
    /* A failed room's last frame was sent before it was known to be the last. No one reports it, or
     * acknowledges that news, which is only repeated for a while. */
    if (room->info.failed)
        return ls_room_has_passed(room, room->end_tick, FAILURE_NEWS_MS);
    return session->seat == LS_NO_SEAT || room->seats[session->seat].agreed == room->end;
}

/* Everyone gets the time to run the last frame and be judged on it, even after reconnecting. */
static bool may_finish(const ls_room *room)
{
    if (!room->halted && (!room->has_result || room->progress_due || room->info.loading))
        return false;
    bool waited_enough =
        room->end == 0 || ls_room_has_passed(room, room->end_tick, LAST_REPORTS_MS);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_seat *seat = &room->seats[i];
        bool awaited = seat->session && !seat->session->absent
                           ? !has_finished(room, seat->session)
                           : seat->present && !ls_seat_is_leaving(room, seat);
        if (seat->mismatch.open || (awaited && !waited_enough))
            return false;
    }
    for (uint32_t i = 0; i < room->info.spectators; i++)
        if (!room->spectators[i]->absent && !has_finished(room, room->spectators[i]) &&
            !waited_enough)
            return false;
    return true;
}

static void dismiss_at_end(ls_session *session)
{
    const ls_room *room = session->room;
    const char *text = room->info.failed ? "the game failed on the server, so the match is over"
                       : room->end == 0  ? "the room was closed before it started"
                                         : NULL;
    ls_session_dismiss(session, room->services, LS_REASON_OVER, text);
}

static void finish(ls_room *room)
{
    room->info.phase = LS_ROOM_ENDED;
    ls_buffer report = {0};
    ls_room_report(room, &report);
    room->note_due = false;
    ls_journal_end(&room->records, ls_buffer_bytes(&report));
    ls_record_flush(room);
    ls_buffer_free(&report);

    ls_room_each_session(room, dismiss_at_end);
    ls_room_notify(room, (ls_notice){LS_NOTICE_ENDED, .frame = room->end});
}

void ls_room_refuse(ls_room *room, const char *why)
{
    ls_live_halt(room, why);
    room->info.phase = LS_ROOM_ENDED;
    /* The next start may have the build that resumes it, so its players go on trying. */
    ls_reason reason = room->resuming ? LS_REASON_BUSY : LS_REASON_NO_ROOM;
    const char *text = room->resuming ? "the server cannot resume the match" : why;
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (room->seats[i].session)
            ls_session_dismiss(room->seats[i].session, room->services, reason, text);
    while (room->info.spectators > 0)
        ls_session_dismiss(room->spectators[0], room->services, reason, text);
    ls_room_notify(room, (ls_notice){LS_NOTICE_REFUSED, .frame = room->info.frame, .text = why});
}

/* Moves a room that is standing still into the phase that it is due for. */
static void change_phase(ls_room *room)
{
    ls_room_info *info = &room->info;
    if (info->phase >= LS_ROOM_ENDING || info->frozen)
        return;
    if (ls_frames_are_over(room) && room->history.head->number == 0) {
        ls_room_begin_ending(room, room->closing ? "closed" : "abandoned");
    } else if (ls_frames_are_over(room)) {
        info->phase = LS_ROOM_PLAYING; /* for the one frame that tells everyone */
    } else if (info->phase == LS_ROOM_WAITING && may_start(room)) {
        info->phase = LS_ROOM_PLAYING;
        if (info->frame == 0)
            ls_room_notify(room, (ls_notice){LS_NOTICE_STARTED});
    }
}

/* Each session gets one downlink a tick: with the tick's frame, as soon as the game has run it, or
 * with none, to show that the room is still there. */
static void feed(ls_room *room)
{
    bool coming = ls_room_is_stepping(room) && room->made_tick == room->tick;
    if (room->fed_frame == room->info.frame && (room->fed_tick == room->tick || coming))
        return;
    room->fed_frame = room->info.frame;
    room->fed_tick = room->tick;
    ls_room_each_session(room, ls_feed_frames);
}

void ls_room_poll(ls_room *room)
{
    ls_live_poll(room);
    if (room->info.phase == LS_ROOM_ENDED)
        return;
    room->judge->poll(room);
    ls_mismatches_poll(room);
    ls_record_hand_over(room);
    put_on_list(room, LS_ROOMS_TO_PUBLISH);
}

void ls_room_publish(ls_room *room)
{
    feed(room);
    if (room->info.phase == LS_ROOM_ENDING && may_finish(room))
        finish(room);
}

/* A frame has passed since the room's last tick, so a busy server finds all of it cold. */
static void prefetch(const ls_room *room)
{
    ls_prefetch(room, sizeof *room);
    for (uint32_t i = 0; i < room->seat_count; i++)
        ls_prefetch(&room->seats[i], LS_HOT_SEAT_BYTES);
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        ls_input_buffer_prefetch(&seat->inputs, room->info.frame + 1);
        if (seat->session)
            ls_prefetch(seat->session, offsetof(ls_session, netchan.pacer.timed_us));
    }
}

void ls_room_tick(ls_room *room, uint64_t now_us)
{
    prefetch(room);
    uint64_t grid = grid_after(room, now_us);
    uint64_t missed_ticks = grid - room->grid - 1;
    room->grid = grid;
    room->tick++;

    ls_seats_watch(room);
    bool was_playing = room->info.phase == LS_ROOM_PLAYING;
    change_phase(room);
    if (room->info.phase == LS_ROOM_PLAYING)
        owe_frames(room, was_playing ? 1 + missed_ticks : 1);
    ls_room_poll(room);
}

const ls_room_info *ls_room_info_of(const ls_room *room)
{
    return &room->info;
}

bool ls_room_is_here(const ls_room *room, ls_error *error)
{
    return !room->info.frozen ||
           LS_FAIL(error, "room %s is moving to another member; try again", room->info.id);
}

static bool is_on(const ls_room *room, ls_error *error)
{
    if (!ls_room_is_here(room, error))
        return false;
    return (room->info.phase < LS_ROOM_ENDING && !room->closing) ||
           LS_FAIL(error, "room %s is ending", room->info.id);
}

bool ls_room_command(ls_room *room, uint32_t seat, ls_bytes event, ls_error *error)
{
    if (!is_on(room, error))
        return false;
    if (event.size > LS_MAX_EVENT_BYTES)
        return LS_FAIL(error, "the command takes %zu bytes, and a frame carries at most %d",
                       event.size, LS_MAX_EVENT_BYTES);
    if (seat >= room->seat_count && seat != LS_NO_SEAT)
        return LS_FAIL(error, "room %s has no seat %u", room->info.id, seat);
    return ls_events_queue_admin(room, seat, event) ||
           LS_FAIL(error, "too many commands wait for a frame in room %s; try again",
                   room->info.id);
}

bool ls_room_kick(ls_room *room, uint32_t seat, ls_error *error)
{
    if (!ls_room_is_here(room, error))
        return false;
    if (seat >= room->seat_count || room->seats[seat].state == LS_SEAT_FREE)
        return LS_FAIL(error, "room %s has no player in seat %u", room->info.id, seat);
    if (room->seats[seat].state == LS_SEAT_BARRED)
        return LS_FAIL(error, "seat %u of room %s was already removed", seat, room->info.id);
    ls_seat_bar(room, seat, LS_REASON_KICKED);
    return true;
}

bool ls_room_pause(ls_room *room, bool paused, ls_error *error)
{
    if (!is_on(room, error))
        return false;
    if (room->info.phase == LS_ROOM_WAITING)
        return LS_FAIL(error, "room %s is still waiting for its players", room->info.id);
    room->info.phase = paused ? LS_ROOM_PAUSED : LS_ROOM_PLAYING;
    room->owed = 0;
    room->note_due = true;
    return true;
}

void ls_room_close(ls_room *room)
{
    room->closing = true;
}
