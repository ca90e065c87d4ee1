#include "content_folders.h"

#include <string.h>

#include "builtin/content/compile.h"
#include "builtin/sim/state/pack.h"
#include "shipped.h"

static bool is_builtin(const char *path)
{
    return strcmp(path, "builtin") == 0 ||
           strcmp(path, ls_shipped_path("configs/content").text) == 0;
}

static bool has_builtin(const ls_words *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        if (is_builtin(paths->at[i]))
            return true;
    return paths->count == 0;
}

static bool compile(const ls_content_request *request, bool with_rules_2, ls_buffer *pack,
                    ls_faults *faults)
{
    ls_path content = ls_shipped_path("configs/content"),
            rules_2 = ls_shipped_path("configs/rules2");
    const ls_words *paths = request->paths;
    ls_words folders = {0};
    for (size_t i = 0; i == 0 || i < paths->count; i++) {
        bool builtin = paths->count == 0 || is_builtin(paths->at[i]);
        ls_words_add(&folders, builtin ? content.text : paths->at[i]);
        if (builtin && with_rules_2)
            ls_words_add(&folders, rules_2.text);
    }
    bool sound =
        ls_content_compile_noting(&folders, pack, faults, request->sources, request->free_guid);
    ls_words_free(&folders);
    return sound;
}

static bool is_of_rules_1(ls_bytes bytes, const char *world)
{
    ls_pack pack = {0};
    ls_error ignored;
    bool is = ls_pack_read(&pack, bytes, &ignored) && pack.version == 1 &&
              (!world || ls_pack_named(&pack, LS_PACK_world, world));
    ls_pack_free(&pack);
    return is;
}

/* Leaves `pack` and `faults` empty unless it succeeds. */
static bool try_rules_1(const ls_content_request *request, ls_buffer *pack, ls_faults *faults)
{
    if (compile(request, false, pack, faults) &&
        is_of_rules_1(ls_buffer_bytes(pack), request->world))
        return true;
    ls_buffer_clear(pack);
    ls_faults_free(faults);
    return false;
}

/* Folders that were written for the release may clash with what rules 2 add, as by a GUID. */
static bool fall_back_to_rules_1(const ls_content_request *request, ls_buffer *pack,
                                 ls_faults *clashes)
{
    ls_faults faults = {0};
    if (!try_rules_1(request, pack, &faults))
        return false;
    for (const ls_fault_line *clash = clashes->at; clash < clashes->at + clashes->count; clash++)
        if (clash->severity == LS_ERROR)
            ls_faults_add(&faults, LS_WARNING, clash->path, clash->line,
                          "this keeps the content to rules 1: %s", clash->text);
    ls_faults_free(clashes);
    *clashes = faults;
    return true;
}

bool ls_content_folders_compile(const ls_content_request *request, ls_buffer *pack,
                                ls_faults *faults)
{
    if (!has_builtin(request->paths))
        return compile(request, false, pack, faults);
    if (request->offline)
        return compile(request, true, pack, faults) || fall_back_to_rules_1(request, pack, faults);
    return try_rules_1(request, pack, faults) || compile(request, true, pack, faults);
}
