/* The pages, and the routes that only they need. What costs more than one view of a live room runs
 * on the thread pool, one request at a time, on a match of its own. */
#pragma once

#include "admin/api.h"
#include "document/sources.h"

typedef struct ls_web ls_web;

/* The designers' files, for a game that has such. The functions are called on the thread pool, and
 * builtin/content/world/notes.h has the contract of the last three. */
typedef struct ls_content_folders {
    const ls_words *paths;
    /* Gives the content or NULL, its faults and warnings, one a line, what it has read, and a
     * GUID for a new entity or 0. */
    ls_content *(*compile)(const ls_game *game, const ls_words *paths, ls_buffer *report,
                           ls_sources *sources, int32_t *free_guid);
    bool (*notes)(const ls_words *paths, const char *world, ls_buffer *json, ls_error *error);
    void (*noted_worlds)(const ls_words *paths, ls_buffer *json);
    /* NULL if nothing may be written. */
    bool (*edit_note)(const ls_words *paths, ls_bytes edit, ls_error *error);
} ls_content_folders;

/* What it points to outlives the web. */
typedef struct ls_web_config {
    const char *pages;          /* the folder of index.html; copied */
    ls_content_folders folders; /* or zeroed */
} ls_web_config;

ls_web *ls_web_open(uv_loop_t *loop, const ls_web_config *config);
ls_route_table ls_web_routes(ls_web *web);

/* Both accept NULL. The second is for once the loop has ended. */
void ls_web_close(ls_web *web);
void ls_web_free(ls_web *web);
