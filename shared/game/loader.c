#include "game/loader.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/bytes.h"
#include "game/interface.h"

bool ls_is_library_name(const char *path)
{
    return fnmatch("*.so", path, 0) == 0 || fnmatch("*.so.[0-9]*", path, 0) == 0;
}

ls_code_path ls_code_path_of(int descriptor)
{
    ls_code_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

static bool adopt_from(ls_game_library *library, ls_error *error)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    union {
        void *symbol;
        const ls_game *(*call)(void);
    } entry = {dlsym(library->handle, "ls_game_entry")};
    if (!entry.symbol)
        return LS_FAIL(error, "it does not export ls_game_entry; see lockstep/game.h");
    return ls_game_adopt(entry.call(), &library->game, error);
}

bool ls_game_library_open(ls_game_library *library, const char *path, ls_error *error)
{
    ls_buffer file = {0};
    ls_print(&file, "%s%s", strchr(path, '/') ? "" : "./", path);
    *library = (ls_game_library){.handle = dlopen(ls_buffer_text(&file), RTLD_NOW | RTLD_LOCAL)};
    ls_buffer_free(&file);
    if (!library->handle)
        return LS_FAIL(error, "cannot load the game: %s", dlerror());
    if (adopt_from(library, error))
        return true;
    ls_game_library_close(library);
    return LS_FAIL(error, "%s: %s", path, error->text);
}

void ls_game_library_close(ls_game_library *library)
{
    if (library->handle)
        dlclose(library->handle);
    *library = (ls_game_library){0};
}
