#include "builtin/content/compile.h"

#include "builtin/content/brain/brains.h"
#include "builtin/content/parts.h"
#include "builtin/content/world/worlds.h"

/* A second try leaves out the tiles' properties that were errors in the first. It compares each
 * property with each error. */
enum { MOST_EXCUSED = 256 };

static void define_all(ls_compiler *compiler)
{
    ls_define_tables(compiler);
    ls_define_members(compiler, LS_PACK_faction, "factions");
    ls_define_members(compiler, LS_PACK_move, "moves");
    ls_define_members(compiler, LS_PACK_template, "templates");
    ls_define_brains(compiler);
    ls_define_worlds(compiler);
}

static void compile_all(ls_compiler *compiler)
{
    ls_resolve_templates(compiler);
    ls_compile_tables(compiler);
    ls_compile_factions(compiler);
    ls_compile_moves(compiler);
    ls_compile_keys(compiler);
    ls_compile_trees(compiler);
    ls_compile_details(compiler);
    ls_compile_templates(compiler);
    ls_compile_worlds(compiler);
}

bool ls_content_compile(const ls_words *folders, ls_buffer *pack, ls_faults *faults)
{
    return ls_content_compile_noting(folders, pack, faults, NULL, NULL);
}

typedef enum outcome { SOUND, FAULTY, WORTH_A_SECOND_TRY } outcome;

static outcome try_to_compile(const ls_words *folders, ls_buffer *pack, ls_faults *faults,
                              const ls_faults *first_try, ls_sources *sources, int32_t *free_guid)
{
    ls_compiler compiler;
    ls_compiler_open(&compiler, folders, faults);
    compiler.sources = sources;
    compiler.first_try = first_try;
    for (; (size_t)compiler.folder < folders->count; compiler.folder++)
        define_all(&compiler);
    ls_number_definitions(&compiler);
    compile_all(&compiler);
    ls_report_unread_files(&compiler);
    bool sound = faults->errors == 0;
    if (sound)
        ls_pack_write(&compiler.pack, pack);
    if (free_guid)
        *free_guid = sound ? ls_unused_guid(&compiler) : 0;
    ls_free_worlds(&compiler);
    ls_free_templates(&compiler);
    ls_compiler_close(&compiler);
    return sound ? SOUND : compiler.took_tile_properties ? WORTH_A_SECOND_TRY : FAULTY;
}

bool ls_content_compile_noting(const ls_words *folders, ls_buffer *pack, ls_faults *faults,
                               ls_sources *sources, int32_t *free_guid)
{
    outcome first = try_to_compile(folders, pack, faults, NULL, sources, free_guid);
    if (first != WORTH_A_SECOND_TRY)
        return first == SOUND;
    ls_faults_sort(faults);
    if (faults->errors > MOST_EXCUSED)
        return false;
    ls_faults first_try = *faults;
    *faults = (ls_faults){0};
    outcome second = try_to_compile(folders, pack, faults, &first_try, sources, free_guid);
    ls_faults_free(&first_try);
    return second == SOUND;
}
