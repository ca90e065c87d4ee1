/* A game whose code runs in workers, and never in this process.
 *
 * It is an ordinary `ls_game` here: each of its matches starts a worker, and each hook waits for
 * that worker's answer. So whatever takes a game can take a program, or a game that uses globals.
 * The daemon's rooms cannot wait, and so speak to their workers themselves. */
#pragma once

#include "worker/call.h"
#include "worker/description.h"

/* Optional. Told when a match's worker fails, from within the hook that then does nothing. */
typedef struct ls_fault_watcher {
    void (*failed)(void *context, const ls_game_fault *fault);
    void *context;
} ls_fault_watcher;

typedef struct ls_remote_config {
    const char *launcher; /* the path of lockstep-worker */
    ls_worker_limits limits;
    bool quiet; /* keep what workers print off stderr */
    /* Run a copy of the file, so that it may be overwritten; unless the copy will not start, as
     * when it looks for other files beside itself. */
    bool copy;
    const atomic_bool *cancelled; /* may be NULL; see call.h */
    ls_fault_watcher watcher;
} ls_remote_config;

/* Read-only, so any thread may use it. */
typedef struct ls_remote_game {
    ls_game game;
    char name[32]; /* what `game` points to, by which a copy of it leads back here */
    ls_program program;
    ls_digest digest; /* of the copy that it runs; zero if it runs in place */
    const atomic_bool *cancelled;
    ls_fault_watcher watcher;
    ls_description description;
} ls_remote_game;

/* `path` is a shared library or a program. Starts a worker once, to ask what game it is. */
ls_remote_game *ls_remote_game_open(const char *path, const ls_remote_config *config,
                                    ls_error *error);
/* Only once its content and matches are gone. Accepts NULL. */
void ls_remote_game_close(ls_remote_game *remote);

/* NULL for a game that runs in this process. */
const ls_remote_game *ls_remote_game_of(const ls_game *game);
/* The file of a remote game's content, for its workers. */
int ls_remote_content_file(const ls_content *content);

/* False, with the cause of an ls_game_fault, if a worker's greeting is not this game's. */
bool ls_remote_game_check_greeting(const ls_remote_game *remote, ls_bytes greeting,
                                   ls_error *cause);

/* NULL unless the match's worker has crashed, hung or passed a limit. From then on its hooks do
 * nothing and write nothing, so look here before you believe them. */
const ls_game_fault *ls_remote_fault(const ls_match *match);
/* What the worker of a remote game's match has used. */
ls_process_usage ls_remote_usage(const ls_match *match);
