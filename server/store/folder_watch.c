#include "store/folder_watch.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "log/log.h"
#include "replay/file.h"
#include "store/work_queue.h"

static const struct {
    const char *name, *words;
    bool held_open; /* so that another file of that name is no use */
} parts[] = {
    {".", "the data folder", true},
    {"lock", "the data folder's lock", true},
    {"lockstep.db", "the data folder's lockstep.db", true},
    {"journals", "the data folder's journals/"},
    {LS_CONTENT_SUBFOLDER, "the data folder's " LS_CONTENT_SUBFOLDER "/"},
    {"replays", "the data folder's replays/"},
};

struct ls_folder_watch {
    ls_job check;
    const ls_folder *folder;
    ls_work_queue queue;
    uv_timer_t timer;
    struct stat first[LS_COUNT(parts)];
    ls_error found; /* the pool's during a check */
    ls_error fault;
};

static bool stat_part(const ls_folder_watch *watch, size_t i, struct stat *status)
{
    return stat(ls_folder_file(watch->folder, "%s", parts[i].name).text, status) == 0;
}

static void check(ls_job *job)
{
    ls_folder_watch *watch = (ls_folder_watch *)job;
    watch->found.text[0] = '\0';
    for (size_t i = 0; i < LS_COUNT(parts) && !watch->found.text[0]; i++) {
        struct stat now;
        if (parts[i].held_open && watch->first[i].st_ino == 0)
            continue; /* a member of a fleet has no lockstep.db */
        if (!stat_part(watch, i, &now))
            ls_error_set(&watch->found, "%s %s", parts[i].words,
                         errno == ENOENT ? "was deleted or moved" : "cannot be reached");
        else if (parts[i].held_open &&
                 (now.st_dev != watch->first[i].st_dev || now.st_ino != watch->first[i].st_ino))
            ls_error_set(&watch->found, "%s was replaced", parts[i].words);
    }
}

static void report(ls_job *job)
{
    ls_folder_watch *watch = (ls_folder_watch *)job;
    bool was_lost = watch->fault.text[0], is_lost = watch->found.text[0];
    watch->fault = watch->found;
    if (was_lost == is_lost)
        return;
    ls_json_string(ls_log_fields(), "data", watch->folder->path);
    if (!is_lost) {
        ls_log(LS_LOG_INFO, "data_folder_back", "%s is whole again", watch->folder->path);
        return;
    }
    ls_json_string(ls_log_fields(), "cause", watch->fault.text);
    ls_log(LS_LOG_ERROR, "data_folder_lost",
           "%s: %s. Matches play on, but a restart would not find them, nor their saves and "
           "results; put it back, or drain this server",
           watch->folder->path, watch->fault.text);
}

static void on_timer(uv_timer_t *timer)
{
    ls_folder_watch *watch = timer->data;
    if (watch->queue.count == 0)
        ls_work_queue_add(&watch->queue, &watch->check);
}

ls_folder_watch *ls_folder_watch_open(uv_loop_t *loop, const ls_folder *folder, uint64_t every_ms)
{
    ls_folder_watch *watch = ls_alloc(1, sizeof *watch);
    *watch = (ls_folder_watch){{check, report}, folder, {.loop = loop}};
    for (size_t i = 0; i < LS_COUNT(parts); i++)
        stat_part(watch, i, &watch->first[i]);
    uv_timer_init(loop, &watch->timer);
    watch->timer.data = watch;
    uv_timer_start(&watch->timer, on_timer, every_ms, every_ms);
    return watch;
}

void ls_folder_watch_stop(ls_folder_watch *watch)
{
    uv_close((uv_handle_t *)&watch->timer, NULL);
}

void ls_folder_watch_free(ls_folder_watch *watch)
{
    free(watch);
}

const char *ls_folder_watch_fault(const ls_folder_watch *watch)
{
    return watch->fault.text[0] ? watch->fault.text : NULL;
}
