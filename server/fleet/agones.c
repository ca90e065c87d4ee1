/* Three things run side by side: health reports, the watch, and all other requests. Those go one at
 * a time, and each is chosen from what is still undone, so a failed one is simply chosen again.
 *
 * In a cluster a write is queued, and its 200 does not mean that it has been applied. So the
 * counter is judged only from a GET, and after a change to it nothing more is done until one shows
 * that. */
#include "fleet/agones.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "fleet/game_server.h"
#include "log/log.h"
#include "net/http_client.h"
#include "store/room_id.h"

enum {
    BEAT_MS = 2000,
    CALL_MS = 5000,
    MAX_REPLY = 1024 * 1024,
    CLAIM_BEATS = 30,   /* for a backend to make the room that it allocated */
    APPLY_BEATS = 30,   /* for a queued write to show, before it is taken as lost */
    RETIRE_BEATS = 300, /* allocated and empty: Agones scales down no allocated server */
    SHUTDOWN_TRIES = 3,
};

typedef enum request_kind {
    NONE,
    GET,
    ANNOTATE,
    LABEL,
    READY,
    ALLOCATE,
    ADD,
    REMOVE,
    COUNT,
    SHUT_DOWN
} request_kind;

typedef struct match {
    char *name;
    uint64_t due_beat; /* when to take it off the list, unless it is playing */
    bool is_awaited;   /* it was added from here, and no GET has shown it */
} match;

struct ls_agones {
    ls_agones_config config;
    char *public_key;
    ls_http_client *client;
    uv_timer_t timer;
    uint64_t beat;
    bool reporting, watching, failing;

    request_kind in_flight;
    bool accepting, shutting_down;   /* what is wanted */
    bool annotated, labelled, ready; /* what is done */
    bool allocated, has_moved_room;
    uint64_t allocate_beat;   /* until then, a request for that may still be on its way */
    bool label_sent;          /* the value last sent for `accepting` */
    bool stale;               /* it is time for another GET */
    const char *drain_reason; /* or NULL */
    bool drain_asked;
    uint32_t shutdown_tries;

    char host[256];
    uint16_t port;
    uint64_t used_beat;
    match *matches;
    size_t match_count, removing;
    const char *unlisted;     /* a room that has moved here, while a request is chosen */
    int64_t surplus, counted; /* of the counter over the list: now, and when it was last changed */
    uint64_t settled_beat;    /* until then, a change to the counter may still be on its way */
};

static void send_next_request(ls_agones *agones);

static void ask_to_drain(ls_agones *agones)
{
    if (!agones->drain_reason || agones->drain_asked || !agones->accepting)
        return;
    agones->drain_asked = true;
    ls_log(LS_LOG_INFO, "agones_drain", "draining, because this server %s", agones->drain_reason);
    agones->config.drain(agones->config.context);
}

/* What any description of the server says, however it came. */
static void read_address_and_label(ls_agones *agones, const ls_game_server *server)
{
    if (server->host[0] && server->port &&
        (strcmp(server->host, agones->host) != 0 || server->port != agones->port)) {
        ls_text_copy(agones->host, sizeof agones->host, server->host);
        agones->port = server->port;
        agones->config.located(agones->config.context, agones->host, agones->port);
    }
    if (server->labelled_to_drain)
        agones->drain_reason = "has the label lockstep-drain";
}

static void free_matches(ls_agones *agones)
{
    for (size_t i = 0; i < agones->match_count; i++)
        free(agones->matches[i].name);
    free(agones->matches);
}

static bool is_listed(const ls_game_server *server, const char *name)
{
    for (size_t i = 0; i < server->matches.count; i++)
        if (strcmp(server->matches.at[i], name) == 0)
            return true;
    return false;
}

static void adopt_list(ls_agones *agones, const ls_game_server *server)
{
    size_t count = server->matches.count;
    match *matches = ls_alloc(count + agones->match_count, sizeof *matches);
    for (size_t i = 0; i < count; i++) {
        matches[i].due_beat = agones->beat + CLAIM_BEATS;
        for (size_t known = 0; known < agones->match_count; known++)
            if (strcmp(agones->matches[known].name, server->matches.at[i]) == 0)
                matches[i] = agones->matches[known];
        matches[i].is_awaited = false;
        matches[i].name = ls_strdup(server->matches.at[i]);
        if (agones->config.playing(agones->config.context, matches[i].name))
            matches[i].due_beat = agones->beat + 1;
    }
    for (size_t known = 0; known < agones->match_count; known++) {
        match *added = &agones->matches[known];
        if (added->is_awaited && agones->beat < added->due_beat &&
            !is_listed(server, added->name)) {
            matches[count++] = *added;
            added->name = NULL;
        }
    }
    free_matches(agones);
    agones->matches = matches;
    agones->match_count = count;

    /* An allocation adds to both at once, so only our own writes change this. */
    agones->surplus = server->rooms - (int64_t)count;
    agones->allocated = server->allocated;
    if (agones->counted > 0 ? agones->surplus <= 0 : agones->surplus >= 0)
        agones->settled_beat = 0;
    if (!server->allocated || count > 0)
        agones->used_beat = agones->beat;
    else if (agones->beat - agones->used_beat >= RETIRE_BEATS)
        agones->drain_reason = "has long been allocated and empty";
    /* After a restart, /ready would offer a server with matches to be scaled down. */
    agones->ready |= server->allocated;
}

static bool read_game_server(ls_agones *agones, ls_bytes json)
{
    ls_game_server server;
    if (!ls_game_server_read(json, &server))
        return false;
    read_address_and_label(agones, &server);
    adopt_list(agones, &server);
    ls_game_server_free(&server);
    return true;
}

static void log_failure(ls_agones *agones, const ls_http_reply *reply)
{
    if (!agones->failing)
        ls_log(LS_LOG_WARNING, "agones_failed", "the Agones sidecar at %s: %.200s; trying again",
               ls_http_client_name(agones->client),
               reply->status ? (const char *)reply->body.data : reply->error);
    agones->failing = true;
}

static void on_request_done(void *context, const ls_http_reply *reply)
{
    ls_agones *agones = context;
    request_kind done = agones->in_flight;
    agones->in_flight = NONE;
    bool ok = reply->status == 200 &&
              (done != GET || agones->shutting_down || read_game_server(agones, reply->body));
    if (done == SHUT_DOWN && (ok || ++agones->shutdown_tries == SHUTDOWN_TRIES)) {
        ls_agones_close(agones);
        return;
    }
    /* "Not found" is a 500 like any other failure; the next GET tells them apart. */
    if (!ok) {
        log_failure(agones, reply);
        return;
    }
    agones->stale &= done != GET;
    agones->annotated |= done == ANNOTATE;
    agones->labelled |= done == LABEL && agones->label_sent == agones->accepting;
    agones->ready |= done == READY || done == ALLOCATE;
    if (done == ALLOCATE)
        agones->allocate_beat = agones->beat + APPLY_BEATS;
    if (done == READY)
        ls_log(LS_LOG_INFO, "agones_ready", "Ready in Agones, at %s:%u", agones->host,
               agones->port);
    if (done == REMOVE)
        agones->matches[agones->removing].due_beat = agones->beat + APPLY_BEATS;
    send_next_request(agones);
}

static void call(ls_agones *agones, ls_http_call request)
{
    request.timeout_ms = CALL_MS;
    request.max_reply = MAX_REPLY;
    request.context = agones;
    ls_http_client_call(agones->client, &request);
}

static bool find_ended_match(ls_agones *agones)
{
    for (agones->removing = 0; agones->removing < agones->match_count; agones->removing++)
        if (agones->beat >= agones->matches[agones->removing].due_beat &&
            !agones->config.playing(agones->config.context, agones->matches[agones->removing].name))
            return true;
    return false;
}

static void find_unlisted(void *visitor, const char *room)
{
    ls_agones *agones = visitor;
    agones->has_moved_room = true;
    for (const match *known = agones->matches; known < agones->matches + agones->match_count;
         known++)
        if (strcmp(known->name, room) == 0 || ls_room_id_is_for(room, known->name))
            return;
    agones->unlisted = room;
}

static request_kind choose_request(ls_agones *agones)
{
    if (agones->shutting_down)
        return SHUT_DOWN;
    if (agones->stale)
        return GET;
    if (!agones->annotated)
        return ANNOTATE;
    if (!agones->labelled)
        return LABEL;
    agones->unlisted = NULL;
    agones->has_moved_room = false;
    if (agones->config.each_moved_room)
        agones->config.each_moved_room(agones->config.context, find_unlisted, agones);
    if (agones->has_moved_room && !agones->allocated && agones->beat >= agones->allocate_beat)
        return ALLOCATE;
    if (!agones->ready && agones->port != 0 && agones->accepting &&
        agones->config.healthy(agones->config.context))
        return READY;
    if (agones->beat < agones->settled_beat)
        return NONE;
    if (find_ended_match(agones))
        return REMOVE;
    if (agones->unlisted)
        return ADD;
    return agones->surplus > 0 || (agones->surplus < 0 && agones->config.each_moved_room) ? COUNT
                                                                                          : NONE;
}

/* Writes the members of the request's body, and takes note that it has been sent. */
static void prepare_request(ls_agones *agones, ls_buffer *json)
{
    char difference[24];
    switch (agones->in_flight) {
    case ANNOTATE:
        ls_json_string(json, "key", "public-key");
        ls_json_string(json, "value", agones->public_key);
        break;
    case LABEL:
        agones->label_sent = agones->accepting;
        ls_json_string(json, "key", "accepting");
        ls_json_string(json, "value", agones->accepting ? "true" : "false");
        break;
    case ADD:
        ls_json_string(json, "value", agones->unlisted);
        agones->matches = ls_realloc(agones->matches, agones->match_count + 1, sizeof(match));
        agones->matches[agones->match_count++] =
            (match){ls_strdup(agones->unlisted), agones->beat + APPLY_BEATS, true};
        agones->surplus--;
        break;
    case REMOVE:
        ls_json_string(json, "value", agones->matches[agones->removing].name);
        break;
    case COUNT:
        agones->counted = agones->surplus;
        /* Even one that gets no answer may have been queued. */
        agones->settled_beat = agones->beat + APPLY_BEATS;
        snprintf(difference, sizeof difference, "%" PRId64, -agones->surplus);
        ls_json_string(json, "countDiff", difference);
        break;
    default:
        break;
    }
}

static void send_next_request(ls_agones *agones)
{
    static const struct {
        const char *method, *path;
    } routes[] = {
        [GET] = {"GET", "/gameserver"},
        [ANNOTATE] = {"PUT", "/metadata/annotation"},
        [LABEL] = {"PUT", "/metadata/label"},
        [READY] = {"POST", "/ready"},
        [ALLOCATE] = {"POST", "/allocate"},
        [ADD] = {"POST", "/v1beta1/lists/matches:addValue"},
        [REMOVE] = {"POST", "/v1beta1/lists/matches:removeValue"},
        [COUNT] = {"PATCH", "/v1beta1/counters/rooms"},
        [SHUT_DOWN] = {"POST", "/shutdown"},
    };
    if (agones->in_flight != NONE)
        return;
    request_kind next = agones->in_flight = choose_request(agones);
    if (next == NONE) {
        agones->failing = false;
        return;
    }
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    prepare_request(agones, &json);
    ls_json_end_object(&json);
    ls_bytes body = next == GET ? (ls_bytes){0} : ls_buffer_bytes(&json);
    call(agones, (ls_http_call){routes[next].method, routes[next].path, .json = body,
                                .done = on_request_done});
    ls_buffer_free(&json);
}

static void on_watched(void *context, ls_bytes line)
{
    ls_agones *agones = context;
    ls_game_server server;
    if (agones->shutting_down || !ls_game_server_read(line, &server))
        return;
    read_address_and_label(agones, &server);
    ls_game_server_free(&server);
    agones->stale = true;
    send_next_request(agones);
}

static void on_watch_ended(void *context, const ls_http_reply *reply)
{
    (void)reply;
    ((ls_agones *)context)->watching = false;
}

static void on_health_reported(void *context, const ls_http_reply *reply)
{
    (void)reply;
    ((ls_agones *)context)->reporting = false;
}

static void on_beat(uv_timer_t *timer)
{
    ls_agones *agones = LS_OWNER(timer, ls_agones, timer);
    agones->beat++;
    if (agones->shutting_down) {
        send_next_request(agones);
        return;
    }
    if (!agones->reporting && agones->config.healthy(agones->config.context)) {
        agones->reporting = true;
        call(agones, (ls_http_call){"POST", "/health", .json = ls_bytes_of_text("{}"),
                                    .done = on_health_reported});
    }
    if (!agones->watching) {
        agones->watching = true;
        call(agones, (ls_http_call){"GET", "/watch/gameserver", .line = on_watched,
                                    .done = on_watch_ended});
    }
    agones->stale = true;
    send_next_request(agones);
    /* Last, since the daemon may answer by closing this. */
    ask_to_drain(agones);
}

ls_agones *ls_agones_start(uv_loop_t *loop, const ls_agones_config *config, ls_error *error)
{
    char url[32];
    snprintf(url, sizeof url, "http://127.0.0.1:%u", config->port);
    ls_http_client *client = ls_http_client_new(loop, url, error);
    if (!client)
        return NULL;
    ls_agones *agones = ls_alloc(1, sizeof *agones);
    agones->config = *config;
    agones->public_key = ls_strdup(config->public_key);
    agones->client = client;
    agones->accepting = agones->stale = true;
    uv_timer_init(loop, &agones->timer);
    uv_timer_start(&agones->timer, on_beat, 0, config->beat_ms ? config->beat_ms : BEAT_MS);
    return agones;
}

void ls_agones_stop_accepting(ls_agones *agones)
{
    if (!agones || !agones->accepting)
        return;
    agones->accepting = agones->labelled = false;
    send_next_request(agones);
}

void ls_agones_shut_down(ls_agones *agones)
{
    if (!agones)
        return;
    agones->shutting_down = true;
    send_next_request(agones);
}

static void on_closed(uv_handle_t *handle)
{
    ls_agones *agones = LS_OWNER(handle, ls_agones, timer);
    free_matches(agones);
    free(agones->public_key);
    free(agones);
}

void ls_agones_close(ls_agones *agones)
{
    if (!agones)
        return;
    ls_http_client_close(agones->client);
    uv_close((uv_handle_t *)&agones->timer, on_closed);
}
