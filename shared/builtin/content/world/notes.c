#include "builtin/content/world/notes.h"

#include <string.h>

#include "base/json.h"
#include "builtin/content/world/level.h"

static void read_note(const ls_node *node, ls_buffer *json)
{
    ls_object from = ls_object_of(node);
    ls_vec at = ls_as_vec(ls_require(&from, "at"));
    const char *text = ls_as_text(ls_require(&from, "text"), "");
    const char *layer = ls_as_text(ls_get(&from, "layer"), NULL);
    ls_object_done(&from);
    if (!json)
        return;
    ls_json_object(json, NULL);
    ls_json_fixed(json, "x", at.x);
    ls_json_fixed(json, "y", at.y);
    ls_json_string(json, "text", text);
    if (layer)
        ls_json_string(json, "layer", layer);
    ls_json_end_object(json);
}

void ls_read_notes(const ls_node *notes, ls_buffer *json)
{
    LS_EACH_ITEM(note, notes) {
        read_note(note, json);
    }
}

bool ls_content_notes(const ls_words *folders, const char *world, ls_buffer *json, ls_error *error)
{
    ls_faults faults = {0};
    ls_compiler compiler;
    ls_definitions all = {0};
    ls_buffer found = {0};
    ls_compiler_open(&compiler, folders, &faults);
    for (; (size_t)compiler.folder < folders->count; compiler.folder++)
        ls_list_members(&compiler, "notes", &all);
    ls_json_array(&found, NULL);
    for (size_t i = 0; i < all.count; i++)
        ls_read_notes(all.at[i].node, strcmp(all.at[i].name, world) == 0 ? &found : NULL);
    ls_json_end_array(&found);
    bool sound = faults.errors == 0;
    if (sound)
        ls_write(json, found.data, found.size);
    else
        ls_error_set(error, "%s:%u: %s", faults.at[0].path, (unsigned)faults.at[0].line,
                     faults.at[0].text);
    ls_compiler_close(&compiler);
    ls_faults_free(&faults);
    ls_buffer_free(&found);
    free(all.at);
    return sound;
}
