/* Besides frames, checksums and snapshots, a room keeps a note of itself in its journal. All of it
 * is varints, but for strings and keys:
 *
 *   note  = version | save | the settings | epoch | paused | suspect | undecided | ending |
 *           seat... | the hash of the build that began the match | [fault]
 *   seat  = state | present | visited | name | key | the audit | excused
 *   fault = the last good frame | hook | frame | cause            if the ending is "failed"
 *
 * Version 1 has no `excused`, and ends with the seats. */
#include <stddef.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "replay/journal.h"
#include "room/internal.h"

enum {
    NOTE_VERSION = 2,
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
        ls_write_varint(out, seat->excused);
    }
    ls_write(out, room->first_build.bytes, sizeof room->first_build.bytes);
    if (!info->failed)
        return;
    ls_write_varint(out, info->frame);
    ls_write_varint(out, room->fault.hook);
    ls_write_varint(out, room->fault.frame);
    ls_write_string(out, room->fault.cause);
}

static void read_fault(ls_room *room, ls_reader *in, uint32_t *last_frame)
{
    room->info.failed = true;
    *last_frame = ls_read_upto(in, *last_frame);
    room->fault.hook = (ls_hook)ls_read_upto(in, LS_HOOK_COUNT - 1);
    room->fault.frame = ls_read_upto(in, UINT32_MAX);
    ls_read_string(in, room->fault.cause, sizeof room->fault.cause);
}

bool ls_record_read_note(ls_room *room, ls_bytes note, uint32_t *last_frame, ls_error *error)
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
        seat->excused = version >= 2 ? ls_read_upto(&in, seat->audit.mismatches) : 0;
    }
    if (version >= 2)
        ls_read(&in, room->first_build.bytes, sizeof room->first_build.bytes);
    if (info->ending && strcmp(info->ending, "failed") == 0)
        read_fault(room, &in, last_frame);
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

void ls_record_hand_over(ls_room *room)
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

void ls_rooms_commit(ls_room_services *services)
{
    if (services->host.commit)
        services->host.commit(services->host.context);
}

void ls_record_flush(ls_room *room)
{
    ls_record_hand_over(room);
    ls_rooms_commit(room->services);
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
    if (room->info.content->code)
        room->first_build = room->info.content->code->digest;
    ls_journal_start(&room->records, &opening);
    room->note_due = true;
}
