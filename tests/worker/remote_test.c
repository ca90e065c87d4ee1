#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "support/test.h"
#include "testbed/toy.h"
#include "worker/remote.h"

static ls_error error;

static const char *built(const char *name)
{
    static char paths[4][4096];
    static size_t used;
    char *path = paths[used++ % 4];
    snprintf(path, sizeof paths[0], "%s/%s", getenv("LOCKSTEP_BIN"), name);
    return path;
}

static ls_remote_game *try_to_open(const char *path, ls_worker_limits limits)
{
    ls_remote_config config = {built("lockstep-worker"), limits, .quiet = true, .copy = true};
    return ls_remote_game_open(path, &config, &error);
}

static ls_remote_game *open_game(const char *path, ls_worker_limits limits)
{
    ls_remote_game *remote = try_to_open(path, limits);
    ck_assert_msg(remote, "%s", error.text);
    return remote;
}

static ls_match *start(const ls_game *game, const char *content, const char *world)
{
    ls_content *opened = ls_content_open(game, ls_bytes_of_text(content), &error);
    ls_header header = ls_match_header_for(opened, ls_bytes_of_text("earlier"));
    header.seats = 3;
    ls_text_copy(header.world, sizeof header.world, world);
    ls_match *match = ls_match_create(opened, &header, ls_bytes_of_text("earlier"), &error);
    ls_content_release(opened);
    return match;
}

static void run(ls_match *match, uint32_t frames)
{
    static const uint32_t inputs[3] = {1, 2, 3};
    static const bool filled[3];
    for (uint32_t i = 0; i < frames; i++)
        ls_match_step(match, &(ls_frame){ls_match_frame(match) + 1, 3, inputs, filled});
}

static const char *write_program(const char *name, ls_bytes bytes)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", ls_test_folder(), name);
    FILE *file = fopen(path, "w");
    ck_assert(fwrite(bytes.data, 1, bytes.size, file) == bytes.size && fclose(file) == 0);
    chmod(path, 0755);
    return path;
}

/* All that a match can be asked. */
static void describe(ls_match *match, ls_bot_memory *memory, ls_buffer *out)
{
    const ls_game *game = ls_match_game(match);
    ls_match_save(match, out);
    ls_write_u64(out, ls_match_checksum(match));
    ls_write_u32(out, ls_match_checkpoints(match));
    ls_match_persist(match, out);
    uint32_t word;
    ls_match_bot_input(match, 1, memory, &word);
    ls_write_u32(out, word);
    ls_cue cue = {0};
    for (uint32_t i = 0; game->cue(ls_match_state(match), i, &cue); i++)
        ls_print(out, "%u %u %s %s", cue.frame, cue.seat, cue.kind, cue.value);
    ls_pose pose;
    if (game->predict(ls_match_state(match), 0, (uint32_t[]){1, 0, 1}, 3, &pose))
        ls_print(out, "%d %s", pose.x, pose.animation);
}

TEST(a_game_in_a_worker_answers_as_it_does_in_this_process)
{
    ls_remote_game *remote = open_game(built("../tests/worker/toy-program"), (ls_worker_limits){0});
    ck_assert_str_eq(remote->game.tables[1].fields[4].name, "score");
    ck_assert(ls_game_input_bits(&remote->game, 0).press == TOY_PRESS && !remote->game.view);
    ls_buffer told[2] = {0};
    for (int side = 0; side < 2; side++) {
        ls_match *match = start(side ? &remote->game : &toy_game, "content", "");
        ls_random random = ls_random_seeded(1);
        ls_bot_memory memory = {7};
        ls_buffer earlier = {0};
        for (uint32_t i = 1; i <= 200; i++) {
            uint32_t inputs[3] = {ls_random_below(&random, 4), ls_random_u32(&random), i};
            ls_event event = {1 + i % 4, i % 3, ls_bytes_of_text("hello")};
            ls_match_step(match, &(ls_frame){ls_match_frame(match) + 1, 3, inputs,
                                             (bool[3]){i % 5 == 0}, &event, i % 7 < 2});
            describe(match, &memory, &told[side]);
            if (i == 50)
                ls_match_save(match, &earlier);
            if (i == 100)
                ck_assert(ls_match_load(match, 50, ls_buffer_bytes(&earlier)));
            if (i == 150)
                ls_match_cheat(match, 2);
        }
        ck_assert_ptr_null(ls_remote_fault(match));
        ls_match_destroy(match);
        ls_buffer_free(&earlier);
    }
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&told[0]), ls_buffer_bytes(&told[1])));
    ck_assert_ptr_null(start(&remote->game, "!", ""));
    ck_assert_str_eq(error.text, "it starts with a bang");
    ls_buffer_free(&told[0]);
    ls_buffer_free(&told[1]);
    ls_remote_game_close(remote);
}

TEST(a_game_that_uses_globals_has_a_process_for_each_match)
{
    ls_remote_game *remote =
        open_game(built("../tests/worker/troubled-globals.so"), (ls_worker_limits){0});
    ck_assert(remote->game.uses_globals);
    ls_match *first = start(&remote->game, "", ""), *second = start(&remote->game, "", "");
    run(first, 5);
    run(second, 9);
    ls_command_output output = {0};
    ck_assert(ls_match_command(first, (ls_command_use){.index = 0}, &output));
    ck_assert_contains(ls_buffer_text(&output.json), "\"frame\":5,");
    ck_assert(
        !ls_match_command(first, (ls_command_use){{0, 1, &(const char *){"now"}}, 1}, &output));
    ck_assert_str_eq(ls_buffer_text(&output.text), "now");
    ls_command_output_free(&output);
    ls_match_destroy(first);
    ls_match_destroy(second);
    ls_remote_game_close(remote);
}

static const struct {
    const char *world, *fault;
    ls_worker_limits limits;
} faults[] = {
    {"crash=4", "step died of SIGSEGV at frame 4"},
    {"exit=3", "step exited with status 3 at frame 3"},
    {"hang=5", "step did not answer within 3 s at frame 5", {3000}},
    {"babble=2", "wrote nonsense to its pipe at frame 2"},
    {"leak=1,hang=9", "passed the limit of 100 MB of memory", {.megabytes = 100}},
    {"badsave=1", "save died of SIGSEGV at frame 10"},
    {"state=17000", "save wrote 17476020 bytes, which is beyond the limit of 16 MiB at frame 10"},
};

TEST_EACH(a_fault_is_named_by_its_hook_and_frame, sizeof faults / sizeof faults[0])
{
    ls_remote_game *remote =
        open_game(built("../tests/worker/troubled-program"), faults[_i].limits);
    ls_match *match = start(&remote->game, "", faults[_i].world);
    ls_buffer state = {0};
    run(match, 10);
    ls_match_save(match, &state);
    ck_assert_uint_eq(state.size, 0);
    ck_assert_ptr_nonnull(ls_remote_fault(match));
    error = ls_game_fault_text(ls_remote_fault(match));
    ck_assert_contains(error.text, faults[_i].fault);
    ls_match_destroy(match);
    ls_remote_game_close(remote);
}

static const struct {
    const char *script, *refusal;
} impostors[] = {
    {"echo 'usage: cat' >&2; exit 4", "exited with status 4, and said: usage: cat"},
    {"exec sleep 600", "did not answer within 3 s"},
    {"echo nonsense >&4; exec sleep 600", "wrote nonsense to its pipe"},
    {"printf '\\005\\0\\0\\0hello' >&4", "wrote nonsense in place of a greeting"},
    {"printf '\\005\\0\\0\\0LSWK\\011' >&4", "speaks version 9 of the workers' protocol"},
    {"printf '\\007\\0\\0\\0LSWK\\001ab' >&4", "described its game in nonsense"},
    {"printf '\\377\\377\\377\\0LSWK' >&4", "exited with status 0"},
};

TEST_EACH(a_program_that_is_no_worker_is_refused_by_name, sizeof impostors / sizeof impostors[0])
{
    ls_buffer script = {0};
    ls_print(&script, "#!/bin/sh\n%s\n", impostors[_i].script);
    const char *path = write_program("impostor", ls_buffer_bytes(&script));
    ck_assert_ptr_null(try_to_open(path, (ls_worker_limits){3000}));
    ck_assert_contains(error.text, path);
    ck_assert_contains(error.text, impostors[_i].refusal);
    ls_buffer_free(&script);
}

TEST(a_build_is_kept_though_its_file_is_overwritten)
{
    ls_buffer code = {0}, result = {0};
    ck_assert(ls_file_read(built("../tests/worker/troubled.so"), SIZE_MAX - 1, &code, &error));
    const char *path = write_program("game.so", ls_buffer_bytes(&code));
    ls_remote_game *remote = open_game(path, (ls_worker_limits){0});
    ck_assert_int_eq(fclose(fopen(path, "w")), 0);
    ls_match *match = start(&remote->game, "", "");
    ck_assert_msg(match, "%s", error.text);
    ls_match_result(match, &result);
    ck_assert_contains(ls_buffer_text(&result), "\"stride\":1");
    ls_match_destroy(match);
    ls_remote_game_close(remote);
    ls_buffer_free(&code);
    ls_buffer_free(&result);
}

TEST(a_worker_inherits_no_secret_and_no_other_descriptor)
{
    ls_buffer script = {0};
    ls_print(&script, "#!/bin/sh\necho $(env | grep -c hunter2) $(test -e /proc/$$/fd/77; echo $?)"
                      " $GAME_MODE >&2");
    setenv("LOCKSTEP_ADMIN_TOKEN", "hunter2", 1);
    setenv("GAME_MODE", "hard", 1);
    ck_assert_int_eq(dup2(STDERR_FILENO, 77), 77);
    ck_assert(!try_to_open(write_program("spy", ls_buffer_bytes(&script)), (ls_worker_limits){0}));
    ck_assert_contains(error.text, "and said: 0 1 hard");
    ls_buffer_free(&script);
}
