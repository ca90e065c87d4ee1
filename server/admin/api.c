#include "admin/api.h"

#include <string.h>
#include <strings.h>

#include "base/json.h"
#include "base/memory.h"

enum { MAX_DATABASE_BACKLOG = 512 };

typedef struct search {
    const ls_api_route *route;
    void *context;
    const char *id;
    char room[LS_ROOM_ID_BYTES];
    ls_buffer allowed; /* the methods that the path has */
} search;

static bool path_matches(const char *pattern, const char *path, search *found)
{
    size_t same = strcspn(pattern, "{*");
    found->id = "";
    if (!pattern[same])
        return strcmp(pattern, path) == 0;
    if (strncmp(pattern, path, same) != 0)
        return false;
    path += same;
    if (pattern[same] == '*') {
        found->id = path;
        return true;
    }
    size_t length = strcspn(path, "/");
    if (length >= sizeof found->room)
        return false;
    memcpy(found->room, path, length);
    found->room[length] = '\0';
    found->id = found->room;
    return ls_is_room_id(found->room) &&
           strcmp(pattern + same + strlen("{id}"), path + length) == 0;
}

static bool is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

static bool is_guarded(const char *path)
{
    return is_under(path, "/v1") || is_under(path, "/pages");
}

/* A table's catch-all has no say over a path that an earlier one knows, nor over the API's. */
static void search_table(ls_route_table table, const ls_http_request *request, search *found)
{
    if (found->allowed.size > 0)
        return;
    for (size_t i = 0; i < table.count && !found->route; i++) {
        const ls_api_route *route = &table.routes[i];
        if (is_guarded(route->path) != is_guarded(request->path) ||
            !path_matches(route->path, request->path, found))
            continue;
        ls_print(&found->allowed, "%s%s", found->allowed.size > 0 ? ", " : "", route->method);
        if (strcmp(route->method, request->method) == 0) {
            found->route = route;
            found->context = table.context;
        }
    }
}

static ls_access access_of(const ls_api *api, ls_http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header = ls_http_header(request, "authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return LS_ACCESS_PUBLIC;
    header += strlen(scheme);
    ls_bytes token = ls_bytes_of_text(header + strspn(header, " "));
    if (ls_token_matches(&api->admin_token, token))
        return LS_ACCESS_ADMIN;
    return ls_token_matches(&api->backend_token, token) ? LS_ACCESS_BACKEND : LS_ACCESS_PUBLIC;
}

static bool admit(ls_api *api, ls_http_request *request, const ls_api_route *route)
{
    ls_access needed = is_guarded(request->path) ? LS_ACCESS_BACKEND : LS_ACCESS_PUBLIC;
    if (route)
        needed = LS_MAX(needed, route->access);
    ls_access held = needed == LS_ACCESS_PUBLIC ? needed : access_of(api, request);
    if (held >= needed)
        return true;
    api->refusals++;
    if (held == LS_ACCESS_BACKEND) {
        ls_http_fail(request, 403, "the backend's token cannot do this; use the admin's");
        return false;
    }
    ls_http_add_header(request, "WWW-Authenticate", "Bearer");
    ls_http_fail(request, 401,
                 "the token is missing or wrong; send 'Authorization: Bearer TOKEN', with "
                 "LOCKSTEP_ADMIN_TOKEN or what admin.token in the server's data folder holds");
    return false;
}

static void dispatch(ls_api *api, ls_http_request *request, search *found)
{
    if (found->route) {
        found->route->run(&(ls_api_call){api, api->daemon, request, found->id, found->context});
    } else if (found->allowed.size > 0) {
        ls_http_add_header(request, "Allow", ls_buffer_text(&found->allowed));
        ls_http_fail(request, 405, "this path takes %s", ls_buffer_text(&found->allowed));
    } else {
        ls_http_fail(request, 404, "there is nothing at %.200s", request->path);
    }
}

typedef struct early_request {
    ls_api *api;
    ls_http_request *request;
} early_request;

static void handle_later(void *context)
{
    early_request *early = context;
    ls_api_handle(early->api, early->request);
    free(early);
}

void ls_api_handle(void *context, ls_http_request *request)
{
    ls_api *api = context;
    /* An answer could miss a room, or give its save to another. */
    if (is_guarded(request->path) && ls_daemon_is_reading_journals(api->daemon)) {
        early_request *early = ls_alloc(1, sizeof *early);
        *early = (early_request){api, request};
        ls_daemon_await_journals(api->daemon, handle_later, early);
        return;
    }
    search found = {0};
    search_table(ls_api_routes(), request, &found);
    search_table(api->more_routes, request, &found);
    if (admit(api, request, found.route))
        dispatch(api, request, &found);
    ls_buffer_free(&found.allowed);
}

void ls_api_answer(ls_http_request *request, int status, ls_buffer *json)
{
    ls_json_end_object(json);
    ls_write_u8(json, '\n');
    ls_http_answer(request, status, "application/json", ls_buffer_bytes(json));
    ls_buffer_free(json);
}

ls_room *ls_api_room(const ls_api_call *call, const char *id)
{
    ls_room *room = ls_lobby_find(ls_daemon_lobby(call->daemon), id);
    if (!room && ls_daemon_member_id(call->daemon))
        ls_http_fail(call->request, 404,
                     "no room '%s' is open here; see /v1/members and /v1/results", id);
    else if (!room)
        ls_http_fail(call->request, 404, "no room '%s' is open; see /v1/rooms and /v1/results", id);
    return room;
}

bool ls_api_may_query(const ls_api_call *call)
{
    if (ls_daemon_is_cut_off(call->daemon)) {
        ls_http_fail(call->request, 503, "the fleet's database does not answer; try again");
        return false;
    }
    if (ls_database_backlog(ls_daemon_database(call->daemon)) < MAX_DATABASE_BACKLOG)
        return true;
    ls_http_fail(call->request, 503, "the database is too far behind; try again");
    return false;
}
