/* The real daemon beside the stand-in sidecar, from Ready to Shutdown. */
#include <stdio.h>

#include "fleet/sidecar.h"

static const char token[] = "the-backends-token-for-the-test";

static bool exited;
static uv_process_t process;
static uv_pipe_t log_pipe;
static ls_buffer log_text;

static void on_exited(uv_process_t *handle, int64_t status, int signal)
{
    ck_assert_msg(status == 0 && signal == 0, "%s", ls_buffer_text(&log_text));
    exited = true;
    uv_close((uv_handle_t *)handle, NULL);
    uv_close((uv_handle_t *)&log_pipe, NULL);
}

static void lend(uv_handle_t *handle, size_t wanted, uv_buf_t *buffer)
{
    (void)handle, (void)wanted;
    static char room[4096];
    *buffer = uv_buf_init(room, sizeof room);
}

static void on_logged(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)stream;
    ls_write(&log_text, buffer->base, LS_MAX(size, 0));
}

static void stop_if_running(void)
{
    if (!exited)
        uv_process_kill(&process, SIGKILL);
}

/* Gives the port of its API. */
static uint16_t start_daemon(uint16_t sidecar_port)
{
    char program[1024], port[8];
    snprintf(program, sizeof program, "%s/lockstepd", getenv("LOCKSTEP_BIN"));
    snprintf(port, sizeof port, "%u", sidecar_port);
    setenv("AGONES_SDK_HTTP_PORT", port, 1);
    setenv("LOCKSTEP_BACKEND_TOKEN", token, 1);
    setenv("LOCKSTEP_DATA", ls_test_folder(), 1);
    uv_pipe_init(test_loop(), &log_pipe, false);
    uv_process_options_t options = {
        .file = program,
        .args = (char *[]){program, "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--world=empty",
                           "--log=json", "--max-load=100", NULL},
        .stdio = (uv_stdio_container_t[3]){[2] = {UV_CREATE_PIPE | UV_WRITABLE_PIPE,
                                                  {(uv_stream_t *)&log_pipe}}},
        .stdio_count = 3,
        .exit_cb = on_exited,
    };
    ck_assert_int_eq(uv_spawn(test_loop(), &process, &options), 0);
    atexit(stop_if_running);
    uv_read_start((uv_stream_t *)&log_pipe, lend, on_logged);
    static const char before_port[] = "\"http\":\"127.0.0.1:";
    const char *found;
    RUN_UNTIL((found = strstr(ls_buffer_text(&log_text), before_port)) && strchr(found, '\n'));
    return strtol(found + strlen(before_port), NULL, 10);
}

static cJSON *ask(uint16_t port, const char *method, const char *path, const char *body)
{
    ls_buffer request = {0};
    ls_print(&request,
             "%s %s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n%s", method,
             path, token, strlen(body), body);
    wire client = dial(port);
    say(&client, ls_buffer_bytes(&request));
    ck_assert_contains(hear_out(&client), "HTTP/1.1 20");
    cJSON *answer = cJSON_Parse(strstr(ls_buffer_text(&client.in), "\r\n\r\n"));
    hang_up(&client);
    ls_buffer_free(&request);
    return answer;
}

TEST(a_daemon_is_allocated_gives_back_its_place_and_drains_by_label)
{
    uint16_t port = start_daemon(sidecar_start(0, NULL));
    RUN_UNTIL(sidecar_says("status/state", "Ready"));
    cJSON *server = ask(port, "GET", "/v1/server", "");
    char *described = cJSON_PrintUnformatted(server);
    ck_assert_contains(described, "203.0.113.9:7002");
    ck_assert_uint_eq(strlen(sidecar_at("object_meta/annotations")->child->valuestring), 64);
    ck_assert_contains(described, sidecar_at("object_meta/annotations")->child->valuestring);

    /* As a backend does: it allocates, and then makes the room. */
    sidecar_allocate("match-1");
    cJSON *made =
        ask(port, "POST", "/v1/rooms", "{\"players\":[\"Ann\"],\"idempotency_key\":\"match-1\"}");
    char path[64];
    snprintf(path, sizeof path, "/v1/rooms/%s", cJSON_GetObjectItem(made, "room")->valuestring);
    uint32_t looks = sidecar.looks;
    sidecar_label("any", "change makes it look");
    RUN_UNTIL(sidecar.looks > looks);
    cJSON_Delete(ask(port, "GET", path, ""));
    ck_assert(sidecar_says("status/counters/rooms/count", "1"));

    /* A match that it did not know as its own would be given up only after 30 reports. */
    cJSON_Delete(ask(port, "DELETE", path, ""));
    uint32_t reports = sidecar.health_reports;
    RUN_UNTIL(sidecar_says("status/counters/rooms/count", "0"));
    ck_assert_uint_lt(sidecar.health_reports - reports, 20);

    sidecar_label("lockstep-drain", "true");
    RUN_UNTIL(exited);
    ck_assert(sidecar_says("status/state", "Shutdown"));
    ck_assert_uint_gt(sidecar.health_reports, 1);
    free(described);
    cJSON_Delete(server);
    cJSON_Delete(made);
    finish_loop();
}
