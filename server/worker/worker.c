#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "worker/internal.h"

typedef struct ls_worker_runner {
    ls_runner runner;
    ls_worker *worker; /* NULL once it has failed */
    uint32_t match;
    ls_hook asked;
    uint64_t asked_ns;
    struct ls_worker_runner *next;
} worker_runner;

static const char nonsense[] = "wrote nonsense to its pipe";

static void on_printed(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    ls_worker *worker = handle->data;
    uint8_t bytes[1 << 16]; /* all that a pipe holds */
    ssize_t size = read(worker->process.output, bytes, sizeof bytes);
    ls_bytes printed = {bytes, (size_t)LS_MAX(size, 0)};
    /* A game that prints without end is slowed to what the next check lets through. */
    if (size == 0 || !ls_worker_output_take(&worker->output, printed, uv_hrtime() / 1000))
        uv_poll_stop(handle);
}

void ls_worker_read_on(ls_worker *worker)
{
    if (!uv_is_active((uv_handle_t *)&worker->printed))
        uv_poll_start(&worker->printed, UV_READABLE, on_printed);
}

static void log_last_words(ls_worker *worker)
{
    on_printed(&worker->printed, 0, UV_READABLE);
    ls_worker_output_end(&worker->output);
}

static void on_closed(uv_handle_t *handle)
{
    ls_worker *worker = handle->data;
    if (--worker->open_handles > 0)
        return;
    ls_process_free(&worker->process);
    free(worker);
}

static void retire(ls_worker *worker)
{
    worker->state = LS_WORKER_RETIRED;
    worker->checks = 0;
    uv_close((uv_handle_t *)&worker->responses, on_closed);
    uv_close((uv_handle_t *)&worker->requests, on_closed);
    ls_process_dismiss(&worker->process);
}

void ls_worker_fail(ls_worker *worker, const char *cause, bool in_hook)
{
    ls_activity activity = ls_process_activity(&worker->process);
    ls_process_kill(&worker->process);
    log_last_words(worker);
    retire(worker);
    worker->pool->status.failed++;

    bool one_is_to_blame = false;
    for (const worker_runner *each = worker->runners; each; each = each->next)
        one_is_to_blame |=
            in_hook && activity.hook != LS_HOOK_NONE && each->match == activity.match;
    for (worker_runner *each = worker->runners; each; each = each->next) {
        bool was_running = each->match == activity.match;
        ls_activity own = was_running
                              ? activity
                              : (ls_activity){.frame = ls_room_info_of(each->runner.room)->frame};
        each->runner.state = one_is_to_blame && !was_running ? LS_RUNNER_LOST : LS_RUNNER_FAILED;
        each->runner.fault = ls_game_fault_of(own, cause);
        each->worker = NULL;
        ls_room_wake(each->runner.room);
    }
    worker->runners = NULL;
}

/* Its end of the pipe has closed, which is mostly a moment before it can be reaped. */
static void await_death(ls_worker *worker)
{
    worker->state = LS_WORKER_DYING;
    worker->checks = 0;
    uv_poll_stop(&worker->responses);
    uv_poll_stop(&worker->requests);
}

/* False if it is nonsense. */
static bool take_response(ls_worker *worker, ls_bytes message)
{
    ls_reader in = ls_reader_of(message);
    uint32_t match = ls_read_upto(&in, worker->last_match);
    if (match == 0 || worker->owed == 0)
        return false;
    worker->owed--;
    worker->answered = true;
    worker_runner *asker = worker->runners;
    while (asker && asker->match != match)
        asker = asker->next;
    if (!asker)
        return true; /* it has closed since */

    ls_runner *runner = &asker->runner;
    if (runner->state != LS_RUNNER_BUSY || !ls_response_read(message, &match, &runner->response))
        return false;
    if (asker->asked == LS_HOOK_SAVE)
        runner->save_us = (uv_hrtime() - asker->asked_ns) / 1000;
    worker->steps += asker->asked == LS_HOOK_STEP;
    worker->loaded |= ls_room_info_of(asker->runner.room)->loading;
    runner->state = LS_RUNNER_ANSWERED;
    ls_room_wake(asker->runner.room);
    return true;
}

static bool take_messages(ls_worker *worker, ls_error *cause)
{
    ls_bytes message;
    ls_framing framing;
    while ((framing = ls_stream_next(&worker->process.stream, &message)) == LS_FRAMING_WHOLE) {
        if (worker->greeted && !take_response(worker, message))
            break;
        const ls_remote_game *game = ls_remote_game_of(worker->content->game);
        if (!worker->greeted && !ls_remote_game_check_greeting(game, message, cause))
            return false;
        worker->greeted = true;
    }
    return framing == LS_FRAMING_PARTIAL || LS_FAIL(cause, "%s", nonsense);
}

static void on_responses(uv_poll_t *handle, int status, int events)
{
    (void)events;
    ls_worker *worker = handle->data;
    ls_error cause;
    if (status < 0 || !ls_stream_receive(&worker->process.stream))
        await_death(worker);
    else if (!take_messages(worker, &cause))
        ls_worker_fail(worker, cause.text, false);
}

static void on_writable(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    ls_worker_send(handle->data);
}

void ls_worker_send(ls_worker *worker)
{
    ls_stream *stream = &worker->process.stream;
    if (worker->state != LS_WORKER_SERVING)
        return;
    bool waited = uv_is_active((uv_handle_t *)&worker->requests);
    if (!ls_stream_send(stream))
        await_death(worker);
    else if (ls_stream_is_sending(stream) && !waited)
        uv_poll_start(&worker->requests, UV_WRITABLE, on_writable);
    else if (!ls_stream_is_sending(stream) && waited)
        uv_poll_stop(&worker->requests);
}

static void post(ls_worker *worker, uint32_t match, const ls_request *request)
{
    ls_request_write(&worker->process.stream.out, match, request);
    if (worker->unsent)
        return;
    worker->unsent = true;
    worker->next_unsent = worker->pool->unsent;
    worker->pool->unsent = worker;
}

static void ask(ls_runner *runner, const ls_request *request)
{
    worker_runner *asker = (worker_runner *)runner;
    asker->asked = request->hook;
    if (request->hook == LS_HOOK_SAVE)
        asker->asked_ns = uv_hrtime();
    asker->worker->owed++;
    post(asker->worker, asker->match, request);
}

static void leave_worker(worker_runner *leaver)
{
    ls_worker *worker = leaver->worker;
    worker_runner **link = &worker->runners;
    while (*link != leaver)
        link = &(*link)->next;
    *link = leaver->next;
    if (--worker->runner_count > 0)
        post(worker, leaver->match, &(ls_request){LS_HOOK_DESTROY});
    else
        retire(worker);
}

static void close_runner(ls_runner *runner)
{
    if (((worker_runner *)runner)->worker)
        leave_worker((worker_runner *)runner);
    ls_buffer_free(&runner->response.data);
    free(runner);
}

ls_runner *ls_worker_add_runner(ls_worker *worker, ls_room *room, const char *cause)
{
    worker_runner *added = ls_alloc(1, sizeof *added);
    *added = (worker_runner){{ask, close_runner, room}, worker};
    if (!worker) {
        added->runner.state = LS_RUNNER_FAILED;
        added->runner.fault =
            ls_game_fault_of((ls_activity){.frame = ls_room_info_of(room)->frame}, cause);
        return &added->runner;
    }
    added->match = ++worker->last_match;
    added->next = worker->runners;
    worker->runners = added;
    worker->runner_count++;
    ls_text_copy(worker->output.room, sizeof worker->output.room,
                 added->match == 1 ? ls_room_info_of(room)->id : "");
    return &added->runner;
}

ls_worker *ls_worker_start(ls_workers *pool, const ls_room_info *room, ls_error *error)
{
    ls_process process;
    if (!ls_process_start(&process, &ls_remote_game_of(room->content->game)->program,
                          ls_remote_content_file(room->content), error))
        return NULL;
    ls_worker *worker = ls_alloc(1, sizeof *worker);
    *worker = (ls_worker){pool, .process = process, .open_handles = 3, .output = {process.pid},
                          .content = room->content};
    uv_poll_init(pool->loop, &worker->responses, process.stream.from);
    uv_poll_init(pool->loop, &worker->requests, process.stream.to);
    uv_poll_init(pool->loop, &worker->printed, process.output);
    worker->responses.data = worker->requests.data = worker->printed.data = worker;
    uv_poll_start(&worker->responses, UV_READABLE, on_responses);
    ls_worker_read_on(worker);
    return worker;
}

void ls_worker_close(ls_worker *worker)
{
    log_last_words(worker);
    uv_close((uv_handle_t *)&worker->printed, on_closed);
}

void ls_worker_list_rooms(const ls_worker *worker, const ls_room **rooms)
{
    for (const struct ls_worker_runner *each = worker->runners; each; each = each->next)
        *rooms++ = each->runner.room;
}
