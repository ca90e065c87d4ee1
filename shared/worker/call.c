#include "worker/call.h"

#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { MATCH = 1, MAX_PRINTED_BYTES = 400, EXIT_LIMIT_MS = 1000 };

static const char nonsense[] = "wrote nonsense to its pipe";

static void read_output(ls_worker_call *call)
{
    uint8_t bytes[1 << 16]; /* all that a pipe holds */
    ssize_t size = read(call->process.output, bytes, sizeof bytes);
    if (size == 0) {
        close(call->process.output);
        call->process.output = -1;
    }
    ls_buffer *printed = &call->printed;
    ls_write(printed, bytes, (size_t)LS_MAX(size, 0));
    ls_buffer_consume(printed, printed->size - LS_MIN(printed->size, (size_t)MAX_PRINTED_BYTES));
}

/* With no `cause`, it is however the worker ends. */
static bool fail(ls_worker_call *call, const char *cause)
{
    ls_activity activity = ls_process_activity(&call->process);
    ls_error end = {""};
    ls_process_kill(&call->process);
    if (call->process.pid != 0)
        ls_process_reap(&call->process, true, &end);
    read_output(call);
    call->fault = ls_game_fault_of(activity, cause ? cause : end.text);
    call->failed = true;
    ls_buffer_free(&call->response.data);
    call->response = (ls_response){0};
    return false;
}

static bool is_within_limits(ls_worker_call *call)
{
    ls_process *process = &call->process;
    ls_error cause;
    if (call->cancelled && atomic_load(call->cancelled))
        return fail(call, "was stopped");
    call->hung = !ls_process_check_time(process, &cause);
    return (!call->hung && !ls_process_reap(process, false, &cause) &&
            ls_process_check_memory(process, ls_process_usage_of(process).bytes, &cause)) ||
           fail(call, cause.text);
}

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool await_message(ls_worker_call *call, ls_bytes *message)
{
    ls_stream *stream = &call->process.stream;
    uint64_t checked_ms = now_ms();
    ls_framing framing;
    while ((framing = ls_stream_next(stream, message)) == LS_FRAMING_PARTIAL) {
        if (!ls_stream_send(stream))
            return fail(call, NULL);
        struct pollfd watched[] = {
            {stream->from, POLLIN},
            {call->process.output, POLLIN},
            {ls_stream_is_sending(stream) ? stream->to : -1, POLLOUT},
        };
        poll(watched, LS_COUNT(watched), LS_PROCESS_CHECK_MS);
        if (watched[1].revents)
            read_output(call);
        if (watched[0].revents && !ls_stream_receive(stream))
            return fail(call, NULL);
        if (now_ms() - checked_ms < LS_PROCESS_CHECK_MS)
            continue;
        checked_ms = now_ms();
        if (!is_within_limits(call))
            return false;
    }
    return framing == LS_FRAMING_WHOLE || fail(call, nonsense);
}

bool ls_worker_call_start(ls_worker_call *call, const ls_program *program, int content,
                          ls_bytes *greeting)
{
    ls_error error;
    if (!ls_process_start(&call->process, program, content, &error))
        return fail(call, error.text);
    return await_message(call, greeting);
}

bool ls_worker_call_ask(ls_worker_call *call, const ls_request *request)
{
    if (call->failed)
        return false;
    ls_request_write(&call->process.stream.out, MATCH, request);
    ls_bytes message;
    uint32_t match;
    return await_message(call, &message) &&
           ((ls_response_read(message, &match, &call->response) && match == MATCH) ||
            fail(call, nonsense));
}

bool ls_worker_call_fail(ls_worker_call *call, ls_hook hook, const char *cause)
{
    fail(call, cause);
    call->fault.hook = hook;
    return false;
}

void ls_worker_call_quote(const ls_worker_call *call, ls_error *error)
{
    ls_bytes text = ls_trimmed(ls_buffer_bytes(&call->printed));
    size_t start = text.size;
    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    if (text.size > 0)
        ls_error_set(error, "%s, and said: %.*s", error->text, (int)(text.size - start),
                     (const char *)text.data + start);
}

void ls_worker_call_end(ls_worker_call *call)
{
    ls_process *process = &call->process;
    if (process->pid != 0) {
        ls_process_dismiss(process);
        poll(&(struct pollfd){process->stream.from, POLLIN}, 1, EXIT_LIMIT_MS);
        ls_process_kill(process);
        ls_process_reap(process, true, &(ls_error){0});
    }
    ls_process_free(process);
    ls_buffer_free(&call->response.data);
    ls_buffer_free(&call->printed);
}
