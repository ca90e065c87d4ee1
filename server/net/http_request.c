/* libmicrohttpd calls ls_http_on_request with the head, with each piece of the body, and when the
 * request is whole. If the handler has no answer yet, the connection is suspended. The answer
 * resumes it, and that brings one more call. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "net/http_connection.h"

enum {
    PIECE_BYTES = 64 * 1024,
    /* A body is kept before its token is looked at. */
    MAX_BYTES_OF_ALL_BODIES = 32 << 20,
};

typedef struct request_state {
    ls_http_request request;
    ls_http_connection *connection; /* NULL once libmicrohttpd is done with the request */
    ls_http_server *server;         /* good for as long as that */
    uv_loop_t *loop;
    uint32_t references; /* the connection, the handler until it answers, and a read of the file */
    ls_tcp_name source;
    ls_buffer method, path, body;
    bool too_large, crowded_out, handled;

    int status;        /* 0 until there is an answer */
    ls_buffer headers; /* names and values, each with its NUL */
    uint64_t size;     /* of the answer's body */
    ls_buffer piece;   /* what is at hand of that body */
    uint64_t piece_at;
    ls_http_upgraded *upgraded; /* in place of a body */
    void *upgrade_context;

    /* During a read, these, `size` and the piece belong to the thread pool. */
    uv_work_t read;
    char *file_path;
    int file, file_errno;
} request_state;

static request_state *state_of(ls_http_request *request)
{
    return LS_OWNER(request, request_state, request);
}

static void release(request_state *state)
{
    if (--state->references > 0)
        return;
    if (state->file >= 0)
        close(state->file);
    free(state->file_path);
    ls_buffer_free(&state->method);
    ls_buffer_free(&state->path);
    ls_buffer_free(&state->body);
    ls_buffer_free(&state->headers);
    ls_buffer_free(&state->piece);
    free(state);
}

static void resume_and_release(request_state *state)
{
    if (state->connection)
        ls_http_connection_resume(state->connection);
    release(state);
}

const char *ls_http_header(ls_http_request *request, const char *name)
{
    return MHD_lookup_connection_value(state_of(request)->connection->mhd, MHD_HEADER_KIND, name);
}

typedef struct header_search {
    const char *name, *value;
} header_search;

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    header_search *search = context;
    if (ls_text_same(name, search->name))
        search->value = value;
    return MHD_YES;
}

const char *ls_http_last_header(ls_http_request *request, const char *name)
{
    header_search search = {name};
    MHD_get_connection_values(state_of(request)->connection->mhd, MHD_HEADER_KIND, note_header,
                              &search);
    return search.value;
}

const char *ls_http_query(ls_http_request *request, const char *name)
{
    const char *value = NULL;
    if (MHD_lookup_connection_value_n(state_of(request)->connection->mhd, MHD_GET_ARGUMENT_KIND,
                                      name, strlen(name), &value, NULL) == MHD_NO)
        return NULL;
    return value ? value : "";
}

void ls_http_add_header(ls_http_request *request, const char *name, const char *value)
{
    ls_write(&state_of(request)->headers, name, strlen(name) + 1);
    ls_write(&state_of(request)->headers, value, strlen(value) + 1);
}

void ls_http_answer(ls_http_request *request, int status, const char *type, ls_bytes body)
{
    request_state *state = state_of(request);
    if (type)
        ls_http_add_header(request, "Content-Type", type);
    ls_write(&state->piece, body.data, body.size);
    state->size = body.size;
    state->status = status;
    resume_and_release(state);
}

void ls_http_fail(ls_http_request *request, int status, const char *format, ...)
{
    ls_buffer why = {0}, json = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&why, format, args);
    va_end(args);
    ls_json_object(&json, NULL);
    ls_json_bool(&json, "ok", false);
    ls_json_text(&json, "error", ls_buffer_bytes(&why));
    ls_json_end_object(&json);
    ls_write_u8(&json, '\n');
    ls_http_answer(request, status, "application/json", ls_buffer_bytes(&json));
    ls_buffer_free(&why);
    ls_buffer_free(&json);
}

/* Gives 0, or why not. */
static int open_file(request_state *state)
{
    struct stat status;
    state->file = open(state->file_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (state->file < 0 || fstat(state->file, &status) != 0)
        return errno;
    state->size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) ? 0 : ENOENT;
}

/* On the thread pool. A failure leaves the piece empty. */
static void read_piece(uv_work_t *work)
{
    request_state *state = LS_OWNER(work, request_state, read);
    state->piece_at += state->piece.size;
    ls_buffer_clear(&state->piece);
    if (state->piece_at == 0)
        state->file_errno = open_file(state);
    if (state->file_errno)
        return;
    ssize_t size = read(state->file, ls_buffer_extend(&state->piece, PIECE_BYTES), PIECE_BYTES);
    state->file_errno = size < 0 ? errno : 0;
    state->piece.size = (size_t)LS_MAX(size, 0);
    if (state->piece_at + state->piece.size >= state->size) {
        close(state->file);
        state->file = -1;
    }
}

static void on_piece_read(uv_work_t *work, int status)
{
    (void)status;
    request_state *state = LS_OWNER(work, request_state, read);
    int cause = state->file_errno;
    if (state->status != 0 || cause == 0) {
        state->status = 200;
        resume_and_release(state);
        return;
    }
    ls_buffer_clear(&state->headers); /* they described the file */
    if (cause == ENOENT || cause == ENOTDIR || cause == ENAMETOOLONG)
        ls_http_fail(&state->request, 404, "there is no such file");
    else
        ls_http_fail(&state->request, 500, "cannot read the file: %s", strerror(cause));
}

void ls_http_answer_file(ls_http_request *request, const char *type, const char *path)
{
    request_state *state = state_of(request);
    ls_http_add_header(request, "Content-Type", type);
    state->file_path = ls_strdup(path);
    uv_queue_work(state->loop, &state->read, read_piece, on_piece_read);
}

static ssize_t give_body(void *context, uint64_t at, char *to, size_t capacity)
{
    request_state *state = context;
    if (!state->connection->server || state->piece.size == 0)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    ls_http_connection_enter(state->connection, LS_HTTP_SENDING);
    size_t start = (size_t)(at - state->piece_at);
    size_t size = LS_MIN(state->piece.size - start, capacity);
    memcpy(to, state->piece.data + start, size);
    if (size == 0) {
        state->references++;
        ls_http_connection_suspend(state->connection);
        uv_queue_work(state->loop, &state->read, read_piece, on_piece_read);
    }
    return (ssize_t)size;
}

void ls_http_upgrade(ls_http_request *request, ls_http_upgraded *upgraded, void *context)
{
    state_of(request)->upgraded = upgraded;
    state_of(request)->upgrade_context = context;
    ls_http_answer(request, MHD_HTTP_SWITCHING_PROTOCOLS, NULL, (ls_bytes){0});
}

static void on_upgraded(void *context, struct MHD_Connection *mhd, void *slot, const char *early,
                        size_t early_size, MHD_socket descriptor,
                        struct MHD_UpgradeResponseHandle *handle)
{
    (void)mhd, (void)slot, (void)early;
    request_state *state = context;
    ls_http_stream stream = {descriptor, early_size > 0, state->server, handle};
    ls_http_connection_forget(state->connection);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    state->upgraded(state->upgrade_context, &state->request, &stream);
}

static enum MHD_Result send_answer(request_state *state)
{
    struct MHD_Response *response =
        state->upgraded
            ? MHD_create_response_for_upgrade(on_upgraded, state)
            : MHD_create_response_from_callback(state->size,
                                                (size_t)LS_CLAMP(state->size, 1, PIECE_BYTES),
                                                give_body, state, NULL);
    if (!response)
        return MHD_NO;
    for (size_t at = 0; at < state->headers.size;) {
        const char *name = (char *)state->headers.data + at, *value = name + strlen(name) + 1;
        MHD_add_response_header(response, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    ls_http_connection_enter(state->connection, LS_HTTP_SENDING);
    enum MHD_Result queued =
        MHD_queue_response(state->connection->mhd, (unsigned)state->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result refuse(request_state *state, int status, const char *why)
{
    state->connection->server->refusals++;
    state->references++;
    ls_http_add_header(&state->request, "Connection", "close");
    ls_http_fail(&state->request, status, "%s", why);
    enum MHD_Result queued = send_answer(state);
    ls_http_connection_drain(state->connection);
    return queued;
}

static enum MHD_Result refuse_large_body(request_state *state)
{
    return refuse(state, 413, "the body is beyond the limit of 1 MiB");
}

static enum MHD_Result count_framing(void *count, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    (void)kind, (void)value;
    *(int *)count +=
        ls_text_same(name, "Content-Length") || ls_text_same(name, "Transfer-Encoding");
    return MHD_YES;
}

static enum MHD_Result check_head(request_state *state)
{
    struct MHD_Connection *mhd = state->connection->mhd;
    const char *length = ls_http_header(&state->request, "Content-Length");
    const char *coding = ls_http_header(&state->request, "Transfer-Encoding");
    uint64_t size;
    int framings = 0;
    MHD_get_connection_values(mhd, MHD_HEADER_KIND, count_framing, &framings);
    if (MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size >
        LS_HTTP_MAX_HEAD)
        return refuse(state, 431, "the head is beyond the limit of 8192 bytes");
    if (coding && !ls_text_same(coding, "chunked"))
        return refuse(state, 501, "the only Transfer-Encoding taken is chunked");
    /* A proxy that believed the other would take this request to end elsewhere. */
    if (framings > 1)
        return refuse(state, 400, "send one Content-Length or one Transfer-Encoding, and no more");
    if (state->server->config.max_streams > 0 && (coding || (length && strcmp(length, "0") != 0)))
        return refuse(state, 413, "this port takes no request with a body");
    if (length && ls_parse_u64(length, &size) && size > LS_HTTP_MAX_BODY)
        return refuse_large_body(state);
    return MHD_YES;
}

static request_state *begin(ls_http_connection *connection, const char *method, const char *path)
{
    const struct sockaddr *address =
        MHD_get_connection_info(connection->mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    request_state *state = ls_alloc(1, sizeof *state);
    *state = (request_state){
        .connection = connection,
        .server = connection->server,
        .loop = connection->server->loop,
        .references = 1,
        .source = ls_tcp_name_of(address),
        .file = -1,
    };
    ls_print(&state->method, "%s", strcmp(method, "HEAD") == 0 ? "GET" : method);
    /* A base URL that ends in a slash makes "//v1/rooms". */
    for (; *path; path++)
        if (path[0] != '/' || path[1] != '/')
            ls_write_u8(&state->path, (uint8_t)*path);
    state->request = (ls_http_request){ls_buffer_text(&state->method), ls_buffer_text(&state->path),
                                       state->source.text, .address = address};
    if (connection->state == LS_HTTP_IDLE)
        ls_http_connection_enter(connection, LS_HTTP_RECEIVING);
    return state;
}

static void handle(request_state *state, const ls_http_config *config)
{
    const char *body = ls_buffer_text(&state->body);
    state->request.body = (ls_bytes){(const uint8_t *)body, state->body.size};
    state->handled = true;
    state->references++;
    ls_http_connection_enter(state->connection, LS_HTTP_HANDLING);
    config->handle(config->context, &state->request);
}

enum MHD_Result ls_http_on_request(void *context, struct MHD_Connection *mhd, const char *path,
                                   const char *method, const char *version, const char *upload,
                                   size_t *upload_size, void **slot)
{
    (void)version;
    ls_http_server *server = context;
    ls_http_connection *connection =
        MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    request_state *state = *slot;
    if (!connection->server || (!server->listener && !(state && state->status)))
        return MHD_NO;
    if (!state) {
        *slot = begin(connection, method, path);
        return check_head(*slot);
    }
    if (*upload_size > 0) {
        /* No answer can be given halfway through a body, so one in chunks is read to its end. */
        state->too_large |= state->body.size + *upload_size > LS_HTTP_MAX_BODY;
        state->crowded_out |= server->body_bytes + *upload_size > MAX_BYTES_OF_ALL_BODIES;
        if (!state->too_large && !state->crowded_out) {
            ls_write(&state->body, upload, *upload_size);
            server->body_bytes += *upload_size;
        }
        *upload_size = 0;
        return MHD_YES;
    }
    if (state->too_large)
        return refuse_large_body(state);
    if (state->crowded_out)
        return refuse(state, 503, "too many large requests are under way; try again");
    if (!state->handled)
        handle(state, &server->config);
    if (state->status != 0)
        return send_answer(state);
    ls_http_connection_suspend(connection);
    return MHD_YES;
}

void ls_http_on_completed(void *server, struct MHD_Connection *mhd, void **slot,
                          enum MHD_RequestTerminationCode code)
{
    (void)mhd, (void)code;
    request_state *state = *slot;
    if (!state)
        return;
    if (state->connection->state == LS_HTTP_SENDING)
        ls_http_connection_enter(state->connection, LS_HTTP_IDLE);
    ((ls_http_server *)server)->body_bytes -= state->body.size;
    state->connection = NULL;
    release(state);
}
