/* The table of the API's routes, and those of them that are short. */

#include "admin/body.h"
#include "admin/commands.h"
#include "admin/describe.h"
#include "admin/members.h"
#include "admin/orders.h"
#include "admin/results.h"
#include "base/memory.h"

static void get_health(const ls_api_call *call)
{
    const char *fault = ls_daemon_is_healthy(call->daemon) ? ls_daemon_folder_fault(call->daemon)
                                                           : "frames are not ticking";
    if (fault)
        ls_http_fail(call->request, 503, "%s", fault);
    else
        ls_http_answer(call->request, 200, "application/json", ls_bytes_of_text("{\"ok\":true}\n"));
}

static void get_metrics(const ls_api_call *call)
{
    ls_buffer text = {0};
    call->api->write_metrics(call->api, &text);
    ls_http_answer(call->request, 200, "text/plain; version=0.0.4; charset=utf-8",
                   ls_buffer_bytes(&text));
    ls_buffer_free(&text);
}

static void get_server(const ls_api_call *call)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_describe_server(&json, call->daemon);
    ls_api_answer(call->request, 200, &json);
}

static void get_rooms(const ls_api_call *call)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_describe_rooms(&json, call->daemon);
    ls_api_answer(call->request, 200, &json);
}

static void get_workers(const ls_api_call *call)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_describe_workers(&json, call->daemon);
    ls_api_answer(call->request, 200, &json);
}

static void get_room(const ls_api_call *call)
{
    const ls_room *room = ls_api_room(call, call->id);
    if (!room)
        return;
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_describe_room(&json, room);
    ls_api_answer(call->request, 200, &json);
}

static void send_answer(void *request, const ls_answer *answer)
{
    ls_http_answer(request, answer->ok ? 200 : 400, "application/json",
                   ls_buffer_bytes(&answer->json));
}

static void run_command(const ls_api_call *call, ls_selection *selection, const char *line)
{
    if (selection->room[0] && !ls_api_room(call, selection->room))
        return;
    const ls_command_source source = {"http", call->request->source, selection, send_answer,
                                      call->request};
    ls_admin_run(call->daemon, &source, ls_bytes_of_text(line));
}

static void delete_room(const ls_api_call *call)
{
    ls_selection selection = {0};
    ls_text_copy(selection.room, sizeof selection.room, call->id);
    run_command(call, &selection, "close");
}

static void post_command(const ls_api_call *call)
{
    ls_selection selection = {0};
    ls_body body;
    ls_body_open(&body, call->request);
    char *line = ls_strdup(ls_as_text(ls_require(&body.object, "command"), ""));
    ls_body_text(ls_get(&body.object, "room"), selection.room, sizeof selection.room);
    const ls_node *seat = ls_get(&body.object, "seat");
    selection.has_seat = seat != NULL;
    selection.seat = (uint32_t)ls_as_int(seat, 0, LS_MAX_SEATS - 1, 0);
    if (ls_body_close(&body, call->request))
        run_command(call, &selection, line);
    free(line);
}

static const ls_api_route routes[] = {
    {"GET", "/healthz", LS_ACCESS_PUBLIC, get_health},
    {"GET", "/metrics", LS_ACCESS_PUBLIC, get_metrics},
    {"GET", "/v1/server", LS_ACCESS_BACKEND, get_server},
    {"GET", "/v1/rooms", LS_ACCESS_BACKEND, get_rooms},
    {"POST", "/v1/rooms", LS_ACCESS_BACKEND, ls_post_room},
    {"GET", "/v1/rooms/{id}", LS_ACCESS_BACKEND, get_room},
    {"DELETE", "/v1/rooms/{id}", LS_ACCESS_BACKEND, delete_room},
    {"POST", "/v1/tickets", LS_ACCESS_BACKEND, ls_post_ticket},
    {"GET", "/v1/queue", LS_ACCESS_BACKEND, ls_get_queue},
    {"DELETE", "/v1/queue/*", LS_ACCESS_BACKEND, ls_delete_from_queue},
    {"POST", "/v1/command", LS_ACCESS_ADMIN, post_command},
    {"GET", "/v1/workers", LS_ACCESS_ADMIN, get_workers},
    {"GET", "/v1/members", LS_ACCESS_ADMIN, ls_get_members},
    {"GET", "/v1/results", LS_ACCESS_BACKEND, ls_get_results},
    {"GET", "/v1/results/{id}", LS_ACCESS_BACKEND, ls_get_result},
    {"GET", "/v1/replays/{id}", LS_ACCESS_BACKEND, ls_get_replay},
};

ls_route_table ls_api_routes(void)
{
    return (ls_route_table){routes, LS_COUNT(routes), NULL};
}
