#include <stdio.h>

#include "base/json.h"
#include "builtin/sim/builtin.h"
#include "content_folders.h"
#include "game/content.h"
#include "subcommand.h"

typedef struct settings {
    ls_words content;
    bool json;
} settings;

static const ls_option options[] = {
    {"content", "DIR", LS_OPTION_LIST, offsetof(settings, content), "builtin",
     "A folder of content, laid over those before it; builtin is the shipped one"},
    {"json", NULL, LS_OPTION_SWITCH, offsetof(settings, json), NULL,
     "Print a line of JSON for each fault, and one for the verdict"},
    {0},
};

typedef struct verdict {
    ls_digest digest;
    uint32_t rules;
} verdict;

/* Compiles the folders as a server would, and opens the pack as a client would. */
static verdict examine(const ls_words *folders, ls_faults *faults)
{
    ls_buffer pack = {0};
    verdict found = {0};
    if (ls_content_folders_compile(&(ls_content_request){folders}, &pack, faults)) {
        ls_error error;
        ls_content *content = ls_content_open(ls_builtin_game(), ls_buffer_bytes(&pack), &error);
        if (content)
            found = (verdict){content->digest, ls_builtin_rules_of(content->opened)};
        else
            ls_faults_add(faults, LS_ERROR, folders->at[folders->count - 1], 0, "%s", error.text);
        ls_content_release(content);
    }
    ls_buffer_free(&pack);
    return found;
}

static void report_json(ls_faults *faults, const verdict *found, ls_buffer *out)
{
    ls_faults_sort(faults);
    for (size_t i = 0; i < faults->count; i++) {
        const ls_fault_line *fault = &faults->at[i];
        ls_json_object(out, NULL);
        ls_json_string(out, "file", fault->path);
        ls_json_integer(out, "line", fault->line);
        ls_json_string(out, "severity", fault->severity == LS_ERROR ? "error" : "warning");
        ls_json_string(out, "text", fault->text);
        ls_print(out, "}\n");
    }
    ls_json_object(out, NULL);
    ls_json_bool(out, "ok", faults->errors == 0);
    ls_json_integer(out, "errors", (int64_t)faults->errors);
    ls_json_integer(out, "warnings", (int64_t)faults->warnings);
    if (faults->errors == 0) {
        ls_json_string(out, "content", ls_hex256(found->digest.bytes).text);
        ls_json_integer(out, "rules", found->rules);
    }
    ls_print(out, "}\n");
}

static void report_text(ls_faults *faults, const verdict *found, ls_buffer *out)
{
    ls_faults_print(faults, out);
    ls_print(out, "%zu error%s, %zu warning%s", faults->errors, faults->errors == 1 ? "" : "s",
             faults->warnings, faults->warnings == 1 ? "" : "s");
    if (faults->errors == 0)
        ls_print(out, "; content %s", ls_hex256(found->digest.bytes).text);
    ls_print(out, "\n");
}

int ls_check_main(int argc, char **argv)
{
    static const ls_usage usage = {"lockstep check [OPTION]...",
                                   "Reports every fault in the content, with its place.", options};
    settings given = {0};
    int status = LS_EXIT_OK;
    if (ls_options_parse(&usage, argc, argv, &given, NULL, &status)) {
        ls_faults faults = {0};
        ls_buffer out = {0};
        verdict found = examine(&given.content, &faults);
        (given.json ? report_json : report_text)(&faults, &found, &out);
        fputs(ls_buffer_text(&out), stdout);
        status = faults.errors > 0 ? LS_EXIT_FAILED : LS_EXIT_OK;
        ls_buffer_free(&out);
        ls_faults_free(&faults);
    }
    ls_options_free(options, &given);
    return status;
}
