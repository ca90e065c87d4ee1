#include "worker/local.h"

#include <uv.h>

#include "base/memory.h"
#include "worker/executor.h"

typedef struct local_runner {
    ls_runner runner;
    ls_activity activity;
    ls_executor executor;
} local_runner;

static void ask(ls_runner *runner, const ls_request *request)
{
    bool timed = request->hook == LS_HOOK_SAVE;
    uint64_t began_ns = timed ? uv_hrtime() : 0;
    ls_execute(&((local_runner *)runner)->executor, request, &runner->response);
    if (timed)
        runner->save_us = (uv_hrtime() - began_ns) / 1000;
    runner->state = LS_RUNNER_ANSWERED;
}

static void close_runner(ls_runner *runner)
{
    ask(runner, &(ls_request){LS_HOOK_DESTROY});
    ls_buffer_free(&runner->response.data);
    free(runner);
}

ls_runner *ls_local_runner_open(ls_content *content)
{
    local_runner *local = ls_alloc(1, sizeof *local);
    local->runner = (ls_runner){ask, close_runner};
    local->executor = (ls_executor){content, &local->activity};
    return &local->runner;
}
