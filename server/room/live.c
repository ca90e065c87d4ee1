/* The room's live match: what it is asked next, and what follows from each answer.
 *
 * A match that is lost is rebuilt from the last snapshot and the frames since, while its room
 * stands still. If it fails again before it has run a new frame, the room ends as "failed", at its
 * last good frame; the match is then rebuilt once more, only to tell the result there. */
#include <cJSON.h>
#include <string.h>

#include "base/json.h"
#include "room/internal.h"

enum {
    MAX_FAULTS = 2,
    /* A room that has no new frame to run is sound once its match has lasted this long. */
    SOUND_AFTER_MS = 1000,
    MAX_QUERIES = 64,
    WARNING_INTERVAL_MS = 10000,
};

bool ls_room_query(ls_room *room, ls_query *query, ls_error *error)
{
    ls_query **last = &room->queries;
    for (int count = 1; *last; last = &(*last)->next)
        if (++count > MAX_QUERIES)
            return LS_FAIL(error, "too much waits for the game of room %s; try again",
                           room->info.id);
    if (room->halted)
        return LS_FAIL(error, "the game of room %s has stopped", room->info.id);
    query->next = NULL;
    *last = query;
    ls_room_wake(room);
    return true;
}

static void answer_query(ls_room *room, const ls_response *response, const char *failure)
{
    ls_query *query = room->queries;
    room->queries = query->next;
    query->done(query, room, response, failure);
}

void ls_live_halt(ls_room *room, const char *why)
{
    room->halted = true;
    room->info.loading = room->snapshot_wanted = false;
    ls_simulation_close(&room->live);
    while (room->queries)
        answer_query(room, NULL, why);
}

static void finish_loading(ls_room *room, const ls_response *response)
{
    room->info.loading = false;
    if (room->preloaded)
        ls_room_notify(room, (ls_notice){LS_NOTICE_PRELOADED, .frame = room->info.frame});
    if (room->has_loaded || room->preloaded)
        return;
    room->has_loaded = true;
    room->checkpoints = response->checkpoints;
    if (room->resuming)
        ls_resume_conclude(room);
    ls_room_notify(room, (ls_notice){LS_NOTICE_LOADED, .frame = room->info.frame});
}

static void disagree(ls_room *room, uint32_t frame)
{
    ls_error text;
    ls_error_set(&text,
                 "run again from frame %u, the game has another checksum at frame %u than was "
                 "recorded",
                 room->live.start, frame);
    /* If the very file that recorded it disagrees, no other build would do better. */
    bool same_file = room->build == LS_BUILD_SAME && room->info.content->code;
    if (room->resuming && !same_file && !room->info.suspect) {
        ls_error_set(&text, "%s; this is another build", text.text);
        ls_room_refuse(room, text.text);
    } else {
        ls_error_set(&text, "%s, so save omits something or the step is not deterministic",
                     text.text);
        ls_room_suspect(room, frame, text.text, NULL);
    }
}

static void pass_on_warning(ls_room *room, ls_buffer *warning)
{
    uint32_t frame = room->info.frame;
    room->next_warning_frame = frame + ls_room_ticks(room, WARNING_INTERVAL_MS);
    ls_room_notify(room,
                   (ls_notice){LS_NOTICE_WARNING, .frame = frame, .text = ls_buffer_text(warning)});
}

/* A match that runs out, or that the game calls over, with no one in it was not played out. */
static const char *ending_of(const ls_room *room, bool over)
{
    if (!over && strcmp(room->planned_ending, "finished") != 0)
        return room->planned_ending;
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (seat->present)
            return "finished";
    return "abandoned";
}

static void take_step(ls_room *room, ls_response *response)
{
    ls_room_info *info = &room->info;
    uint32_t frame = room->live.frame;
    if (frame > info->frame) {
        ls_frames_commit(room);
        room->faults = 0;
        if (response->data.size > 0)
            pass_on_warning(room, &response->data);
    }
    bool is_last = response->over || room->planned_ending;
    if (is_last && frame > 0 && frame == room->history.head->number && !info->ending)
        ls_room_begin_ending(room, ending_of(room, response->over));

    const uint64_t *checksum = ls_room_is_checked(room, frame) ? &response->checksum : NULL;
    if (!room->judge->take_step(room, frame, checksum))
        disagree(room, frame);
    if (frame < info->frame || room->halted)
        return;
    if (info->loading)
        finish_loading(room, response);
    room->progress_due |=
        ls_room_keeps_progress(room) && response->checkpoints != room->checkpoints;
    room->checkpoints = response->checkpoints;
}

/* What is no JSON would spoil the whole signed result, so it goes in as a string. */
static void take_result(ls_room *room, ls_buffer *text)
{
    const char *end = NULL;
    cJSON *parsed = cJSON_ParseWithOpts(ls_buffer_text(text), &end, true);
    room->has_result = true;
    if (text->size == 0 || (parsed && end == (const char *)text->data + text->size)) {
        ls_write(&room->result, text->data, text->size);
    } else {
        ls_json_text(&room->result, NULL, ls_buffer_bytes(text));
        ls_room_notify(room,
                       (ls_notice){LS_NOTICE_WARNING, .frame = room->info.frame,
                                   .text = "its result is no JSON, and is given as a string"});
    }
    cJSON_Delete(parsed);
}

static void take_answer(ls_room *room)
{
    ls_runner *runner = room->live.runner;
    ls_response *response = &runner->response;
    ls_hook asked = room->live.asked;
    if (asked == LS_HOOK_STEP) {
        take_step(room, response);
    } else if (asked == LS_HOOK_SAVE) {
        ls_snapshots_take_save(room, &response->data, runner->save_us);
    } else if (asked == LS_HOOK_PERSIST) {
        room->progress_due = false;
        ls_room_notify(room, (ls_notice){LS_NOTICE_CHECKPOINT, .frame = room->info.frame,
                                         .progress = ls_buffer_bytes(&response->data)});
    } else if (asked == LS_HOOK_RESULT) {
        take_result(room, &response->data);
    } else if (ls_hook_is_query(asked)) {
        room->querying = false;
        answer_query(room, response, NULL);
    }
}

static void fail_room(ls_room *room, const ls_game_fault *fault)
{
    room->info.failed = true;
    room->fault = *fault;
    ls_room_begin_ending(room, "failed");
    /* The replay ends with the fatal frame, so that it repeats the fault. The note goes first, so
     * that no restart takes that frame for a good one. */
    ls_record_flush(room);
    if (ls_room_is_stepping(room))
        ls_record_frame(room, room->end + 1);
}

static void take_second_fault(ls_room *room, const ls_game_fault *fault, const char *text)
{
    bool hopeless = room->info.failed || !room->has_loaded;
    if (room->resuming && !room->info.failed) {
        ls_room_refuse(room, text);
        return;
    }
    if (room->resuming)
        ls_resume_conclude(room);
    if (!room->info.failed)
        fail_room(room, fault);
    if (hopeless)
        ls_live_halt(room, text);
}

static void take_fault(ls_room *room, bool own, bool refused)
{
    ls_runner *runner = room->live.runner;
    if (refused && room->live.asked == LS_HOOK_CREATE && !room->has_loaded) {
        ls_error reason;
        ls_error_set(&reason, "%s", ls_buffer_text(&runner->response.data));
        ls_room_refuse(room, reason.text);
        return;
    }
    ls_game_fault fault = runner->fault;
    ls_error text = ls_game_fault_text(&fault);
    ls_simulation_close(&room->live);
    room->info.loading = true;
    room->snapshot_wanted = room->lasting_wanted = false;
    room->fault_tick = room->tick;
    if (!own)
        ls_error_set(&text, "another room in its worker failed");
    ls_room_notify(room, (ls_notice){LS_NOTICE_FAULT, .frame = room->info.frame, .text = text.text,
                                     .fault = own ? &fault : NULL});

    /* An operator's question is not asked again, and so cannot end a match. */
    bool querying = room->querying;
    room->querying = false;
    if (querying)
        answer_query(room, NULL, text.text);
    room->alone |= own;
    if (own && !querying && ++room->faults >= MAX_FAULTS)
        take_second_fault(room, &fault, text.text);
}

static void step_to(ls_room *room, uint32_t frame)
{
    const ls_room_info *info = &room->info;
    uint32_t tell = info->save[0] ? LS_TELL_CHECKPOINTS : 0;
    if (room->planned_ending)
        tell |= LS_TELL_CHECKSUM;
    if (room->game->cue && frame > info->frame && frame >= room->next_warning_frame)
        tell |= LS_TELL_WARNING;
    ls_simulation_advance(&room->live, room, frame, tell);
}

static bool has_frame_to_run(ls_room *room)
{
    return !room->info.ending && (ls_room_is_stepping(room) || ls_frames_make(room));
}

/* False if there is nothing to ask. Queries and frames take turns, so neither starves the other. */
static bool ask_next(ls_room *room)
{
    ls_simulation *live = &room->live;
    const ls_room_info *info = &room->info;
    bool is_turn_of_query = room->queries && !ls_hook_is_query(live->asked);
    if (info->loading) {
        step_to(room, info->frame);
    } else if (room->preloaded) {
        return false;
    } else if (room->snapshot_wanted || room->lasting_wanted) {
        ls_simulation_ask(live, (ls_request){LS_HOOK_SAVE});
    } else if (info->ending && !room->has_result) {
        ls_simulation_ask(live, (ls_request){LS_HOOK_RESULT});
    } else if (room->progress_due) {
        ls_simulation_ask(live, (ls_request){LS_HOOK_PERSIST});
    } else if (!is_turn_of_query && has_frame_to_run(room)) {
        step_to(room, info->frame + 1);
    } else if (room->queries) {
        room->querying = true;
        ls_simulation_ask(live, room->queries->request);
    } else {
        if (room->faults > 0 && ls_room_has_passed(room, room->fault_tick, SOUND_AFTER_MS))
            room->faults = 0;
        return false;
    }
    return true;
}

void ls_live_poll(ls_room *room)
{
    ls_simulation *live = &room->live;
    while (!room->halted) {
        const ls_history *history = &room->history;
        uint32_t start =
            (room->resuming ? history->snapshots : ls_history_last_snapshot(history))->frame;
        if (!live->runner && !ls_simulation_open(live, room, start, room->alone))
            return;
        bool refused;
        ls_runner_state state = ls_simulation_take(live, &refused);
        if (state == LS_RUNNER_BUSY || (state == LS_RUNNER_IDLE && !ask_next(room)))
            return;
        if (state == LS_RUNNER_ANSWERED)
            take_answer(room);
        else if (state != LS_RUNNER_IDLE)
            take_fault(room, state == LS_RUNNER_FAILED, refused);
    }
}
