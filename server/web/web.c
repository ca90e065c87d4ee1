#include "web/web.h"

#include <string.h>

#include "admin/body.h"
#include "admin/commands.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "web/request.h"

enum {
    MAX_QUEUED_REQUESTS = 16,
    CURSOR_IDLE_MS = 60 * 1000,
    REPORTS_A_PAGE = 20,
    MAX_REPORTS = 256,
    MAX_VIEWS = 60,
    MAX_STEP = 600,
};

struct ls_web {
    ls_web_config config;
    ls_work_queue queue;    /* of what runs the game, which may hang */
    ls_work_queue listings; /* of what touches only files */
    ls_replay_cursor cursor;
    ls_draft draft;
    uv_timer_t idle;
    ls_job close_job;
};

/* The pages build their documents from nodes alone, so a browser may refuse markup in strings. */
static const char policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

/* A page's file is a plain word and a known extension, so no name leads out of their folder. */
static const char *type_of_page(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = name + strspn(name, "abcdefghijklmnopqrstuvwxyz");
    for (size_t i = 0; i < LS_COUNT(types); i++)
        if (strcmp(extension, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

static void get_page(const ls_api_call *call)
{
    const ls_web *web = call->context;
    const char *name = call->id[0] ? call->id : "index.html", *type = type_of_page(name);
    if (!type) {
        ls_http_fail(call->request, 404, "there is nothing at %.200s", call->request->path);
        return;
    }
    ls_http_add_header(call->request, "Content-Security-Policy", policy);
    ls_http_add_header(call->request, "X-Content-Type-Options", "nosniff");
    ls_http_add_header(call->request, "Referrer-Policy", "no-referrer");
    ls_http_add_header(call->request, "Cache-Control", "no-cache");
    ls_buffer path = {0};
    ls_print(&path, "%s/%s", web->config.pages, name);
    ls_http_answer_file(call->request, type, ls_buffer_text(&path));
    ls_buffer_free(&path);
}

static void close_cursor(ls_job *job)
{
    ls_replay_cursor_close(&LS_OWNER(job, ls_web, close_job)->cursor);
}

static void on_cursor_closed(ls_job *job)
{
    (void)job;
}

static void on_idle(uv_timer_t *timer)
{
    ls_web *web = LS_OWNER(timer, ls_web, idle);
    if (web->queue.count == 0)
        ls_work_queue_add(&web->queue, &web->close_job);
}

static void run_request(ls_job *job)
{
    ls_page_request *request = (ls_page_request *)job;
    ls_json_object(&request->json, NULL);
    if (request->run(request))
        request->status = 200;
}

static void finish_request(ls_job *job)
{
    ls_page_request *request = (ls_page_request *)job;
    if (request->status == 200)
        ls_api_answer(request->http, 200, &request->json);
    else
        ls_http_fail(request->http, request->status, "%s", request->error.text);
    if (!uv_is_closing((uv_handle_t *)&request->web->idle))
        uv_timer_start(&request->web->idle, on_idle, CURSOR_IDLE_MS, 0);
    ls_content_release(request->content);
    ls_builds_release(&request->builds);
    ls_buffer_free(&request->options);
    ls_buffer_free(&request->data);
    ls_buffer_free(&request->json);
    free(request);
}

/* Takes what the route has filled in. */
static ls_page_request *new_request(const ls_api_call *call, ls_page_request wanted,
                                    const char *room, ls_bytes data)
{
    ls_web *web = call->context;
    ls_page_request *request = ls_alloc(1, sizeof *request);
    *request = wanted;
    request->job = (ls_job){run_request, finish_request};
    request->web = web;
    request->http = call->request;
    request->config = &web->config;
    request->builds = ls_builds_retain(ls_daemon_builds(call->daemon));
    request->folder = ls_daemon_folder(call->daemon);
    request->cursor = &web->cursor;
    request->draft = &web->draft;
    request->status = 422;
    ls_text_copy(request->room, sizeof request->room, room);
    ls_write(&request->options, wanted.header.options.data, wanted.header.options.size);
    request->header.options = ls_buffer_bytes(&request->options);
    ls_write(&request->data, data.data, data.size);
    if (request->content)
        ls_content_retain(request->content);
    return request;
}

static void queue_request(const ls_api_call *call, ls_page_request wanted, const char *room,
                          ls_bytes data)
{
    ls_web *web = call->context;
    bool files_only = wanted.run == ls_list_desyncs || wanted.run == ls_plan_edit_note;
    ls_work_queue *queue = files_only ? &web->listings : &web->queue;
    if (queue->count >= MAX_QUEUED_REQUESTS)
        ls_http_fail(call->request, 503, "too many maps and replays are being read; try again");
    else
        ls_work_queue_add(queue, &new_request(call, wanted, room, data)->job);
}

static void run_on_database(void *context, ls_sql *sql)
{
    ls_page_request *request = context;
    request->sql = sql;
    run_request(&request->job);
}

static void finish_on_database(void *context, const ls_row *row)
{
    ls_page_request *request = context;
    if (row->error) {
        request->status = 503;
        ls_error_set(&request->error, "%s", row->error);
    }
    finish_request(&request->job);
}

/* Each leaves `*value` alone if the query lacks `name`, and answers 400 if it gives false. */
static bool query_number(const ls_api_call *call, const char *name, uint32_t min, uint32_t max,
                         uint32_t *value)
{
    const char *text = ls_http_query(call->request, name);
    int64_t number = *value;
    if (text && !ls_parse_integer(text, min, max, &number)) {
        ls_http_fail(call->request, 400, "%s must be a whole number from %u to %u", name, min, max);
        return false;
    }
    *value = (uint32_t)number;
    return true;
}

static bool query_room(const ls_api_call *call, const char *name, const char **value)
{
    const char *text = ls_http_query(call->request, name);
    if (text && !ls_is_room_id(text)) {
        ls_http_fail(call->request, 400, "%s must be a room's id", name);
        return false;
    }
    *value = text ? text : *value;
    return true;
}

static bool query_text(const ls_api_call *call, const char *name, char *value, size_t capacity)
{
    const char *text = ls_http_query(call->request, name);
    if (text && (strlen(text) >= capacity || !ls_text_is_plain(text))) {
        ls_http_fail(call->request, 400, "%s must be plain text of at most %zu bytes", name,
                     capacity - 1);
        return false;
    }
    if (text)
        ls_text_copy(value, capacity, text);
    return true;
}

/* Shows that the server answers, and that the token is the admin's. */
static void get_ping(const ls_api_call *call)
{
    ls_http_answer(call->request, 200, "application/json", ls_bytes_of_text("{}\n"));
}

static void send_answer(void *request, const ls_answer *answer)
{
    ls_http_answer(request, answer->ok ? 200 : 400, "application/json",
                   ls_buffer_bytes(&answer->json));
}

/* Unlike the API's, it never takes the only room or the first player for one that was not given,
 * and a room that has ended fails only the commands that need it. */
static void post_command(const ls_api_call *call)
{
    ls_selection selection = {.strict = true};
    ls_body body;
    ls_body_open(&body, call->request);
    char *line = ls_strdup(ls_as_text(ls_require(&body.object, "command"), ""));
    ls_body_text(ls_get(&body.object, "room"), selection.room, sizeof selection.room);
    const ls_node *seat = ls_get(&body.object, "seat");
    selection.has_seat = seat != NULL;
    selection.seat = (uint32_t)ls_as_int(seat, 0, LS_MAX_SEATS - 1, 0);
    const ls_command_source source = {"http", call->request->source, &selection, send_answer,
                                      call->request};
    if (ls_body_close(&body, call->request))
        ls_admin_run(call->daemon, &source, ls_bytes_of_text(line));
    free(line);
}

static void queue_for_world(const ls_api_call *call, ls_page_request request)
{
    const ls_settings *settings = ls_daemon_settings(call->daemon);
    request.content = ls_daemon_builds(call->daemon)->at[0];
    request.header = ls_match_header_for(request.content, (ls_bytes){0});
    request.header.seats = settings->queue.room_size;
    ls_text_copy(request.header.world, sizeof request.header.world, settings->world);
    if (query_text(call, "world", request.header.world, sizeof request.header.world))
        queue_request(call, request, "", (ls_bytes){0});
}

static void get_world_map(const ls_api_call *call)
{
    queue_for_world(call, (ls_page_request){.run = ls_plan_map});
}

static void get_notes(const ls_api_call *call)
{
    queue_for_world(call, (ls_page_request){.run = ls_plan_notes});
}

static void post_note(const ls_api_call *call)
{
    queue_request(call, (ls_page_request){.run = ls_plan_edit_note}, "", call->request->body);
}

static void get_room_map(const ls_api_call *call)
{
    const ls_room *room = ls_api_room(call, call->id);
    if (!room)
        return;
    const ls_room_info *info = ls_room_info_of(room);
    ls_page_request request = {
        .run = ls_draw_map, .content = info->content, .header = info->header};
    queue_request(call, request, call->id, info->progress);
}

typedef struct view_query {
    ls_query query;
    ls_http_request *http;
} view_query;

static void send_view(ls_query *query, ls_room *room, const ls_response *response,
                      const char *failure)
{
    ls_http_request *http = ((view_query *)query)->http;
    free(query);
    if (failure || !response->ok) {
        ls_http_fail(http, 503, "%s", failure ? failure : "the game's view is too large");
        return;
    }
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_integer(&json, "frame", ls_room_info_of(room)->frame);
    if (response->data.size > 0)
        ls_json_raw(&json, "view", ls_buffer_bytes(&response->data));
    ls_api_answer(http, 200, &json);
}

static void get_room_view(const ls_api_call *call)
{
    ls_room *room = ls_api_room(call, call->id);
    if (!room)
        return;
    view_query *view = ls_alloc(1, sizeof *view);
    *view = (view_query){{{LS_HOOK_VIEW, LS_NO_SEAT}, send_view}, call->request};
    ls_error error;
    if (ls_room_query(room, &view->query, &error))
        return;
    ls_http_fail(call->request, 503, "%s", error.text);
    free(view);
}

typedef struct replay_search {
    ls_api_call call;
    ls_page_request wanted;
} replay_search;

static void on_replay_fetched(void *context, const ls_row *row)
{
    replay_search *search = context;
    const char *room = search->wanted.room;
    if (row->error)
        ls_http_fail(search->call.request, 503, "%s", row->error);
    else if (!row->found)
        ls_http_fail(search->call.request, 404, "no replay of room %s is stored", room);
    else
        queue_request(&search->call, search->wanted, room, (ls_bytes){0});
    free(search);
}

/* In a fleet, the match may have ended on another member. */
static void queue_for_replay(const ls_api_call *call, ls_page_request wanted)
{
    if (!ls_api_may_query(call))
        return;
    replay_search *search = ls_alloc(1, sizeof *search);
    *search = (replay_search){*call, wanted};
    ls_text_copy(search->wanted.room, sizeof search->wanted.room, call->id);
    ls_daemon_fetch_replay(call->daemon, call->id, on_replay_fetched, search);
}

static void get_replay_map(const ls_api_call *call)
{
    queue_for_replay(call, (ls_page_request){.run = ls_draw_replay_map});
}

static void get_replay_views(const ls_api_call *call)
{
    ls_page_request request = {.run = ls_draw_replay_views, .count = 1, .step = 1};
    if (query_number(call, "frame", 0, LS_MAX_RECORDED_FRAMES, &request.frame) &&
        query_number(call, "count", 1, MAX_VIEWS, &request.count) &&
        query_number(call, "step", 1, MAX_STEP, &request.step))
        queue_for_replay(call, request);
}

static void get_desyncs(const ls_api_call *call)
{
    const char *room = "", *before = "";
    ls_page_request request = {.run = ls_list_desyncs, .count = REPORTS_A_PAGE};
    if (!query_room(call, "room", &room) || !query_room(call, "before", &before) ||
        !query_number(call, "line", 0, UINT32_MAX, &request.before.line) ||
        !query_number(call, "count", 1, MAX_REPORTS, &request.count) ||
        !query_text(call, "search", request.search, sizeof request.search))
        return;
    ls_text_copy(request.before.room, sizeof request.before.room, before);
    if (!ls_daemon_member_id(call->daemon))
        queue_request(call, request, room, (ls_bytes){0});
    else if (ls_api_may_query(call))
        ls_database_run(ls_daemon_database(call->daemon), run_on_database, finish_on_database,
                        new_request(call, request, room, (ls_bytes){0}));
}

/* No part of the API: they change with the pages. */
static const ls_api_route routes[] = {
    {"GET", "/pages/ping", LS_ACCESS_ADMIN, get_ping},
    {"POST", "/pages/command", LS_ACCESS_ADMIN, post_command},
    {"GET", "/pages/map", LS_ACCESS_ADMIN, get_world_map},
    {"GET", "/pages/notes", LS_ACCESS_ADMIN, get_notes},
    {"POST", "/pages/notes", LS_ACCESS_ADMIN, post_note},
    {"GET", "/pages/rooms/{id}/map", LS_ACCESS_ADMIN, get_room_map},
    {"GET", "/pages/rooms/{id}/view", LS_ACCESS_ADMIN, get_room_view},
    {"GET", "/pages/replays/{id}/map", LS_ACCESS_ADMIN, get_replay_map},
    {"GET", "/pages/replays/{id}/views", LS_ACCESS_ADMIN, get_replay_views},
    {"GET", "/pages/desyncs", LS_ACCESS_ADMIN, get_desyncs},
    {"GET", "/*", LS_ACCESS_PUBLIC, get_page},
};

ls_route_table ls_web_routes(ls_web *web)
{
    return (ls_route_table){routes, LS_COUNT(routes), web};
}

ls_web *ls_web_open(uv_loop_t *loop, const ls_web_config *config)
{
    ls_web *web = ls_alloc(1, sizeof *web);
    web->config = *config;
    web->config.pages = ls_strdup(config->pages);
    web->queue.loop = web->listings.loop = loop;
    web->close_job = (ls_job){close_cursor, on_cursor_closed};
    uv_timer_init(loop, &web->idle);
    return web;
}

void ls_web_close(ls_web *web)
{
    if (web && !uv_is_closing((uv_handle_t *)&web->idle))
        uv_close((uv_handle_t *)&web->idle, NULL);
}

void ls_web_free(ls_web *web)
{
    if (!web)
        return;
    ls_replay_cursor_close(&web->cursor);
    ls_draft_free(&web->draft);
    free((char *)web->config.pages);
    free(web);
}
