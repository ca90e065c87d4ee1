#include "shipped.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

/* The folder that holds the running program. */
static ls_path own_folder(void)
{
    ls_path path;
    size_t size = sizeof path.text;
    char *slash = uv_exepath(path.text, &size) == 0 ? strrchr(path.text, '/') : NULL;
    if (!slash)
        return (ls_path){LS_BINDIR};
    *slash = '\0';
    return path;
}

static ls_path join(const char *folder, const char *middle, const char *name)
{
    ls_path path = {""};
    ls_buffer out = ls_buffer_over(path.text, sizeof path.text);
    ls_print(&out, "%s/%s%s", folder, middle, name);
    return path;
}

static bool runs_in_build_folder(void)
{
    return access(join(own_folder().text, "../", "meson-info").text, F_OK) == 0;
}

ls_path ls_shipped_path(const char *source)
{
    if (runs_in_build_folder())
        return join(LS_SOURCE_DIR, "", source);
    /* Beside the program first, so that an installed tree can be moved. */
    const char *name = strrchr(source, '/') + 1;
    ls_path beside = join(own_folder().text, "../share/lockstep/", name);
    return access(beside.text, F_OK) == 0 ? beside : join(LS_DATADIR, "lockstep/", name);
}

ls_path ls_shipped_library(const char *built)
{
    if (runs_in_build_folder())
        return join(own_folder().text, "../", built);
    const char *name = strrchr(built, '/') + 1;
    ls_path beside = join(own_folder().text, "../lib/lockstep/", name);
    return access(beside.text, F_OK) == 0 ? beside : join(LS_LIBDIR, "lockstep/", name);
}

ls_path ls_shipped_program(const char *name)
{
    return join(own_folder().text, "", name);
}

void ls_shipped_resolve_content(ls_words *folders)
{
    static ls_path content;
    content = ls_shipped_path("configs/content");
    for (size_t i = 0; i < folders->count; i++)
        if (strcmp(folders->at[i], "builtin") == 0)
            folders->at[i] = content.text;
}
