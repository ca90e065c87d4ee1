/* A report that differs from the truth opens a case. The player is asked for their state and is
 * repaired at once; the case is closed, and blame given, when the others have reported too. */
#include <string.h>

#include "base/memory.h"
#include "replay/journal.h"
#include "room/internal.h"

enum { CASE_LIMIT_MS = 3000 };

void ls_referee_settle(ls_room *room, uint32_t frame, uint64_t checksum)
{
    ls_history_entry *entry = ls_history_entry_of(&room->history, frame);
    if (entry) {
        entry->checksum = checksum;
        entry->standing = LS_STANDING_SETTLED;
    }
    room->info.checksum = checksum;
    room->settled = frame;
    ls_journal_checksum(&room->records, frame, checksum);
}

static void open_case(ls_room *room, ls_seat *seat, ls_case opened)
{
    opened.open = true;
    opened.opened_tick = room->tick;
    seat->last_case = opened;
    if (!opened.answered)
        ls_feed_fetch(seat->session, opened.frame);
    ls_feed_snapshot(seat->session, true);
}

/* Goes through a player's reports for as long as the truth is known. */
static void judge(ls_room *room, ls_seat *seat)
{
    const ls_reports *reports = &seat->reports;
    uint32_t frame = reports->first;
    for (uint32_t i = 0; i < reports->count && !seat->last_case.open;
         i++, frame = ls_room_check_after(room, frame)) {
        if (frame <= seat->agreed)
            continue;
        /* One that is older than the history is let go: that is lag, and the next will tell. */
        const ls_history_entry *truth = ls_history_entry_of(&room->history, frame);
        if (truth && truth->standing == LS_STANDING_NONE)
            return;
        if (truth && truth->standing == LS_STANDING_SETTLED &&
            truth->checksum != reports->checksums[i])
            open_case(room, seat, (ls_case){.frame = frame, .checksum = reports->checksums[i]});
        else
            seat->agreed = frame;
    }
}

bool ls_referee_hear(ls_room *room, uint32_t number, const ls_uplink *uplink)
{
    ls_seat *seat = &room->seats[number];
    const ls_reports *reports = &uplink->reports;
    uint32_t last = reports->first;
    for (uint32_t i = 1; i < reports->count; i++)
        last = ls_room_check_after(room, last);
    if (reports->count > 0 && (last > room->info.frame || reports->first == 0 ||
                               ls_room_check_after(room, reports->first - 1) != reports->first))
        return false;

    /* Reports and inputs share a datagram, so no loss or lag can part them. */
    uint32_t first_owed = ls_room_check_after(room, seat->agreed);
    bool skips = reports->count > 0 && reports->first > first_owed;
    uint32_t unreported =
        skips ? first_owed : ls_room_check_after(room, LS_MAX(last, seat->agreed));
    bool stops_short = uplink->first_input + uplink->input_count > unreported + LS_INPUT_REACH;
    if (skips || stops_short) {
        if (!seat->last_case.open)
            open_case(room, seat,
                      (ls_case){.frame = unreported, .withheld = true, .answered = true});
        return true;
    }

    seat->reports.first = reports->first;
    seat->reports.count = reports->count;
    memcpy(seat->reports.checksums, reports->checksums, reports->count * sizeof(uint64_t));
    if (room->info.voted)
        ls_poll_hear(room, reports);
    judge(room, seat);
    return true;
}

void ls_referee_take_state(ls_room *room, uint32_t seat, uint32_t frame, const ls_bytes *state)
{
    ls_case *open = &room->seats[seat].last_case;
    if (open->open && !open->answered && open->frame == frame) {
        open->answered = true;
        open->has_state = state != NULL;
        if (state)
            ls_write(&open->state, state->data, state->size);
    } else if (state && room->info.voted) {
        ls_poll_take_state(room, frame, *state);
    }
}

/* Runs a copy of the match from the last mark up to `frame`. A relay can only have the mark. */
static bool rebuild_state(const ls_room *room, uint32_t frame, ls_buffer *state)
{
    const ls_mark *mark = ls_history_mark_before(&room->history, frame);
    if (mark && mark->frame == frame) {
        ls_write(state, mark->state.data, mark->state.size);
        return true;
    }
    if (!mark || room->info.voted)
        return false;

    ls_error ignored;
    ls_match *copy = ls_match_create(ls_match_content(room->match), ls_match_header(room->match),
                                     ls_match_progress(room->match), &ignored);
    bool loaded = copy && (mark->frame == 0 ||
                           ls_match_load(copy, mark->frame, ls_buffer_bytes(&mark->state)));
    if (loaded) {
        ls_baseline baseline;
        ls_frame_events events;
        ls_frame next;
        ls_reader in = ls_history_seek(&room->history, mark->frame, &baseline);
        while (baseline.number < frame && ls_frame_read(&in, &baseline, &events, &next))
            ls_match_step(copy, &next);
        ls_match_save(copy, state);
    }
    ls_match_destroy(copy);
    return loaded;
}

/* Gives what to say about the case besides its differences. */
static const char *compare(const ls_room *room, const ls_case *closed, ls_differences *differences)
{
    differences->count = differences->total = 0;
    if (closed->withheld)
        return "the client withheld its checksum";
    if (!closed->has_state)
        return "the client did not send its state";
    ls_buffer truth = {0};
    ls_write(&truth, closed->truth.data, closed->truth.size);
    bool rebuilt = closed->has_truth || rebuild_state(room, closed->frame, &truth);
    if (rebuilt)
        ls_snapshot_compare(room->game, ls_buffer_bytes(&truth), ls_buffer_bytes(&closed->state),
                            differences);
    ls_buffer_free(&truth);
    if (!rebuilt)
        return "there is no good state of that frame to compare with";
    return differences->count == 0 ? "the client's state is right, but not its checksum" : "";
}

static bool is_outvoted(const ls_room *room, const ls_case *closed)
{
    uint32_t voters = 0, alike = 0;
    for (uint32_t i = 0; i < room->seat_count; i++) {
        const ls_seat *seat = &room->seats[i];
        voters += seat->present;
        alike += seat->last_case.frame == closed->frame && !seat->last_case.withheld &&
                 seat->last_case.checksum == closed->checksum;
    }
    return !room->info.voted && !closed->withheld && alike >= 2 && 2 * alike > voters;
}

static void close_case(ls_room *room, uint32_t number)
{
    ls_seat *seat = &room->seats[number];
    ls_case *closed = &seat->last_case;
    ls_differences differences;
    const char *text = compare(room, closed, &differences);
    closed->open = false;
    ls_buffer_free(&closed->state);
    ls_buffer_free(&closed->truth);

    if (!room->info.suspect && is_outvoted(room, closed)) {
        room->info.suspect = true;
        ls_room_notify(room, (ls_notice){LS_NOTICE_SUSPECT, .frame = closed->frame});
    }
    seat->audit.mismatches++;
    room->services->totals.desyncs++;
    room->note_due = true;
    ls_room_notify(room, (ls_notice){LS_NOTICE_DESYNC, .seat = number, .frame = closed->frame,
                                     .text = text, .differences = &differences});

    uint32_t strikes = room->info.settings.strikes;
    if (strikes != 0 && seat->audit.mismatches >= strikes && !room->info.suspect &&
        seat->state != LS_SEAT_BARRED)
        ls_seat_bar(room, number, LS_REASON_REMOVED);
}

static bool has_all_evidence(const ls_room *room, const ls_seat *accused)
{
    const ls_case *open = &accused->last_case;
    if (!open->answered && accused->session && accused->session->fetches > 0)
        return false;
    if (room->info.voted)
        return !open->has_state || open->has_truth;
    for (uint32_t i = 0; i < room->seat_count; i++)
        if (ls_seat_is_synced(&room->seats[i]) && room->seats[i].agreed < open->frame)
            return false;
    return true;
}

void ls_referee_tick(ls_room *room)
{
    if (room->info.voted)
        ls_poll_tick(room);
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat *seat = &room->seats[i];
        if (room->info.voted && ls_seat_is_synced(seat))
            judge(room, seat);
        if (seat->last_case.open &&
            (has_all_evidence(room, seat) ||
             ls_room_has_passed(room, seat->last_case.opened_tick, CASE_LIMIT_MS)))
            close_case(room, i);
    }
}
