/* `lockstep replay`: the four things to do with a replay or a journal. */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "describe.h"
#include "games.h"
#include "replay/file.h"
#include "subcommand.h"

#define LAST_FRAME UINT32_MAX

/* One run of a subcommand. */
typedef struct job {
    const char *game_name;
    ls_words content_paths;
    uint32_t frame;
    bool json, snapshots;

    ls_recording_file opened;
    ls_chosen_game chosen;
    ls_playback playback;

    ls_buffer out; /* with --json, an open object */
    ls_error error;
} job;

// clang-format off
#define JSON_OPTION \
    {"json", NULL, LS_OPTION_SWITCH, offsetof(job, json), NULL, "Print JSON"}
#define GAME_OPTIONS \
    {"game", "NAME", LS_OPTION_TEXT, offsetof(job, game_name), "builtin", \
     "The game that was played: builtin, or the path of a .so"}, \
    {"content", "DIR", LS_OPTION_LIST, offsetof(job, content_paths), NULL, \
     "The clients' content, for a relayed match; other replays hold their own"}
// clang-format on

static ls_content *open_content(job *j)
{
    const ls_opening *opening = &j->opened.recording.opening;
    if (!ls_header_is_relay(&opening->header))
        return ls_content_open(j->chosen.game, opening->content, &j->error);
    ls_buffer report = {0};
    ls_content *content = ls_chosen_game_content(&j->chosen, &j->content_paths, &report);
    fputs(ls_buffer_text(&report), stderr);
    ls_buffer_free(&report);
    if (!content)
        ls_error_set(&j->error, "the clients' content does not load");
    return content;
}

/* Which code runs is the user's choice alone, never the file's. */
static bool start_playback(job *j)
{
    /* A relay has nothing to run, so as with bots it stands for the built-in game. */
    const char *name = strcmp(j->game_name, "relay") == 0 ? "builtin" : j->game_name;
    if (!ls_chosen_game_open(&j->chosen, name, &j->error))
        return false;
    if (!ls_header_suits(&j->opened.recording.opening.header, j->chosen.game, &j->error))
        return LS_FAIL(&j->error, "%s (--game FILE.so)", j->error.text);
    ls_content *content = open_content(j);
    bool ok = content && ls_playback_open(&j->playback, &j->opened.recording, content, &j->error);
    ls_content_release(content);
    return ok;
}

static bool flush(job *j)
{
    bool ok = j->out.size == 0 || fwrite(j->out.data, 1, j->out.size, stdout) == j->out.size;
    ls_buffer_clear(&j->out);
    return ok;
}

static bool info(job *j)
{
    if (j->json)
        ls_describe_recording_json(&j->out, &j->opened.recording, j->opened.file.bytes.size);
    else
        ls_describe_recording(&j->out, &j->opened.recording, j->opened.file.bytes.size);
    return ls_recording_is_whole(&j->opened.recording, &j->error);
}

static void explain_divergence(job *j, const ls_verification *verification)
{
    if (j->json) {
        ls_json_integer(&j->out, "bad_frame", verification->bad_frame);
        ls_json_integer(&j->out, "good_frame", verification->good_frame);
        ls_differences_json(&j->out, "fields", &verification->fields);
        if (verification->fields.count > 0)
            ls_json_integer(&j->out, "fields_frame", verification->fields_frame);
        return;
    }
    ls_print(&j->out, "first bad frame %u; last good frame %u\n", verification->bad_frame,
             verification->good_frame);
    if (verification->fields.count > 0)
        ls_print(&j->out, "at frame %u:\n", verification->fields_frame);
    for (uint32_t i = 0; i < verification->fields.count; i++) {
        const ls_difference *field = &verification->fields.at[i];
        ls_print(&j->out, "  %s expected %s got %s\n", field->name, field->server, field->client);
    }
    if (verification->fields.total > verification->fields.count)
        ls_print(&j->out, "  and %u more\n",
                 verification->fields.total - verification->fields.count);
}

static bool verify(job *j)
{
    if (!start_playback(j))
        return false;
    ls_verification verification;
    bool ok = ls_playback_verify(&j->playback, j->snapshots, &verification, &j->error);
    if (j->json) {
        ls_json_integer(&j->out, "frames", verification.frames);
        ls_json_string(&j->out, "checksum", ls_hex64(verification.checksum).text);
        ls_json_integer(&j->out, "checks", verification.checks);
    } else if (!verification.diverged) {
        ls_print(&j->out, "%s: %u frames, %u checks passed, checksum %s\n", ok ? "ok" : "damaged",
                 verification.frames, verification.checks, ls_hex64(verification.checksum).text);
    }
    if (!verification.diverged)
        return ok;
    explain_divergence(j, &verification);
    if (verification.checks == 0 && ls_header_is_relay(&j->opened.recording.opening.header))
        ls_error_set(&j->error,
                     "%s; the match was relayed, so give the clients' --game and --content",
                     j->error.text);
    return false;
}

static bool dump(job *j)
{
    uint32_t frame = j->frame == LAST_FRAME ? j->opened.recording.frame_count : j->frame;
    if (!start_playback(j) || !ls_playback_seek(&j->playback, frame, &j->error))
        return false;
    ls_match *match = j->playback.match;
    ls_buffer state = {0};
    ls_match_save(match, &state);
    ls_hex checksum = ls_hex64(ls_match_checksum(match));
    if (j->json) {
        ls_json_integer(&j->out, "frame", frame);
        ls_json_string(&j->out, "checksum", checksum.text);
        ls_snapshot_json(&j->out, "state", j->chosen.game, ls_buffer_bytes(&state));
    } else {
        ls_print(&j->out, "frame %u\nchecksum %s\n", frame, checksum.text);
        ls_snapshot_print(&j->out, j->chosen.game, ls_buffer_bytes(&state));
    }
    ls_buffer_free(&state);
    return j->frame != LAST_FRAME || ls_recording_is_whole(&j->opened.recording, &j->error);
}

static bool export(job *j)
{
    ls_cursor cursor;
    ls_cursor_open(&cursor, &j->opened.recording, 0);
    for (ls_frame frame; flush(j) && ls_cursor_next(&cursor, &frame);)
        ls_describe_frame_json(&j->out, &frame);
    return ls_recording_is_whole(&j->opened.recording, &j->error);
}

static bool run_on_file(job *j, const char *path, bool (*action)(job *))
{
    return ls_recording_file_open(&j->opened, path, &j->error) &&
           (action(j) || LS_FAIL(&j->error, "%s: %s", path, j->error.text));
}

static int run_and_print(job *j, const char *path, bool (*action)(job *))
{
    j->json &= action != export; /* whose lines are JSON anyway, and only frames */
    if (j->json)
        ls_json_object(&j->out, NULL);
    bool ok = run_on_file(j, path, action);
    if (j->json) {
        ls_json_bool(&j->out, "ok", ok);
        if (!ok)
            ls_json_string(&j->out, "error", j->error.text);
        ls_json_end_object(&j->out);
        ls_print(&j->out, "\n");
    }
    if (!flush(j) || fflush(stdout) != 0 || ferror(stdout))
        ok = LS_FAIL(&j->error, "cannot write the output");
    if (!ok)
        ls_complain("lockstep replay: %s", j->error.text);
    return ok ? LS_EXIT_OK : LS_EXIT_FAILED;
}

static int run(const char *synopsis, const char *summary, const ls_option *options,
               bool (*action)(job *), int argc, char **argv)
{
    const ls_usage usage = {synopsis, summary, options, 1, 1};
    job j = {.frame = LAST_FRAME};
    ls_words operands = {0};
    int status;
    if (ls_options_parse(&usage, argc, argv, &j, &operands, &status))
        status = run_and_print(&j, operands.at[0], action);
    ls_playback_close(&j.playback);
    ls_chosen_game_close(&j.chosen);
    ls_recording_file_close(&j.opened);
    ls_buffer_free(&j.out);
    ls_words_free(&operands);
    ls_options_free(options, &j);
    return status;
}

static const char info_help[] = "Describe a replay or a journal";
static const char verify_help[] = "Run it again against its checksums";
static const char dump_help[] = "Print the state at a frame";
static const char export_help[] = "Print its inputs as JSON lines, one a frame";

static int info_main(int argc, char **argv)
{
    static const ls_option options[] = {JSON_OPTION, {0}};
    return run("lockstep replay info [OPTION]... FILE", info_help, options, info, argc, argv);
}

static int verify_main(int argc, char **argv)
{
    static const ls_option options[] = {
        {"snapshots", NULL, LS_OPTION_SWITCH, offsetof(job, snapshots), NULL,
         "Also save and reload at every frame, to expose state that a snapshot misses"},
        GAME_OPTIONS,
        JSON_OPTION,
        {0},
    };
    return run("lockstep replay verify [OPTION]... FILE", verify_help, options, verify, argc, argv);
}

static int dump_main(int argc, char **argv)
{
    static const ls_option options[] = {
        {"frame", "N", LS_OPTION_NUMBER, offsetof(job, frame), NULL,
         "The frame, from 0; the last if not given", 0, LS_MAX_RECORDED_FRAMES},
        GAME_OPTIONS,
        JSON_OPTION,
        {0},
    };
    return run("lockstep replay dump [OPTION]... FILE", dump_help, options, dump, argc, argv);
}

static int export_main(int argc, char **argv)
{
    static const ls_option options[] = {JSON_OPTION, {0}};
    return run("lockstep replay export FILE", export_help, options, export, argc, argv);
}

int ls_replay_main(int argc, char **argv)
{
    static const ls_subcommand commands[] = {
        {"info", info_help, info_main},
        {"verify", verify_help, verify_main},
        {"dump", dump_help, dump_main},
        {"export", export_help, export_main},
    };
    return ls_subcommand_run("lockstep replay", commands, LS_COUNT(commands), argc, argv);
}
