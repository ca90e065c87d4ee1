/* The hooks of a remote game. Each sends its worker one request, and waits for the answer. The
 * daemon's rooms, which cannot wait, have server/worker/worker.c instead. */
#include "worker/hooks.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/options.h"

typedef struct remote_match {
    const ls_match *match;
    ls_worker_call call;
    ls_baseline baseline;
    ls_buffer frame;  /* on its way to the worker */
    ls_buffer cues;   /* of the last step, from when the first was asked for */
    ls_reader unread; /* of those */
    uint32_t next_cue;
    ls_words animations; /* each that a pose has had */
} remote_match;

/* To a game's callers a hook only reads the match, though here each is an exchange. */
static remote_match *remote_of(const void *state)
{
    return (remote_match *)state;
}

static void tell_watcher(const remote_match *remote)
{
    const ls_fault_watcher *watcher = &ls_remote_game_of(ls_match_game(remote->match))->watcher;
    if (watcher->failed)
        watcher->failed(watcher->context, &remote->call.fault);
}

static const ls_response *ask(const void *state, ls_request request)
{
    remote_match *remote = remote_of(state);
    if (!remote->call.failed && !ls_worker_call_ask(&remote->call, &request))
        tell_watcher(remote);
    return &remote->call.response;
}

/* Unless the worker has failed already. */
static void fail(remote_match *remote, ls_hook hook, const char *cause)
{
    if (remote->call.failed)
        return;
    ls_worker_call_fail(&remote->call, hook, cause);
    tell_watcher(remote);
}

/* For a hook that cannot refuse, unless it writes too much. */
static void pass_on(const void *state, ls_request request, ls_sink sink)
{
    remote_match *remote = remote_of(state);
    ls_buffer *data = &remote->call.response.data;
    if (ask(state, request)->ok)
        sink.write(sink.context, data->data, data->size);
    else
        fail(remote, request.hook, ls_buffer_text(data));
}

/* The game's own `open_content` runs in each worker, before its first match. */
static void *open_content(ls_bytes content, ls_sink error)
{
    int file = ls_sealed_file("content", content);
    if (file < 0) {
        ls_sink_print(error, "the content cannot be shared with workers: %s", strerror(errno));
        return NULL;
    }
    return memcpy(ls_alloc(1, sizeof file), &file, sizeof file);
}

static void close_content(void *opened)
{
    close(*(int *)opened);
    free(opened);
}

int ls_remote_content_file(const ls_content *content)
{
    return *(const int *)content->opened;
}

static void destroy(void *state)
{
    remote_match *remote = state;
    ls_worker_call_end(&remote->call);
    ls_words_free_copies(&remote->animations);
    ls_buffer_free(&remote->frame);
    ls_buffer_free(&remote->cues);
    free(remote);
}

static bool start_worker(remote_match *remote)
{
    const ls_remote_game *game = ls_remote_game_of(ls_match_game(remote->match));
    int content = ls_remote_content_file(ls_match_content(remote->match));
    ls_bytes greeting;
    ls_error cause;
    remote->call.cancelled = game->cancelled;
    if (!ls_worker_call_start(&remote->call, &game->program, content, &greeting))
        tell_watcher(remote);
    else if (!ls_remote_game_check_greeting(game, greeting, &cause))
        fail(remote, LS_HOOK_NONE, cause.text);
    return !remote->call.failed;
}

static void *create(const ls_setup *setup, ls_sink error)
{
    remote_match *remote = ls_alloc(1, sizeof *remote);
    remote->match = ls_match_of_setup(setup);
    remote->baseline = ls_baseline_of(ls_match_header(remote->match));
    ls_request request = {LS_HOOK_CREATE, 0, setup->progress, ls_match_header(remote->match)};
    if (start_worker(remote) && ask(remote, request)->ok)
        return remote;

    if (remote->call.failed) {
        ls_error why = ls_game_fault_text(&remote->call.fault);
        ls_worker_call_quote(&remote->call, &why);
        ls_sink_print(error, "%s", why.text);
    } else {
        ls_sink_print(error, "%s", ls_buffer_text(&remote->call.response.data));
    }
    destroy(remote);
    return NULL;
}

static void step(void *state, const ls_frame *frame)
{
    remote_match *remote = state;
    ls_buffer_clear(&remote->frame);
    remote->baseline.number = frame->number - 1;
    ls_frame_write(&remote->frame, &remote->baseline, frame);
    if (!ask(state, (ls_request){LS_HOOK_STEP, 0, ls_buffer_bytes(&remote->frame)})->ok)
        fail(remote, LS_HOOK_STEP, "was given more events than a frame holds");
}

static bool load(void *state, ls_bytes snapshot)
{
    remote_match *remote = state;
    remote->baseline.number = ls_match_frame(remote->match);
    return ask(state, (ls_request){LS_HOOK_LOAD, 0, snapshot, .baseline = &remote->baseline})->ok;
}

static void save(const void *state, ls_sink snapshot)
{
    pass_on(state, (ls_request){LS_HOOK_SAVE}, snapshot);
}

static uint64_t checksum(const void *state)
{
    return ask(state, (ls_request){LS_HOOK_STEP, LS_TELL_CHECKSUM})->checksum;
}

static bool over(const void *state)
{
    return ask(state, (ls_request){LS_HOOK_STEP})->over;
}

static uint32_t checkpoints(const void *state)
{
    return ask(state, (ls_request){LS_HOOK_STEP, LS_TELL_CHECKPOINTS})->checkpoints;
}

static void result(const void *state, ls_sink json)
{
    pass_on(state, (ls_request){LS_HOOK_RESULT}, json);
}

static void persist(const void *state, ls_sink progress)
{
    pass_on(state, (ls_request){LS_HOOK_PERSIST}, progress);
}

static void map(const void *state, ls_sink json)
{
    pass_on(state, (ls_request){LS_HOOK_MAP}, json);
}

static void view(const void *state, uint32_t seat, ls_sink json)
{
    pass_on(state, (ls_request){LS_HOOK_VIEW, seat}, json);
}

static bool cue(const void *state, uint32_t index, ls_cue *found)
{
    remote_match *remote = remote_of(state);
    if (index == 0 || index < remote->next_cue) {
        ls_buffer_clear(&remote->cues);
        pass_on(state, (ls_request){LS_HOOK_CUE}, ls_buffer_sink(&remote->cues));
        remote->unread = ls_reader_of(ls_buffer_bytes(&remote->cues));
        remote->next_cue = 0;
    }
    for (ls_reader *in = &remote->unread; remote->next_cue <= index; remote->next_cue++) {
        found->frame = ls_read_u32(in);
        found->seat = ls_read_u32(in);
        found->kind = ls_read_terminated(in);
        found->value = ls_read_terminated(in);
        found->subject = ls_read_terminated(in);
    }
    return !remote->unread.failed;
}

/* A pose's animation must be good for as long as the match. */
static const char *lasting_name(remote_match *remote, const char *name)
{
    ls_words *names = &remote->animations;
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->at[i], name) == 0)
            return names->at[i];
    ls_words_add(names, ls_strdup(name));
    return names->at[names->count - 1];
}

static bool predict(const void *state, uint32_t seat, const uint32_t *inputs, uint32_t count,
                    ls_pose *pose)
{
    ls_buffer words = {0};
    for (uint32_t i = 0; i < count * remote_of(state)->baseline.limits.input_words; i++)
        ls_write_u32(&words, inputs[i]);
    const ls_response *response =
        ask(state, (ls_request){LS_HOOK_PREDICT, seat, ls_buffer_bytes(&words)});
    ls_buffer_free(&words);

    ls_reader in = ls_reader_of(ls_buffer_bytes(&response->data));
    pose->x = (int32_t)ls_read_u32(&in);
    pose->y = (int32_t)ls_read_u32(&in);
    pose->z = (int32_t)ls_read_u32(&in);
    pose->facing = (int32_t)ls_read_u32(&in);
    pose->animation_frame = ls_read_u32(&in);
    pose->animation = lasting_name(remote_of(state), ls_read_terminated(&in));
    return response->ok;
}

static void bot_words(const void *state, uint32_t seat, ls_bot_memory *memory, uint32_t *words)
{
    ls_request request = {LS_HOOK_BOT_INPUT, seat, {(const uint8_t *)memory, sizeof *memory}};
    ls_reader in = ls_reader_of(ls_buffer_bytes(&ask(state, request)->data));
    ls_read(&in, memory, sizeof *memory);
    for (uint32_t i = 0; i < remote_of(state)->baseline.limits.input_words; i++)
        words[i] = ls_read_u32(&in);
}

static void bot_command(const void *state, uint32_t seat, ls_bot_memory *memory, ls_sink command)
{
    ls_request request = {LS_HOOK_BOT_COMMAND, seat, {(const uint8_t *)memory, sizeof *memory}};
    ls_reader in = ls_reader_of(ls_buffer_bytes(&ask(state, request)->data));
    ls_read(&in, memory, sizeof *memory);
    command.write(command.context, in.at, in.left);
}

static void cheat(void *state, uint32_t seat)
{
    ask(state, (ls_request){LS_HOOK_CHEAT, seat});
}

static bool run_command(const void *state, const ls_game_call *call)
{
    ls_buffer use = {0};
    ls_command_use_write(&use, LS_OWNER(call, ls_command_use, call));
    const ls_response *response =
        ask(state, (ls_request){LS_HOOK_COMMAND, call->seat, ls_buffer_bytes(&use)});
    ls_buffer_free(&use);

    ls_command_output output = {0};
    bool ok = ls_command_output_read(ls_buffer_bytes(&response->data), &output) && response->ok;
    call->text.write(call->text.context, output.text.data, output.text.size);
    call->json.write(call->json.context, output.json.data, output.json.size);
    call->event.write(call->event.context, output.event.data, output.event.size);
    ls_command_output_free(&output);
    return ok;
}

void ls_remote_hooks_install(ls_description *description)
{
    ls_game *game = &description->game;
    uint32_t has = description->hooks;
    game->open_content = open_content;
    game->close_content = close_content;
    game->create = create;
    game->destroy = destroy;
    game->step = step;
    game->save = save;
    game->load = load;

    /* The worker supplies the defaults of these. */
    game->checksum = checksum;
    game->over = over;
    game->checkpoints = checkpoints;
    game->result = result;
    game->bot_words = bot_words;
    game->cheat = cheat;

    game->persist = has >> LS_HOOK_PERSIST & 1 ? persist : NULL;
    game->cue = has >> LS_HOOK_CUE & 1 ? cue : NULL;
    game->map = has >> LS_HOOK_MAP & 1 ? map : NULL;
    game->view = has >> LS_HOOK_VIEW & 1 ? view : NULL;
    game->predict = has >> LS_HOOK_PREDICT & 1 ? predict : NULL;
    game->bot_command = has >> LS_HOOK_BOT_COMMAND & 1 ? bot_command : NULL;
    for (uint32_t i = 0; i < game->command_count; i++)
        description->commands[i].run = run_command;
}

const ls_remote_game *ls_remote_game_of(const ls_game *game)
{
    return game->create == create ? LS_OWNER(game->name, ls_remote_game, name) : NULL;
}

const ls_game_fault *ls_remote_fault(const ls_match *match)
{
    if (!ls_remote_game_of(ls_match_game(match)))
        return NULL;
    const ls_worker_call *call = &remote_of(ls_match_state(match))->call;
    return call->failed ? &call->fault : NULL;
}

ls_process_usage ls_remote_usage(const ls_match *match)
{
    return ls_process_usage_of(&remote_of(ls_match_state(match))->call.process);
}
