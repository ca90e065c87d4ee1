#include "console/remote.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "command/console.h"
#include "command/words.h"
#include "document/lenient.h"

enum { TIMEOUT_MS = 35000, MAX_ANSWER = 64 * 1024 * 1024 };

typedef struct answer {
    bool came;
    int status;
    cJSON *json;
    const char *remark;
    ls_error error;
} answer;

bool ls_remote_open(ls_remote_console *remote, const char *address, const char *token,
                    ls_error *error)
{
    *remote = (ls_remote_console){.token = token, .seat = -1};
    signal(SIGPIPE, SIG_IGN);
    uv_loop_init(&remote->loop);
    ls_buffer url = {0};
    ls_print(&url, "%s%s", strstr(address, "://") ? "" : "http://", address);
    remote->client = ls_http_client_new(&remote->loop, ls_buffer_text(&url), error);
    ls_buffer_free(&url);
    if (!remote->client)
        ls_remote_close(remote);
    return remote->client != NULL;
}

void ls_remote_close(ls_remote_console *remote)
{
    ls_http_client_close(remote->client);
    uv_run(&remote->loop, UV_RUN_DEFAULT);
    uv_loop_close(&remote->loop);
    ls_words_free(&remote->names);
    cJSON_Delete(remote->help);
}

static void on_reply(void *context, const ls_http_reply *reply)
{
    answer *got = context;
    got->came = true;
    got->status = reply->status;
    got->json = cJSON_ParseWithLength((const char *)reply->body.data, reply->body.size);
    got->remark = ls_answer_remark(reply->body);
    if (reply->status == 0)
        ls_error_set(&got->error, "%s; is a server running there? --http names another",
                     reply->error);
    else if (!cJSON_IsBool(ls_get_item(got->json, "ok")))
        ls_error_set(&got->error, "its answer (status %d) is not lockstepd's; check --http",
                     reply->status);
    else if (reply->status == 401 || reply->status == 403)
        ls_error_set(&got->error,
                     "it refuses the token; set LOCKSTEP_ADMIN_TOKEN, or give the server's --data");
}

/* Complains, and gives no JSON, unless a console answered. */
static answer ask(ls_remote_console *remote, ls_bytes line)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_text(&json, "command", line);
    if (remote->room[0])
        ls_json_string(&json, "room", remote->room);
    if (remote->seat >= 0)
        ls_json_integer(&json, "seat", remote->seat);
    ls_json_end_object(&json);

    answer got = {0};
    uv_update_time(&remote->loop); /* it stood still at the prompt */
    ls_http_client_call(remote->client, &(ls_http_call){.method = "POST",
                                                        .path = "/v1/command",
                                                        .token = remote->token,
                                                        .json = ls_buffer_bytes(&json),
                                                        .timeout_ms = TIMEOUT_MS,
                                                        .max_reply = MAX_ANSWER,
                                                        .done = on_reply,
                                                        .context = &got});
    ls_buffer_free(&json);
    while (!got.came)
        uv_run(&remote->loop, UV_RUN_ONCE);
    if (got.error.text[0]) {
        ls_complain("%s: %s", ls_http_client_name(remote->client), got.error.text);
        cJSON_Delete(got.json);
        got.json = NULL;
    }
    return got;
}

/* What a server sends is text, whatever it holds. */
static void print_plain(FILE *to, const char *text)
{
    ls_buffer out = {0};
    ls_print_plain(&out, ls_bytes_of_text(text), true);
    if (out.size > 0 && out.data[out.size - 1] != '\n')
        ls_write_u8(&out, '\n');
    fputs(ls_buffer_text(&out), to);
    fflush(to);
    ls_buffer_free(&out);
}

static void follow_selection(ls_remote_console *remote, const ls_typed *line, const answer *got)
{
    if (got->status == 404 && remote->room[0]) {
        ls_complain("room %s has ended, and is no longer selected", remote->room);
        remote->room[0] = '\0';
        remote->seat = -1;
    } else if (ls_typed_spells(line, "use") && *ls_get_string(got->json, "room")) {
        ls_text_copy(remote->room, sizeof remote->room, ls_get_string(got->json, "room"));
        remote->seat = ls_get_int(got->json, "seat", -1);
    }
}

bool ls_remote_run(ls_remote_console *remote, ls_bytes text)
{
    ls_typed line;
    ls_error error;
    if (!ls_typed_split(text, &line, &error)) {
        ls_complain("%s", error.text);
        return false;
    }
    if (line.count == 0)
        return true;
    answer got = ask(remote, text);
    if (!got.json)
        return false;
    bool ok = ls_get_bool(got.json, "ok");
    print_plain(ok ? stdout : stderr, ls_get_string(got.json, ok ? "text" : "error"));
    fputs(got.remark, stderr);
    follow_selection(remote, &line, &got);
    cJSON_Delete(got.json);
    return ok;
}

bool ls_remote_learn_names(ls_remote_console *remote)
{
    remote->help = ask(remote, ls_bytes_of_text("help")).json;
    for (const cJSON *row = ls_get_first(remote->help, "commands"); row; row = row->next) {
        const char *names[] = {ls_get_string(row, "name"), ls_get_string(row, "alias")};
        for (size_t i = 0; i < 2; i++)
            if (*names[i] && ls_text_is_plain(names[i]))
                ls_words_add(&remote->names, names[i]);
    }
    return remote->help != NULL;
}
