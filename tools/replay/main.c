/* `lockstep replay`: the four things to do with a replay or a journal. */
#include <stdio.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "describe.h"
#include "fault.h"
#include "game/rollback.h"
#include "games.h"
#include "replay/file.h"
#include "subcommand.h"

#define LAST_FRAME UINT32_MAX

enum { USUAL_ROLLBACK_FRAMES = 8 };

/* One run of a subcommand. */
typedef struct job {
    ls_game_choice choice;
    ls_words content_paths;
    uint32_t frame, snapshots, rollback;
    bool json, in_process;

    ls_recording_file opened;
    bool match_failed; /* on the server, of this: */
    ls_game_fault recorded;
    ls_chosen_game chosen;
    ls_content *content;
    ls_playback playback;

    ls_buffer out; /* with --json, an open object */
    ls_error error;
} job;

// clang-format off
#define JSON_OPTION \
    {"json", NULL, LS_OPTION_SWITCH, offsetof(job, json), NULL, "Print JSON"}
#define GAME_OPTIONS \
    LS_GAME_OPTIONS(offsetof(job, choice)), \
    {"in-process", NULL, LS_OPTION_SWITCH, offsetof(job, in_process), NULL, \
     "Run even a failed match's .so in this process, for a debugger"}, \
    {"content", "DIR", LS_OPTION_LIST, offsetof(job, content_paths), NULL, \
     "The clients' content, for a relayed match; other replays hold their own"}
// clang-format on

static ls_content *open_content(job *j)
{
    const ls_opening *opening = &j->opened.recording.opening;
    if (!ls_header_is_relay(&opening->header))
        return ls_content_open(j->chosen.game, opening->content, &j->error);
    ls_content *content = ls_game_content_aloud(j->chosen.game, &j->content_paths);
    if (!content)
        ls_error_set(&j->error, "the clients' content does not load");
    return content;
}

/* Which code runs is the user's choice alone, never the file's. */
static bool open_game(job *j)
{
    j->choice.place = j->snapshots ? LS_GAME_FOR_MANY_MATCHES : LS_GAME_FOR_ONE_MATCH;
    if (j->match_failed && !j->in_process) {
        j->choice.place = LS_GAME_IN_WORKERS;
        ls_fault_adopt_limit(&j->recorded, &j->choice.limits);
    }
    if (!ls_chosen_game_open(&j->chosen, &j->choice, &j->error))
        return false;
    if (j->in_process && j->chosen.remote)
        return LS_FAIL(&j->error, "--in-process needs a .so, and one that does not use globals if "
                                  "--snapshots is given");
    return ls_header_suits(&j->opened.recording.opening.header, j->chosen.game, &j->error) ||
           LS_FAIL(&j->error, "%s (--game FILE.so)", j->error.text);
}

static bool start_playback(job *j)
{
    j->content = open_game(j) ? open_content(j) : NULL;
    return j->content &&
           ls_playback_open(&j->playback, &j->opened.recording, j->content, &j->error);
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

/* Brings the match to the recorded fault's frame, by its frames alone, and calls its hook. */
static bool provoke_fault(job *j)
{
    if (j->recorded.frame < ls_match_frame(j->playback.match)) {
        ls_playback_close(&j->playback);
        if (!ls_playback_open(&j->playback, &j->opened.recording, j->content, &j->error))
            return false;
        while (ls_match_frame(j->playback.match) < j->recorded.frame)
            ls_playback_step(&j->playback);
    }
    ls_fault_provoke(&j->recorded, j->playback.match, &j->chosen);
    return true;
}

static void print_fault(job *j, const char *label, const ls_game_fault *fault)
{
    ls_error words = ls_game_fault_text(fault);
    ls_print(&j->out, "%s: ", label);
    ls_print_plain(&j->out, ls_bytes_of_text(words.text), false);
    ls_print(&j->out, "\n");
}

/* This run's fault, the server's, or both. */
static void explain_faults(job *j)
{
    const ls_game_fault *own = j->chosen.failed ? &j->chosen.fault : NULL;
    bool repeated = own && j->match_failed && ls_fault_is_repeat(&j->recorded, own);
    if (j->json) {
        if (own)
            ls_fault_json(&j->out, "fault", own);
        if (j->match_failed) {
            ls_fault_json(&j->out, "recorded_fault", &j->recorded);
            ls_json_bool(&j->out, "repeated", repeated);
        }
        return;
    }
    if (own)
        print_fault(j, repeated ? "failed, as it did on the server" : "failed", own);
    if (j->match_failed && !repeated)
        print_fault(j, "the server's fault did not repeat", &j->recorded);
}

static void explain_run(job *j, bool ok, const ls_verification *verification)
{
    if (j->json) {
        ls_json_integer(&j->out, "frames", verification->frames);
        ls_json_string(&j->out, "checksum", ls_hex64(verification->checksum).text);
        ls_json_integer(&j->out, "checks", verification->checks);
    } else if (!verification->diverged) {
        ls_print(&j->out, "%s: %u frames, %u checks passed, checksum %s\n", ok ? "ok" : "damaged",
                 verification->frames, verification->checks, ls_hex64(verification->checksum).text);
    }
    if (!verification->diverged)
        return;
    explain_divergence(j, verification);
    if (verification->checks == 0 && ls_header_is_relay(&j->opened.recording.opening.header))
        ls_error_set(&j->error,
                     "%s; the match was relayed, so give the clients' --game and --content",
                     j->error.text);
}

static bool run_checks(job *j, ls_verification *verification)
{
    if (j->rollback == 0)
        return ls_playback_verify(&j->playback, j->snapshots, verification, &j->error);
    uint32_t depth = j->rollback == 1 ? USUAL_ROLLBACK_FRAMES : j->rollback;
    return ls_playback_verify_rollback(&j->playback, depth, verification, &j->error);
}

static bool verify(job *j)
{
    if (j->snapshots && j->rollback)
        return LS_FAIL(&j->error, "give --snapshots or --rollback, one at a time");
    ls_verification verification = {0};
    bool started = start_playback(j);
    if (!started && !j->chosen.failed)
        return false;
    bool ok = started && run_checks(j, &verification);
    if (ok && j->match_failed && !j->chosen.failed)
        ok = provoke_fault(j);

    /* A dead match disagrees with everything, so only what came before its fault counts. */
    if (!j->chosen.failed) {
        explain_run(j, ok, &verification);
    } else if (verification.diverged && verification.bad_frame < j->chosen.fault.frame) {
        verification.fields = (ls_differences){0};
        explain_divergence(j, &verification);
    }
    explain_faults(j);
    return ok;
}

static void print_state(job *j, uint32_t frame, uint64_t checksum, ls_bytes state)
{
    if (j->json) {
        ls_json_integer(&j->out, "frame", frame);
        ls_json_string(&j->out, "checksum", ls_hex64(checksum).text);
        ls_snapshot_json(&j->out, "state", j->chosen.game, state);
    } else {
        ls_print(&j->out, "frame %u\nchecksum %s\n", frame, ls_hex64(checksum).text);
        ls_snapshot_print(&j->out, j->chosen.game, state);
    }
}

static bool dump(job *j)
{
    uint32_t last = j->opened.recording.frame_count;
    if (j->match_failed && last > 0)
        last--; /* which is the fatal one */
    uint32_t frame = j->frame == LAST_FRAME ? last : j->frame;
    if (!start_playback(j) || !ls_playback_seek(&j->playback, frame, &j->error))
        return false;
    ls_buffer state = {0};
    ls_match_save(j->playback.match, &state);
    uint64_t checksum = ls_match_checksum(j->playback.match);
    if (!j->chosen.failed)
        print_state(j, frame, checksum, ls_buffer_bytes(&state));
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
    if (!ls_recording_file_open(&j->opened, path, &j->error))
        return false;
    j->match_failed = ls_recorded_fault(&j->opened.recording, &j->recorded);
    bool ok = action(j);
    /* A worker's fault is the cause of whatever else went wrong. */
    return (ls_chosen_game_is_sound(&j->chosen, &j->error) && ok) ||
           LS_FAIL(&j->error, "%s: %s", path, j->error.text);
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
    ls_content_release(j.content);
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
        {"snapshots", "N", LS_OPTION_SWITCH_OR_NUMBER, offsetof(job, snapshots), NULL,
         "Also save and reload at every frame, or every Nth, to expose state that a snapshot "
         "misses",
         1, LS_MAX_RECORDED_FRAMES},
        {"rollback", "N", LS_OPTION_SWITCH_OR_NUMBER, offsetof(job, rollback), NULL,
         "Also predict 8 frames ahead, or N from 2 up, and roll back, at every frame", 1,
         LS_MAX_PREDICTED_FRAMES},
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
