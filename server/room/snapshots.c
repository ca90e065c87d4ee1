/* When a room keeps its state. One snapshot serves all who need that frame: players who join or are
 * repaired, the journal, the referee, and the match itself if it must be rebuilt. */
#include "base/memory.h"
#include "room/internal.h"

enum {
    /* No report that must be judged is this old. */
    HISTORY_FRAMES = LS_INPUT_REACH + LS_INPUT_WINDOW,
    /* A restart runs about this much of each room again. */
    RESUME_FROM_MS = 12000,

    /* Saves take at most a tenth of a room's time. Besides the game's own time, a state costs what
     * it takes to copy, to compress and to keep. */
    SPACING = 10,
    BYTES_PER_US = 100,
    LEAST_SPACING_MS = 100,
};

/* Whether a multiple of the replay's interval has passed since the last recorded snapshot. */
static bool is_lasting(const ls_room *room, uint32_t frame)
{
    uint32_t every = room->info.settings.snapshot_every;
    return every != 0 && frame / every > room->recorded_snapshot / every;
}

bool ls_snapshots_can_afford(const ls_room *room)
{
    return !room->info.loading && !room->info.failed && room->tick >= room->next_save_tick &&
           room->info.frame > ls_history_last_snapshot(&room->history)->frame;
}

void ls_snapshots_plan(ls_room *room)
{
    uint32_t frame = room->info.frame, every = ls_room_ticks(room, LS_SNAPSHOT_EVERY_MS);
    uint32_t last = ls_history_last_snapshot(&room->history)->frame;
    if (room->info.failed)
        return;
    /* At a multiple, which is mostly a checked frame too: the checksum's save then serves both. */
    room->snapshot_wanted |=
        frame % every == 0 && frame > last && room->tick >= room->next_save_tick;
    room->lasting_wanted = is_lasting(room, frame);
}

static void record(ls_room *room, uint32_t frame, const ls_buffer *state)
{
    bool lasting = is_lasting(room, frame);
    if (!lasting && frame < room->recorded_snapshot + ls_room_ticks(room, RESUME_FROM_MS))
        return;
    ls_record_flush(room);
    const ls_room_host *host = &room->services->host;
    if (!room->info.unrecorded && !room->resuming)
        host->snapshot(host->context, room, frame, ls_buffer_bytes(state), lasting);
    room->recorded_snapshot = frame;
}

static uint32_t oldest_state_needed(const ls_room *room)
{
    uint32_t keep = ls_room_ticks(room, room->info.settings.spectator_delay_ms) + HISTORY_FRAMES;
    uint32_t oldest = room->info.frame - LS_MIN(keep, room->info.frame);
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++)
        if (seat->mismatch.open && !seat->mismatch.withheld)
            oldest = LS_MIN(oldest, seat->mismatch.started);
    return oldest;
}

void ls_snapshots_add(ls_room *room, uint32_t frame, ls_buffer *state)
{
    record(room, frame, state);
    room->note_due = true; /* for the audit, which changes too often to be noted each time */
    ls_history_add_snapshot(&room->history, frame, state);
    ls_history_forget(&room->history, oldest_state_needed(room), ls_catch_up_oldest_needed(room));
}

void ls_snapshots_take_save(ls_room *room, ls_buffer *state, uint64_t save_us)
{
    uint32_t frame = room->info.frame;
    if (room->snapshot_wanted && frame > ls_history_last_snapshot(&room->history)->frame) {
        uint64_t spacing_ms = SPACING * (save_us + state->size / BYTES_PER_US) / 1000;
        room->next_save_tick =
            room->tick + ls_room_ticks(room, (uint32_t)LS_MAX(spacing_ms, LEAST_SPACING_MS));
        ls_snapshots_add(room, frame, state);
    } else {
        record(room, frame, state);
    }
    ls_buffer_free(state);
    room->snapshot_wanted = room->lasting_wanted = false;
}
