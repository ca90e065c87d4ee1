/* Opens a remote game. Its matches are in hooks.c. */
#include "worker/remote.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "game/interface.h"
#include "worker/hooks.h"

enum { MAX_COPY_BYTES = 1 << 30 };

static bool adopt(ls_remote_game *remote, ls_bytes greeting, ls_error *error)
{
    ls_description_free(&remote->description);
    if (!ls_description_read(greeting, &remote->description, error))
        return LS_FAIL(error, "it is no worker: it %s", error->text);
    ls_remote_hooks_install(&remote->description);
    if (!ls_game_adopt(&remote->description.game, &remote->game, error))
        return false;
    ls_text_copy(remote->name, sizeof remote->name, remote->game.name);
    remote->game.name = remote->name;
    return true;
}

/* `hung` tells that there is no point in asking again. */
static bool ask_what_it_is(ls_remote_game *remote, bool *hung, ls_error *error)
{
    ls_program program = remote->program;
    program.quiet = true;
    int content = ls_sealed_file("content", (ls_bytes){0});
    ls_worker_call call = {remote->cancelled};
    ls_bytes greeting;
    bool greeted = ls_worker_call_start(&call, &program, content, &greeting);
    if (!greeted) {
        ls_error_set(error, "it is no game: as a worker it %s", call.fault.cause);
        ls_worker_call_quote(&call, error);
    }
    bool known = greeted && adopt(remote, greeting, error);
    *hung = call.hung;
    ls_worker_call_end(&call);
    close(content);
    return known;
}

static int copy_of(const char *path, ls_digest *digest)
{
    ls_buffer bytes = {0};
    int copy = ls_file_read(path, MAX_COPY_BYTES, &bytes, &(ls_error){0})
                   ? ls_sealed_file(strrchr(path, '/') + 1, ls_buffer_bytes(&bytes))
                   : -1;
    *digest = ls_digest_of(ls_buffer_bytes(&bytes));
    ls_buffer_free(&bytes);
    return copy;
}

static bool start(ls_remote_game *remote, bool copy, ls_error *error)
{
    ls_program *program = &remote->program;
    bool hung = false;
    program->code = copy ? copy_of(program->path, &remote->digest) : -1;
    if (program->code >= 0 && ask_what_it_is(remote, &hung, error))
        return true;
    if (hung)
        return false;
    close(program->code);
    program->in_place = true;
    remote->digest = (ls_digest){0};
    program->code = open(program->path, O_RDONLY | O_CLOEXEC);
    return program->code >= 0 ? ask_what_it_is(remote, &hung, error)
                              : LS_FAIL(error, "%s", strerror(errno));
}

ls_remote_game *ls_remote_game_open(const char *path, const ls_remote_config *config,
                                    ls_error *error)
{
    /* Resolved now, so that a link may be pointed at the next build. */
    char *resolved = realpath(path, NULL);
    if (!resolved) {
        ls_error_set(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    ls_remote_game *remote = ls_alloc(1, sizeof *remote);
    remote->cancelled = config->cancelled;
    remote->watcher = config->watcher;
    remote->program = (ls_program){ls_strdup(config->launcher), resolved, .quiet = config->quiet,
                                   .limits = config->limits};
    if (start(remote, config->copy, error))
        return remote;
    ls_error_set(error, "%s: %s", path, error->text);
    ls_remote_game_close(remote);
    return NULL;
}

void ls_remote_game_close(ls_remote_game *remote)
{
    if (!remote)
        return;
    close(remote->program.code);
    free((char *)remote->program.launcher);
    free((char *)remote->program.path);
    ls_description_free(&remote->description);
    free(remote);
}

bool ls_remote_game_check_greeting(const ls_remote_game *remote, ls_bytes greeting, ls_error *cause)
{
    return ls_bytes_equal(greeting, ls_buffer_bytes(&remote->description.greeting)) ||
           LS_FAIL(cause, "is not the build that was loaded, since its files have changed");
}
