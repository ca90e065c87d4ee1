/* libmicrohttpd speaks the protocol. Accepting and deadlines are done here, because its own limit
 * on connections makes a newcomer wait, and its own timeout starts again with every byte. */
#include <fcntl.h>
#include <gnutls/abstract.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "net/http_connection.h"
#include "net/tls_relay.h"

enum { SWEEP_MS = 250, MAX_UNSENT_BYTES = 4096 };

/* An order may wait minutes for a game to create its match. */
static const uint32_t patience_ms[] = {
    [LS_HTTP_RECEIVING] = 10000, [LS_HTTP_HANDLING] = 300000, [LS_HTTP_SENDING] = 30000,
    [LS_HTTP_IDLE] = 10000,      [LS_HTTP_DRAINING] = 2000,
};

static bool has_work(const ls_http_server *server)
{
    MHD_UNSIGNED_LONG_LONG wait_ms;
    return MHD_get_timeout(server->mhd, &wait_ms) == MHD_YES && wait_ms == 0;
}

static void run(uv_idle_t *idle)
{
    ls_http_server *server = LS_OWNER(idle, ls_http_server, idle);
    uv_idle_stop(idle);
    MHD_run(server->mhd);
    if (server->listener && has_work(server))
        uv_idle_start(idle, run);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    run(&LS_OWNER(poll, ls_http_server, poll)->idle);
}

void ls_http_connection_enter(ls_http_connection *connection, ls_http_state state)
{
    connection->state = state;
    if (connection->server)
        connection->since_ms = uv_now(connection->server->loop);
}

void ls_http_connection_suspend(ls_http_connection *connection)
{
    connection->suspended = true;
    MHD_suspend_connection(connection->mhd);
}

void ls_http_connection_resume(ls_http_connection *connection)
{
    if (!connection->suspended)
        return;
    connection->suspended = false;
    MHD_resume_connection(connection->mhd);
    if (connection->server->listener)
        uv_idle_start(&connection->server->idle, run);
}

void ls_http_stream_close(const ls_http_stream *stream)
{
    MHD_upgrade_action(stream->handle, MHD_UPGRADE_ACTION_CLOSE);
    if (stream->server->listener)
        uv_idle_start(&stream->server->idle, run);
}

void ls_http_connection_forget(ls_http_connection *connection)
{
    ls_http_server *server = connection->server;
    if (!server)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < server->count; i++)
        if (server->connections[i] != connection)
            server->connections[kept++] = server->connections[i];
    server->count = kept;
    connection->server = NULL;
}

/* Whoever reads the socket then finds it ended, and frees the connection. */
static void drop(ls_http_connection *connection)
{
    connection->server->refusals += connection->state < LS_HTTP_IDLE;
    shutdown(connection->socket, SHUT_RDWR);
    ls_http_connection_resume(connection);
    ls_http_connection_forget(connection);
}

static void on_sweep(uv_timer_t *timer)
{
    ls_http_server *server = LS_OWNER(timer, ls_http_server, sweeper);
    for (size_t i = server->count; i-- > 0;) {
        ls_http_connection *connection = server->connections[i];
        if (uv_now(server->loop) >= connection->since_ms + patience_ms[connection->state])
            drop(connection);
    }
}

static ls_http_connection *find_slowest(const ls_http_server *server)
{
    ls_http_connection *slowest = NULL;
    for (size_t i = 0; i < server->count; i++) {
        ls_http_connection *connection = server->connections[i];
        if (connection->state != LS_HTTP_HANDLING &&
            (!slowest || connection->since_ms < slowest->since_ms))
            slowest = connection;
    }
    return slowest;
}

static bool has_room(void *context)
{
    const ls_http_server *server = context;
    return server->count < LS_HTTP_MAX_CONNECTIONS || find_slowest(server);
}

static void add(ls_http_server *server, ls_http_connection *connection, ls_http_state state)
{
    if (server->count == LS_HTTP_MAX_CONNECTIONS)
        drop(find_slowest(server));
    server->connections[server->count++] = connection;
    connection->server = server;
    ls_http_connection_enter(connection, state);
}

/* A duplicate of a connection's socket, which outlasts libmicrohttpd's. */
typedef struct drain {
    ls_http_connection connection;
    uv_tcp_t stream;
} drain;

static void lend_scrap(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)handle, (void)wanted;
    static char scrap[16 * 1024];
    *buffer = uv_buf_init(scrap, sizeof scrap);
}

static void on_drain_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, drain, stream));
}

static void on_drained(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    if (size >= 0)
        return;
    ls_http_connection_forget(&LS_OWNER(stream, drain, stream)->connection);
    uv_close((uv_handle_t *)stream, on_drain_closed);
}

void ls_http_connection_drain(ls_http_connection *connection)
{
    ls_http_server *server = connection->server;
    int duplicate = fcntl(connection->socket, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0)
        return;
    drain *rest = ls_alloc(1, sizeof *rest);
    rest->connection.socket = duplicate;
    add(server, &rest->connection, LS_HTTP_DRAINING);
    uv_tcp_init(server->loop, &rest->stream);
    uv_tcp_open(&rest->stream, duplicate);
    uv_read_start((uv_stream_t *)&rest->stream, lend_scrap, on_drained);
}

/* As opposed to none, or a relay's. */
static bool speaks_tls(const ls_http_server *server)
{
    return server->config.certificate && server->config.max_streams == 0;
}

static void on_connection(void *context, struct MHD_Connection *mhd, void **slot,
                          enum MHD_ConnectionNotificationCode code)
{
    ls_http_server *server = context;
    ls_http_connection *connection = *slot;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        server->refusals += connection->server && connection->state == LS_HTTP_RECEIVING;
        ls_http_connection_forget(connection);
        ls_certificate_release(connection->certificate);
        free(connection);
        return;
    }
    *slot = connection = ls_alloc(1, sizeof *connection);
    connection->mhd = mhd;
    connection->socket =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    connection->certificate = ls_certificate_retain(server->config.certificate);
    if (speaks_tls(server))
        ls_certificate_present(
            connection->certificate,
            MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
    add(server, connection, LS_HTTP_RECEIVING);
}

static void on_accepted(void *context, int descriptor, const struct sockaddr *from, socklen_t size)
{
    ls_http_server *server = context;
    if (server->config.admit && !server->config.admit(server->config.context, from)) {
        close(descriptor);
        return;
    }
    /* Or the kernel would take megabytes of answers for a client that asks and does not read. */
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT_BYTES}, sizeof(int));
    if (server->config.certificate && !speaks_tls(server)) {
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        descriptor = ls_tls_relay_start(server->loop, descriptor, server->config.certificate);
    }
    server->refusals +=
        descriptor < 0 || MHD_add_connection(server->mhd, descriptor, from, size) == MHD_NO;
}

/* A NUL would cut a path or a value short, so text that has one stays as it came. */
static size_t unescape(void *context, struct MHD_Connection *mhd, char *text)
{
    (void)context, (void)mhd;
    return strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

/* libmicrohttpd wants a certificate for life, or a way to find one. Each connection is given its
 * own before the handshake, so this one has none to find. */
static int find_no_certificate(gnutls_session_t session, const gnutls_datum_t *issuers,
                               int issuer_count, const gnutls_pk_algorithm_t *algorithms,
                               int algorithm_count, gnutls_pcert_st **chain, unsigned *length,
                               gnutls_privkey_t *key)
{
    (void)session, (void)issuers, (void)issuer_count, (void)algorithms, (void)algorithm_count;
    *chain = NULL, *length = 0, *key = NULL;
    return -1;
}

static struct MHD_Daemon *start_mhd(ls_http_server *server)
{
    bool tls = speaks_tls(server);
    uint32_t streams = server->config.max_streams;
    /* clang-format off */
    return MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
            (streams > 0 ? MHD_ALLOW_UPGRADE : 0) | (tls ? MHD_USE_TLS : 0),
        0, NULL, NULL, ls_http_on_request, server,
        MHD_OPTION_NOTIFY_COMPLETED, ls_http_on_completed, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_UNESCAPE_CALLBACK, unescape, server,
        MHD_OPTION_CONNECTION_LIMIT, 2u * LS_HTTP_MAX_CONNECTIONS + streams, /* with the dropped */
        MHD_OPTION_STRICT_FOR_CLIENT, -1, /* a request need not name its Host */
        tls ? MHD_OPTION_HTTPS_CERT_CALLBACK : MHD_OPTION_END, find_no_certificate,
        MHD_OPTION_HTTPS_PRIORITIES, LS_TLS_PRIORITIES,
        MHD_OPTION_END);
    /* clang-format on */
}

ls_http_server *ls_http_server_start(uv_loop_t *loop, const ls_http_config *config, ls_error *error)
{
    ls_http_server *server = ls_alloc(1, sizeof *server);
    server->config = *config;
    server->loop = loop;
    server->listener =
        ls_listener_start(loop, config->host, config->port, on_accepted, has_room, server, error);
    server->mhd = server->listener ? start_mhd(server) : NULL;
    if (!server->mhd) {
        if (server->listener) {
            ls_error_set(error, "libmicrohttpd does not start; it needs epoll, and GnuTLS for TLS");
            ls_listener_close(server->listener);
        }
        free(server);
        return NULL;
    }
    ls_certificate_retain(config->certificate);
    uv_timer_init(loop, &server->sweeper);
    uv_timer_start(&server->sweeper, on_sweep, SWEEP_MS, SWEEP_MS);
    uv_idle_init(loop, &server->idle);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->mhd, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    return server;
}

void ls_http_server_set_certificate(ls_http_server *server, ls_certificate *certificate)
{
    ls_certificate_retain(certificate);
    ls_certificate_release(server->config.certificate);
    server->config.certificate = certificate;
}

static void on_sweeper_closed(uv_handle_t *handle)
{
    ls_http_server *server = LS_OWNER(handle, ls_http_server, sweeper);
    ls_certificate_release(server->config.certificate);
    free(server);
}

/* Here no call of libmicrohttpd is under way. The answers that are ready still go out. */
static void on_poll_closed(uv_handle_t *handle)
{
    ls_http_server *server = LS_OWNER(handle, ls_http_server, poll);
    do
        MHD_run(server->mhd);
    while (has_work(server));
    for (size_t i = server->count; i-- > 0;)
        drop(server->connections[i]);
    MHD_stop_daemon(server->mhd);
    uv_close((uv_handle_t *)&server->sweeper, on_sweeper_closed);
}

void ls_http_server_close(ls_http_server *server)
{
    if (!server)
        return;
    ls_listener_close(server->listener);
    server->listener = NULL;
    uv_close((uv_handle_t *)&server->idle, NULL);
    uv_close((uv_handle_t *)&server->poll, on_poll_closed);
}

uint16_t ls_http_server_port(const ls_http_server *server)
{
    return ls_listener_port(server->listener);
}

uint64_t ls_http_server_refusals(const ls_http_server *server)
{
    return server->refusals;
}
