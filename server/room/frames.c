#include <string.h>

#include "room/internal.h"

/* A relay whose players give it no snapshot for this long can no longer admit anyone. */
enum { MAX_HISTORY_MS = 10 * 60 * 1000 };

static void take_inputs(ls_room *room, uint32_t frame, uint32_t *inputs, bool *filled)
{
    ls_totals *totals = &room->services->totals;
    bool repeat = room->info.settings.late == LS_LATE_REPEAT;
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        uint32_t *words = inputs + i * seat->inputs.track_count;
        ls_taken taken = ls_input_buffer_take(&seat->inputs, frame, repeat, words);
        bool present = seat->present != seat->turning;
        if (!present) {
            taken = (ls_taken){0};
            memset(words, 0, seat->inputs.track_count * sizeof *words);
        }
        filled[i] = taken.filled;
        seat->audit.filled += taken.missing;
        totals->filled += taken.missing;
        totals->inputs += present;
    }
}

/* Under LS_LATE_WAIT: true to hold the room for another tick. At the limit it drops the late. */
static bool is_held(ls_room *room)
{
    bool held = false;
    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        bool late = seat->present && seat->inputs.newest <= room->info.frame &&
                    !ls_seat_is_leaving(room, seat);
        seat->waited_ticks = late ? seat->waited_ticks + 1 : 0;
        if (seat->waited_ticks <= ls_room_ticks(room, room->info.settings.wait_ms)) {
            held |= late;
            continue;
        }
        seat->dropped = true;
    }
    return held;
}

bool ls_frames_are_over(const ls_room *room)
{
    uint32_t max_history = ls_room_ticks(room, MAX_HISTORY_MS);
    return room->closing || ls_room_seats_held(room) == 0 ||
           room->info.frame - ls_history_last_snapshot(&room->history)->frame > max_history;
}

bool ls_frames_end_at(const ls_room *room, uint32_t frame)
{
    return frame > 0 &&
           (frame == room->info.settings.match_frames || frame == LS_MAX_RECORDED_FRAMES);
}

static const char *ending_at(const ls_room *room, uint32_t frame)
{
    if (ls_frames_end_at(room, frame))
        return "finished";
    if (ls_frames_are_over(room))
        return room->closing ? "closed" : "abandoned";
    return NULL;
}

bool ls_frames_make(ls_room *room)
{
    if (room->owed == 0 || room->burst == 0 || ls_room_is_held_for_move(room))
        return false;
    if (room->info.settings.late == LS_LATE_WAIT && !ls_frames_are_over(room) && is_held(room)) {
        room->owed = 0;
        return false;
    }
    room->owed--;
    room->burst--;
    room->made_tick = room->tick;

    uint32_t number = room->info.frame + 1, inputs[LS_MAX_FRAME_WORDS];
    bool filled[LS_MAX_SEATS];
    ls_event_draft draft;
    ls_events_choose(room, &draft);
    take_inputs(room, number, inputs, filled);
    ls_history_append(&room->history, &(ls_frame){number, room->seat_count, inputs, filled,
                                                  draft.events.at, draft.count});
    ls_events_release(room, &draft);
    room->planned_ending = ending_at(room, number);
    return true;
}

void ls_frames_commit(ls_room *room)
{
    uint32_t frame = ++room->info.frame;
    room->services->totals.frames++;
    ls_record_frame(room, frame);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        seat->commands_run = seat->commands.placed;
        if (!seat->turning)
            continue;
        seat->turning = false;
        seat->present = !seat->present;
        room->note_due = true;
        ls_room_notify(room, (ls_notice){seat->present ? LS_NOTICE_JOINED : LS_NOTICE_LEFT,
                                         .seat = i, .frame = frame});
    }
}
