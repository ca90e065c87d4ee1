/* A worker as its parent sees it: a process to start, to watch and to end. Nothing here waits,
 * unless it says so.
 *
 * It runs the launcher, `lockstep-worker`, which loads the game's library or becomes its program.
 * It has a process group of its own, no descriptor but those of protocol.h, and none of the
 * variables that may hold the daemon's secrets. */
#pragma once

#include <sys/types.h>

#include "worker/executor.h"
#include "worker/stream.h"

/* 0 is no limit. */
typedef struct ls_worker_limits {
    uint32_t step_ms; /* for any hook but the next three, and for starting */
    uint32_t load_ms; /* for `open_content`, `create` and `load` */
    uint32_t megabytes;
} ls_worker_limits;

/* What a worker runs. */
typedef struct ls_program {
    const char *launcher;
    const char *path; /* of the game's file */
    int code;         /* that file, or a copy of it */
    bool in_place;    /* run `path` and not `code` */
    bool quiet;       /* what it prints goes to `output`, and not to this process's stderr */
    ls_worker_limits limits;
} ls_program;

typedef struct ls_process {
    const ls_program *program;
    pid_t pid;        /* 0 once it is reaped */
    ls_stream stream; /* on pipes that do not block */
    int output;       /* a pipe that does not block, or -1 */
    int activity;
    uint32_t serial;   /* of its activity when it was last checked */
    uint32_t stuck_ms; /* for how long that has not changed */
} ls_process;

/* A file in memory that holds `bytes` and can never change; or -1, and errno. */
int ls_sealed_file(const char *name, ls_bytes bytes);

/* `content` is a file of the matches' content. `program` must outlive the process. */
bool ls_process_start(ls_process *process, const ls_program *program, int content, ls_error *error);

/* What it is doing, or was when it died. The hook is in range, whatever the process wrote. */
ls_activity ls_process_activity(const ls_process *process);

typedef struct ls_process_usage {
    uint64_t cpu_ns;
    uint64_t bytes; /* resident, and shared with no other process */
} ls_process_usage;

ls_process_usage ls_process_usage_of(const ls_process *process);

enum { LS_PROCESS_CHECK_MS = 100 };

/* Call the first at that interval while an answer is owed: it counts the calls, so a parent that
 * was itself stopped blames no one. Past a limit, each is false, and gives a fault's cause. */
bool ls_process_check_time(ls_process *process, ls_error *cause);
bool ls_process_check_memory(const ls_process *process, uint64_t bytes, ls_error *cause);

/* Has it destroy its matches and exit. */
void ls_process_dismiss(ls_process *process);
/* Kills it, and all that it started. */
void ls_process_kill(const ls_process *process);
/* False if it has not ended, which it waits for with `wait`. Otherwise says how it ended, in the
 * same manner, and kills all that it started. */
bool ls_process_reap(ls_process *process, bool wait, ls_error *cause);
/* Closes its descriptors. */
void ls_process_free(ls_process *process);

/* The fault of a process whose last activity was that. */
ls_game_fault ls_game_fault_of(ls_activity activity, const char *cause);
