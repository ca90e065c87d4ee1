/* Takes a room up from its journal. The game then runs the end of the match again, to be checked
 * against the recorded checksums, and nothing is recorded until it has agreed. */
#include "base/memory.h"
#include "base/text.h"
#include "room/internal.h"

enum {
    /* Players come back within this long of a restart, so the match waits no longer. */
    RESUME_WAIT_MS = 2000,
    HANDED_OVER_WAIT_MS = 500,
    /* How much is run again: at least this, if there is a snapshot that is not much older. */
    RECHECK_SAME_BUILD_MS = 4000,
    RECHECK_OTHER_BUILD_MS = 120000,
    RECHECK_SLACK_MS = 70000,
};

/* A game with no code of its own is part of this program, whose golden replays pin its rules. */
static ls_build_match match_build(const ls_room *room)
{
    const ls_game_code *code = room->info.content->code;
    if (!code)
        return LS_BUILD_SAME;
    if (ls_digest_equal(&code->digest, &(ls_digest){0}) ||
        ls_digest_equal(&room->first_build, &(ls_digest){0}))
        return LS_BUILD_UNKNOWN;
    return ls_digest_equal(&code->digest, &room->first_build) ? LS_BUILD_SAME : LS_BUILD_OTHER;
}

static const ls_recorded_snapshot *snapshot_to_resume_from(const ls_room *room,
                                                           const ls_recording *recording)
{
    uint32_t frames = room->info.frame;
    uint32_t recheck = ls_room_ticks(room, room->build == LS_BUILD_SAME ? RECHECK_SAME_BUILD_MS
                                                                        : RECHECK_OTHER_BUILD_MS);
    const ls_recorded_snapshot *earlier =
        ls_recording_snapshot_before(recording, frames - LS_MIN(frames, recheck));
    uint32_t age = frames - (earlier ? earlier->frame : 0);
    if (age <= recheck + ls_room_ticks(room, RECHECK_SLACK_MS))
        return earlier;
    for (size_t i = 0; i < recording->snapshot_count; i++)
        if (recording->snapshots[i].frame + recheck > frames &&
            recording->snapshots[i].frame <= frames)
            return &recording->snapshots[i];
    return earlier;
}

static void restore_seats(ls_room *room, const ls_frame *frame)
{
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        if (event->kind == LS_EVENT_JOIN || event->kind == LS_EVENT_LEAVE) {
            room->seats[event->seat].present = event->kind == LS_EVENT_JOIN;
            room->seats[event->seat].has_joined = true;
        } else if (event->kind == LS_EVENT_COMMAND) {
            ls_seat *seat = &room->seats[event->seat];
            seat->commands_run = ++seat->commands.placed;
        }
    }
}

/* Goes through all the frames, and keeps those after `start`. */
static void restore_frames(ls_room *room, const ls_recording *recording, uint32_t start,
                           ls_buffer *state)
{
    ls_cursor cursor;
    ls_frame frame;
    ls_cursor_open(&cursor, recording, 0);
    uint64_t trail = 0;
    while (cursor.baseline.number < start) {
        ls_reader before = cursor.rest;
        if (!ls_cursor_next(&cursor, &frame))
            break;
        trail = ls_trail_after(trail, ls_read_bytes(&before, before.left - cursor.rest.left));
        restore_seats(room, &frame);
    }
    ls_history_init(&room->history, &cursor.baseline, trail, state);
    while (ls_cursor_next(&cursor, &frame)) {
        ls_history_append(&room->history, &frame);
        restore_seats(room, &frame);
    }
}

static bool unpack(const ls_recorded_snapshot *snapshot, ls_buffer *state, ls_error *error)
{
    if (!snapshot || ls_recording_snapshot(snapshot, state))
        return true;
    ls_buffer_free(state);
    return LS_FAIL(error, "its snapshot of frame %u is damaged", snapshot->frame);
}

/* The game starts from the history's first snapshot, and players who need one get the last. */
static bool restore_history(ls_room *room, const ls_recording *recording, uint32_t latest_start,
                            ls_error *error)
{
    const ls_recorded_snapshot *first = snapshot_to_resume_from(room, recording);
    if (first && first->frame > latest_start)
        first = ls_recording_snapshot_before(recording, latest_start);
    const ls_recorded_snapshot *last = ls_recording_snapshot_before(recording, room->info.frame);
    ls_buffer state = {0};
    if (!unpack(first, &state, error))
        return false;
    restore_frames(room, recording, first ? first->frame : 0, &state);
    if (last != first && !unpack(last, &state, error))
        return false;
    if (last != first)
        ls_history_add_snapshot(&room->history, last->frame, &state);

    for (size_t i = 0; i < recording->checksum_count; i++)
        ls_room_know_checksum(room, recording->checksums[i].frame, recording->checksums[i].value);
    room->recorded_snapshot = last ? last->frame : 0;
    room->decided = LS_MAX(room->settled, room->recorded_snapshot);
    return true;
}

static ls_room *resume(ls_room_services *services, const ls_recording *recording,
                       uint32_t latest_start, ls_content *content, void *user, ls_schedule schedule,
                       ls_error *error)
{
    const ls_opening *opening = &recording->opening;
    if (!ls_header_suits(&opening->header, content->game, error))
        return NULL;
    ls_room *room = ls_room_alloc(services, content, &opening->header, opening->progress, schedule);
    room->info.frame = recording->frame_count;
    bool noted = ls_record_read_note(room, recording->note, &room->info.frame, error);
    room->build = match_build(room);
    if (!noted || !restore_history(room, recording, latest_start, error)) {
        ls_room_destroy(room);
        return NULL;
    }
    ls_room_info *info = &room->info;
    ls_text_copy(info->id, sizeof info->id, opening->room);
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (recording->player_data[i].size > 0)
            ls_seat_keep_data(room, i, recording->player_data[i]);
    info->user = user;
    info->epoch++;
    room->resuming = true;
    if (info->ending)
        ls_room_begin_ending(room, info->ending);
    else if (ls_frames_end_at(room, info->frame))
        room->planned_ending = "finished"; /* the crash came between the frame and the note */
    return room;
}

ls_room *ls_room_resume(ls_room_services *services, const ls_recording *recording,
                        ls_content *content, void *user, ls_schedule schedule, ls_error *error)
{
    return resume(services, recording, UINT32_MAX, content, user, schedule, error);
}

ls_room *ls_room_preload(ls_room_services *services, const ls_recording *recording,
                         ls_content *content, void *user, ls_schedule schedule, ls_error *error)
{
    ls_room *room = ls_room_resume(services, recording, content, user, schedule, error);
    if (room && !ls_room_can_move(room, error)) {
        ls_room_destroy(room);
        return NULL;
    }
    if (room)
        room->preloaded = true;
    return room;
}

ls_room *ls_room_take_over(ls_room *preloaded, const ls_recording *recording, ls_schedule schedule,
                           ls_error *error)
{
    const ls_room_info *info = &preloaded->info;
    ls_room *room = resume(preloaded->services, recording, info->frame, info->content, info->user,
                           schedule, error);
    if (!room)
        return NULL;
    room->handed_over = true;
    if (info->loading || info->suspect || info->frame > room->info.frame ||
        ls_history_trail(&room->history, info->frame) !=
            ls_history_trail(&preloaded->history, info->frame))
        return room;
    room->live = preloaded->live;
    room->live.runner->room = room;
    room->alone = preloaded->alone;
    preloaded->live.runner = NULL;
    return room;
}

void ls_resume_conclude(ls_room *room)
{
    room->resuming = false;
    room->note_due = true;
    if (room->info.frame > 0)
        room->deadline_tick =
            room->tick +
            ls_room_ticks(room, room->handed_over ? HANDED_OVER_WAIT_MS : RESUME_WAIT_MS);
    ls_room_notify(room, (ls_notice){LS_NOTICE_OPENED, .frame = room->info.frame});
}
