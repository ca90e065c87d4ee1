/* The HTTP API: finds a request's route and checks its token. A new route is a function and a row,
 * and an entry in configs/openapi.json. */
#pragma once

#include "daemon/daemon.h"
#include "net/http_server.h"
#include "store/secrets.h"

/* Each may do all that those before it may. */
typedef enum ls_access { LS_ACCESS_PUBLIC, LS_ACCESS_BACKEND, LS_ACCESS_ADMIN } ls_access;

typedef struct ls_api ls_api;

/* Good only while the route runs, though `request` lasts until it is answered. */
typedef struct ls_api_call {
    ls_api *api;
    ls_daemon *daemon;
    ls_http_request *request;
    const char *id; /* what {id} or * stood for; an {id} is always a well-formed room id */
    void *context;  /* the table's */
} ls_api_call;

typedef struct ls_api_route {
    const char *method;
    const char *path; /* may hold one {id}, or end in a * for any rest */
    ls_access access;
    void (*run)(const ls_api_call *call);
} ls_api_route;

typedef struct ls_route_table {
    const ls_api_route *routes;
    size_t count;
    void *context;
} ls_route_table;

/* The API's own. */
ls_route_table ls_api_routes(void);

struct ls_api {
    ls_daemon *daemon;
    ls_route_table more_routes;
    ls_token admin_token, backend_token;
    uint64_t refusals;               /* for want of the right token */
    struct ls_posted_order *pending; /* those that wait for the database */
    void (*write_metrics)(const ls_api *api, ls_buffer *text);
};

/* An ls_http_handler, whose context is the ls_api. */
void ls_api_handle(void *context, ls_http_request *request);

/* Ends the object that is open in `json`, answers with it, and frees it. */
void ls_api_answer(ls_http_request *request, int status, ls_buffer *json);
/* The open room of that id; or NULL, having answered 404. */
ls_room *ls_api_room(const ls_api_call *call, const char *id);
/* Whether the database can take another query; if not, has answered 503. */
bool ls_api_may_query(const ls_api_call *call);
