/* Besides frames, checksums and snapshots, a room keeps a note of itself in its journal. All of it
 * is varints, but for strings and keys:
 *
 *   note = version | save | the settings | epoch | paused | suspect | undecided | ending | seat...
 *   seat = state | present | visited | name | key | the audit */
#include <stddef.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "replay/journal.h"
#include "room/internal.h"

enum {
    NOTE_VERSION = 1,
    /* Players come back within this long of a restart, so the match waits no longer. */
    RESUME_WAIT_MS = 2000,
    /* A resumed match runs at least this much of its journal again, to check the game against it,
     * if there is a snapshot from then that is not much older. */
    RECHECK_MS = 4000,
    MAX_RECHECK_MS = 40000,
    /* An opening leaves the buffer large, which a frame does not need. */
    MAX_IDLE_BUFFER_BYTES = 4096,
};

#define SETTINGS(X)   \
    X(late)           \
    X(match_frames)   \
    X(checksum_every) \
    X(snapshot_every) \
    X(strikes) X(start_ms) X(wait_ms) X(silence_ms) X(grace_ms) X(spectator_delay_ms)
#define AUDIT(X) X(filled) X(mismatches) X(illegal_bits) X(floods) X(reconnects)

static const char *const endings[] = {NULL, "finished", "closed", "abandoned", "failed"};

static uint32_t ending_number(const char *ending)
{
    for (uint32_t i = 1; ending && i < LS_COUNT(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return i;
    return 0;
}

static void write_note(ls_buffer *out, const ls_room *room)
{
    const ls_room_info *info = &room->info;
    ls_write_varint(out, NOTE_VERSION);
    ls_write_string(out, info->save);
#define X(field) ls_write_varint(out, info->settings.field);
    SETTINGS(X)
#undef X
    ls_write_varint(out, info->epoch);
    ls_write_varint(out, info->phase == LS_ROOM_PAUSED);
    ls_write_varint(out, info->suspect);
    ls_write_varint(out, info->undecided);
    ls_write_varint(out, ending_number(info->ending));

    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        ls_write_varint(out, seat->state);
        ls_write_varint(out, seat->present);
        ls_write_varint(out, seat->visited);
        ls_write_string(out, seat->player.name);
        ls_write(out, seat->player.key, LS_KEY_BYTES);
#define X(field) ls_write_varint(out, seat->audit.field);
        AUDIT(X)
#undef X
    }
}

static bool read_note(ls_room *room, ls_bytes note, ls_error *error)
{
    ls_room_info *info = &room->info;
    ls_reader in = ls_reader_of(note);
    uint32_t version = ls_read_upto(&in, UINT32_MAX);
    if (version > NOTE_VERSION)
        return LS_FAIL(error, "its seats are in format %u, and this release reads up to %d",
                       version, NOTE_VERSION);
    ls_read_string(&in, info->save, sizeof info->save);
#define X(field) info->settings.field = ls_read_upto(&in, UINT32_MAX);
    SETTINGS(X)
#undef X
    info->epoch = ls_read_upto(&in, UINT32_MAX - 1);
    info->phase = ls_read_upto(&in, 1) ? LS_ROOM_PAUSED : LS_ROOM_WAITING;
    info->suspect = ls_read_upto(&in, 1);
    info->undecided = ls_read_upto(&in, UINT32_MAX);
    info->ending = endings[ls_read_upto(&in, LS_COUNT(endings) - 1)];

    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        seat->state = (ls_seat_state)ls_read_upto(&in, LS_SEAT_BARRED);
        seat->present = ls_read_upto(&in, 1);
        seat->visited = ls_read_upto(&in, 1);
        ls_read_string(&in, seat->player.name, sizeof seat->player.name);
        ls_read(&in, seat->player.key, LS_KEY_BYTES);
#define X(field) seat->audit.field = ls_read_upto(&in, UINT32_MAX);
        AUDIT(X)
#undef X
    }
    uint32_t every = info->settings.checksum_every;
    return (ls_reader_done(&in) && every > 0 && every <= LS_MAX_CHECKSUM_EVERY) ||
           LS_FAIL(error, "its record of the seats is missing or damaged");
}

void ls_record_frame(ls_room *room, uint32_t frame)
{
    uint32_t first = frame;
    ls_journal_frame(&room->records, frame,
                     ls_history_span(&room->history, &first, frame, SIZE_MAX));
}

void ls_record_flush(ls_room *room)
{
    if (room->resuming)
        return;
    /* A note follows the frames that it knows of, so a torn tail never leaves it ahead of them. */
    if (room->note_due) {
        ls_buffer note = {0};
        write_note(&note, room);
        ls_journal_note(&room->records, ls_buffer_bytes(&note));
        ls_buffer_free(&note);
        room->note_due = false;
    }
    const ls_room_host *host = &room->services->host;
    if (room->records.size > 0 && !room->info.unrecorded &&
        !host->record(host->context, room, ls_buffer_bytes(&room->records))) {
        room->info.unrecorded = true;
        ls_room_notify(room, (ls_notice){LS_NOTICE_UNRECORDED, .frame = room->info.frame});
    }
    if (room->records.capacity > MAX_IDLE_BUFFER_BYTES)
        ls_buffer_free(&room->records);
    ls_buffer_clear(&room->records);
}

void ls_record_start(ls_room *room, uint64_t unix_s)
{
    ls_opening opening = {
        .started_unix_s = unix_s,
        .header = room->info.header,
        .content_by_hash = room->info.content->bytes.size > 0,
        .progress = room->info.progress,
    };
    ls_text_copy(opening.room, sizeof opening.room, room->info.id);
    for (uint32_t i = 0; i < room->seat_count; i++)
        ls_text_copy(opening.roster[i], sizeof opening.roster[i], room->seats[i].player.name);
    ls_journal_start(&room->records, &opening);
    room->note_due = true;
    ls_record_flush(room);
}

static const ls_recorded_snapshot *snapshot_to_resume_from(const ls_room *room,
                                                           const ls_recording *recording)
{
    uint32_t frames = recording->frame_count;
    uint32_t latest = frames - LS_MIN(frames, ls_room_ticks(room, RECHECK_MS));
    const ls_recorded_snapshot *earlier = ls_recording_snapshot_before(recording, latest);
    bool recent = frames - (earlier ? earlier->frame : 0) <= ls_room_ticks(room, MAX_RECHECK_MS);
    return recent ? earlier : ls_recording_snapshot_before(recording, frames);
}

static uint64_t trail_at(const ls_recording *recording, uint32_t frame)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(&recording->frames));
    uint64_t trail = 0;
    for (uint32_t i = 0; i < frame; i++)
        trail = ls_trail_after(trail, ls_frame_skip(&in, recording->opening.header.seats));
    return trail;
}

static void restore_frames(ls_room *room, const ls_recording *recording, uint32_t start,
                           ls_buffer *state)
{
    ls_cursor cursor;
    ls_frame frame;
    ls_cursor_open(&cursor, recording, start);
    ls_history_init(&room->history, &cursor.baseline, trail_at(recording, start), state);
    while (ls_cursor_next(&cursor, &frame)) {
        ls_history_append(&room->history, &frame);
        for (const ls_event *event = frame.events; event < frame.events + frame.event_count;
             event++)
            if (event->kind == LS_EVENT_JOIN || event->kind == LS_EVENT_LEAVE)
                room->seats[event->seat].present = event->kind == LS_EVENT_JOIN;
    }
    room->info.frame = recording->frame_count;
}

static bool restore_history(ls_room *room, const ls_recording *recording, ls_error *error)
{
    const ls_recorded_snapshot *snapshot = snapshot_to_resume_from(room, recording);
    ls_buffer state = {0};
    if (snapshot && !ls_recording_snapshot(snapshot, &state)) {
        ls_buffer_free(&state);
        return LS_FAIL(error, "its snapshot of frame %u is damaged", snapshot->frame);
    }
    restore_frames(room, recording, snapshot ? snapshot->frame : 0, &state);

    for (size_t i = 0; i < recording->checksum_count; i++)
        ls_room_know_checksum(room, recording->checksums[i].frame, recording->checksums[i].value);
    const ls_recorded_snapshot *last = ls_recording_snapshot_before(recording, room->info.frame);
    room->recorded_snapshot = last ? last->frame : 0;
    room->decided = LS_MAX(room->settled, room->recorded_snapshot);
    return true;
}

ls_room *ls_room_resume(ls_room_services *services, const ls_recording *recording,
                        ls_content *content, void *user, ls_schedule schedule, ls_error *error)
{
    const ls_opening *opening = &recording->opening;
    if (!ls_header_suits(&opening->header, content->game, error))
        return NULL;
    ls_room *room = ls_room_alloc(services, content, &opening->header, opening->progress, schedule);
    if (!read_note(room, recording->note, error) || !restore_history(room, recording, error)) {
        ls_room_destroy(room);
        return NULL;
    }
    ls_room_info *info = &room->info;
    ls_text_copy(info->id, sizeof info->id, opening->room);
    info->user = user;
    info->epoch++;
    room->resuming = true;
    if (info->ending)
        ls_room_begin_ending(room, info->ending);
    else if (ls_frames_end_at(room, info->frame))
        room->planned_ending = "finished"; /* the crash came between the frame and the note */
    return room;
}

void ls_record_finish_resuming(ls_room *room)
{
    room->resuming = false;
    room->note_due = true;
    if (room->info.frame > 0)
        room->deadline_tick = room->tick + ls_room_ticks(room, RESUME_WAIT_MS);
    ls_room_notify(room, (ls_notice){LS_NOTICE_OPENED, .frame = room->info.frame});
}
