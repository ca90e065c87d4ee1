/* The requests of the world map, which follows the designers' files. */
#include "base/json.h"
#include "web/request.h"

static void compile_draft(ls_draft *draft, const ls_content_folders *folders, const ls_game *game)
{
    ls_sources_free(&draft->sources);
    ls_buffer_clear(&draft->report);
    ls_content *content =
        folders->compile(game, folders->paths, &draft->report, &draft->sources, &draft->free_guid);
    draft->stale = !content;
    if (content) {
        ls_content_release(draft->content);
        draft->content = content;
    }
}

/* Gives the request the newest content that has no errors. */
static void take_draft(ls_page_request *request)
{
    ls_draft *draft = request->draft;
    const ls_content_folders *folders = &request->config->folders;
    if (folders->paths && (draft->sources.count == 0 || ls_sources_changed(&draft->sources)))
        compile_draft(draft, folders, request->content->game);
    if (draft->content) {
        ls_content_release(request->content);
        request->content = ls_content_retain(draft->content);
        request->header.content = draft->content->digest;
        request->header.rules = draft->content->rules;
    }
}

void ls_draft_free(ls_draft *draft)
{
    ls_content_release(draft->content);
    ls_sources_free(&draft->sources);
    ls_buffer_free(&draft->report);
}

bool ls_plan_map(ls_page_request *request)
{
    take_draft(request);
    ls_json_text(&request->json, "report", ls_buffer_bytes(&request->draft->report));
    ls_json_bool(&request->json, "stale", request->draft->stale);
    return ls_draw_map(request);
}

bool ls_plan_notes(ls_page_request *request)
{
    const ls_content_folders *folders = &request->config->folders;
    ls_buffer *json = &request->json;
    take_draft(request);
    const ls_digest *digest = &request->content->digest;
    uint64_t stamp = ls_hash((ls_bytes){digest->bytes, sizeof digest->bytes},
                             ls_hash(ls_buffer_bytes(&request->draft->report), 0));
    ls_json_string(json, "world", request->header.world);
    ls_json_string(json, "stamp", ls_hex64(stamp).text);
    if (!folders->paths)
        return true;
    if (request->draft->free_guid)
        ls_json_integer(json, "free_guid", request->draft->free_guid);
    ls_json_bool(json, "writable", folders->edit_note != NULL);
    ls_buffer worlds = {0}, notes = {0};
    folders->noted_worlds(folders->paths, &worlds);
    ls_json_raw(json, "worlds", ls_buffer_bytes(&worlds));
    if (folders->notes(folders->paths, request->header.world, &notes, &request->error))
        ls_json_raw(json, "notes", ls_buffer_bytes(&notes));
    else
        ls_json_string(json, "fault", request->error.text);
    ls_buffer_free(&worlds);
    ls_buffer_free(&notes);
    return true;
}

bool ls_plan_edit_note(ls_page_request *request)
{
    const ls_content_folders *folders = &request->config->folders;
    if (!folders->edit_note)
        return LS_FAIL(&request->error, "the notes cannot be written; give the server a folder of "
                                        "your own as its last --content");
    return folders->edit_note(folders->paths, ls_buffer_bytes(&request->data), &request->error);
}
