#include "room/simulation.h"

#include "base/memory.h"
#include "base/text.h"
#include "room/internal.h"

/* Of the frames in one request. */
enum { MAX_STEP_BYTES = 1 << 20 };

bool ls_simulation_open(ls_simulation *simulation, ls_room *room, uint32_t start, bool alone)
{
    const ls_room_host *host = &room->services->host;
    *simulation = (ls_simulation){host->open_runner(host->context, room, alone), .start = start};
    return simulation->runner != NULL;
}

void ls_simulation_close(ls_simulation *simulation)
{
    if (simulation->runner)
        simulation->runner->close(simulation->runner);
    simulation->runner = NULL;
}

void ls_simulation_ask(ls_simulation *simulation, ls_request request)
{
    simulation->asked = request.hook;
    simulation->runner->state = LS_RUNNER_BUSY;
    simulation->runner->ask(simulation->runner, &request);
}

static void load(ls_simulation *simulation, const ls_history *history)
{
    ls_baseline baseline;
    ls_history_seek(history, simulation->start, &baseline);
    const ls_snapshot *snapshot = ls_history_snapshot_before(history, simulation->start);
    simulation->frame = simulation->start;
    ls_simulation_ask(simulation,
                      (ls_request){LS_HOOK_LOAD, 0, snapshot->state->bytes, .baseline = &baseline});
}

static void step(ls_simulation *simulation, const ls_room *room, uint32_t target, uint32_t tell)
{
    uint32_t next = simulation->frame + 1, checked = ls_room_check_after(room, simulation->frame);
    ls_bytes frames =
        ls_history_span(&room->history, &next, LS_MIN(target, checked), MAX_STEP_BYTES);
    simulation->frame = LS_MIN(target, next - 1);
    tell = simulation->frame == target ? tell : 0;
    tell |= ls_room_is_checked(room, simulation->frame) ? LS_TELL_CHECKSUM : 0;
    ls_simulation_ask(simulation, (ls_request){LS_HOOK_STEP, tell, frames});
}

void ls_simulation_advance(ls_simulation *simulation, const ls_room *room, uint32_t target,
                           uint32_t tell)
{
    const ls_room_info *info = &room->info;
    if (simulation->asked == LS_HOOK_NONE)
        ls_simulation_ask(simulation,
                          (ls_request){LS_HOOK_CREATE, 0, info->progress, &info->header});
    else if (simulation->frame < simulation->start)
        load(simulation, &room->history);
    else
        step(simulation, room, target, tell);
}

ls_runner_state ls_simulation_take(ls_simulation *simulation, bool *refused)
{
    ls_runner *runner = simulation->runner;
    *refused = false;
    if (runner->state != LS_RUNNER_ANSWERED)
        return runner->state;
    runner->state = LS_RUNNER_IDLE;
    if (runner->response.ok || ls_hook_is_query(simulation->asked))
        return LS_RUNNER_ANSWERED;

    const char *reason = ls_buffer_text(&runner->response.data);
    *refused = true;
    runner->fault = (ls_game_fault){simulation->asked, simulation->frame};
    ls_text_copy(runner->fault.cause, sizeof runner->fault.cause,
                 reason[0] ? reason : "refused the game's own snapshot");
    return LS_RUNNER_FAILED;
}
