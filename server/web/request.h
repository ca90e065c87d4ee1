/* A request that is answered from the thread pool. */
#pragma once

#include "replay/playback.h"
#include "store/work_queue.h"
#include "web/web.h"

/* The replay that was last asked for, kept open so that watching it runs each frame once. Only
 * requests touch it. */
typedef struct ls_replay_cursor {
    char room[LS_ROOM_ID_BYTES]; /* empty if none is open */
    ls_buffer file;
    ls_recording recording;
    ls_playback playback;
} ls_replay_cursor;

/* The content as its files are now, which no room sees until `reload`. Only requests touch it. */
typedef struct ls_draft {
    ls_sources sources;
    ls_content *content; /* the last that had no errors, or NULL */
    bool stale;          /* the files have errors, so `content` is older than they are */
    int32_t free_guid;   /* or 0 */
    ls_buffer report;
} ls_draft;

typedef struct ls_page_request {
    ls_job job;
    ls_web *web;
    ls_http_request *http;
    /* Adds members to the open object in `json`, or fails with `error` and perhaps a `status`. */
    bool (*run)(struct ls_page_request *request);

    const ls_web_config *config;
    ls_builds builds;
    const ls_folder *folder;
    ls_sql *sql; /* the fleet's database, if the request runs on its queue */
    ls_replay_cursor *cursor;
    ls_draft *draft;

    char room[LS_ROOM_ID_BYTES];
    uint32_t frame, count, step;
    struct {
        char room[LS_ROOM_ID_BYTES]; /* or "" */
        uint32_t line;
    } before;
    char search[64];
    ls_content *content; /* for a map, as is the header */
    ls_header header;
    ls_buffer options; /* the header's */
    ls_buffer data;    /* a map's progress, or an edit of the notes */

    int status;
    ls_buffer json;
    ls_error error;
} ls_page_request;

bool ls_draw_map(ls_page_request *request);

/* The map by the draft, where the game has content folders. */
bool ls_plan_map(ls_page_request *request);
/* The notes on the header's world, and a `stamp` that changes when its map may have. */
bool ls_plan_notes(ls_page_request *request);
bool ls_plan_edit_note(ls_page_request *request);
void ls_draft_free(ls_draft *draft);

bool ls_draw_replay_map(ls_page_request *request);
/* Up to `count` views, `step` frames apart, from `frame`. */
bool ls_draw_replay_views(ls_page_request *request);
void ls_replay_cursor_close(ls_replay_cursor *cursor);

/* The newest `count` reports, among those that are of `room`, older than `before` and mention
 * `search`, where these are set. */
bool ls_list_desyncs(ls_page_request *request);
