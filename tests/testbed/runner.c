/* What a worker is to a room: a game that answers late, stalls and dies. */
#include "base/memory.h"
#include "testbed/internal.h"
#include "worker/executor.h"

typedef struct bed_runner {
    ls_runner runner;
    testbed *bed;
    ls_activity activity;
    ls_executor executor;
    ls_runner_state outcome; /* of what was asked */
    uint64_t due_us;
    struct bed_runner *next;
} bed_runner;

static void ask(ls_runner *runner, const ls_request *request)
{
    bed_runner *own = (bed_runner *)runner;
    bed_workers *workers = &own->bed->workers;
    ls_execute(&own->executor, request, &runner->response);
    workers->asked[request->hook]++;

    uint32_t frame = ls_executor_frame(&own->executor);
    bool fatal = request->hook == workers->fatal_hook && frame >= workers->fatal_frame;
    own->outcome = fatal ? LS_RUNNER_FAILED : LS_RUNNER_ANSWERED;
    runner->fault = (ls_game_fault){request->hook, frame, "died of SIGSEGV"};

    uint64_t took_us = workers->hook_us[request->hook];
    if (workers->jitter_us > 0)
        took_us += ls_random_below(&own->bed->random, workers->jitter_us);
    runner->save_us = took_us;
    own->due_us = own->bed->now_us + took_us;
    if (took_us == 0 && own->bed->now_us >= workers->stalled_until_us)
        runner->state = own->outcome;
}

static void close_runner(ls_runner *runner)
{
    bed_runner *own = (bed_runner *)runner;
    bed_runner **link = &own->bed->workers.runners;
    while (*link != own)
        link = &(*link)->next;
    *link = own->next;
    ls_execute(&own->executor, &(ls_request){LS_HOOK_DESTROY}, &runner->response);
    ls_buffer_free(&runner->response.data);
    free(own);
}

ls_runner *bed_open_runner(void *context, ls_room *room, bool alone)
{
    (void)alone;
    testbed *bed = context;
    bed_runner *own = ls_alloc(1, sizeof *own);
    *own = (bed_runner){{ask, close_runner, room}, bed, .next = bed->workers.runners};
    own->executor = (ls_executor){ls_room_info_of(room)->content, &own->activity};
    bed->workers.runners = own;
    return &own->runner;
}

uint64_t bed_run_workers(testbed *bed)
{
    uint64_t next_us = UINT64_MAX;
    for (bed_runner *each = bed->workers.runners; each; each = each->next) {
        uint64_t due_us = LS_MAX(each->due_us, bed->workers.stalled_until_us);
        if (each->runner.state != LS_RUNNER_BUSY)
            continue;
        if (due_us <= bed->now_us) {
            each->runner.state = each->outcome;
            ls_room_wake(each->runner.room);
        }
        next_us = LS_MIN(next_us, due_us);
    }
    return next_us;
}

void bed_kill_workers(testbed *bed, ls_runner_state how)
{
    for (bed_runner *each = bed->workers.runners; each; each = each->next) {
        each->runner.state = how;
        each->runner.fault =
            (ls_game_fault){LS_HOOK_NONE, ls_executor_frame(&each->executor), "died of SIGKILL"};
        ls_room_wake(each->runner.room);
    }
}
