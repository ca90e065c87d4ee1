#include <cJSON.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "command/console.h"
#include "command/words.h"
#include "support/test.h"

typedef struct host {
    bool no_room;
    char submitted[LS_MAX_EVENT_BYTES + 1];
} host;

static bool echo(const ls_call *call)
{
    for (uint32_t i = 0; i < call->argc; i++)
        ls_print(call->text, "<%s>", call->argv[i]);
    ls_json_integer(call->json, "argc", call->argc);
    return true;
}

static bool count(const ls_call *call)
{
    int64_t number;
    ls_json_bool(call->json, "begun", true);
    return ls_call_integer(call, 0, "N", 1, 9, &number);
}

static bool send(const void *match, const ls_game_call *call)
{
    ls_sink_print(call->event, "%s", call->argv[0]);
    ls_sink_print(call->text, "%s, seat %u\n", (const char *)match, call->seat);
    return true;
}

static bool pretty(const void *match, const ls_game_call *call)
{
    (void)match;
    ls_sink_print(call->json, "%s", call->argc ? call->argv[0] : " {\n\t\"rows\": [1]\n}\n");
    return true;
}

static const ls_command host_rows[] = {
    {"say", NULL, "[WORD]...", "Echo", echo},     {"say twice", "s2", "A B", "Echo two", echo},
    {"tp", NULL, "X Y [FACING]", "Go", echo},     {"press", NULL, "BUTTON...", "Press", echo},
    {"count", NULL, "N", "Take a number", count}, {"show rooms", NULL, "", "List them", echo},
};
static const ls_game_command game_rows[] = {
    {"create interact", "ci", "ID", "Place it", send},
    {"show list", NULL, "[JSON]", "List it", pretty},
};
static const ls_game game = {.commands = game_rows, .command_count = LS_COUNT(game_rows)};
static host the_host;

static bool run_game(const ls_call *call, uint32_t index)
{
    host *self = call->host;
    if (self->no_room)
        return ls_call_fail(call, "no room");
    ls_command_output output = {0};
    ls_game_call use = {3,
                        call->argc,
                        call->argv,
                        ls_buffer_sink(&output.text),
                        ls_buffer_sink(&output.json),
                        ls_buffer_sink(&output.event)};
    bool ok = ls_call_adopt(call, game_rows[index].run("the match", &use), &output);
    if (ok)
        ls_text_copy(self->submitted, sizeof self->submitted, ls_buffer_text(&output.event));
    ls_command_output_free(&output);
    return ok;
}

static const ls_console console = {&the_host, host_rows, LS_COUNT(host_rows), &game, run_game};
static ls_answer answer;

static const char *run(const char *line)
{
    ls_console_run(&console, ls_bytes_of_text(line), &answer);
    return ls_buffer_text(&answer.text);
}

static const struct {
    const char *line;
    bool ok;
    const char *text;
} lines[] = {
    {"  SAY \t One  two\r\n", true, "<One><two>\n"},
    {"\xef\xbb\xbfsay\u3000a\u00a0b", true, "<a><b>\n"},
    {"say a#b # c", true, "<a>\n"},
    {"say \"a #b\" \"\"", true, "<a #b><>\n"},
    {"say \"a", false, "a quote is not closed; end the word with another \"\n"},
    {"say \x1b[2J", true, "<\\x1b[2J>\n"},
    {"say  Twice a b", true, "<a><b>\n"},
    {"S2 a b", true, "<a><b>\n"},
    {"tp 1", false, "wrong number of arguments; use: tp X Y [FACING]\n"},
    {"tp 1 2", true, "<1><2>\n"},
    {"tp 1 2 3", true, "<1><2><3>\n"},
    {"tp 1 2 3 4", false, "wrong number of arguments; use: tp X Y [FACING]\n"},
    {"press", false, "wrong number of arguments; use: press BUTTON...\n"},
    {"press a b c", true, "<a><b><c>\n"},
    {"show rooms now", false, "wrong number of arguments; use: show rooms\n"},
    {"count 10", false, "N is '10'; use a whole number from 1 to 9\n"},
    {"cuont 1", false, "no command 'cuont 1'; try 'count'\n"},
    {"create interakt 7", false, "no command 'create interakt 7'; try 'create interact'\n"},
    {"show", false, "no command 'show'; try 'show rooms', 'show list'\n"},
    {"xyzzyplugh", false, "no command 'xyzzyplugh'; try 'help'\n"},
    {"help cuont", false, "no command 'cuont'; try 'count'\n"},
    {"help CI", true, "create interact ID (ci)                 Place it\n"},
    {"show list 7", false, "the game's answer is no JSON object; mend its command\n"},
};

TEST_EACH(a_line_gets_its_answer, LS_COUNT(lines))
{
    ck_assert_str_eq(run(lines[_i].line), lines[_i].text);
    ck_assert_int_eq(answer.ok, lines[_i].ok);
    ck_assert(!answer.blank);
}

TEST(a_comment_is_no_command)
{
    ck_assert_str_eq(run("  # say \""), "");
    ck_assert(answer.ok && answer.blank);
}

TEST(json_is_one_line_with_ok_or_error)
{
    run("say a");
    ck_assert_str_eq(ls_buffer_text(&answer.json), "{\"ok\":true,\"text\":\"<a>\",\"argc\":1}\n");
    run("show list");
    ck_assert_str_eq(ls_buffer_text(&answer.json), "{\"ok\":true,\"rows\": [1] }\n");
    run("show list {}");
    ck_assert_str_eq(ls_buffer_text(&answer.json), "{\"ok\":true}\n");
    run("count x");
    ck_assert_str_eq(ls_buffer_text(&answer.json),
                     "{\"ok\":false,\"error\":\"N is 'x'; use a whole number from 1 to 9\"}\n");
}

static bool answer_late(const ls_call *call)
{
    ls_command_output output = {0};
    ls_print(&output.text, "late\x1b");
    ls_print(&output.json, "{\"n\":1}");
    bool ok = ls_call_adopt(call, *(bool *)call->host, &output);
    ls_command_output_free(&output);
    return ok;
}

TEST(an_answer_that_comes_later_has_the_same_form)
{
    run("");
    ls_answer_with(&answer, answer_late, &(bool){true});
    ck_assert(answer.ok && !answer.blank);
    ck_assert_str_eq(ls_buffer_text(&answer.text), "late\\x1b\n");
    ck_assert_str_eq(ls_buffer_text(&answer.json),
                     "{\"ok\":true,\"text\":\"late\\\\x1b\",\"n\":1}\n");
    ls_answer_with(&answer, answer_late, &(bool){false});
    ck_assert_str_eq(ls_buffer_text(&answer.json), "{\"ok\":false,\"error\":\"late\\\\x1b\"}\n");
}

TEST(a_game_command_is_run_by_the_host)
{
    ck_assert_str_eq(run("ci 1007"), "the match, seat 3\n");
    ck_assert_str_eq(the_host.submitted, "1007");
    the_host.no_room = true;
    ck_assert_str_eq(run("ci 1"), "no room\n");
    ck_assert(!answer.ok);
}

TEST(limits_are_refusals)
{
    char line[LS_MAX_LINE_BYTES + 2] = "ci ";
    memset(line + 3, '7', LS_MAX_EVENT_BYTES + 1);
    ck_assert_contains(run(line), "over 128 bytes");
    ck_assert_str_eq(the_host.submitted, "");
    memset(line + 3, '7', LS_MAX_LINE_BYTES - 2);
    ck_assert_contains(run(line), "at most 1024 bytes");
    memset(line, 0, sizeof line);
    for (int i = 0; i <= LS_MAX_LINE_WORDS; i++)
        memcpy(line + 2 * i, "a ", 3);
    ck_assert_contains(run(line), "at most 48");
}

TEST(completion_offers_whole_names)
{
    ls_words names = {0};
    ls_console_complete(&console, " SHOW  l", &names);
    ck_assert_uint_eq(names.count, 1);
    ls_console_complete(&console, "say ", &names);
    ck_assert_uint_eq(names.count, 2);
    ck_assert_str_eq(names.at[0], "show list");
    ck_assert_str_eq(names.at[1], "say twice");
    ls_console_complete(&console, "", &names);
    ck_assert_uint_eq(names.count, 2 + 11);
    ls_words_free(&names);
}

TEST(any_bytes_give_one_line_of_json)
{
    static const char pieces[][8] = {"say ", "help ", "ci ", "\"", "#", " ",
                                     "\n",   "\xff",  "\\",  "猫", ""};
    ls_random random = ls_random_seeded(1);
    for (int round = 0; round < 3000; round++) {
        ls_buffer line = {0};
        for (uint32_t n = ls_random_below(&random, 9); n > 0; n--) {
            const char *piece = pieces[ls_random_below(&random, LS_COUNT(pieces))];
            ls_write(&line, piece, LS_MAX(strlen(piece), 1));
        }
        ls_console_run(&console, ls_buffer_bytes(&line), &answer);
        const char *text = ls_buffer_text(&answer.json);
        cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
        ck_assert_msg(json && strchr(text, '\n')[1] == '\0', "%s", text);
        ck_assert_int_eq(cJSON_HasObjectItem(json, "error"), !answer.ok);
        cJSON_Delete(json);
        ls_buffer_free(&line);
    }
}
