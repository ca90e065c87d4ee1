#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "bots/trial.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

enum { PATIENCE_MS = 60000, MAX_ANSWER = 1 << 20, READ_BYTES = 65536 };

pid_t ls_fork_dependant(void)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(LS_EXIT_FAILED);
    return child;
}

/* The daemon says in plain text why it cannot start. */
static void take_log_line(ls_trial *trial, const char *line)
{
    cJSON *event = cJSON_ParseWithOpts(line, NULL, true);
    const char *name = ls_get_string(event, "event");
    if (!event)
        ls_complain("lockstepd: %s", line);
    if (event && !cJSON_HasObjectItem(trial->events, name))
        cJSON_AddItemToObject(trial->events, name, event);
    else
        cJSON_Delete(event);
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    static char storage[READ_BYTES];
    (void)handle, (void)suggested;
    *buffer = uv_buf_init(storage, sizeof storage);
}

static void on_log(uv_stream_t *log, ssize_t size, const uv_buf_t *buffer)
{
    ls_trial *trial = log->data;
    if (size < 0) {
        ls_error_set(&trial->trouble, "lockstepd has stopped");
        uv_read_stop(log);
        return;
    }
    ls_buffer *unread = &trial->unread;
    ls_write(unread, buffer->base, (size_t)size);
    for (uint8_t *end; unread->size > 0 && (end = memchr(unread->data, '\n', unread->size));) {
        *end = '\0';
        take_log_line(trial, (const char *)unread->data);
        ls_buffer_consume(unread, (size_t)(end - unread->data) + 1);
    }
}

/* The user's own settings are for their own server. */
static void add_neutral_variables(ls_words *variables)
{
    for (char **each = environ; *each; each++)
        if (strncmp(*each, "LOCKSTEP_", 9) != 0 && strncmp(*each, "AGONES_", 7) != 0)
            ls_words_add(variables, *each);
    ls_words_add(variables, NULL);
}

static void become_daemon(const ls_words *words, const ls_words *variables, int log)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    setpgid(0, 0); /* Ctrl-C is for the trial, which lets the bots leave first */
    execve(words->at[0], (char *const *)words->at, (char *const *)variables->at);
    dprintf(STDERR_FILENO, "%s: %s\n", words->at[0], strerror(errno));
    _exit(LS_EXIT_FAILED);
}

static bool spawn(ls_trial *trial, ls_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return LS_FAIL(error, "cannot make a pipe: %s", strerror(errno));
    ls_path program = ls_shipped_program("lockstepd");
    const char *common[] = {
        program.text, "--data", trial->folder.text, "--game",     trial->game.text, "--listen",
        trial->udp,   "--http", trial->http,        "--log=json", "--max-load=100",
    };
    ls_words words = {0}, variables = {0};
    for (size_t i = 0; i < LS_COUNT(common); i++)
        ls_words_add(&words, common[i]);
    for (const char *const *flag = trial->flags; *flag; flag++)
        ls_words_add(&words, *flag);
    ls_words_add(&words, NULL);
    add_neutral_variables(&variables);

    trial->daemon = ls_fork_dependant();
    if (trial->daemon == 0)
        become_daemon(&words, &variables, ends[1]);
    if (trial->daemon < 0)
        ls_error_set(error, "cannot start lockstepd: %s", strerror(errno));
    ls_words_free(&words);
    ls_words_free(&variables);
    close(ends[1]);
    uv_pipe_open(&trial->log, ends[0]);
    uv_read_start((uv_stream_t *)&trial->log, lend_buffer, on_log);
    return trial->daemon > 0;
}

static bool make_folder(ls_trial *trial, ls_error *error)
{
    const char *parent = getenv("TMPDIR");
    ls_path path;
    snprintf(path.text, sizeof path.text, "%s/lockstep-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!mkdtemp(path.text))
        return LS_FAIL(error, "cannot make %s: %s; set TMPDIR", path.text, strerror(errno));
    trial->folder = path;
    return true;
}

static bool load_content(ls_trial *trial, ls_error *error)
{
    if (!ls_chosen_game_open(&trial->chosen, &(ls_game_choice){trial->game.text}, error))
        return false;
    trial->content = ls_game_content_aloud(trial->chosen.game, &(ls_words){0});
    return trial->content || LS_FAIL(error, "the shipped content does not load");
}

static bool reach_api(ls_trial *trial, ls_error *error)
{
    const cJSON *listening = ls_trial_event(trial, "listening", error);
    if (!listening)
        return false;
    trial->udp = ls_get_string(listening, "udp");
    trial->http = ls_get_string(listening, "http");

    ls_buffer text = {0};
    ls_print(&text, "%s/admin.token", trial->folder.text);
    if (ls_token_read(NULL, ls_buffer_text(&text), &trial->token, error)) {
        ls_buffer_clear(&text);
        ls_print(&text, "http://%s", trial->http);
        trial->api = ls_http_client_new(&trial->loop, ls_buffer_text(&text), error);
    }
    ls_buffer_free(&text);
    return trial->api != NULL;
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    ((ls_trial *)signal->data)->interrupted = true;
}

bool ls_trial_open(ls_trial *trial, const char *game, const char *const *flags, ls_error *error)
{
    static const char any_port[] = "127.0.0.1:0";
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    *trial = (ls_trial){
        .udp = any_port, .http = any_port, .flags = flags, .events = cJSON_CreateObject()};
    ls_text_copy(trial->game.text, sizeof trial->game.text, game);
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&trial->loop);
    uv_timer_init(&trial->loop, &trial->timer);
    uv_pipe_init(&trial->loop, &trial->log, 0);
    trial->log.data = trial;
    for (size_t i = 0; i < LS_COUNT(signals); i++) {
        uv_signal_init(&trial->loop, &trial->signals[i]);
        trial->signals[i].data = trial;
        uv_signal_start(&trial->signals[i], on_signal, signals[i]);
    }
    return make_folder(trial, error) && spawn(trial, error) && load_content(trial, error) &&
           reach_api(trial, error);
}

static void kill_daemon(ls_trial *trial)
{
    if (trial->daemon > 0 && kill(trial->daemon, SIGKILL) == 0)
        waitpid(trial->daemon, NULL, 0);
    trial->daemon = 0;
}

bool ls_trial_restart(ls_trial *trial, ls_error *error)
{
    kill_daemon(trial);
    uv_close((uv_handle_t *)&trial->log, NULL);
    uv_run(&trial->loop, UV_RUN_NOWAIT); /* which finishes closing it */
    uv_pipe_init(&trial->loop, &trial->log, 0);
    ls_buffer_clear(&trial->unread);
    return spawn(trial, error);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

/* Nothing of the daemon's is kept, so it is given no time to put its affairs in order. */
void ls_trial_close(ls_trial *trial)
{
    for (uint32_t i = 0; i < trial->group_count; i++)
        ls_bot_group_stop(trial->groups[i]);
    kill_daemon(trial);
    if (trial->folder.text[0])
        nftw(trial->folder.text, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

    ls_http_client_close(trial->api);
    for (size_t i = 0; i < LS_COUNT(trial->signals); i++)
        uv_close((uv_handle_t *)&trial->signals[i], NULL);
    uv_close((uv_handle_t *)&trial->timer, NULL);
    uv_close((uv_handle_t *)&trial->log, NULL);
    uv_run(&trial->loop, UV_RUN_DEFAULT);
    uv_loop_close(&trial->loop);

    for (uint32_t i = 0; i < trial->group_count; i++)
        ls_bot_group_free(trial->groups[i]);
    ls_content_release(trial->content);
    ls_chosen_game_close(&trial->chosen);
    cJSON_Delete(trial->events);
    ls_buffer_free(&trial->unread);
}

ls_bot_group *ls_trial_add_bots(ls_trial *trial, const ls_bot_group_config *config, ls_error *error)
{
    assert(trial->group_count < LS_TRIAL_GROUPS);
    ls_bot_group_config whole = *config;
    whole.plan.server = trial->udp;
    whole.plan.content = trial->content;
    ls_bot_group *group = ls_bot_group_start(&trial->loop, &whole, error);
    if (group)
        trial->groups[trial->group_count++] = group;
    return group;
}

static bool all_is_well(const ls_trial *trial, ls_error *error)
{
    if (trial->interrupted)
        return LS_FAIL(error, "interrupted");
    if (trial->trouble.text[0])
        return LS_FAIL(error, "%s", trial->trouble.text);
    for (uint32_t i = 0; i < trial->group_count && !trial->tolerant; i++)
        if (ls_bot_group_stats(trial->groups[i])->failures > 0)
            return LS_FAIL(error, "%s", ls_bot_group_stats(trial->groups[i])->last_failure.text);
    return true;
}

static void on_time_up(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void start_timer(ls_trial *trial, uint64_t time_ms)
{
    uv_update_time(&trial->loop);
    uv_timer_start(&trial->timer, on_time_up, time_ms, 0);
}

bool ls_trial_until(ls_trial *trial, bool (*done)(void *context), void *context, const char *what,
                    ls_error *error)
{
    start_timer(trial, PATIENCE_MS);
    while (all_is_well(trial, error)) {
        if (done(context))
            return true;
        if (!uv_is_active((uv_handle_t *)&trial->timer))
            return LS_FAIL(error, "gave up waiting for %s", what);
        uv_run(&trial->loop, UV_RUN_ONCE);
    }
    return false;
}

bool ls_trial_pass(ls_trial *trial, uint64_t time_ms, ls_error *error)
{
    start_timer(trial, time_ms);
    while (all_is_well(trial, error)) {
        if (!uv_is_active((uv_handle_t *)&trial->timer))
            return true;
        uv_run(&trial->loop, UV_RUN_ONCE);
    }
    return false;
}

typedef struct event_wait {
    const cJSON *events;
    const char *name;
} event_wait;

static bool has_event(void *context)
{
    const event_wait *wait = context;
    return cJSON_HasObjectItem(wait->events, wait->name);
}

const cJSON *ls_trial_event(ls_trial *trial, const char *name, ls_error *error)
{
    if (!ls_trial_until(trial, has_event, &(event_wait){trial->events, name}, name, error))
        return NULL;
    return ls_get_item(trial->events, name);
}

typedef struct call_wait {
    bool came;
    int status;
    ls_buffer *body;
} call_wait;

static void on_reply(void *context, const ls_http_reply *reply)
{
    call_wait *wait = context;
    ls_bytes body = reply->status ? reply->body : ls_bytes_of_text(reply->error);
    ls_write(wait->body, body.data, body.size);
    wait->status = reply->status;
    wait->came = true;
}

static bool has_reply(void *context)
{
    return ((const call_wait *)context)->came;
}

bool ls_trial_call(ls_trial *trial, const char *path, const char *json, ls_buffer *answer,
                   ls_error *error)
{
    call_wait wait = {.body = answer};
    ls_http_client_call(trial->api, &(ls_http_call){
                                        .method = json ? "POST" : "GET",
                                        .path = path,
                                        .token = trial->token.text,
                                        .json = ls_bytes_of_text(json ? json : ""),
                                        .timeout_ms = PATIENCE_MS,
                                        .max_reply = MAX_ANSWER,
                                        .done = on_reply,
                                        .context = &wait,
                                    });
    if (ls_trial_until(trial, has_reply, &wait, path, error))
        return wait.status / 100 == 2 || LS_FAIL(error, "%s: %s", path, ls_buffer_text(answer));
    /* The call must not outlive `wait`. */
    ls_http_client_close(trial->api);
    trial->api = NULL;
    return false;
}
