/* A report that differs from the truth opens a mismatch. The player is asked for their state, and
 * is repaired at once. Blame waits until that state has come and the judge has examined it. */
#include <string.h>

#include "base/memory.h"
#include "replay/journal.h"
#include "room/internal.h"

/* How long a state may be in coming: until its first piece, and from one piece to the next. */
enum { ANSWER_LIMIT_MS = 3000, STALL_LIMIT_MS = 10000 };

void ls_room_know_checksum(ls_room *room, uint32_t frame, uint64_t checksum)
{
    ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    if (entry) {
        entry->checksum = checksum;
        entry->status = LS_CHECKSUM_SETTLED;
    }
    room->info.checksum = checksum;
    room->settled = frame;
}

void ls_room_settle(ls_room *room, uint32_t frame, uint64_t checksum)
{
    ls_room_know_checksum(room, frame, checksum);
    ls_journal_checksum(&room->records, frame, checksum);
}

void ls_room_suspect(ls_room *room, uint32_t frame, const char *why,
                     const ls_differences *differences)
{
    if (room->info.suspect)
        return;
    room->info.suspect = room->note_due = true;
    ls_room_notify(room, (ls_notice){LS_NOTICE_SUSPECT, .frame = frame, .text = why,
                                     .differences = differences});
}

static void open_mismatch(ls_room *room, ls_seat *seat, ls_mismatch found)
{
    if (seat->mismatch.open)
        return; /* it is found again when that one has closed */
    found.open = true;
    found.started = seat->loaded;
    found.opened_tick = found.upload_tick = room->tick;
    seat->mismatch = found;
    room->open_mismatches++;
    if (!found.answered)
        ls_feed_fetch(seat->session, found.frame);
    ls_feed_restart(seat->session, true);
}

void ls_mismatches_check(ls_room *room, ls_seat *seat)
{
    const ls_reports *reports = &seat->reports;
    uint32_t frame = reports->first;
    for (uint32_t i = 0; i < reports->count; i++, frame = ls_room_check_after(room, frame)) {
        if (frame <= seat->agreed)
            continue;
        /* One that no snapshot can rebuild is let go: that is lag, and the next will tell. */
        bool recent = frame > room->history.snapshots[0].frame;
        if (recent && ls_history_entry_of(&room->history, frame)->status == LS_CHECKSUM_UNKNOWN)
            return;
        if (recent && !ls_history_agrees(&room->history, frame, reports->checksums[i])) {
            open_mismatch(room, seat,
                          (ls_mismatch){.frame = frame, .checksum = reports->checksums[i]});
            return;
        }
        seat->agreed = frame;
    }
}

bool ls_mismatches_hear(ls_room *room, uint32_t number, const ls_uplink *uplink)
{
    ls_seat *seat = &room->seats[number];
    const ls_reports *reports = &uplink->reports;
    uint32_t last = reports->first;
    for (uint32_t i = 1; i < reports->count; i++)
        last = ls_room_check_after(room, last);
    if (reports->count > 0 &&
        (last > room->info.frame || !ls_room_is_checked(room, reports->first)))
        return false;

    /* Reports and inputs share a datagram, so no loss or lag can part them. */
    uint32_t first_owed = ls_room_check_after(room, seat->agreed);
    bool skips = reports->count > 0 && reports->first > first_owed;
    uint32_t unreported =
        skips ? first_owed : ls_room_check_after(room, LS_MAX(last, seat->agreed));
    bool stops_short = uplink->first_input + uplink->input_count > unreported + LS_INPUT_REACH;
    if (skips || stops_short) {
        open_mismatch(room, seat,
                      (ls_mismatch){.frame = unreported, .withheld = true, .answered = true});
        return true;
    }

    seat->reports.first = reports->first;
    seat->reports.count = reports->count;
    memcpy(seat->reports.checksums, reports->checksums, reports->count * sizeof(uint64_t));
    room->judge->take_reports(room, reports);
    ls_mismatches_check(room, seat);
    return true;
}

void ls_mismatches_take_state(ls_room *room, uint32_t seat, uint32_t frame, const ls_bytes *state)
{
    ls_mismatch *mismatch = &room->seats[seat].mismatch;
    if (mismatch->open && !mismatch->answered && mismatch->frame == frame) {
        mismatch->answered = true;
        mismatch->has_state = state != NULL;
        if (state)
            ls_write(&mismatch->state, state->data, state->size);
    } else if (state) {
        room->judge->take_state(room, frame, *state);
    }
}

/* Gives what to say about the mismatch besides its differences. */
static const char *compare(const ls_room *room, const ls_mismatch *mismatch,
                           ls_differences *differences)
{
    differences->count = differences->total = 0;
    if (mismatch->withheld)
        return "the client withheld its checksum";
    if (!mismatch->has_state)
        return "the client did not send its state";
    if (!mismatch->has_truth)
        return "the server cannot rebuild its state of that frame, to compare with";
    ls_snapshot_compare(room->game, ls_buffer_bytes(&mismatch->truth),
                        ls_buffer_bytes(&mismatch->state), differences);
    return differences->count == 0 ? "the client's state is right, but not its checksum" : "";
}

static void close_mismatch(ls_room *room, uint32_t number)
{
    ls_seat *seat = &room->seats[number];
    ls_mismatch *mismatch = &seat->mismatch;
    ls_differences differences;
    const char *text = compare(room, mismatch, &differences);
    mismatch->open = false;
    room->open_mismatches--;
    ls_buffer_free(&mismatch->state);
    ls_buffer_free(&mismatch->truth);

    seat->audit.mismatches++;
    seat->excused += mismatch->excused;
    room->services->totals.desyncs++;
    room->note_due = true;
    ls_room_notify(room, (ls_notice){LS_NOTICE_DESYNC, .seat = number, .frame = mismatch->frame,
                                     .text = text, .differences = &differences});

    uint32_t strikes = room->info.settings.strikes;
    if (strikes != 0 && seat->audit.mismatches - seat->excused >= strikes && !room->info.suspect &&
        !mismatch->excused && seat->state != LS_SEAT_BARRED)
        ls_seat_bar(room, number, LS_REASON_REMOVED);
}

bool ls_mismatch_is_stalled(const ls_room *room, const ls_mismatch *mismatch)
{
    uint32_t limit_ms = mismatch->uploaded > 0 ? STALL_LIMIT_MS : ANSWER_LIMIT_MS;
    return ls_room_has_passed(room, mismatch->upload_tick, limit_ms) ||
           ls_room_has_passed(room, mismatch->opened_tick, LS_MAX_TRANSFER_MS);
}

/* Of all the states that are on their way, since a relay's truth comes from another player. */
static size_t bytes_uploaded(const ls_room *room)
{
    size_t bytes = 0;
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        bytes += seat->session ? (size_t)seat->session->netchan.bulk_received : 0;
    return bytes;
}

void ls_mismatches_poll(ls_room *room)
{
    size_t uploaded = room->open_mismatches > 0 ? bytes_uploaded(room) : 0;
    for (uint32_t i = 0; i < room->seat_count && room->open_mismatches > 0; i++) {
        ls_seat *seat = &room->seats[i];
        ls_mismatch *mismatch = &seat->mismatch;
        if (!mismatch->open)
            continue;
        if (uploaded != mismatch->uploaded)
            mismatch->upload_tick = room->tick;
        mismatch->uploaded = uploaded;
        bool coming = !mismatch->answered && seat->session && seat->session->fetches > 0;
        if ((!coming || ls_mismatch_is_stalled(room, mismatch)) &&
            room->judge->examine(room, mismatch))
            close_mismatch(room, i);
    }
}
