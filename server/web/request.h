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

typedef struct ls_page_request {
    ls_job job;
    ls_web *web;
    ls_http_request *http;
    /* Adds members to the open object in `json`, or fails with `error` and perhaps a `status`. */
    bool (*run)(struct ls_page_request *request);

    const ls_web_config *config;
    ls_builds builds;
    const ls_folder *folder;
    ls_replay_cursor *cursor;

    char room[LS_ROOM_ID_BYTES];
    uint32_t frame, count, step;
    ls_content *content; /* for a map, as are the next two */
    ls_header header;
    ls_buffer progress;

    int status;
    ls_buffer json;
    ls_error error;
} ls_page_request;

bool ls_draw_map(ls_page_request *request);
bool ls_draw_map_with_notes(ls_page_request *request);

bool ls_draw_replay_map(ls_page_request *request);
/* Up to `count` views, `step` frames apart, from `frame`. */
bool ls_draw_replay_views(ls_page_request *request);
void ls_replay_cursor_close(ls_replay_cursor *cursor);

/* The newest `count` replays, among those older than `room` if that is set. */
bool ls_list_replays(ls_page_request *request);
/* The reports of `room` if that is set, and otherwise those of the newest rooms. */
bool ls_list_desyncs(ls_page_request *request);
