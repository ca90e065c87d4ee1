#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "net/http_exchange.h"
#include "net/lws.h"

enum {
    SWEEP_MS = 250,
    /* A backend's pool may open hundreds of connections before it writes to the first. */
    SPARED_MS = 500,
};

static const char too_large[] = "the body is beyond the limit of 65536 bytes";

struct ls_http_server {
    ls_lws *lws;
    ls_listener *listener;
    uv_timer_t sweeper;
    ls_http_handler *handler;
    void *context;
    ls_http_exchange *exchanges[LS_HTTP_MAX_CLIENTS]; /* the oldest first */
    size_t count;
    uint64_t refusals;
};

void ls_http_exchange_release(ls_http_exchange *exchange)
{
    if (--exchange->holders > 0)
        return;
    for (size_t i = 0; i < exchange->strings.count; i++)
        free((char *)exchange->strings.at[i]);
    ls_words_free(&exchange->strings);
    ls_buffer_free(&exchange->body);
    ls_buffer_free(&exchange->headers);
    ls_buffer_free(&exchange->out);
    free(exchange);
}

static void on_socket_closed(uv_handle_t *handle)
{
    ls_http_exchange *exchange = LS_OWNER(handle, ls_http_exchange, socket);
    if (exchange->wsi)
        ls_lws_hang_up(exchange->wsi);
    ls_http_exchange_release(exchange);
}

void ls_http_exchange_end(ls_http_exchange *exchange)
{
    ls_http_server *server = exchange->server;
    if (!server)
        return;
    exchange->server = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < server->count; i++)
        if (server->exchanges[i] != exchange)
            server->exchanges[kept++] = server->exchanges[i];
    server->count = kept;
    uv_close((uv_handle_t *)&exchange->socket, on_socket_closed);
}

static void give_up_on(ls_http_exchange *exchange)
{
    exchange->server->refusals += exchange->stage != LS_HTTP_LINGERING;
    ls_http_exchange_end(exchange);
}

static char *keep(ls_http_exchange *exchange, int length)
{
    char *text = ls_alloc((size_t)length + 1, 1);
    ls_words_add(&exchange->strings, text);
    return text;
}

const char *ls_http_header(ls_http_request *request, const char *lower_case_name)
{
    ls_http_exchange *exchange = LS_OWNER(request, ls_http_exchange, request);
    char name[64];
    int name_length = lws_snprintf(name, sizeof name, "%s:", lower_case_name);
    for (enum lws_token_indexes token = 0; token < WSI_TOKEN_COUNT; token++) {
        const char *known = (const char *)lws_token_to_string(token);
        if (!known || strcmp(known, name) != 0)
            continue;
        int length = lws_hdr_total_length(exchange->wsi, token);
        char *value = length > 0 ? keep(exchange, length + 1) : NULL;
        return value && lws_hdr_copy(exchange->wsi, value, length + 2, token) > 0 ? value : NULL;
    }
    int length = lws_hdr_custom_length(exchange->wsi, name, name_length);
    char *value = length > 0 ? keep(exchange, length) : NULL;
    return value && lws_hdr_custom_copy(exchange->wsi, value, length + 1, name, name_length) > 0
               ? value
               : NULL;
}

const char *ls_http_query(ls_http_request *request, const char *name)
{
    ls_http_exchange *exchange = LS_OWNER(request, ls_http_exchange, request);
    size_t length = strlen(name);
    char pair[LS_HTTP_MAX_HEAD];
    for (int i = 0;
         lws_hdr_copy_fragment(exchange->wsi, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++) {
        if (strncmp(pair, name, length) != 0 || (pair[length] != '=' && pair[length] != '\0'))
            continue;
        char *value = ls_strdup(pair + length + (pair[length] == '='));
        ls_words_add(&exchange->strings, value);
        return value;
    }
    return NULL;
}

/* From here on an answer is owed. */
static void stop_reading(ls_http_exchange *exchange)
{
    lws_rx_flow_control(exchange->wsi, LWS_RXFLOW_REASON_APPLIES_DISABLE |
                                           LWS_RXFLOW_REASON_USER_BOOL |
                                           LWS_RXFLOW_REASON_FLAG_PROCESS_NOW);
    lws_set_timeout(exchange->wsi, NO_PENDING_TIMEOUT, 0);
    exchange->stage = LS_HTTP_ANSWERING;
    exchange->deadline_ms = uv_now(exchange->socket.loop) + LS_HTTP_ANSWER_MS;
    exchange->holders++;
}

static void refuse(ls_http_exchange *exchange, int status, const char *why)
{
    exchange->server->refusals++;
    stop_reading(exchange);
    ls_http_fail(&exchange->request, status, "%s", why);
}

static void hand_over(ls_http_exchange *exchange)
{
    const char *body = ls_buffer_text(&exchange->body);
    exchange->request.body = (ls_bytes){(const uint8_t *)body, exchange->body.size};
    stop_reading(exchange);
    exchange->server->handler(exchange->server->context, &exchange->request);
}

static void expect_body(ls_http_exchange *exchange, bool takes_chunks)
{
    ls_http_request *request = &exchange->request;
    const char *length = ls_http_header(request, "content-length");
    const char *coding = ls_http_header(request, "transfer-encoding");
    uint64_t size = 0;
    exchange->chunked = coding && takes_chunks;
    if (coding && strcasecmp(coding, "chunked") != 0)
        refuse(exchange, 501, "the only Transfer-Encoding taken is chunked");
    else if (coding && length)
        refuse(exchange, 400, "send a Content-Length or a Transfer-Encoding, but not both");
    else if (length && !ls_parse_u64(length, &size))
        refuse(exchange, 400, "the Content-Length is not one whole number");
    else if (size > LS_HTTP_MAX_BODY)
        refuse(exchange, 413, too_large);
    else if (size == 0 && !exchange->chunked)
        hand_over(exchange);
    else if (ls_http_header(request, "expect")) {
        static char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
        uv_buf_t line = uv_buf_init(go_on, sizeof go_on - 1);
        uv_try_write((uv_stream_t *)&exchange->socket, &line, 1);
    }
    exchange->body_size = (size_t)size;
}

static void read_head(ls_http_exchange *exchange)
{
    static const char *const methods[] = {
        [LWSHUMETH_GET] = "GET",         [LWSHUMETH_POST] = "POST",
        [LWSHUMETH_OPTIONS] = "OPTIONS", [LWSHUMETH_PUT] = "PUT",
        [LWSHUMETH_PATCH] = "PATCH",     [LWSHUMETH_DELETE] = "DELETE",
        [LWSHUMETH_CONNECT] = "CONNECT", [LWSHUMETH_HEAD] = "GET",
    };
    ls_http_request *request = &exchange->request;
    char *path;
    int path_length;
    int method = lws_http_get_uri_and_method(exchange->wsi, &path, &path_length);
    request->method = methods[LS_CLAMP(method, 0, LWSHUMETH_HEAD)];
    request->path = memcpy(keep(exchange, path_length), path, (size_t)path_length);
    exchange->head_only = method == LWSHUMETH_HEAD;

    /* libwebsockets gives the other methods no body unless it has a length. */
    expect_body(exchange,
                method == LWSHUMETH_POST || method == LWSHUMETH_PUT || method == LWSHUMETH_PATCH);
}

static void read_body(ls_http_exchange *exchange, ls_bytes piece)
{
    if (!exchange->chunked) {
        ls_write(&exchange->body, piece.data, piece.size);
        if (exchange->body.size >= exchange->body_size)
            hand_over(exchange);
        return;
    }
    ls_chunks_stage stage =
        ls_chunks_take(&exchange->chunks, piece, &exchange->body, LS_HTTP_MAX_BODY);
    if (stage == LS_CHUNKS_WHOLE)
        hand_over(exchange);
    else if (stage == LS_CHUNKS_TOO_LARGE)
        refuse(exchange, 413, too_large);
    else if (stage == LS_CHUNKS_MALFORMED)
        refuse(exchange, 400, "the body's chunks are malformed");
}

static int on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size)
{
    (void)user;
    ls_http_exchange *exchange = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!exchange)
        return 0;
    bool reading = exchange->server && exchange->stage == LS_HTTP_READING;
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* Java's client offers HTTP/2 with every request. An offer of nothing is passed over. */
        *(char *)in = '\0';
        break;
    case LWS_CALLBACK_HTTP:
        if (reading)
            read_head(exchange);
        break;
    case LWS_CALLBACK_HTTP_BODY:
        if (reading)
            read_body(exchange, (ls_bytes){in, size});
        break;
    case LWS_CALLBACK_WSI_DESTROY:
        exchange->wsi = NULL;
        if (reading)
            give_up_on(exchange);
        break;
    default:
        break;
    }
    return 0;
}

static void on_sweep(uv_timer_t *timer)
{
    ls_http_server *server = LS_OWNER(timer, ls_http_server, sweeper);
    for (size_t i = server->count; i-- > 0;)
        if (uv_now(timer->loop) >= server->exchanges[i]->deadline_ms)
            give_up_on(server->exchanges[i]);
    if (server->count == 0)
        uv_timer_stop(timer);
}

/* The oldest that has had its answer, or has had its chance to ask. */
static ls_http_exchange *find_dispensable(const ls_http_server *server)
{
    uint64_t now_ms = uv_now(server->sweeper.loop);
    for (size_t i = 0; i < server->count; i++) {
        ls_http_exchange *exchange = server->exchanges[i];
        if (exchange->stage == LS_HTTP_LINGERING ||
            (exchange->stage == LS_HTTP_READING && now_ms >= exchange->accepted_ms + SPARED_MS))
            return exchange;
    }
    return NULL;
}

static bool has_room(void *context)
{
    const ls_http_server *server = context;
    return server->count < LS_HTTP_MAX_CLIENTS || find_dispensable(server);
}

static void on_accepted(void *context, int descriptor, const ls_peer_name *peer)
{
    ls_http_server *server = context;
    if (server->count == LS_HTTP_MAX_CLIENTS)
        give_up_on(find_dispensable(server));
    int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    struct lws *wsi = duplicate >= 0 ? lws_adopt_socket_vhost(server->lws->vhost, duplicate) : NULL;
    if (!wsi) {
        server->refusals++;
        close(descriptor);
        return;
    }
    ls_http_exchange *exchange = ls_alloc(1, sizeof *exchange);
    *exchange = (ls_http_exchange){
        .request.peer = exchange->peer.text,
        .server = server,
        .wsi = wsi,
        .peer = *peer,
        .accepted_ms = uv_now(server->sweeper.loop),
        .deadline_ms = uv_now(server->sweeper.loop) + LS_HTTP_REQUEST_MS,
        .holders = 1,
        .file = -1,
    };
    lws_set_opaque_user_data(wsi, exchange);
    uv_tcp_init(server->sweeper.loop, &exchange->socket);
    uv_tcp_open(&exchange->socket, descriptor);
    uv_tcp_nodelay(&exchange->socket, true);
    server->exchanges[server->count++] = exchange;
    if (!uv_is_active((uv_handle_t *)&server->sweeper))
        uv_timer_start(&server->sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
}

ls_http_server *ls_http_server_start(uv_loop_t *loop, const char *host, uint16_t port,
                                     ls_http_handler *handler, void *context, ls_error *error)
{
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .max_http_header_data = LS_HTTP_MAX_HEAD,
    };
    ls_http_server *server = ls_alloc(1, sizeof *server);
    server->handler = handler;
    server->context = context;
    uv_timer_init(loop, &server->sweeper);
    server->listener = ls_listener_start(loop, host, port, on_accepted, server, error);
    if (server->listener)
        ls_listener_gate(server->listener, has_room);
    server->lws = server->listener ? ls_lws_open(loop, settings, on_lws, error) : NULL;
    if (server->lws)
        return server;
    ls_http_server_close(server);
    return NULL;
}

static void on_server_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, ls_http_server, sweeper));
}

void ls_http_server_close(ls_http_server *server)
{
    if (!server)
        return;
    while (server->count > 0)
        ls_http_exchange_end(server->exchanges[0]);
    if (server->listener)
        ls_listener_close(server->listener);
    if (server->lws)
        ls_lws_close(server->lws);
    uv_close((uv_handle_t *)&server->sweeper, on_server_closed);
}

uint16_t ls_http_server_port(const ls_http_server *server)
{
    return ls_listener_port(server->listener);
}

uint64_t ls_http_server_refusals(const ls_http_server *server)
{
    return server->refusals;
}
