#include "net/websocket_link.h"

#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "link/handshake_limits.h"
#include "link/records.h"
#include "link/system.h"
#include "net/websocket.h"

enum {
    TEND_EVERY_MS = 100,
    HANDSHAKE_MS = 5000,
    SLOW_HANDSHAKE_MS = 1000,
    CLOSING_MS = 3000,
    STUCK_MS = 10000,
    HEARD_FOR_MS = 1000, /* after a message */
    /* Each downlink repeats what the last had, so to queue more only delays the one that counts. */
    MAX_QUEUED_FRAME_BYTES = 8192,
};

typedef enum connection_state {
    FREE,
    HANDSHAKE,
    OPEN,    /* the core's */
    CLOSING, /* no longer the core's, and still delivering its last messages */
} connection_state;

typedef struct connection {
    ls_websocket_link *link;
    connection_state state;
    uint64_t since_ms; /* of its state */
    ls_websocket *websocket;
    ls_records records;
    uint64_t heard_ms;
    uint64_t owing_ms; /* how long it has been heard since it last acknowledged, with more due */
    bool overflowed;
    bool unflushed; /* it is in that list, which outlasts it */
    struct connection *next_unflushed;
} connection;

struct ls_websocket_link {
    ls_websocket_link_config config;
    ls_identity identity;
    ls_transport_events events;
    uv_loop_t *loop;
    ls_http_server *http; /* NULL once it is closed */
    ls_handshake_limits limits;
    ls_websocket_link_status status;

    connection *connections;
    uint32_t used; /* those from this on have never been */
    connection *unflushed;
    bool has_news;
    uv_idle_t flusher;
    uv_timer_t tender;
};

static uint32_t number_of(const connection *which)
{
    return which->link->config.first + (uint32_t)(which - which->link->connections);
}

static void set_state(connection *which, connection_state state)
{
    which->link->status.connections += (uint32_t)(state == OPEN) - (which->state == OPEN);
    which->state = state;
    which->since_ms = uv_now(which->link->loop);
}

static void free_connection(connection *which)
{
    ls_websocket_destroy(which->websocket);
    which->websocket = NULL;
    which->overflowed = false;
    which->owing_ms = 0;
    sodium_memzero(&which->records, sizeof which->records);
    set_state(which, FREE);
}

static void flush(uv_idle_t *idle)
{
    ls_websocket_link *link = LS_OWNER(idle, ls_websocket_link, flusher);
    for (connection *next; (next = link->unflushed);) {
        link->unflushed = next->next_unflushed;
        next->unflushed = false;
        if (next->websocket)
            ls_websocket_flush(next->websocket);
    }
    uv_idle_stop(idle);
    if (link->has_news)
        link->config.heard(link->config.context);
    link->has_news = false;
}

static void flush_soon(connection *which)
{
    ls_websocket_link *link = which->link;
    uv_idle_start(&link->flusher, flush);
    if (which->unflushed)
        return;
    which->unflushed = true;
    which->next_unflushed = link->unflushed;
    link->unflushed = which;
}

static uint64_t note_news(ls_websocket_link *link)
{
    link->has_news = true;
    uv_idle_start(&link->flusher, flush);
    return link->config.now_us();
}

static void close_connection(connection *which, ls_close_code code)
{
    ls_websocket_close(which->websocket, code);
    set_state(which, CLOSING);
    flush_soon(which);
}

/* Ends it for a cause of the other end's, and tells the core if that has it. */
static void lose(connection *which, ls_close_code code)
{
    ls_websocket_link *link = which->link;
    bool was_open = which->state == OPEN;
    close_connection(which, code);
    if (was_open)
        link->events.disconnected(link->events.context, number_of(which), NULL, note_news(link));
}

static void write_record(void *context, const void *data, size_t size)
{
    connection *to = context;
    if (ls_websocket_status_of(to->websocket).queued_bytes + size > LS_LINK_MAX_UNACKNOWLEDGED)
        to->overflowed = true;
    if (to->overflowed)
        return;
    ls_websocket_send(to->websocket, (ls_bytes){data, size});
    flush_soon(to);
}

static bool may_exchange_keys(const connection *from)
{
    ls_websocket_link *link = from->link;
    return (from->records.stage == LS_RECORDS_GREETING
                ? ls_handshake_allow_answer
                : ls_handshake_allow_proof)(&link->limits, link->config.now_us());
}

/* A frozen tab acknowledges nothing either, so its silence does not count. */
static void note_heard(connection *from)
{
    uint64_t now_ms = uv_now(from->link->loop);
    if (ls_records_unacknowledged(&from->records) > 0)
        from->owing_ms += LS_MIN(now_ms - from->heard_ms, HEARD_FOR_MS);
    from->heard_ms = now_ms;
}

static void on_message(void *context, ls_bytes bytes)
{
    connection *from = context;
    ls_websocket_link *link = from->link;
    if (from->state == HANDSHAKE && !may_exchange_keys(from)) {
        link->status.handshakes_refused++;
        lose(from, LS_CLOSE_TRY_AGAIN);
        return;
    }
    ls_received record;
    switch (ls_records_take(&from->records, bytes, &record)) {
    case LS_RECEIVED_NOTHING: /* a greeting, or an acknowledgement */
        from->owing_ms = 0;
        break;
    case LS_RECEIVED_CONNECTED:
        set_state(from, OPEN);
        link->events.connected(link->events.context, number_of(from), &from->records.remote,
                               note_news(link));
        break;
    case LS_RECEIVED_MESSAGE:
        note_heard(from);
        link->events.message(link->events.context, number_of(from), &record.message,
                             note_news(link));
        break;
    case LS_RECEIVED_REFUSED:
        lose(from, LS_CLOSE_NORMAL);
        break;
    case LS_RECEIVED_MALFORMED:
        link->status.malformed++;
        lose(from, LS_CLOSE_VIOLATION);
        break;
    }
}

static void on_changed(void *context)
{
    connection *which = context;
    ls_websocket_status status = ls_websocket_status_of(which->websocket);
    if (status.closing && which->state != CLOSING) {
        which->link->status.malformed += status.violated;
        lose(which, LS_CLOSE_NORMAL);
    }
    if (status.ended)
        free_connection(which);
    else if (which->state == OPEN)
        ls_records_acknowledge(&which->records);
}

static bool reads_too_slowly(const connection *which, uint64_t now_ms)
{
    ls_websocket_status status = ls_websocket_status_of(which->websocket);
    return which->overflowed || which->owing_ms >= STUCK_MS ||
           status.queued_bytes > LS_LINK_MAX_UNACKNOWLEDGED ||
           (status.queued_bytes > 0 && now_ms - status.waiting_since_ms >= STUCK_MS);
}

static void tend(uv_timer_t *timer)
{
    ls_websocket_link *link = LS_OWNER(timer, ls_websocket_link, tender);
    uint64_t now_ms = uv_now(link->loop);
    for (connection *at = link->connections; at < link->connections + link->used; at++) {
        if (at->state == OPEN && reads_too_slowly(at, now_ms)) {
            link->status.slow_readers++;
            lose(at, LS_CLOSE_TRY_AGAIN);
        } else if (at->state == HANDSHAKE && now_ms - at->since_ms >= HANDSHAKE_MS) {
            link->status.handshakes_expired++;
            lose(at, LS_CLOSE_TRY_AGAIN);
        } else if (at->state == CLOSING && now_ms - at->since_ms >= CLOSING_MS) {
            free_connection(at);
        }
    }
}

/* One that is free, or else the slowest of those that are slow to open or to close. */
static connection *find_place(const ls_websocket_link *link)
{
    connection *slowest = NULL;
    for (connection *at = link->connections; at < link->connections + link->config.capacity; at++) {
        if (at->state == FREE)
            return at;
        if (at->state != OPEN && uv_now(link->loop) - at->since_ms >= SLOW_HANDSHAKE_MS &&
            (!slowest || at->since_ms < slowest->since_ms))
            slowest = at;
    }
    return slowest;
}

static uint64_t source_of(const struct sockaddr *address)
{
    ls_sockaddr copy = {0};
    memcpy(&copy, address, address->sa_family == AF_INET ? sizeof copy.v4 : sizeof copy.v6);
    return ls_address_source(ls_address_of_sockaddr(&copy));
}

/* False if the proxy names no one. */
static bool find_source(const ls_websocket_link *link, ls_http_request *request, uint64_t *source)
{
    if (!link->config.proxied) {
        *source = source_of(request->address);
        return true;
    }
    const char *list = ls_http_last_header(request, "X-Forwarded-For");
    if (!list)
        return false;
    const char *comma = strrchr(list, ','), *last = comma ? comma + 1 : list;
    last += strspn(last, " \t");
    ls_sockaddr address = {0};
    if (uv_ip4_addr(last, 0, &address.v4) != 0 && uv_ip6_addr(last, 0, &address.v6) != 0)
        return false;
    *source = source_of(&address.any);
    return true;
}

static void on_upgraded(void *context, ls_http_request *request, const ls_http_stream *stream)
{
    ls_websocket_link *link = context;
    connection *made = link->http ? find_place(link) : NULL;
    if (!made) { /* another took the last place meanwhile */
        link->status.handshakes_refused++;
        ls_http_stream_close(stream);
        return;
    }
    link->status.handshakes_expired += made->state == HANDSHAKE;
    if (made->state != FREE)
        free_connection(made);
    made->link = link;
    link->used = LS_MAX(link->used, (uint32_t)(made - link->connections) + 1);
    set_state(made, HANDSHAKE);
    ls_records_accept(&made->records, &link->identity, (ls_sink){write_record, made});
    find_source(link, request, &made->records.remote.source);
    made->websocket = ls_websocket_open(link->loop, stream, LS_MAX_RECORD,
                                        &(ls_websocket_events){on_message, on_changed, made});
    on_changed(made);
}

static void on_request(void *context, ls_http_request *request)
{
    ls_websocket_link *link = context;
    uint64_t source;
    int status = 0;
    if (!find_source(link, request, &source))
        status = 400;
    else if (link->config.proxied &&
             !ls_handshake_allow_source(&link->limits, source, link->config.now_us()))
        status = 429;
    else if (!link->events.connected || !find_place(link))
        status = 503;
    if (status == 0) {
        ls_websocket_answer(request, on_upgraded, link);
        return;
    }
    link->status.handshakes_refused++;
    ls_http_add_header(request, "Connection", "close");
    ls_http_fail(request, status, "%s",
                 status == 400 ? "the proxy must end X-Forwarded-For with the player's IP address"
                               : "the server is busy; try again");
}

static bool admit(void *context, const struct sockaddr *from)
{
    ls_websocket_link *link = context;
    uint64_t source = link->config.proxied ? 0 : source_of(from); /* 0 has no limit of its own */
    bool admitted = (link->config.certificate ? ls_handshake_allow_tls : ls_handshake_allow_source)(
        &link->limits, source, link->config.now_us());
    link->status.handshakes_refused += !admitted;
    return admitted;
}

ls_websocket_link *ls_websocket_link_listen(uv_loop_t *loop, const ls_websocket_link_config *config,
                                            ls_error *error)
{
    ls_websocket_link *link = ls_alloc(1, sizeof *link);
    ls_address_name host = ls_address_host_text(config->address);
    ls_http_config http = {host.text, config->address.port, config->certificate, on_request, link,
                           admit,     config->capacity};
    link->http = ls_http_server_start(loop, &http, error);
    if (!link->http) {
        free(link);
        return NULL;
    }
    link->config = *config;
    link->identity = *config->identity;
    link->loop = loop;
    link->status.address = config->address;
    link->status.address.port = ls_http_server_port(link->http);
    link->connections = ls_alloc(config->capacity, sizeof *link->connections);
    ls_handshake_limits_init(&link->limits);
    uv_idle_init(loop, &link->flusher);
    uv_timer_init(loop, &link->tender);
    uv_timer_start(&link->tender, tend, TEND_EVERY_MS, TEND_EVERY_MS);
    return link;
}

void ls_websocket_link_start(ls_websocket_link *link, const ls_transport_events *events)
{
    link->events = *events;
}

/* NULL for one of the transport beside. */
static connection *find_own(const ls_websocket_link *link, uint32_t number)
{
    return number < link->config.first ? NULL : &link->connections[number - link->config.first];
}

static bool is_backed_up(const connection *which)
{
    return ls_websocket_status_of(which->websocket).queued_bytes >
           ls_records_unacknowledged(&which->records) + MAX_QUEUED_FRAME_BYTES;
}

static void transport_send(void *context, uint32_t number, uint32_t channel, ls_bytes message)
{
    const ls_websocket_link *link = context;
    connection *to = find_own(link, number);
    if (!to)
        link->config.beside.send(link->config.beside.context, number, channel, message);
    else if (to->state == OPEN && (channel != LS_CHANNEL_FRAMES || !is_backed_up(to)))
        ls_records_send(&to->records, channel, message);
}

static uint32_t transport_unacknowledged(void *context, uint32_t number)
{
    const ls_websocket_link *link = context;
    const connection *which = find_own(link, number);
    return which ? ls_records_unacknowledged(&which->records)
                 : link->config.beside.unacknowledged(link->config.beside.context, number);
}

static void transport_disconnect(void *context, uint32_t number)
{
    const ls_websocket_link *link = context;
    connection *which = find_own(link, number);
    if (!which)
        link->config.beside.disconnect(link->config.beside.context, number);
    else if (which->state == OPEN)
        close_connection(which, LS_CLOSE_NORMAL);
}

ls_transport ls_websocket_link_transport(ls_websocket_link *link)
{
    return (ls_transport){.send = transport_send,
                          .unacknowledged = transport_unacknowledged,
                          .disconnect = transport_disconnect,
                          .context = link};
}

void ls_websocket_link_set_certificate(ls_websocket_link *link, ls_certificate *certificate)
{
    if (link->http)
        ls_http_server_set_certificate(link->http, certificate);
}

ls_websocket_link_status ls_websocket_link_status_of(const ls_websocket_link *link)
{
    ls_websocket_link_status status = link->status;
    status.malformed += link->http ? ls_http_server_refusals(link->http) : 0;
    return status;
}

void ls_websocket_link_close(ls_websocket_link *link)
{
    if (!link || !link->http)
        return;
    for (connection *at = link->connections; at < link->connections + link->used; at++) {
        if (at->state == FREE)
            continue;
        ls_websocket_close(at->websocket, LS_CLOSE_GOING_AWAY);
        ls_websocket_flush(at->websocket);
        free_connection(at);
    }
    ls_http_server_close(link->http);
    link->http = NULL;
    uv_close((uv_handle_t *)&link->flusher, NULL);
    uv_close((uv_handle_t *)&link->tender, NULL);
}

void ls_websocket_link_free(ls_websocket_link *link)
{
    if (!link)
        return;
    free(link->connections);
    sodium_memzero(link, sizeof *link);
    free(link);
}
