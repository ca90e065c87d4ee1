#include "log/outlet.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>
#include <uv.h>

#include "base/memory.h"

#define CLOSE_LIMIT_NS UINT64_C(2000000000)

struct ls_outlet {
    int descriptor;
    uv_thread_t thread;
    uv_mutex_t mutex; /* guards all that follows */
    uv_cond_t changed;
    ls_buffer waiting;
    bool closing, finished;
};

static void write_all(int descriptor, ls_bytes text)
{
    while (text.size > 0) {
        ssize_t written = write(descriptor, text.data, text.size);
        if (written >= 0)
            text = (ls_bytes){text.data + written, text.size - (size_t)written};
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return;
    }
}

static void run(void *context)
{
    ls_outlet *outlet = context;
    uv_mutex_lock(&outlet->mutex);
    while (outlet->waiting.size > 0 || !outlet->closing) {
        if (outlet->waiting.size == 0) {
            uv_cond_wait(&outlet->changed, &outlet->mutex);
            continue;
        }
        ls_buffer taken = outlet->waiting;
        outlet->waiting = (ls_buffer){0};
        uv_mutex_unlock(&outlet->mutex);
        write_all(outlet->descriptor, ls_buffer_bytes(&taken));
        ls_buffer_free(&taken);
        uv_mutex_lock(&outlet->mutex);
    }
    outlet->finished = true;
    uv_cond_broadcast(&outlet->changed);
    uv_mutex_unlock(&outlet->mutex);
}

ls_outlet *ls_outlet_open(int descriptor)
{
    ls_outlet *outlet = ls_alloc(1, sizeof *outlet);
    outlet->descriptor = descriptor;
    if (uv_mutex_init(&outlet->mutex) != 0 || uv_cond_init(&outlet->changed) != 0 ||
        uv_thread_create(&outlet->thread, run, outlet) != 0)
        abort(); /* out of memory, or as good as */
    return outlet;
}

bool ls_outlet_write(ls_outlet *outlet, ls_bytes text)
{
    uv_mutex_lock(&outlet->mutex);
    bool fits = outlet->waiting.size + text.size <= LS_OUTLET_MAX_WAITING_BYTES;
    if (fits)
        ls_write(&outlet->waiting, text.data, text.size);
    uv_mutex_unlock(&outlet->mutex);
    uv_cond_broadcast(&outlet->changed);
    return fits;
}

void ls_outlet_close(ls_outlet *outlet)
{
    if (!outlet)
        return;
    uv_mutex_lock(&outlet->mutex);
    outlet->closing = true;
    uv_cond_broadcast(&outlet->changed);
    while (!outlet->finished)
        if (uv_cond_timedwait(&outlet->changed, &outlet->mutex, CLOSE_LIMIT_NS) != 0)
            break;
    bool finished = outlet->finished;
    uv_mutex_unlock(&outlet->mutex);
    if (!finished)
        return; /* The thread is stuck in a write, and keeps the outlet until the process ends. */
    uv_thread_join(&outlet->thread);
    uv_cond_destroy(&outlet->changed);
    uv_mutex_destroy(&outlet->mutex);
    free(outlet);
}
