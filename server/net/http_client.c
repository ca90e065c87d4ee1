/* libcurl's multi interface, on libuv. libcurl may not be called from its own callbacks, and ours
 * may make calls or close the client. So each transfer has a timer: it begins when that first
 * fires, and ends when that has closed. */
#include "net/http_client.h"

#include <curl/curl.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct transfer {
    struct transfer *next;
    ls_http_client *client;
    ls_http_call call; /* its text and bytes are the caller's, and not to be read */
    CURL *easy;
    CURLU *url;
    struct curl_slist *headers;
    uv_timer_t timer;
    int status;
    ls_buffer body;
    const char *error; /* or NULL */
    char curl_error[CURL_ERROR_SIZE];
} transfer;

struct ls_http_client {
    uv_timer_t timer; /* libcurl's; first, so that freeing it frees the client */
    CURLM *multi;
    CURLU *url;
    ls_buffer name;
    transfer *transfers;
    bool closed;
};

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void free_client_if_done(ls_http_client *client)
{
    if (!client->closed || client->transfers)
        return;
    curl_multi_cleanup(client->multi);
    curl_url_cleanup(client->url);
    ls_buffer_free(&client->name);
    uv_close((uv_handle_t *)&client->timer, free_handle);
}

static void on_ended(uv_handle_t *handle)
{
    transfer *ended = LS_OWNER(handle, transfer, timer);
    ls_http_client *client = ended->client;
    curl_multi_remove_handle(client->multi, ended->easy);
    curl_easy_cleanup(ended->easy);
    const char *body = ls_buffer_text(&ended->body);
    ls_http_reply reply = {ended->error ? 0 : ended->status,
                           ended->error ? ended->error : "",
                           {(const uint8_t *)body, ended->body.size}};
    if (!client->closed)
        ended->call.done(ended->call.context, &reply);

    transfer **link = &client->transfers;
    while (*link != ended)
        link = &(*link)->next;
    *link = ended->next;
    curl_url_cleanup(ended->url);
    curl_slist_free_all(ended->headers);
    ls_buffer_free(&ended->body);
    free(ended);
    free_client_if_done(client);
}

static bool is_ending(const transfer *which)
{
    return uv_is_closing((const uv_handle_t *)&which->timer);
}

/* Only the first call counts. */
static void end(transfer *which, const char *error)
{
    if (is_ending(which))
        return;
    which->error = error;
    uv_close((uv_handle_t *)&which->timer, on_ended);
}

static void run(ls_http_client *client, curl_socket_t socket, int events)
{
    int left;
    curl_multi_socket_action(client->multi, socket, events, &left);
    for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &left));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        transfer *done = (void *)owner;
        CURLcode code = message->data.result;
        if (code != CURLE_OK)
            end(done, done->curl_error[0] ? done->curl_error : curl_easy_strerror(code));
        else
            end(done, done->status ? NULL : "the answer was cut short");
    }
}

static void on_socket_ready(uv_poll_t *poll, int status, int events)
{
    uv_os_fd_t socket;
    uv_fileno((uv_handle_t *)poll, &socket);
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE; /* either will meet the error */
    run(poll->data, socket,
        (events & UV_READABLE ? CURL_CSELECT_IN : 0) |
            (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *context, void *watcher)
{
    (void)easy;
    ls_http_client *client = context;
    uv_poll_t *poll = watcher;
    if (wanted == CURL_POLL_REMOVE) {
        if (poll)
            uv_close((uv_handle_t *)poll, free_handle);
        return 0;
    }
    if (!poll) {
        poll = ls_alloc(1, sizeof *poll);
        if (uv_poll_init_socket(client->timer.loop, poll, socket) != 0) {
            free(poll);
            return 0; /* the transfer times out */
        }
        poll->data = client;
        curl_multi_assign(client->multi, socket, poll);
    }
    uv_poll_start(poll,
                  (wanted & CURL_POLL_IN ? UV_READABLE : 0) |
                      (wanted & CURL_POLL_OUT ? UV_WRITABLE : 0),
                  on_socket_ready);
    return 0;
}

static void on_curl_timer(uv_timer_t *timer)
{
    run(LS_OWNER(timer, ls_http_client, timer), CURL_SOCKET_TIMEOUT, 0);
}

static int set_curl_timer(CURLM *multi, long wait_ms, void *context)
{
    (void)multi;
    ls_http_client *client = context;
    if (wait_ms < 0)
        uv_timer_stop(&client->timer);
    else /* a chain of timers of 0 would keep libuv from its sockets */
        uv_timer_start(&client->timer, on_curl_timer, (uint64_t)LS_MAX(wait_ms, 1), 0);
    return 0;
}

static bool is_stream(const transfer *which)
{
    return which->call.line && which->status == 200;
}

static size_t on_header(char *line, size_t one, size_t size, void *context)
{
    (void)one;
    transfer *which = context;
    long status = 0;
    curl_easy_getinfo(which->easy, CURLINFO_RESPONSE_CODE, &status);
    bool is_last = line[0] == '\r' || line[0] == '\n';
    if (!is_last || status < 200)
        return size;
    which->status = (int)status;
    if (which->call.max_reply == 0)
        end(which, NULL);
    else if (is_stream(which))
        uv_timer_stop(&which->timer);
    return size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context)
{
    (void)one;
    transfer *which = context;
    for (size_t at = 0; at < size && !is_ending(which);) {
        const char *line_end = is_stream(which) ? memchr(data + at, '\n', size - at) : NULL;
        size_t length = line_end ? (size_t)(line_end - data) - at : size - at;
        if (which->body.size + length > which->call.max_reply) {
            end(which, "the answer is too long");
            break;
        }
        ls_write(&which->body, data + at, length);
        at += length + 1;
        if (line_end) {
            const char *line = ls_buffer_text(&which->body);
            which->call.line(which->call.context,
                             (ls_bytes){(const uint8_t *)line, which->body.size});
            ls_buffer_clear(&which->body);
        }
    }
    return is_ending(which) ? 0 : size;
}

static void on_deadline(uv_timer_t *timer)
{
    end(LS_OWNER(timer, transfer, timer), "no answer in time");
}

static void on_start(uv_timer_t *timer)
{
    transfer *which = LS_OWNER(timer, transfer, timer);
    uv_timer_start(timer, on_deadline, which->call.timeout_ms, 0);
    CURLMcode code = curl_multi_add_handle(which->client->multi, which->easy);
    if (code != CURLM_OK)
        end(which, curl_multi_strerror(code));
}

static void append_path(CURLU *url, const char *more)
{
    char *base;
    if (!more || curl_url_get(url, CURLUPART_PATH, &base, 0) != CURLUE_OK)
        return;
    size_t length = strlen(base);
    ls_buffer path = {0};
    ls_print(&path, "%.*s%s", (int)length - (base[length - 1] == '/'), base, more);
    curl_url_set(url, CURLUPART_PATH, ls_buffer_text(&path), 0);
    ls_buffer_free(&path);
    curl_free(base);
}

static struct curl_slist *headers_of(const ls_http_call *call)
{
    struct curl_slist *headers = curl_slist_append(NULL, "Expect:"); /* send the body unasked */
    if (call->json.size > 0)
        headers = curl_slist_append(headers, "Content-Type: application/json");
    if (call->token) {
        ls_buffer line = {0};
        ls_print(&line, "Authorization: Bearer ");
        ls_print_plain(&line, ls_bytes_of_text(call->token), false);
        headers = curl_slist_append(headers, ls_buffer_text(&line));
        ls_buffer_free(&line);
    }
    return headers;
}

static void set_connection_options(CURL *easy)
{
    curl_easy_setopt(easy, CURLOPT_USERAGENT, "lockstep/" LS_VERSION);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    /* Or it takes $http_proxy, even for loopback. */
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    /* If a reused connection fails, it sends the request again, and a PATCH may count twice. */
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    /* Of a folder it reads only the authority that it needs. The system's bundle would be parsed
     * whole, on the loop, for each connection. */
    const char *folder = getenv("SSL_CERT_DIR");
    curl_easy_setopt(easy, CURLOPT_CAINFO, getenv("SSL_CERT_FILE"));
    curl_easy_setopt(easy, CURLOPT_CAPATH, folder ? folder : "/etc/ssl/certs");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Or ending a transfer waits for the thread that is looking its name up. */
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
}

void ls_http_client_call(ls_http_client *client, const ls_http_call *call)
{
    CURL *easy = curl_easy_init();
    transfer *made = ls_alloc(1, sizeof *made);
    *made = (transfer){client->transfers,         client,          *call, easy,
                       curl_url_dup(client->url), headers_of(call)};
    client->transfers = made;
    append_path(made->url, call->path);
    set_connection_options(easy);
    curl_easy_setopt(easy, CURLOPT_CURLU, made->url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, call->method);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, made->headers);
    if (call->json.size > 0) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->json.size);
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, call->json.data);
    }
    curl_easy_setopt(easy, CURLOPT_PRIVATE, made);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, made->curl_error);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, made);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, made);
    uv_timer_init(client->timer.loop, &made->timer);
    uv_timer_start(&made->timer, on_start, 0, 0);
}

/* No error repeats the URL, which may hold a secret. */
static bool parse_url(const char *text, CURLU *url, ls_buffer *name, ls_error *error)
{
    if (!curl_strnequal(text, "http://", 7) && !curl_strnequal(text, "https://", 8))
        return LS_FAIL(error, "the URL must begin with http:// or https://");
    char *host = NULL, *port = NULL;
    CURLUcode code = curl_url_set(url, CURLUPART_URL, text, 0);
    if (code == CURLUE_OK)
        code = curl_url_get(url, CURLUPART_HOST, &host, 0);
    if (code == CURLUE_OK)
        code = curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT);
    if (code == CURLUE_OK)
        ls_print(name, "%s:%s%c", host, port, '\0');
    curl_free(host);
    curl_free(port);
    return code == CURLUE_OK || LS_FAIL(error, "the URL is not http[s]://HOST[:PORT][/PATH]: %s",
                                        curl_url_strerror(code));
}

ls_http_client *ls_http_client_new(uv_loop_t *loop, const char *url, ls_error *error)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    ls_http_client *client = ls_alloc(1, sizeof *client);
    client->url = curl_url();
    if (!parse_url(url, client->url, &client->name, error)) {
        curl_url_cleanup(client->url);
        free(client);
        return NULL;
    }
    uv_timer_init(loop, &client->timer);
    client->multi = curl_multi_init();
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    return client;
}

void ls_http_client_close(ls_http_client *client)
{
    if (!client)
        return;
    client->closed = true;
    for (transfer *each = client->transfers; each; each = each->next)
        end(each, NULL);
    free_client_if_done(client);
}

const char *ls_http_client_name(const ls_http_client *client)
{
    return (const char *)client->name.data;
}
