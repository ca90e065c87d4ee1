#include "worker/code.h"

#include <dlfcn.h>

#include "base/memory.h"
#include "game/loader.h"

typedef struct loaded_code {
    ls_game_code code;
    ls_remote_game *remote;
    ls_game_library library;
} loaded_code;

static void unload(ls_game_code *code)
{
    loaded_code *loaded = (loaded_code *)code;
    ls_game_library_close(&loaded->library);
    /* Some libraries never unload. The path of one must then never name another build. */
    ls_program *program = &loaded->remote->program;
    if (dlopen(ls_code_path_of(program->code).text, RTLD_LAZY | RTLD_NOLOAD))
        program->code = -1;
    ls_remote_game_close(loaded->remote);
    free(loaded);
}

static bool load_here(loaded_code *loaded, ls_error *error)
{
    const ls_program *program = &loaded->remote->program;
    ls_code_path copy = ls_code_path_of(program->code);
    if (!ls_game_library_open(&loaded->library, program->in_place ? program->path : copy.text,
                              error))
        return LS_FAIL(error, "%s: --rooms-per-worker 0 needs a shared library: %s", program->path,
                       error->text);
    loaded->code.game = &loaded->library.game;
    return loaded->library.game.rules == loaded->remote->game.rules ||
           LS_FAIL(error, "%s: the daemon holds an earlier build of that path; use another folder",
                   program->path);
}

ls_game_code *ls_game_code_open(const char *path, const ls_remote_config *config, bool in_daemon,
                                ls_error *error)
{
    ls_remote_game *remote = ls_remote_game_open(path, config, error);
    if (!remote)
        return NULL;
    loaded_code *loaded = ls_alloc(1, sizeof *loaded);
    *loaded = (loaded_code){{&remote->game, unload, 1, remote->digest}, remote};
    if (!in_daemon || remote->game.uses_globals || load_here(loaded, error))
        return &loaded->code;
    unload(&loaded->code);
    return NULL;
}

bool ls_game_code_is_in_place(const ls_game_code *code)
{
    return ((const loaded_code *)code)->remote->program.in_place;
}
