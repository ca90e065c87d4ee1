#include "admin/results.h"

#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

enum { RESULTS_A_PAGE = 50 };

#define ENDINGS "finished|closed|abandoned|failed"

/* Each leaves its value alone if the query lacks `name`, or leaves it empty as a form would. */
static bool read_name(ls_http_request *request, const char *name, char *value, size_t capacity,
                      ls_error *error)
{
    const char *text = ls_http_query(request, name);
    if (!text || !text[0])
        return true;
    ls_text_copy(value, capacity, text);
    return ls_name_check(name, text, capacity, error);
}

static bool read_number(ls_http_request *request, const char *name, int64_t min, int64_t max,
                        int64_t *value, ls_error *error)
{
    const char *text = ls_http_query(request, name);
    return !text || !text[0] || ls_parse_integer(text, min, max, value) ||
           LS_FAIL(error, "%s must be a whole number from %lld to %lld", name, (long long)min,
                   (long long)max);
}

static bool read_query(ls_http_request *request, ls_result_query *query, ls_error *error)
{
    const int64_t last_s = INT64_C(1) << 35; /* far off, and yet refuses milliseconds */
    int64_t limit = RESULTS_A_PAGE, until_s = last_s;
    if (!read_name(request, "player", query->player, sizeof query->player, error) ||
        !read_name(request, "world", query->world, sizeof query->world, error) ||
        !read_name(request, "ending", query->ending, sizeof query->ending, error) ||
        !read_number(request, "since_s", 0, last_s, &query->since_s, error) ||
        !read_number(request, "until_s", 0, last_s, &until_s, error) ||
        !read_number(request, "limit", 1, LS_MAX_RESULTS_A_PAGE, &limit, error))
        return false;
    if (query->ending[0] && ls_find_word(ENDINGS, query->ending, false) < 0)
        return LS_FAIL(error, "ending must be one of " ENDINGS);
    query->limit = (uint32_t)limit;
    query->before = (ls_result_cursor){INT64_MAX};
    const char *cursor = ls_http_query(request, "cursor");
    if (cursor && cursor[0] && !ls_result_cursor_parse(cursor, &query->before))
        return LS_FAIL(error, "cursor must be the `next` of an earlier answer");
    if (query->before.ended_s >= until_s)
        query->before = (ls_result_cursor){until_s};
    return true;
}

static void send_results(void *request, const ls_row *row)
{
    if (row->error)
        ls_http_fail(request, 503, "%s", row->error);
    else
        ls_http_answer(request, 200, "application/json", row->value);
}

void ls_get_results(const ls_api_call *call)
{
    ls_result_query query = {0};
    ls_error error;
    if (!read_query(call->request, &query, &error))
        ls_http_fail(call->request, 400, "%s", error.text);
    else if (ls_api_may_query(call))
        ls_database_find_results(ls_daemon_database(call->daemon), &query, send_results,
                                 call->request);
}

/* A request for what one match has left. */
typedef struct match_request {
    ls_daemon *daemon;
    ls_http_request *request;
    char room[LS_ROOM_ID_BYTES];
    bool for_replay;
} match_request;

static void answer_missing(ls_http_request *request, const char *room, const char *code,
                           const char *words)
{
    ls_error why;
    ls_error_set(&why, "room %s %s", room, words);
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_bool(&json, "ok", false);
    ls_json_string(&json, "error", why.text);
    ls_json_string(&json, "code", code);
    ls_api_answer(request, 404, &json);
}

static void send_result(void *context, const ls_row *row)
{
    match_request *asked = context;
    if (row->error)
        ls_http_fail(asked->request, 503, "%s", row->error);
    else if (row->found && asked->for_replay)
        answer_missing(asked->request, asked->room, "no_replay", "has its result, but no replay");
    else if (row->found)
        ls_http_answer(asked->request, 200, "application/json", row->value);
    else if (row->awaited || ls_daemon_awaits_result(asked->daemon, asked->room))
        answer_missing(asked->request, asked->room, "no_result_yet", "has no result yet");
    else
        answer_missing(asked->request, asked->room, "unknown_room", "is unknown");
    free(asked);
}

static void look_up_result(match_request *asked)
{
    ls_database_get_result(ls_daemon_database(asked->daemon), asked->room, send_result, asked);
}

static void send_replay(void *context, const ls_row *row)
{
    match_request *asked = context;
    if (row->error) {
        send_result(asked, row);
    } else if (row->found) {
        ls_http_answer_file(
            asked->request, "application/octet-stream",
            ls_folder_file(ls_daemon_folder(asked->daemon), "replays/%s.lsr", asked->room).text);
        free(asked);
    } else {
        look_up_result(asked);
    }
}

static void on_ended(void *context)
{
    match_request *asked = context;
    if (asked->for_replay)
        ls_daemon_fetch_replay(asked->daemon, asked->room, send_replay, asked);
    else
        look_up_result(asked);
}

/* Players see a match end a moment before it is stored, and their backend asks at once. */
static void answer_once_stored(const ls_api_call *call, bool for_replay)
{
    const ls_room *room = ls_lobby_find(ls_daemon_lobby(call->daemon), call->id);
    if (room && ls_room_info_of(room)->phase < LS_ROOM_ENDING) {
        answer_missing(call->request, call->id, "no_result_yet", "has not ended yet");
        return;
    }
    if (!ls_api_may_query(call))
        return;
    match_request *asked = ls_alloc(1, sizeof *asked);
    *asked = (match_request){call->daemon, call->request, .for_replay = for_replay};
    ls_text_copy(asked->room, sizeof asked->room, call->id);
    ls_daemon_await_end(call->daemon, call->id, on_ended, asked);
}

void ls_get_result(const ls_api_call *call)
{
    answer_once_stored(call, false);
}

void ls_get_replay(const ls_api_call *call)
{
    answer_once_stored(call, true);
}
