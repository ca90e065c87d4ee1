#include "worker/executor.h"

#include <string.h>

#include "base/memory.h"
#include "base/options.h"

/* More than any frame is worth, and an end to a `cue` that never says false. */
enum { MAX_CUES = 1 << 16 };

static void enter(const ls_executor *executor, ls_hook hook)
{
    ls_activity_enter(executor->activity, hook, ls_executor_frame(executor));
}

static bool create(ls_executor *executor, const ls_request *request, ls_buffer *out)
{
    ls_error error;
    executor->match = ls_match_create(executor->content, request->header, request->data, &error);
    if (!executor->match) {
        ls_print(out, "%s", error.text);
        return false;
    }
    ls_baseline start = ls_baseline_of(request->header);
    executor->baseline = ls_baseline_clone(&start);
    return true;
}

static void destroy(ls_executor *executor)
{
    ls_match_destroy(executor->match);
    free(executor->baseline);
    executor->match = NULL;
    executor->baseline = NULL;
}

static bool load(ls_executor *executor, const ls_request *request)
{
    free(executor->baseline);
    executor->baseline = ls_baseline_clone(request->baseline);
    executor->hashed = false;
    enter(executor, LS_HOOK_LOAD);
    return ls_match_load(executor->match, executor->baseline->number, request->data);
}

static bool cue_at(const ls_match *match, uint32_t index, ls_cue *cue)
{
    const ls_game *game = ls_match_game(match);
    return game->cue && index < MAX_CUES && game->cue(ls_match_state(match), index, cue);
}

static void write_warning(const ls_match *match, ls_buffer *out)
{
    ls_cue cue = {0};
    for (uint32_t i = 0; out->size == 0 && cue_at(match, i, &cue); i++)
        if (strcmp(cue.kind, "warning") == 0)
            ls_write_terminated(out, cue.value);
}

static bool step(ls_executor *executor, const ls_request *request, ls_response *response)
{
    ls_match *match = executor->match;
    ls_reader in = ls_reader_of(request->data);
    ls_frame_events events;
    ls_frame frame;
    while (in.left > 0 && ls_frame_read(&in, executor->baseline, &events, &frame)) {
        enter(executor, LS_HOOK_STEP);
        ls_match_step(match, &frame);
        executor->hashed = false;
    }
    if (request->number & LS_TELL_WARNING) {
        enter(executor, LS_HOOK_CUE);
        write_warning(match, &response->data);
    }
    if (request->number & LS_TELL_CHECKPOINTS) {
        enter(executor, LS_HOOK_CHECKPOINTS);
        response->checkpoints = ls_match_checkpoints(match);
    }
    enter(executor, LS_HOOK_OVER);
    response->over = ls_match_over(match);
    if (response->over || request->number & LS_TELL_CHECKSUM) {
        enter(executor, ls_match_game(match)->checksum ? LS_HOOK_CHECKSUM : LS_HOOK_SAVE);
        response->checksum = ls_match_checksum(match);
        executor->hashed = ls_match_hashed_state(match).size > 0;
    }
    return !in.failed;
}

static void save(const ls_executor *executor, ls_buffer *out)
{
    ls_bytes hashed = ls_match_hashed_state(executor->match);
    if (executor->hashed)
        ls_write(out, hashed.data, hashed.size);
    else
        ls_match_save(executor->match, out);
}

static void write_cues(const ls_match *match, ls_buffer *out)
{
    ls_cue cue = {0};
    for (uint32_t i = 0; cue_at(match, i, &cue); i++) {
        ls_write_u32(out, cue.frame);
        ls_write_u32(out, cue.seat);
        ls_write_terminated(out, cue.kind);
        ls_write_terminated(out, cue.value);
        ls_write_terminated(out, cue.subject);
    }
}

static bool run_command(const ls_match *match, const ls_request *request, ls_buffer *out)
{
    ls_reader in = ls_reader_of(request->data);
    uint32_t index = ls_read_upto(&in, UINT32_MAX);
    ls_words words = {0};
    while (in.left > 0)
        ls_words_add(&words, ls_read_terminated(&in));

    ls_command_use use = {{request->number, (uint32_t)words.count, words.at}, index};
    ls_command_output output = {0};
    bool ok = index < ls_match_game(match)->command_count && ls_match_command(match, use, &output);
    ls_write_blob(out, ls_buffer_bytes(&output.text));
    ls_write_blob(out, ls_buffer_bytes(&output.json));
    ls_write_blob(out, ls_buffer_bytes(&output.event));
    ls_command_output_free(&output);
    ls_words_free(&words);
    return ok;
}

static bool predict(const ls_match *match, const ls_request *request, ls_buffer *out)
{
    const ls_game *game = ls_match_game(match);
    uint32_t count = (uint32_t)(request->data.size / 4), *inputs = ls_alloc(count, sizeof *inputs);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = ls_load_u32(request->data.data + 4 * i);
    ls_pose pose = {.animation = ""};
    bool known = game->predict && game->predict(ls_match_state(match), request->number, inputs,
                                                count / ls_game_limits(game).input_words, &pose);
    free(inputs);

    const int32_t values[] = {pose.x, pose.y, pose.z, pose.facing, (int32_t)pose.animation_frame};
    for (size_t i = 0; i < LS_COUNT(values); i++)
        ls_write_u32(out, (uint32_t)values[i]);
    ls_write_terminated(out, known ? pose.animation : "");
    return known;
}

static void write_bot_input(const ls_match *match, uint32_t seat, ls_bot_memory *memory,
                            ls_buffer *out)
{
    uint32_t words[LS_MAX_INPUT_WORDS];
    ls_match_bot_input(match, seat, memory, words);
    for (uint32_t i = 0; i < ls_match_header(match)->limits.input_words; i++)
        ls_write_u32(out, words[i]);
}

static void play_bot(const ls_match *match, const ls_request *request, ls_buffer *out)
{
    ls_bot_memory memory;
    ls_reader in = ls_reader_of(request->data);
    ls_read(&in, &memory, sizeof memory);
    ls_buffer played = {0};
    if (request->hook == LS_HOOK_BOT_INPUT)
        write_bot_input(match, request->number, &memory, &played);
    else
        ls_match_bot_command(match, request->number, &memory, ls_buffer_sink(&played));
    ls_write(out, &memory, sizeof memory);
    ls_write(out, played.data, played.size);
    ls_buffer_free(&played);
}

static void draw(const ls_match *match, const ls_request *request, ls_buffer *out)
{
    const ls_game *game = ls_match_game(match);
    if (request->hook == LS_HOOK_MAP && game->map)
        game->map(ls_match_state(match), ls_buffer_sink(out));
    if (request->hook == LS_HOOK_VIEW && game->view)
        game->view(ls_match_state(match), request->number, ls_buffer_sink(out));
}

static bool dispatch(ls_executor *executor, const ls_request *request, ls_response *response)
{
    ls_match *match = executor->match;
    ls_buffer *out = &response->data;
    switch (request->hook) {
    case LS_HOOK_CREATE:
        return create(executor, request, out);
    case LS_HOOK_LOAD:
        return load(executor, request);
    case LS_HOOK_STEP:
        return step(executor, request, response);
    case LS_HOOK_PERSIST:
        return ls_match_persist(match, out);
    case LS_HOOK_COMMAND:
        return run_command(match, request, out);
    case LS_HOOK_PREDICT:
        return predict(match, request, out);
    case LS_HOOK_SAVE:
        save(executor, out);
        return true;
    case LS_HOOK_RESULT:
        ls_match_result(match, out);
        return true;
    case LS_HOOK_MAP:
    case LS_HOOK_VIEW:
        draw(match, request, out);
        return true;
    case LS_HOOK_CUE:
        write_cues(match, out);
        return true;
    case LS_HOOK_BOT_INPUT:
    case LS_HOOK_BOT_COMMAND:
        play_bot(match, request, out);
        return true;
    case LS_HOOK_CHEAT:
        executor->hashed = false;
        ls_match_cheat(match, request->number);
        return true;
    case LS_HOOK_DESTROY:
        destroy(executor);
        return true;
    default:
        return false;
    }
}

void ls_execute(ls_executor *executor, const ls_request *request, ls_response *response)
{
    *response = (ls_response){.data = response->data};
    ls_buffer_clear(&response->data);
    enter(executor, request->hook);
    response->ok = dispatch(executor, request, response);
    enter(executor, LS_HOOK_NONE);

    size_t size = response->data.size;
    if (size > LS_MAX_RESPONSE_BYTES) {
        response->ok = false;
        ls_buffer_free(&response->data);
        ls_print(&response->data, "wrote %zu bytes, which is beyond the limit of %d MiB", size,
                 LS_MAX_RESPONSE_BYTES >> 20);
    }
}
