#include "command/console.h"

#include <cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "command/words.h"

/* A command from any of the three sources. Unless it has `run` or is the game's, it is `help`. */
typedef struct entry {
    const char *name, *alias, *usage, *help;
    bool (*run)(const ls_call *call);
    const ls_game_command *of_game;
} entry;

static size_t entry_count(const ls_console *console)
{
    return 1 + console->command_count + (console->game ? console->game->command_count : 0);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static entry entry_at(const ls_console *console, size_t index)
{
    if (index-- == 0)
        return (entry){"help", NULL, "[COMMAND]...", "List the commands, or those that begin so"};
    if (index < console->command_count) {
        const ls_command *row = &console->commands[index];
        return (entry){row->name, row->alias, or_empty(row->usage), or_empty(row->help), row->run};
    }
    const ls_game_command *row = &console->game->commands[index - console->command_count];
    return (entry){row->name, row->alias, or_empty(row->usage), or_empty(row->help), NULL, row};
}

bool ls_call_fail(const ls_call *call, const char *format, ...)
{
    ls_buffer_clear(call->text);
    va_list args;
    va_start(args, format);
    ls_vprint(call->text, format, args);
    va_end(args);
    return false;
}

bool ls_call_integer(const ls_call *call, uint32_t index, const char *what, int64_t min,
                     int64_t max, int64_t *value)
{
    return ls_parse_integer(call->argv[index], min, max, value) ||
           ls_call_fail(call, "%s is '%s'; use a whole number from %" PRId64 " to %" PRId64, what,
                        call->argv[index], min, max);
}

/* Writes the words with one space between them. */
static void join(ls_buffer *out, const char *const *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        ls_print(out, i ? " %s" : "%s", words[i]);
}

static bool begins_with(const char *name, const char *start)
{
    char head[LS_MAX_LINE_BYTES + 1];
    if (!name || strlen(start) >= sizeof head)
        return false;
    ls_text_copy(head, strlen(start) + 1, name);
    return ls_text_same(head, start);
}

/* The name that the first of `words` come nearest to. A near miss of a long name says more than
 * one of a short name, so the longest run of words that is close to any wins. */
static const char *nearest_name(const ls_console *console, const char *const *words, uint32_t count)
{
    ls_nearest best = {0};
    for (uint32_t length = 1; length <= count; length++) {
        ls_buffer typed = {0};
        join(&typed, words, length);
        ls_nearest nearest = {.wanted = ls_buffer_text(&typed)};
        for (size_t i = 0; i < entry_count(console); i++) {
            entry row = entry_at(console, i);
            ls_nearest_offer(&nearest, row.name);
            if (row.alias)
                ls_nearest_offer(&nearest, row.alias);
        }
        if (nearest.best && (!best.best || nearest.distance <= best.distance))
            best = nearest;
        ls_buffer_free(&typed);
    }
    return best.best;
}

static bool fail_unknown(const ls_console *console, const ls_call *call)
{
    ls_buffer typed = {0};
    join(&typed, call->argv, call->argc);
    ls_call_fail(call, "no command '%s'; try ", ls_buffer_text(&typed));

    /* After "show" alone, the way out is the list of what can be shown. */
    ls_words longer = {0};
    ls_print(&typed, " ");
    ls_console_complete(console, ls_buffer_text(&typed), &longer);
    for (size_t i = 0; i < longer.count; i++)
        ls_print(call->text, i ? ", '%s'" : "'%s'", longer.at[i]);
    if (longer.count == 0) {
        const char *meant = nearest_name(console, call->argv, call->argc);
        ls_print(call->text, "'%s'", meant ? meant : "help");
    }
    ls_words_free(&longer);
    ls_buffer_free(&typed);
    return false;
}

static void describe(const entry *row, const ls_call *call)
{
    enum { HELP_COLUMN = 38 };
    size_t start = call->text->size;
    ls_print(call->text, "%s%s%s", row->name, *row->usage ? " " : "", row->usage);
    if (row->alias)
        ls_print(call->text, " (%s)", row->alias);
    size_t width = LS_MIN(call->text->size - start, HELP_COLUMN);
    ls_print(call->text, "%*s  %s\n", (int)(HELP_COLUMN - width), "", row->help);

    ls_json_object(call->json, NULL);
    ls_json_string(call->json, "name", row->name);
    if (row->alias)
        ls_json_string(call->json, "alias", row->alias);
    ls_json_string(call->json, "usage", row->usage);
    ls_json_string(call->json, "help", row->help);
    ls_json_end_object(call->json);
}

static bool help(const ls_console *console, const ls_call *call)
{
    ls_buffer typed = {0};
    join(&typed, call->argv, call->argc);
    const char *start = ls_buffer_text(&typed);
    ls_json_array(call->json, "commands");
    for (size_t i = 0; i < entry_count(console); i++) {
        entry row = entry_at(console, i);
        if (begins_with(row.name, start) || begins_with(row.alias, start))
            describe(&row, call);
    }
    ls_json_end_array(call->json);
    ls_buffer_free(&typed);
    return call->text->size > 0 || fail_unknown(console, call);
}

/* Adds the members of a game's JSON object to the answer's, keeping them on one line. */
static bool adopt_members(const ls_call *call, ls_buffer *object)
{
    for (size_t i = 0; i < object->size; i++)
        object->data[i] = LS_MAX(object->data[i], ' ');
    const char *first = ls_buffer_text(object), *last = strrchr(first, '}');
    first += strspn(first, " ");
    if (*first == '\0')
        return true;
    if (*first != '{' || !last)
        return ls_call_fail(call, "the game's answer is no JSON object; mend its command");
    first += 1 + strspn(first + 1, " ");
    if (first < last)
        ls_json_raw(call->json, NULL, (ls_bytes){(const uint8_t *)first, (size_t)(last - first)});
    return true;
}

bool ls_call_adopt(const ls_call *call, bool ok, ls_command_output *output)
{
    ls_write(call->text, output->text.data, output->text.size);
    if (!ok || !adopt_members(call, &output->json))
        return false;
    return output->event.size <= LS_MAX_EVENT_BYTES ||
           ls_call_fail(call, "the game's event is over %d bytes; use shorter arguments",
                        LS_MAX_EVENT_BYTES);
}

/* `call` comes in with all of the line's words. */
static bool dispatch(const ls_console *console, const ls_typed *line, ls_call *call)
{
    entry best = {0};
    uint32_t longest = 0;
    for (size_t i = 0; i < entry_count(console); i++) {
        entry row = entry_at(console, i);
        uint32_t by_name = ls_typed_spells(line, row.name);
        uint32_t by_alias = ls_typed_spells(line, row.alias);
        if (LS_MAX(by_name, by_alias) > longest) {
            longest = LS_MAX(by_name, by_alias);
            best = row;
        }
    }
    if (longest == 0)
        return fail_unknown(console, call);
    call->argc -= longest;
    call->argv += longest;
    if (!ls_usage_takes(best.usage, call->argc))
        return ls_call_fail(call, "wrong number of arguments; use: %s%s%s", best.name,
                            *best.usage ? " " : "", best.usage);
    if (best.of_game)
        return console->run_game(call, (uint32_t)(best.of_game - console->game->commands));
    return best.run ? best.run(call) : help(console, call);
}

/* Turns what a call wrote into the answer, and frees that. */
static void compose(ls_answer *answer, const ls_call *call)
{
    ls_bytes text = ls_buffer_bytes(call->text), members = ls_buffer_bytes(call->json);
    while (text.size > 0 && text.data[text.size - 1] == '\n')
        text.size--;
    if (!answer->ok && text.size == 0)
        text = ls_bytes_of_text("the command failed, and gave no reason");
    ls_buffer_clear(&answer->text);
    ls_print_plain(&answer->text, text, true);

    ls_buffer_clear(&answer->json);
    ls_json_object(&answer->json, NULL);
    ls_json_bool(&answer->json, "ok", answer->ok);
    if (text.size > 0) {
        ls_json_text(&answer->json, answer->ok ? "text" : "error", ls_buffer_bytes(&answer->text));
        ls_write_u8(&answer->text, '\n');
    }
    if (answer->ok && members.size > 1)
        ls_json_raw(&answer->json, NULL, (ls_bytes){members.data + 1, members.size - 1});
    ls_json_end_object(&answer->json);
    ls_write_u8(&answer->json, '\n');
    ls_buffer_free(call->text);
    ls_buffer_free(call->json);
}

void ls_answer_with(ls_answer *answer, bool (*run)(const ls_call *call), void *host)
{
    ls_buffer text = {0}, json = {0};
    ls_json_object(&json, NULL);
    ls_call call = {host, .text = &text, .json = &json};
    answer->blank = false;
    answer->ok = run(&call);
    compose(answer, &call);
}

bool ls_console_run(const ls_console *console, ls_bytes line, ls_answer *answer)
{
    ls_typed words;
    ls_error error;
    ls_buffer text = {0}, json = {0};
    ls_json_object(&json, NULL);
    bool split = ls_typed_split(line, &words, &error);
    ls_call call = {console->host, words.count, words.words, &text, &json};
    answer->blank = split && words.count == 0;
    answer->ok = split ? answer->blank || dispatch(console, &words, &call)
                       : ls_call_fail(&call, "%s", error.text);
    compose(answer, &call);
    return answer->ok;
}

void ls_answer_free(ls_answer *answer)
{
    ls_buffer_free(&answer->text);
    ls_buffer_free(&answer->json);
}

const char *ls_answer_remark(ls_bytes json)
{
    cJSON *answer = cJSON_ParseWithLength((const char *)json.data, json.size);
    const cJSON *list = cJSON_GetArraySize(answer) == 2 ? cJSON_GetArrayItem(answer, 1) : NULL;
    bool empty = cJSON_IsArray(list) && cJSON_GetArraySize(list) == 0;
    cJSON_Delete(answer);
    return empty ? "nothing was found\n" : "";
}

void ls_answer_print(const ls_answer *answer, ls_buffer *out)
{
    if (!answer->ok)
        ls_print(out, "error: ");
    ls_write(out, answer->text.data, answer->text.size);
    if (answer->text.size == 0)
        ls_print(out, "%s", ls_answer_remark(ls_buffer_bytes(&answer->json)));
}

void ls_console_complete(const ls_console *console, const char *typed, ls_words *names)
{
    ls_typed line;
    ls_error unused;
    if (!ls_typed_split(ls_bytes_of_text(typed), &line, &unused))
        return;
    ls_buffer tidy = {0};
    join(&tidy, line.words, line.count);
    if (line.count > 0 && typed[strlen(typed) - 1] == ' ')
        ls_print(&tidy, " ");
    for (size_t i = 0; i < entry_count(console); i++) {
        entry row = entry_at(console, i);
        if (begins_with(row.name, ls_buffer_text(&tidy)))
            ls_words_add(names, row.name);
        if (begins_with(row.alias, ls_buffer_text(&tidy)))
            ls_words_add(names, row.alias);
    }
    ls_buffer_free(&tidy);
}
