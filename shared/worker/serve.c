/* A worker's side of protocol.h. */
#include <errno.h>
#include <fcntl.h>
#include <lockstep/worker.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/text.h"
#include "game/interface.h"
#include "worker/description.h"
#include "worker/executor.h"
#include "worker/protocol.h"
#include "worker/stream.h"

typedef struct served_match {
    uint32_t number;
    ls_executor executor;
    struct served_match *next;
} served_match;

typedef struct worker {
    ls_game game;
    volatile ls_activity *activity;
    ls_bytes content_bytes;
    ls_content *content; /* from the first match on */
    served_match *matches;
    ls_stream stream;
    ls_response response;
} worker;

/* The content is mapped, so that all of a daemon's workers share one copy. */
static bool map_files(worker *self)
{
    struct stat content;
    if (fstat(LS_WORKER_CONTENT, &content) != 0)
        return false;
    size_t size = (size_t)content.st_size;
    int access = PROT_READ | PROT_WRITE;
    void *bytes = mmap(NULL, LS_MAX(size, 1), access, MAP_PRIVATE, LS_WORKER_CONTENT, 0);
    void *activity = mmap(NULL, sizeof(ls_activity), access, MAP_SHARED, LS_WORKER_ACTIVITY, 0);
    self->content_bytes = (ls_bytes){bytes, size};
    self->activity = activity;
    return bytes != MAP_FAILED && activity != MAP_FAILED;
}

static bool open_content(worker *self, const ls_header *header)
{
    if (self->content)
        return true;
    ls_error error;
    ls_activity_enter(self->activity, LS_HOOK_OPEN_CONTENT, 0);
    self->content = ls_content_borrow(&self->game, self->content_bytes, &header->content, &error);
    ls_activity_enter(self->activity, LS_HOOK_NONE, 0);
    if (self->content)
        return true;
    ls_buffer_free(&self->response.data);
    self->response = (ls_response){0};
    ls_print(&self->response.data, "%s", error.text);
    return false;
}

/* False if the request makes no sense. */
static bool carry_out(worker *self, const ls_received_request *received)
{
    const ls_request *request = &received->request;
    self->activity->match = received->match;
    served_match **link = &self->matches;
    while (*link && (*link)->number != received->match)
        link = &(*link)->next;
    if (request->hook == LS_HOOK_CREATE && !*link) {
        if (!open_content(self, request->header))
            return true;
        *link = ls_alloc(1, sizeof **link);
        **link = (served_match){received->match, {self->content, self->activity}};
    }
    served_match *match = *link;
    if (!match)
        return request->hook == LS_HOOK_DESTROY; /* of one that the game refused */

    ls_execute(&match->executor, request, &self->response);
    if (!match->executor.match) {
        *link = match->next;
        free(match);
    }
    return true;
}

/* Answers all that has come with one write, which is what makes sharing a worker cheap. */
static bool answer_requests(worker *self)
{
    ls_bytes message;
    ls_framing framing;
    while ((framing = ls_stream_next(&self->stream, &message)) == LS_FRAMING_WHOLE) {
        ls_received_request received;
        if (!ls_request_read(message, &received) || !carry_out(self, &received))
            return false;
        if (received.request.hook != LS_HOOK_DESTROY)
            ls_response_write(&self->stream.out, received.match, &self->response);
    }
    return framing == LS_FRAMING_PARTIAL;
}

static void destroy_all(worker *self)
{
    while (self->matches)
        carry_out(self, &(ls_received_request){self->matches->number, {LS_HOOK_DESTROY}});
    ls_content_release(self->content);
    ls_stream_free(&self->stream);
    ls_buffer_free(&self->response.data);
}

static bool serve(worker *self, const ls_game *game, ls_error *error)
{
    if (!ls_game_adopt(game, &self->game, error))
        return false;
    if (!map_files(self))
        return LS_FAIL(error, "a worker needs the descriptors that it is started with: %s",
                       strerror(errno));
    for (int descriptor = LS_WORKER_REQUESTS; descriptor < LS_WORKER_DESCRIPTORS; descriptor++)
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);

    ls_description_write(&self->stream.out, &self->game);
    while (ls_stream_send(&self->stream) && ls_stream_receive(&self->stream))
        if (!answer_requests(self))
            return LS_FAIL(error, "the worker was sent a request that makes no sense");
    return true;
}

int ls_worker_main(const ls_game *game)
{
    if (!getenv(LS_WORKER_VARIABLE)) {
        ls_complain("This program is a game for Lockstep to run: give its path to --game.");
        return LS_EXIT_USAGE;
    }
    worker self = {.stream = {LS_WORKER_REQUESTS, LS_WORKER_RESPONSES}};
    ls_error error;
    bool served = serve(&self, game, &error);
    destroy_all(&self);
    if (!served)
        ls_complain("%s", error.text);
    return served ? LS_EXIT_OK : LS_EXIT_FAILED;
}
