/* The requests of the world map, which follows the designers' files. */
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "web/request.h"

enum { MAX_FOLDER_DEPTH = 8 };

/* Changes when a file at or under `path` is added, removed or written. Hidden ones do not count. */
static uint64_t stamp_of_path(const char *path, int depth)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    uint64_t stamp = ls_hash(ls_bytes_of_text(path), 0);
    if (!S_ISDIR(status.st_mode)) {
        const int64_t facts[] = {status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
        return ls_hash((ls_bytes){(const uint8_t *)facts, sizeof facts}, stamp);
    }
    DIR *folder = depth < MAX_FOLDER_DEPTH ? opendir(path) : NULL;
    if (!folder)
        return stamp;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        ls_buffer inner = {0};
        ls_print(&inner, "%s/%s", path, entry->d_name);
        stamp += stamp_of_path(ls_buffer_text(&inner), depth + 1);
        ls_buffer_free(&inner);
    }
    closedir(folder);
    return stamp;
}

static uint64_t stamp_of(const ls_words *paths)
{
    uint64_t stamp = 0;
    for (size_t i = 0; i < paths->count; i++)
        stamp += stamp_of_path(paths->at[i], 0);
    return stamp;
}

static void update_draft(ls_draft *draft, const ls_content_folders *folders, const ls_game *game)
{
    uint64_t stamp = stamp_of(folders->paths);
    if (stamp == draft->stamp)
        return;
    draft->stamp = stamp;
    ls_buffer_clear(&draft->report);
    ls_content *content = folders->compile(game, folders->paths, &draft->report);
    draft->stale = !content;
    if (content) {
        ls_content_release(draft->content);
        draft->content = content;
    }
}

void ls_draft_free(ls_draft *draft)
{
    ls_content_release(draft->content);
    ls_buffer_free(&draft->report);
}

bool ls_plan_map(ls_page_request *request)
{
    ls_draft *draft = request->draft;
    if (request->config->folders.paths)
        update_draft(draft, &request->config->folders, request->content->game);
    if (draft->content) {
        ls_content_release(request->content);
        request->content = ls_content_retain(draft->content);
        request->header.content = draft->content->digest;
    }
    ls_json_text(&request->json, "report", ls_buffer_bytes(&draft->report));
    ls_json_bool(&request->json, "stale", draft->stale);
    return ls_draw_map(request);
}

bool ls_plan_notes(ls_page_request *request)
{
    const ls_content_folders *folders = &request->config->folders;
    ls_buffer *json = &request->json;
    ls_json_string(json, "world", request->header.world);
    if (!folders->paths) {
        ls_json_string(json, "stamp", ls_hex256(request->content->digest.bytes).text);
        return true;
    }
    ls_json_string(json, "stamp", ls_hex64(stamp_of(folders->paths)).text);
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
