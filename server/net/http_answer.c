#include <inttypes.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/memory.h"
#include "net/http_exchange.h"

enum { FILE_PIECE = 64 * 1024 };

static const char *phrase_of(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {201, "Created"},
        {400, "Bad Request"},
        {401, "Unauthorized"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {409, "Conflict"},
        {413, "Content Too Large"},
        {422, "Unprocessable Content"},
        {500, "Internal Server Error"},
        {501, "Not Implemented"},
        {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < LS_COUNT(phrases); i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "";
}

static ls_http_exchange *exchange_of(ls_http_request *request)
{
    return LS_OWNER(request, ls_http_exchange, request);
}

void ls_http_add_header(ls_http_request *request, const char *name, const char *value)
{
    ls_buffer *out = &exchange_of(request)->headers;
    ls_print(out, "%s: ", name);
    for (const uint8_t *at = (const uint8_t *)value; *at; at++)
        if (*at >= ' ' && *at != 0x7f)
            ls_write_u8(out, *at);
    ls_print(out, "\r\n");
}

static void print_head(ls_http_exchange *exchange, int status, uint64_t body_size)
{
    ls_print(&exchange->out, "HTTP/1.1 %d %s\r\nConnection: close\r\n%s", status, phrase_of(status),
             ls_buffer_text(&exchange->headers));
    if (status != 204 && status != 304)
        ls_print(&exchange->out, "Content-Length: %" PRIu64 "\r\n", body_size);
    ls_print(&exchange->out, "\r\n");
}

static void on_file_closed(uv_fs_t *disk)
{
    uv_fs_req_cleanup(disk);
    ls_http_exchange_release(LS_OWNER(disk, ls_http_exchange, disk));
}

/* The answer is no longer owed. */
static void finish(ls_http_exchange *exchange)
{
    if (exchange->file < 0)
        ls_http_exchange_release(exchange);
    else
        uv_fs_close(exchange->socket.loop, &exchange->disk, exchange->file, on_file_closed);
}

static void abandon(ls_http_exchange *exchange)
{
    ls_http_exchange_end(exchange);
    finish(exchange);
}

static void lend_scrap(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)handle, (void)wanted;
    static char scrap[16 * 1024];
    *buffer = uv_buf_init(scrap, sizeof scrap);
}

static void on_scrap_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    if (size < 0)
        ls_http_exchange_end(LS_OWNER(stream, ls_http_exchange, socket));
}

static void linger(ls_http_exchange *exchange)
{
    uv_stream_t *stream = (uv_stream_t *)&exchange->socket;
    exchange->stage = LS_HTTP_LINGERING;
    exchange->deadline_ms = uv_now(stream->loop) + LS_HTTP_LINGER_MS;
    uv_shutdown(&exchange->shutdown, stream, NULL);
    uv_read_start(stream, lend_scrap, on_scrap_read);
    finish(exchange);
}

static void write_out(ls_http_exchange *exchange);

static void on_piece_read(uv_fs_t *disk)
{
    ls_http_exchange *exchange = LS_OWNER(disk, ls_http_exchange, disk);
    ssize_t size = disk->result;
    uv_fs_req_cleanup(disk);
    if (size <= 0) {
        abandon(exchange);
        return;
    }
    exchange->out.size = (size_t)size;
    exchange->file_left -= (size_t)size;
    write_out(exchange);
}

static void on_written(uv_write_t *write, int status)
{
    ls_http_exchange *exchange = LS_OWNER(write, ls_http_exchange, write);
    if (status < 0 || !exchange->server) {
        abandon(exchange);
    } else if (exchange->file_left == 0) {
        linger(exchange);
    } else {
        unsigned size = (unsigned)LS_MIN(exchange->file_left, FILE_PIECE);
        ls_buffer_clear(&exchange->out);
        uv_buf_t piece = uv_buf_init((char *)ls_buffer_extend(&exchange->out, size), size);
        uv_fs_read(write->handle->loop, &exchange->disk, exchange->file, &piece, 1, -1,
                   on_piece_read);
    }
}

static void write_out(ls_http_exchange *exchange)
{
    uv_buf_t all = {.base = (char *)exchange->out.data, .len = exchange->out.size};
    exchange->deadline_ms = uv_now(exchange->socket.loop) + LS_HTTP_ANSWER_MS;
    if (!exchange->server ||
        uv_write(&exchange->write, (uv_stream_t *)&exchange->socket, &all, 1, on_written) != 0)
        abandon(exchange);
}

void ls_http_answer(ls_http_request *request, int status, const char *type, ls_bytes body)
{
    ls_http_exchange *exchange = exchange_of(request);
    if (type)
        ls_http_add_header(request, "Content-Type", type);
    print_head(exchange, status, body.size);
    if (!exchange->head_only)
        ls_write(&exchange->out, body.data, body.size);
    write_out(exchange);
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

/* The headers so far described the file. */
static void fail_for_file(ls_http_exchange *exchange, ssize_t code)
{
    ls_buffer_clear(&exchange->headers);
    if (code == UV_ENOENT || code == UV_ENOTDIR || code == UV_ENAMETOOLONG)
        ls_http_fail(&exchange->request, 404, "there is no such file");
    else
        ls_http_fail(&exchange->request, 500, "cannot read the file: %s", uv_strerror((int)code));
}

static void on_file_measured(uv_fs_t *disk)
{
    ls_http_exchange *exchange = LS_OWNER(disk, ls_http_exchange, disk);
    ssize_t code = disk->result == 0 && !S_ISREG(disk->statbuf.st_mode) ? UV_ENOENT : disk->result;
    uint64_t size = disk->statbuf.st_size;
    uv_fs_req_cleanup(disk);
    if (code < 0) {
        fail_for_file(exchange, code);
        return;
    }
    exchange->file_left = exchange->head_only ? 0 : size;
    print_head(exchange, 200, size);
    write_out(exchange);
}

static void on_file_opened(uv_fs_t *disk)
{
    ls_http_exchange *exchange = LS_OWNER(disk, ls_http_exchange, disk);
    ssize_t result = disk->result;
    uv_fs_req_cleanup(disk);
    if (result < 0) {
        fail_for_file(exchange, result);
        return;
    }
    exchange->file = (uv_file)result;
    uv_fs_fstat(exchange->socket.loop, disk, exchange->file, on_file_measured);
}

void ls_http_answer_file(ls_http_request *request, const char *type, const char *path)
{
    ls_http_exchange *exchange = exchange_of(request);
    ls_http_add_header(request, "Content-Type", type);
    uv_fs_open(exchange->socket.loop, &exchange->disk, path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK, 0,
               on_file_opened);
}
