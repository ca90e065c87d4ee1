/* Tests the game when a player disagrees with it. A fresh match does what that client did: loads
 * its snapshot, and runs on to the frame in dispute. It then does so again, since a client may
 * load into a match that it has played, and `load` may leave something of that behind.
 *
 * If this copy agrees with the live match, the game is sound, and the copy's state is the one that
 * the server checksummed. If not, the game is at fault; the copy then runs on to the next snapshot
 * of the live match, so that the fields can be named. One test runs at a time. */
#include "room/internal.h"

enum { MAX_TRIES = 2, SUSPECT_TEST_EVERY_MS = 10000 };

/* The client's own snapshot, or the oldest that is left. It is always before the mismatch. */
static uint32_t start_for(const ls_room *room, const ls_mismatch *mismatch)
{
    const ls_snapshot *own = ls_history_snapshot_before(&room->history, mismatch->started);
    return own ? own->frame : room->history.snapshots[0].frame;
}

static bool awaits_test(const ls_mismatch *mismatch)
{
    return mismatch->open && !mismatch->withheld && !mismatch->tested;
}

/* `rebuilt` is the state in dispute, or NULL unless the game has passed. */
static void finish(ls_room *room, const ls_buffer *rebuilt)
{
    ls_determinism_test *test = &room->test;
    const ls_snapshot *kept = ls_history_snapshot_before(&room->history, test->frame);
    ls_bytes copy = rebuilt ? ls_buffer_bytes(rebuilt) : (ls_bytes){0};
    const ls_bytes *truth = kept->frame == test->frame ? &kept->state->bytes
                            : rebuilt                  ? &copy
                                                       : NULL;
    for (ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        ls_mismatch *mismatch = &seat->mismatch;
        if (!awaits_test(mismatch) || mismatch->frame != test->frame ||
            start_for(room, mismatch) != test->copy.start)
            continue;
        mismatch->tested = true;
        mismatch->excused = rebuilt == NULL;
        mismatch->has_truth = truth != NULL;
        if (truth)
            ls_write(&mismatch->truth, truth->data, truth->size);
    }
    ls_simulation_close(&test->copy);
    test->faults = 0;
}

static bool begin(ls_room *room)
{
    ls_determinism_test *test = &room->test;
    for (const ls_seat *seat = room->seats; seat < room->seats + room->seat_count; seat++) {
        if (!awaits_test(&seat->mismatch))
            continue;
        uint32_t start = start_for(room, &seat->mismatch);
        *test = (ls_determinism_test){{.start = start},
                                      seat->mismatch.frame,
                                      .faults = test->faults,
                                      .next_tick = test->next_tick};
        if (!room->info.suspect || room->tick >= test->next_tick) {
            test->next_tick = room->tick + ls_room_ticks(room, SUSPECT_TEST_EVERY_MS);
            return ls_simulation_open(&test->copy, room, start, true);
        }
        finish(room, NULL); /* such a game would be tested without end, and only for the fields */
    }
    return false;
}

/* `state` is the copy's, at a frame of which there is a snapshot; or NULL. */
static void blame_game(ls_room *room, const ls_buffer *state)
{
    const ls_determinism_test *test = &room->test;
    ls_differences differences = {0};
    ls_error text;
    ls_error_set(&text, "a copy that ran on from frame %u disagrees with the live match, so %s",
                 test->copy.start,
                 test->reloaded ? "load leaves something of the match before it"
                                : "save omits something or the step is not deterministic");
    if (state) {
        const ls_snapshot *live = ls_history_snapshot_before(&room->history, test->copy.frame);
        ls_snapshot_compare(room->game, live->state->bytes, ls_buffer_bytes(state), &differences);
        ls_error_set(&text,
                     differences.count ? "%s; at frame %u" : "%s; both save alike at frame %u",
                     text.text, test->copy.frame);
    }
    ls_room_suspect(room, test->bad_frame, text.text, &differences);
    finish(room, NULL);
}

static void take_fault(ls_room *room)
{
    ls_determinism_test *test = &room->test;
    if (++test->faults < MAX_TRIES) {
        ls_simulation_close(&test->copy);
        return;
    }
    const ls_game_fault *fault = &test->copy.runner->fault;
    ls_error text = ls_game_fault_text(fault);
    ls_error_set(&text, "in a copy that ran on from frame %u, %s", test->copy.start, text.text);
    /* A worker that was killed between two hooks shows nothing about the game. */
    if (fault->hook != LS_HOOK_NONE)
        ls_room_suspect(room, test->bad_frame ? test->bad_frame : test->frame, text.text, NULL);
    finish(room, NULL);
}

static void take_answer(ls_room *room)
{
    ls_determinism_test *test = &room->test;
    const ls_simulation *copy = &test->copy;
    const ls_response *response = &copy->runner->response;
    if (copy->asked == LS_HOOK_SAVE && test->bad_frame != 0)
        blame_game(room, &response->data);
    else if (copy->asked == LS_HOOK_SAVE)
        finish(room, &response->data);
    else if (copy->asked == LS_HOOK_STEP && test->bad_frame == 0 &&
             ls_room_is_checked(room, copy->frame) &&
             !ls_history_agrees(&room->history, copy->frame, response->checksum))
        test->bad_frame = copy->frame;
}

/* False if it must wait for the live match. */
static bool ask_next(ls_room *room)
{
    ls_determinism_test *test = &room->test;
    uint32_t target = test->frame;
    if (test->bad_frame != 0) {
        const ls_snapshot *live = ls_history_snapshot_after(&room->history, test->bad_frame);
        if (room->info.suspect || (!live && room->info.failed)) {
            blame_game(room, NULL);
            return true;
        }
        room->snapshot_wanted |= !live;
        if (!live)
            return false;
        target = live->frame;
    }
    if (test->copy.frame == target && test->bad_frame == 0 && !test->reloaded &&
        test->copy.start > 0) {
        test->reloaded = true;
        test->copy.frame = 0;
    }
    if (test->copy.frame == target)
        ls_simulation_ask(&test->copy, (ls_request){LS_HOOK_SAVE});
    else
        ls_simulation_advance(&test->copy, room, target, 0);
    return true;
}

void ls_determinism_poll(ls_room *room)
{
    ls_simulation *copy = &room->test.copy;
    bool refused;
    while (room->open_mismatches > 0 && (copy->runner || begin(room))) {
        ls_runner_state state = ls_simulation_take(copy, &refused);
        if (state == LS_RUNNER_BUSY || (state == LS_RUNNER_IDLE && !ask_next(room)))
            return;
        if (state == LS_RUNNER_ANSWERED)
            take_answer(room);
        else if (state != LS_RUNNER_IDLE)
            take_fault(room);
    }
}
