#include "net/http_client.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "net/lws.h"
#include "net/url.h"

enum { PIECE = 4096, MAX_ADDRESSES = 4 };

typedef struct exchange {
    struct exchange *next;
    ls_http_client *client; /* NULL once abandoned */
    ls_http_call call;      /* its pointers are spent */
    char method[8];
    ls_buffer path, authorization, json;
    size_t json_sent;

    uv_timer_t timer; /* starts the next attempt, or ends the wait */
    uint64_t deadline_ms;
    uv_getaddrinfo_t lookup;
    bool looking_up, closed; /* it is freed when the lookup and the timer are both done with */
    char addresses[MAX_ADDRESSES][INET6_ADDRSTRLEN];
    size_t address_count, addresses_tried;
    struct lws *wsi;
    bool connected;

    int status;
    ls_buffer body;
    ls_error error;
} exchange;

struct ls_http_client {
    uv_loop_t *loop;
    ls_lws *lws;
    ls_url url;
    exchange *exchanges;
};

static void free_if_done(exchange *item)
{
    if (item->looking_up || !item->closed)
        return;
    ls_buffer_free(&item->path);
    ls_buffer_free(&item->authorization);
    ls_buffer_free(&item->json);
    ls_buffer_free(&item->body);
    free(item);
}

static void on_ended(uv_handle_t *handle)
{
    exchange *item = LS_OWNER(handle, exchange, timer);
    if (item->wsi)
        ls_lws_hang_up(item->wsi);
    if (item->client) {
        exchange **place = &item->client->exchanges;
        while (*place != item)
            place = &(*place)->next;
        *place = item->next;
        const char *body = ls_buffer_text(&item->body);
        ls_http_reply reply = {
            item->status, item->error.text, {(const uint8_t *)body, item->body.size}};
        item->call.done(item->call.context, &reply);
    }
    item->closed = true;
    free_if_done(item);
}

static bool is_ending(const exchange *item)
{
    return uv_is_closing((const uv_handle_t *)&item->timer);
}

/* The caller hears of it a moment later, outside any call of libwebsockets. */
static void end(exchange *item)
{
    if (!is_ending(item))
        uv_close((uv_handle_t *)&item->timer, on_ended);
}

static void fail(exchange *item, const char *why)
{
    if (is_ending(item))
        return;
    item->status = 0;
    ls_error_set(&item->error, "%s", why);
    end(item);
}

static void on_deadline(uv_timer_t *timer)
{
    fail(LS_OWNER(timer, exchange, timer), "no answer in time");
}

static void on_attempt(uv_timer_t *timer);

static void try_next_address(exchange *item, const char *why)
{
    if (!is_ending(item) && !item->connected && item->addresses_tried < item->address_count)
        uv_timer_start(&item->timer, on_attempt, 0, 0);
    else
        fail(item, why);
}

static void on_attempt(uv_timer_t *timer)
{
    exchange *item = LS_OWNER(timer, exchange, timer);
    const ls_http_client *client = item->client;
    uint64_t now_ms = uv_now(timer->loop);
    uv_timer_start(timer, on_deadline, item->deadline_ms - LS_MIN(now_ms, item->deadline_ms), 0);
    /* Given an address, it has nothing to look up. The certificate is checked against `host`. */
    struct lws_client_connect_info info = {
        .context = client->lws->context,
        .vhost = client->lws->vhost,
        .address = item->addresses[item->addresses_tried++],
        .port = client->url.port,
        .host = client->url.authority,
        .path = ls_buffer_text(&item->path),
        .method = item->method,
        .alpn = "http/1.1",
        .local_protocol_name = client->lws->protocols[0].name,
        .ssl_connection =
            LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (client->url.secure ? LCCSCF_USE_SSL : 0),
        .opaque_user_data = item,
    };
    item->wsi = lws_client_connect_via_info(&info);
    if (!item->wsi)
        try_next_address(item, "cannot connect");
}

static void on_looked_up(uv_getaddrinfo_t *lookup, int status, struct addrinfo *found)
{
    exchange *item = LS_OWNER(lookup, exchange, lookup);
    item->looking_up = false;
    for (struct addrinfo *at = found; at && item->address_count < MAX_ADDRESSES; at = at->ai_next)
        uv_ip_name(at->ai_addr, item->addresses[item->address_count++], INET6_ADDRSTRLEN);
    uv_freeaddrinfo(found);
    if (status < 0)
        fail(item, "its name cannot be looked up");
    else if (!is_ending(item))
        uv_timer_start(&item->timer, on_attempt, 0, 0);
    free_if_done(item);
}

static int add_headers(exchange *item, unsigned char **at, size_t room)
{
    ls_buffer out = ls_buffer_over(*at, room);
    ls_print(&out, "User-Agent: lockstep/" LS_VERSION "\r\n");
    if (item->authorization.size > 0)
        ls_print(&out, "Authorization: %s\r\n", ls_buffer_text(&item->authorization));
    if (item->json.size > 0) {
        ls_print(&out, "Content-Type: application/json\r\nContent-Length: %zu\r\n",
                 item->json.size);
        lws_client_http_body_pending(item->wsi, true);
        lws_callback_on_writable(item->wsi);
    }
    *at += out.size;
    return out.overflowed ? -1 : 0;
}

static int write_piece(exchange *item)
{
    uint8_t piece[LWS_PRE + PIECE];
    size_t size = LS_MIN(item->json.size - item->json_sent, PIECE);
    if (size == 0)
        return 0;
    memcpy(piece + LWS_PRE, item->json.data + item->json_sent, size);
    item->json_sent += size;
    bool last = item->json_sent == item->json.size;
    lws_client_http_body_pending(item->wsi, !last);
    if (lws_write(item->wsi, piece + LWS_PRE, size, last ? LWS_WRITE_HTTP_FINAL : LWS_WRITE_HTTP) <
        0)
        return -1;
    if (!last)
        lws_callback_on_writable(item->wsi);
    return 0;
}

static bool is_stream(const exchange *item)
{
    return item->call.line && item->status == 200;
}

static void take(exchange *item, const uint8_t *data, size_t size)
{
    while (size > 0 && !is_ending(item)) {
        const uint8_t *line_end = is_stream(item) ? memchr(data, '\n', size) : NULL;
        size_t length = line_end ? (size_t)(line_end - data) : size;
        if (item->body.size + length > item->call.max_reply) {
            fail(item, "the answer is too long");
            return;
        }
        ls_write(&item->body, data, length);
        if (!line_end)
            return;
        const char *line = ls_buffer_text(&item->body);
        item->call.line(item->call.context, (ls_bytes){(const uint8_t *)line, item->body.size});
        ls_buffer_clear(&item->body);
        data += length + 1;
        size -= length + 1;
    }
}

static void begin_answer(exchange *item)
{
    item->status = (int)lws_http_client_http_response(item->wsi);
    if (item->call.max_reply == 0)
        end(item);
    else if (is_stream(item))
        uv_timer_stop(&item->timer);
}

static void lose_connection(exchange *item, struct lws *wsi, const char *why)
{
    lws_set_opaque_user_data(wsi, NULL);
    item->wsi = NULL;
    try_next_address(item, why);
}

/* `said` is in the words of libwebsockets, which say little more than which step failed. */
static const char *explain_failure(const exchange *item, const char *said)
{
    if (item->connected)
        return "the connection ended with no answer";
    if (strstr(said, "SSL") || strstr(said, "cert") || strstr(said, "tls"))
        return "it does not speak TLS, or its certificate is not trusted for that name";
    return "cannot connect";
}

static int on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size)
{
    (void)user;
    exchange *item = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!item)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        item->wsi = wsi;
        item->connected = true;
        return add_headers(item, in, size);
    case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
        return write_piece(item);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        if (!is_ending(item))
            begin_answer(item);
        return 0;
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP: {
        char room[LWS_PRE + 4 * PIECE], *at = room + LWS_PRE;
        return lws_http_client_read(wsi, &at, &(int){4 * PIECE}) < 0 ? -1 : 0;
    }
    case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
        take(item, in, size);
        return 0;
    case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
        end(item);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        lose_connection(item, wsi, explain_failure(item, in ? in : ""));
        return 0;
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_WSI_DESTROY:
        lose_connection(item, wsi, item->connected ? "the answer was cut short" : "cannot connect");
        return 0;
    default:
        return 0;
    }
}

static void print_authorization(ls_buffer *out, const ls_url *url, const char *token)
{
    char encoded[2 * sizeof url->login];
    if (token) {
        ls_print(out, "Bearer ");
        ls_print_plain(out, ls_bytes_of_text(token), false);
    } else if (url->login[0]) {
        lws_b64_encode_string(url->login, (int)strlen(url->login), encoded, sizeof encoded);
        ls_print(out, "Basic %s", encoded);
    }
}

static void print_path(ls_buffer *out, const char *base, const char *more)
{
    size_t length = strlen(base);
    if (more && length > 0 && base[length - 1] == '/')
        length--;
    bool rooted = length > 0 ? base[0] == '/' : more != NULL;
    ls_print(out, "%s%.*s%s", rooted ? "" : "/", (int)length, base, more ? more : "");
}

void ls_http_client_call(ls_http_client *client, const ls_http_call *call)
{
    const char *host = client->url.host;
    exchange *item = ls_alloc(1, sizeof *item);
    item->next = client->exchanges;
    client->exchanges = item;
    item->client = client;
    item->call = *call;
    item->deadline_ms = uv_now(client->loop) + call->timeout_ms;
    ls_text_copy(item->method, sizeof item->method, call->method);
    print_path(&item->path, client->url.path, call->path);
    print_authorization(&item->authorization, &client->url, call->token);
    ls_write(&item->json, call->json.data, call->json.size);
    uv_timer_init(client->loop, &item->timer);

    /* An address does not wait for the pool, which a slow disk may fill. */
    struct in6_addr ignored;
    if (uv_inet_pton(AF_INET, host, &ignored) == 0 || uv_inet_pton(AF_INET6, host, &ignored) == 0) {
        ls_text_copy(item->addresses[item->address_count++], INET6_ADDRSTRLEN, host);
        uv_timer_start(&item->timer, on_attempt, 0, 0);
        return;
    }
    uv_timer_start(&item->timer, on_deadline, call->timeout_ms, 0);
    item->looking_up = uv_getaddrinfo(client->loop, &item->lookup, on_looked_up, host, NULL,
                                      &(struct addrinfo){.ai_socktype = SOCK_STREAM}) == 0;
    if (!item->looking_up)
        fail(item, "its name cannot be looked up");
}

ls_http_client *ls_http_client_new(uv_loop_t *loop, const char *url, ls_error *error)
{
    ls_http_client *client = ls_alloc(1, sizeof *client);
    client->loop = loop;
    if (ls_url_parse(url, &client->url, error)) {
        struct lws_context_creation_info settings = {
            .port = CONTEXT_PORT_NO_LISTEN,
            .options = client->url.secure ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
            .max_http_header_data = 16 * 1024,
        };
        client->lws = ls_lws_open(loop, settings, on_lws, error);
    }
    if (client->lws)
        return client;
    free(client);
    return NULL;
}

void ls_http_client_close(ls_http_client *client)
{
    if (!client)
        return;
    for (exchange *item = client->exchanges; item; item = item->next) {
        item->client = NULL;
        end(item);
    }
    ls_lws_close(client->lws);
    free(client);
}

const char *ls_http_client_name(const ls_http_client *client)
{
    return client->url.authority;
}
