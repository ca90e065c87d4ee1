/* The `lockstep-worker` program, which every worker starts as: it ties itself to its parent, and
 * then serves the game in a shared library, or becomes the game's own program.
 *
 *     lockstep-worker PATH copy|in-place */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for SCHED_BATCH
#include <errno.h>
#include <lockstep/worker.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"
#include "game/loader.h"
#include "worker/protocol.h"

/* Enough for the daemon's loop to come first, and not so much that other programs starve a game. */
enum { NICENESS = 5 };

static void yield_to_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    /* And never takes the core from the loop that has just woken it. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    FILE *score = fopen("/proc/self/oom_score_adj", "w");
    if (score) {
        fputs("1000", score); /* the first to go when memory runs out */
        fclose(score);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || !getenv(LS_WORKER_VARIABLE)) {
        ls_complain("lockstep-worker runs games for lockstepd, which starts it; see --game there");
        return LS_EXIT_USAGE;
    }
    yield_to_parent();
    setvbuf(stdout, NULL, _IOLBF, 0); /* or a crash would lose what the game printed last */

    const char *path = argv[1];
    ls_code_path copy = ls_code_path_of(LS_WORKER_CODE);
    const char *code = strcmp(argv[2], "copy") == 0 ? copy.text : path;
    ls_game_library library;
    ls_error error;
    if (ls_game_library_open(&library, code, &error))
        return ls_worker_main(&library.game);
    if (!ls_is_library_name(path) && access(path, X_OK) == 0) {
        execl(code, path, NULL);
        ls_error_set(&error, "cannot run it: %s", strerror(errno));
    }
    ls_complain("%s", error.text);
    return LS_EXIT_FAILED;
}
