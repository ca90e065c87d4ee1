#include "base/memory.h"
#include "log/log.h"
#include "worker/internal.h"

/* Each is a number of checks. */
enum { MEASURE_EVERY = 10, TIME_TO_EXIT = 10 };

/* How long rooms wait out a shortage of processes or descriptors. */
enum { SHORTAGE_LIMIT_MS = 30000 };

void ls_workers_flush(ls_workers *workers)
{
    while (workers->unsent) {
        ls_worker *worker = workers->unsent;
        workers->unsent = worker->next_unsent;
        worker->unsent = false;
        ls_worker_send(worker);
    }
}

static void forget(ls_workers *workers, size_t index)
{
    ls_worker *worker = workers->at[index];
    ls_workers_flush(workers); /* so that it is on no list */
    workers->status.bytes -= worker->usage.bytes;
    workers->at[index] = workers->at[--workers->count];
    ls_worker_close(worker);
}

static void on_child_ended(uv_signal_t *handle, int number)
{
    (void)number;
    ls_workers *workers = handle->data;
    for (size_t i = workers->count; i-- > 0;) {
        ls_worker *worker = workers->at[i];
        ls_error cause;
        if (!ls_process_reap(&worker->process, false, &cause))
            continue;
        if (worker->state != LS_WORKER_RETIRED)
            ls_worker_fail(worker, cause.text, true);
        forget(workers, i);
    }
}

static void measure(ls_worker *worker)
{
    ls_workers_status *status = &worker->pool->status;
    ls_process_usage usage = ls_process_usage_of(&worker->process);
    usage.cpu_ns = LS_MAX(usage.cpu_ns, worker->usage.cpu_ns); /* it may just have ended */
    uint64_t used_ns = usage.cpu_ns - worker->usage.cpu_ns;
    status->cpu_ns += used_ns;
    status->bytes += usage.bytes - worker->usage.bytes;
    if (worker->steps > 0 && !worker->loaded) {
        status->steps += worker->steps;
        status->step_cpu_ns += used_ns;
    }
    worker->usage = usage;
    worker->steps = 0;
    worker->loaded = false;
}

static void check(ls_worker *worker)
{
    bool overdue = worker->owed > 0 && !worker->answered;
    worker->answered = false;
    if (overdue || worker->checks % MEASURE_EVERY == 1)
        measure(worker);
    ls_error cause;
    if (!ls_process_check_memory(&worker->process, worker->usage.bytes, &cause))
        ls_worker_fail(worker, cause.text, false);
    else if (overdue && !ls_process_check_time(&worker->process, &cause))
        ls_worker_fail(worker, cause.text, true);
}

static void on_timer(uv_timer_t *timer)
{
    ls_workers *workers = timer->data;
    for (size_t i = 0; i < workers->count; i++) {
        ls_worker *worker = workers->at[i];
        worker->checks++;
        ls_worker_read_on(worker);
        if (worker->state == LS_WORKER_SERVING)
            check(worker);
        else if (worker->checks >= TIME_TO_EXIT && worker->state == LS_WORKER_DYING)
            ls_worker_fail(worker, "closed its pipe", true);
        else if (worker->checks >= TIME_TO_EXIT)
            ls_process_kill(&worker->process);
    }
    if (workers->count == 0)
        uv_timer_stop(timer);
}

static ls_worker *find_space(const ls_workers *workers, const ls_content *content)
{
    for (size_t i = 0; i < workers->count; i++) {
        ls_worker *worker = workers->at[i];
        if (worker->state == LS_WORKER_SERVING && worker->content == content && !worker->alone &&
            worker->runner_count < workers->rooms_per_worker)
            return worker;
    }
    return NULL;
}

static ls_worker *add_worker(ls_workers *workers, const ls_room_info *room, ls_error *error)
{
    ls_worker *worker = ls_worker_start(workers, room, error);
    if (!worker && workers->failing_since_ms == 0) {
        workers->failing_since_ms = uv_now(workers->loop);
        ls_log(LS_LOG_ERROR, "worker_not_started", "rooms wait, since a worker %s", error->text);
    }
    if (!worker)
        return NULL;
    workers->failing_since_ms = 0;
    workers->at = ls_grow(workers->at, &workers->capacity, workers->count + 1, sizeof(ls_worker *));
    workers->at[workers->count++] = worker;
    workers->status.started++;
    if (!uv_is_active((uv_handle_t *)&workers->timer))
        uv_timer_start(&workers->timer, on_timer, LS_PROCESS_CHECK_MS, LS_PROCESS_CHECK_MS);
    return worker;
}

ls_runner *ls_workers_open_runner(ls_workers *workers, ls_room *room, bool alone)
{
    const ls_room_info *info = ls_room_info_of(room);
    alone |= info->content->game->uses_globals;
    ls_error error = {""};
    ls_worker *worker = alone ? NULL : find_space(workers, info->content);
    if (!worker)
        worker = add_worker(workers, info, &error);
    if (!worker && uv_now(workers->loop) - workers->failing_since_ms < SHORTAGE_LIMIT_MS)
        return NULL;
    if (worker) {
        worker->alone = alone;
        ls_json_string(ls_log_fields(), "room", info->id);
        ls_json_integer(ls_log_fields(), "pid", worker->process.pid);
        ls_log(LS_LOG_INFO, "worker_assigned", "room %s has a match in worker %d", info->id,
               worker->process.pid);
    }
    return ls_worker_add_runner(worker, room, error.text);
}

ls_workers *ls_workers_open(uv_loop_t *loop, uint32_t rooms_per_worker)
{
    ls_workers *workers = ls_alloc(1, sizeof *workers);
    *workers = (ls_workers){loop, rooms_per_worker, .open_handles = 2};
    uv_timer_init(loop, &workers->timer);
    uv_signal_init(loop, &workers->child_ended);
    workers->timer.data = workers->child_ended.data = workers;
    uv_signal_start(&workers->child_ended, on_child_ended, SIGCHLD);
    return workers;
}

static void on_closed(uv_handle_t *handle)
{
    ls_workers *workers = handle->data;
    if (--workers->open_handles > 0)
        return;
    free(workers->at);
    free(workers);
}

void ls_workers_close(ls_workers *workers)
{
    while (workers->count > 0) {
        ls_process_kill(&workers->at[0]->process);
        forget(workers, 0);
    }
    uv_close((uv_handle_t *)&workers->timer, on_closed);
    uv_close((uv_handle_t *)&workers->child_ended, on_closed);
}

ls_workers_status ls_workers_status_of(const ls_workers *workers)
{
    ls_workers_status status = workers->status;
    status.running = (uint32_t)workers->count;
    return status;
}

void ls_workers_each(const ls_workers *workers, ls_worker_visitor *visit, void *context)
{
    for (size_t i = 0; i < workers->count; i++) {
        const ls_worker *worker = workers->at[i];
        const ls_room **rooms = ls_alloc(worker->runner_count, sizeof(ls_room *));
        ls_worker_list_rooms(worker, rooms);
        visit(context, &(ls_worker_info){worker->process.pid, worker->state == LS_WORKER_SERVING,
                                         worker->usage.cpu_ns, worker->usage.bytes, rooms,
                                         worker->runner_count});
        free(rooms);
    }
}
