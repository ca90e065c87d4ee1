#include "bot/light.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"

/* The state at a checked frame, kept for the sharers that have not reached it yet. */
typedef struct checkpoint {
    uint32_t frame;
    uint64_t checksum;
    ls_buffer snapshot;
} checkpoint;

typedef struct light_match light_match;

typedef struct simulation {
    ls_match *real;
    light_match *sharers[LS_MAX_SEATS];
    uint32_t sharer_count;
    checkpoint *checkpoints; /* by rising frame */
    size_t checkpoint_count, checkpoint_capacity;
} simulation;

struct light_match {
    simulation *shared;
    const ls_match *outer; /* whose state this is */
    uint32_t frame;        /* counted like the real match's, and never ahead of it */
};

static const ls_game *real_game;
static ls_game light_game;

static void join(light_match *match, simulation *shared)
{
    match->shared = shared;
    shared->sharers[shared->sharer_count++] = match;
}

static void forget_checkpoints_before(simulation *shared, uint32_t frame)
{
    size_t gone = 0;
    while (gone < shared->checkpoint_count && shared->checkpoints[gone].frame < frame)
        ls_buffer_free(&shared->checkpoints[gone++].snapshot);
    shared->checkpoint_count -= gone;
    if (gone > 0)
        memmove(shared->checkpoints, shared->checkpoints + gone,
                shared->checkpoint_count * sizeof(checkpoint));
}

static void leave(light_match *match)
{
    simulation *shared = match->shared;
    uint32_t at = 0;
    while (shared->sharers[at] != match)
        at++;
    shared->sharers[at] = shared->sharers[--shared->sharer_count];
    if (shared->sharer_count > 0)
        return;
    forget_checkpoints_before(shared, UINT32_MAX);
    free(shared->checkpoints);
    ls_match_destroy(shared->real);
    free(shared);
}

static simulation *simulate(ls_content *content, const ls_header *header, ls_bytes progress,
                            ls_error *error)
{
    ls_match *real = ls_match_create(content, header, progress, error);
    if (!real)
        return NULL;
    simulation *shared = ls_alloc(1, sizeof *shared);
    shared->real = real;
    return shared;
}

static void *open_content(ls_bytes bytes, ls_sink error)
{
    ls_error why;
    ls_content *content = ls_content_open(real_game, bytes, &why);
    if (!content)
        ls_sink_print(error, "%s", why.text);
    return content;
}

static void close_content(void *content)
{
    ls_content_release(content);
}

static void *create(const ls_setup *setup, ls_sink error)
{
    ls_content *content = (ls_content *)setup->opened;
    ls_error why;
    simulation *shared =
        simulate(content, ls_match_header(ls_match_of_setup(setup)), setup->progress, &why);
    if (!shared) {
        ls_sink_print(error, "%s", why.text);
        return NULL;
    }
    light_match *match = ls_alloc(1, sizeof *match);
    match->outer = ls_match_of_setup(setup);
    join(match, shared);
    return match;
}

static void destroy(void *match)
{
    leave(match);
    free(match);
}

static void step(void *state, const ls_frame *frame)
{
    light_match *match = state;
    ls_match *real = match->shared->real;
    if (++match->frame > ls_match_frame(real))
        ls_match_step(real, frame);
}

/* Everyone in a room checks the same frames, so only a leader can find nothing here. */
static const checkpoint *checkpoint_for(const light_match *match)
{
    simulation *shared = match->shared;
    for (size_t i = 0; i < shared->checkpoint_count; i++)
        if (shared->checkpoints[i].frame == match->frame)
            return &shared->checkpoints[i];
    assert(match->frame == ls_match_frame(shared->real));

    uint32_t slowest = UINT32_MAX;
    for (uint32_t i = 0; i < shared->sharer_count; i++)
        slowest = LS_MIN(slowest, shared->sharers[i]->frame);
    forget_checkpoints_before(shared, slowest);
    shared->checkpoints = ls_grow(shared->checkpoints, &shared->checkpoint_capacity,
                                  shared->checkpoint_count + 1, sizeof(checkpoint));
    checkpoint *added = &shared->checkpoints[shared->checkpoint_count++];
    *added = (checkpoint){match->frame, ls_match_checksum(shared->real)};
    ls_match_save(shared->real, &added->snapshot);
    return added;
}

static uint64_t checksum(const void *match)
{
    return checkpoint_for(match)->checksum;
}

/* Between checked frames, a state is only wanted to spare some of a download. Any will do. */
static bool has_checkpoint(const light_match *match)
{
    const simulation *shared = match->shared;
    for (size_t i = 0; i < shared->checkpoint_count; i++)
        if (shared->checkpoints[i].frame == match->frame)
            return true;
    return match->frame == ls_match_frame(shared->real);
}

static void save(const void *match, ls_sink snapshot)
{
    if (!has_checkpoint(match))
        return;
    const ls_buffer *saved = &checkpoint_for(match)->snapshot;
    snapshot.write(snapshot.context, saved->data, saved->size);
}

static bool load(void *state, ls_bytes snapshot)
{
    light_match *match = state;
    const ls_match *real = match->shared->real;
    ls_error ignored;
    simulation *own =
        simulate(ls_match_content(real), ls_match_header(real), ls_match_progress(real), &ignored);
    if (!own)
        return false;
    leave(match);
    join(match, own);
    match->frame = ls_match_frame(match->outer);
    return ls_match_load(own->real, match->frame, snapshot);
}

static void bot_words(const void *match, uint32_t seat, ls_bot_memory *memory, uint32_t *words)
{
    ls_match_bot_input(((const light_match *)match)->shared->real, seat, memory, words);
}

static void bot_command(const void *match, uint32_t seat, ls_bot_memory *memory, ls_sink command)
{
    ls_match_bot_command(((const light_match *)match)->shared->real, seat, memory, command);
}

const ls_game *ls_light_game(const ls_game *real)
{
    real_game = real;
    light_game = (ls_game){
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof light_game,
        .name = real->name,
        .rules = real->rules,
        .oldest_rules = real->oldest_rules,
        .tick_hz = real->tick_hz,
        .legal_bits = real->legal_bits,
        .press_bits = real->press_bits,
        .input_words = real->input_words,
        .input_bits = real->input_bits,
        .max_command_bytes = real->max_command_bytes,
        .command_bytes_per_second = real->command_bytes_per_second,
        .create = create,
        .destroy = destroy,
        .step = step,
        .save = save,
        .load = load,
        .open_content = open_content,
        .close_content = close_content,
        .checksum = checksum,
        .bot_words = bot_words,
        .bot_command = bot_command,
    };
    return &light_game;
}

static light_match *as_fresh(const ls_match *match)
{
    light_match *light = (light_match *)ls_match_state(match);
    bool fresh = ls_match_game(match) == &light_game && ls_match_frame(light->shared->real) == 0;
    return fresh ? light : NULL;
}

bool ls_light_share(ls_match *match, const ls_match *other_match)
{
    light_match *own = as_fresh(match), *other = as_fresh(other_match);
    if (!own || !other || own->shared == other->shared ||
        other->shared->sharer_count == LS_COUNT(other->shared->sharers))
        return false;
    leave(own);
    join(own, other->shared);
    return true;
}
