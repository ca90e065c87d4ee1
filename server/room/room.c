#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "replay/journal.h"
#include "room/internal.h"

enum {
    /* After a stall a room makes up this much, a few frames a tick, and lets the rest slip. */
    MAX_DEBT_MS = 500,
    MAX_EXTRA_FRAMES = 2,
    LAST_REPORTS_MS = 5000,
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

/* The first tick after `now_us`. Every deadline is computed from the clock's zero, so none drifts.
 */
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

ls_room *ls_room_around(ls_room_services *services, ls_match *match, ls_schedule schedule)
{
    const ls_header *header = ls_match_header(match);
    ls_room *room = ls_alloc(1, sizeof *room + header->seats * sizeof room->seats[0]);
    room->services = services;
    room->match = match;
    room->game = ls_match_game(match);
    room->info.voted = ls_match_is_relay(match);
    room->tick_hz = header->tick_hz;
    room->seat_count = header->seats;
    room->phase_us = schedule.phase_us;
    room->grid = grid_after(room, schedule.now_us);
    room->tick = 1;
    return room;
}

ls_room *ls_room_create(ls_room_services *services, const ls_room_plan *plan, uint64_t unix_s,
                        void *user, ls_schedule schedule, ls_error *error)
{
    if (plan->player_count > plan->header.seats) {
        ls_error_set(error, "%u players do not fit in %u seats", plan->player_count,
                     plan->header.seats);
        return NULL;
    }
    ls_match *match = ls_match_create(plan->content, &plan->header, plan->progress, error);
    if (!match)
        return NULL;

    ls_room *room = ls_room_around(services, match, schedule);
    ls_text_copy(room->info.id, sizeof room->info.id, plan->id);
    ls_text_copy(room->info.save, sizeof room->info.save, plan->save);
    room->info.settings = plan->settings;
    room->info.user = user;
    room->checkpoints = ls_match_checkpoints(match);
    for (uint32_t i = 0; i < plan->player_count; i++) {
        room->seats[i].state = LS_SEAT_HELD;
        room->seats[i].player = plan->players[i];
    }
    ls_history_init(&room->history, &(ls_baseline){.seats = room->seat_count}, &(ls_buffer){0});

    ls_room_notify(room, (ls_notice){LS_NOTICE_OPENED});
    ls_record_start(room, unix_s);
    return room;
}

void ls_room_destroy(ls_room *room)
{
    ls_room_each_session(room, ls_session_lose);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_buffer_free(&room->seats[i].last_case.state);
        ls_buffer_free(&room->seats[i].last_case.truth);
    }
    ls_history_free(&room->history);
    ls_buffer_free(&room->orders);
    ls_buffer_free(&room->commands);
    ls_buffer_free(&room->records);
    ls_match_destroy(room->match);
    ls_buffer_free(&room->watchers);
    free(room->spectators);
    free(room);
}

static bool may_start(const ls_room *room)
{
    if (room->deadline_tick != 0 && room->tick >= room->deadline_tick)
        return true;
    uint32_t ready = 0;
    for (uint32_t i = 0; i < room->seat_count; i++)
        ready += ls_seat_is_ready(room, &room->seats[i]);
    return ready > 0 && ready == ls_room_seats_held(room);
}

static void play(ls_room *room, uint64_t missed_ticks)
{
    uint64_t debt = room->debt + missed_ticks;
    room->debt = (uint32_t)LS_MIN(debt, ls_room_ticks(room, MAX_DEBT_MS));
    room->services->totals.slipped_frames += debt - room->debt;

    uint32_t extra = LS_MIN(room->debt, (uint32_t)MAX_EXTRA_FRAMES);
    room->debt -= extra;
    for (uint32_t i = 0; i <= extra && room->end == 0; i++) {
        if (!ls_frames_advance(room)) {
            room->debt = 0;
            return;
        }
    }
}

void ls_room_begin_ending(ls_room *room, const char *ending)
{
    room->info.phase = LS_ROOM_ENDING;
    room->info.ending = ending;
    room->end = room->info.frame;
    room->debt = 0;
    room->end_tick = room->tick;
    room->note_due = true;
}

static bool has_finished(const ls_room *room, const ls_session *session)
{
    return session->synced && session->acked == room->end &&
           (session->seat == LS_NO_SEAT || room->seats[session->seat].agreed == room->end);
}

/* Everyone gets the time to run the last frame and be judged on it, even after reconnecting. */
static bool may_finish(const ls_room *room)
{
    bool waited_enough =
        room->end == 0 || ls_room_has_passed(room, room->end_tick, LAST_REPORTS_MS);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_seat *seat = &room->seats[i];
        bool awaited = seat->session ? !has_finished(room, seat->session)
                                     : seat->present && !ls_seat_is_leaving(room, seat);
        if (seat->last_case.open || (awaited && !waited_enough))
            return false;
    }
    for (uint32_t i = 0; i < room->info.spectators; i++)
        if (!has_finished(room, room->spectators[i]) && !waited_enough)
            return false;
    return true;
}

static void dismiss_at_end(ls_session *session)
{
    const char *text = session->room->end == 0 ? "the room was closed before it started" : NULL;
    ls_session_dismiss(session, session->room->services, LS_REASON_OVER, text);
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

/* Moves a room that is standing still into the phase that it is due for. */
static void stir(ls_room *room)
{
    ls_room_info *info = &room->info;
    if (info->phase >= LS_ROOM_ENDING)
        return;
    if (ls_frames_are_over(room) && info->frame == 0) {
        ls_room_begin_ending(room, room->closing ? "closed" : "abandoned");
    } else if (ls_frames_are_over(room)) {
        info->phase = LS_ROOM_PLAYING; /* for the one frame that tells everyone */
    } else if (info->phase == LS_ROOM_WAITING && may_start(room)) {
        info->phase = LS_ROOM_PLAYING;
        if (info->frame == 0)
            ls_room_notify(room, (ls_notice){LS_NOTICE_STARTED});
    }
}

void ls_room_tick(ls_room *room, uint64_t now_us)
{
    uint64_t grid = grid_after(room, now_us);
    uint64_t missed_ticks = grid - room->grid - 1;
    room->grid = grid;
    room->tick++;

    ls_seats_watch(room);
    bool was_playing = room->info.phase == LS_ROOM_PLAYING;
    stir(room);
    if (room->info.phase == LS_ROOM_PLAYING)
        play(room, was_playing ? missed_ticks : 0);
    ls_referee_tick(room);

    ls_record_flush(room); /* so that no one sees a frame that a crash could lose */
    ls_room_each_session(room, ls_feed_frames);
    if (room->info.phase == LS_ROOM_ENDING && may_finish(room))
        finish(room);
}

const ls_room_info *ls_room_info_of(const ls_room *room)
{
    return &room->info;
}

const ls_match *ls_room_match(const ls_room *room)
{
    return room->match;
}

void ls_room_set_user(ls_room *room, void *user)
{
    room->info.user = user;
}

static void report_seat(ls_buffer *json, uint32_t number, const ls_seat_info *seat)
{
    ls_json_object(json, NULL);
    ls_json_integer(json, "seat", number);
    ls_json_string(json, "name", seat->player.name);
    ls_json_string(json, "state", ls_seat_state_name(seat->state));
    ls_json_integer(json, "filled", seat->audit.filled);
    ls_json_integer(json, "mismatches", seat->audit.mismatches);
    ls_json_integer(json, "illegal_bits", seat->audit.illegal_bits);
    ls_json_integer(json, "floods", seat->audit.floods);
    ls_json_integer(json, "reconnects", seat->audit.reconnects);
    ls_json_end_object(json);
}

void ls_room_report(const ls_room *room, ls_buffer *json)
{
    const ls_room_info *info = &room->info;
    ls_json_object(json, NULL);
    ls_json_string(json, "ending", info->ending ? info->ending : "");
    ls_json_integer(json, "frames", info->frame);
    ls_json_string(json, "checksum", ls_hex64(info->checksum).text);
    ls_json_bool(json, "voted", info->voted);
    if (info->voted) {
        ls_json_integer(json, "undecided", info->undecided);
        ls_json_bool(json, "settled", room->settled == info->frame);
    }
    ls_json_bool(json, "suspect", info->suspect);
    ls_json_bool(json, "unrecorded", info->unrecorded);

    ls_buffer result = {0};
    ls_match_result(room->match, &result);
    ls_json_raw(json, "result", ls_buffer_bytes(&result));
    ls_buffer_free(&result);

    ls_json_array(json, "players");
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat_info seat = ls_room_seat(room, i);
        if (seat.state != LS_SEAT_FREE)
            report_seat(json, i, &seat);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}

static bool is_on(const ls_room *room, ls_error *error)
{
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
    return ls_frames_queue_event(room, LS_EVENT_ADMIN, seat, event) ||
           LS_FAIL(error, "too many commands wait for a frame in room %s; try again",
                   room->info.id);
}

bool ls_room_kick(ls_room *room, uint32_t seat, ls_error *error)
{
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
    room->debt = 0;
    room->note_due = true;
    return true;
}

void ls_room_close(ls_room *room)
{
    room->closing = true;
}
