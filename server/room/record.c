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

static const char *const endings[] = {NULL, "finished", "closed", "abandoned"};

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

void ls_record_flush(ls_room *room)
{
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
        .header = *ls_match_header(room->match),
        .content_by_hash = ls_match_content(room->match)->bytes.size > 0,
        .progress = ls_match_progress(room->match),
    };
    ls_text_copy(opening.room, sizeof opening.room, room->info.id);
    for (uint32_t i = 0; i < room->seat_count; i++)
        ls_text_copy(opening.roster[i], sizeof opening.roster[i], room->seats[i].player.name);
    ls_journal_start(&room->records, &opening);
    room->note_due = true;
    ls_record_flush(room);
}

/* Loads the last snapshot, and runs the frames after it. */
static bool run_again(ls_room *room, const ls_recording *recording, ls_error *error)
{
    const ls_recorded_snapshot *snapshot =
        ls_recording_snapshot_before(recording, recording->frame_count);
    room->recorded_snapshot = room->poll.decided = snapshot ? snapshot->frame : 0;
    ls_buffer state = {0};
    if (snapshot && !(ls_recording_snapshot(snapshot, &state) &&
                      ls_match_load(room->match, snapshot->frame,
                                    room->info.voted ? (ls_bytes){0} : ls_buffer_bytes(&state)))) {
        ls_buffer_free(&state);
        return LS_FAIL(error, "the game refuses its snapshot of frame %u", snapshot->frame);
    }

    ls_cursor cursor;
    ls_frame frame;
    ls_cursor_open(&cursor, recording, room->recorded_snapshot);
    ls_history_init(&room->history, &cursor.baseline, &state);
    while (ls_cursor_next(&cursor, &frame)) {
        ls_match_step(room->match, &frame);
        ls_history_append(&room->history, &frame);
        for (const ls_event *event = frame.events; event < frame.events + frame.event_count;
             event++)
            if (event->kind == LS_EVENT_JOIN || event->kind == LS_EVENT_LEAVE)
                room->seats[event->seat].present = event->kind == LS_EVENT_JOIN;
    }
    room->info.frame = recording->frame_count;

    if (recording->checksum_count > 0) {
        const ls_recorded_checksum *last = &recording->checksums[recording->checksum_count - 1];
        room->info.checksum = last->value;
        room->settled = last->frame;
        room->poll.decided = LS_MAX(room->poll.decided, last->frame);
    }
    return true;
}

ls_room *ls_room_resume(ls_room_services *services, const ls_recording *recording,
                        ls_content *content, void *user, ls_schedule schedule, ls_error *error)
{
    const ls_opening *opening = &recording->opening;
    ls_match *match = ls_match_create(content, &opening->header, opening->progress, error);
    if (!match)
        return NULL;
    ls_room *room = ls_room_around(services, match, schedule);
    if (!read_note(room, recording->note, error) || !run_again(room, recording, error)) {
        ls_room_destroy(room);
        return NULL;
    }
    ls_text_copy(room->info.id, sizeof room->info.id, opening->room);
    room->info.user = user;
    room->info.epoch++;
    room->note_due = true;
    ls_room_notify(room, (ls_notice){LS_NOTICE_OPENED, .frame = room->info.frame});

    if (room->info.frame > 0) {
        room->deadline_tick = room->tick + ls_room_ticks(room, RESUME_WAIT_MS);
        ls_frames_conclude(room); /* the crash may have come between the frame and this */
    }
    ls_record_flush(room);
    return room;
}
