#include "game/match.h"

#include <assert.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "game/interface.h"

enum { DEFAULT_TICK_HZ = 30 };

struct ls_match {
    const ls_game *game;
    void *state;
    uint32_t frame;
    bool checks_itself; /* the checksum is the game's own */
    ls_content *content;
    ls_header header;
    ls_buffer progress, options;
    ls_setup setup;
    ls_buffer scratch; /* for the default checksum, kept so that it is allocated once */
};

ls_header ls_match_header_for(const ls_content *content, ls_bytes progress)
{
    const ls_game *game = content->game;
    ls_header header = {
        .rules = content->rules,
        .tick_hz = game->tick_hz ? game->tick_hz : DEFAULT_TICK_HZ,
        .content = content->digest,
        .progress = ls_digest_of(progress),
        .limits = ls_game_limits(game),
    };
    ls_text_copy(header.game, sizeof header.game, game->name);
    return header;
}

static bool check_setup(const ls_content *content, const ls_header *header, ls_bytes progress,
                        ls_error *error)
{
    if (!ls_header_suits(header, content->game, error))
        return false;
    if (!ls_header_is_relay(header) && !ls_digest_equal(&header->content, &content->digest))
        return LS_FAIL(error, "the match needs content %.16s, but this is %.16s",
                       ls_hex256(header->content.bytes).text,
                       ls_hex256(content->digest.bytes).text);
    ls_digest digest = ls_digest_of(progress);
    if (!ls_digest_equal(&header->progress, &digest))
        return LS_FAIL(error, "the saved progress is not the one that the match starts from");
    return true;
}

ls_match *ls_match_create(ls_content *content, const ls_header *header, ls_bytes progress,
                          ls_error *error)
{
    if (!check_setup(content, header, progress, error))
        return NULL;
    ls_match *match = ls_alloc(1, sizeof *match);
    match->game = content->game;
    match->content = ls_content_retain(content);
    match->checks_itself = match->game->checksum && !ls_header_is_relay(header);
    match->header = *header;
    ls_write(&match->progress, progress.data, progress.size);
    ls_write(&match->options, header->options.data, header->options.size);
    const char *options = header->options.size > 0 ? ls_buffer_text(&match->options) : "";
    match->header.options = ls_buffer_bytes(&match->options);
    match->setup = (ls_setup){
        .seed = header->seed,
        .seats = header->seats,
        .tick_hz = header->tick_hz,
        .rules = ls_header_is_relay(header) ? match->game->rules : header->rules,
        .world = match->header.world,
        .content = content->bytes,
        .opened = content->opened,
        .progress = ls_buffer_bytes(&match->progress),
        .options = options,
    };
    match->state = match->game->create(&match->setup, ls_error_sink(error));
    if (match->state)
        return match;
    if (!error->text[0])
        ls_error_set(error, "game '%s' refused to start the match", match->game->name);
    ls_match_destroy(match);
    return NULL;
}

void ls_match_destroy(ls_match *match)
{
    if (!match)
        return;
    if (match->state)
        match->game->destroy(match->state);
    ls_content_release(match->content);
    ls_buffer_free(&match->progress);
    ls_buffer_free(&match->options);
    ls_buffer_free(&match->scratch);
    free(match);
}

void ls_match_step(ls_match *match, const ls_frame *frame)
{
    assert(frame->number == match->frame + 1 && frame->seats == match->header.seats);
    ls_frame_events storage;
    ls_frame view = ls_game_view_of_frame(match->game, frame, &storage);
    view.input_words = match->header.limits.input_words;
    match->game->step(match->state, &view);
    match->frame = frame->number;
}

void ls_match_step_idle(ls_match *match)
{
    ls_baseline idle = ls_baseline_of(&match->header);
    ls_match_step(match, &(ls_frame){match->frame + 1, idle.seats, idle.inputs, idle.filled});
}

uint32_t ls_match_frame(const ls_match *match)
{
    return match->frame;
}

uint64_t ls_match_checksum(ls_match *match)
{
    if (match->checks_itself)
        return match->game->checksum(match->state);
    ls_buffer_clear(&match->scratch);
    ls_match_save(match, &match->scratch);
    return ls_hash(ls_buffer_bytes(&match->scratch), 0);
}

ls_bytes ls_match_hashed_state(const ls_match *match)
{
    return ls_buffer_bytes(&match->scratch);
}

void ls_match_save(const ls_match *match, ls_buffer *snapshot)
{
    match->game->save(match->state, ls_buffer_sink(snapshot));
}

bool ls_match_load(ls_match *match, uint32_t frame, ls_bytes snapshot)
{
    match->frame = frame;
    return match->game->load(match->state, snapshot);
}

bool ls_match_copy(ls_match *to, const ls_match *from)
{
    if (!to->game->copy)
        return false;
    to->game->copy(to->state, from->state);
    to->frame = from->frame;
    return true;
}

bool ls_match_over(const ls_match *match)
{
    return match->game->over && match->game->over(match->state);
}

void ls_match_result(const ls_match *match, ls_buffer *json)
{
    if (match->game->result)
        match->game->result(match->state, ls_buffer_sink(json));
}

bool ls_match_persist(const ls_match *match, ls_buffer *progress)
{
    if (!match->game->persist)
        return false;
    match->game->persist(match->state, ls_buffer_sink(progress));
    return true;
}

uint32_t ls_match_checkpoints(const ls_match *match)
{
    return match->game->checkpoints ? match->game->checkpoints(match->state) : 0;
}

bool ls_match_command(const ls_match *match, ls_command_use use, ls_command_output *output)
{
    use.call.text = ls_buffer_sink(&output->text);
    use.call.json = ls_buffer_sink(&output->json);
    use.call.event = ls_buffer_sink(&output->event);
    return match->game->commands[use.index].run(match->state, &use.call);
}

void ls_command_output_free(ls_command_output *output)
{
    ls_buffer_free(&output->text);
    ls_buffer_free(&output->json);
    ls_buffer_free(&output->event);
}

/* Holds each input for a few frames, as a person would. */
static void draw_input(ls_bot_memory *memory, uint32_t *words, uint32_t count)
{
    enum { FRAMES_LEFT, DRAWS, LONGEST_HOLD_FRAMES = 15 };
    uint32_t *kept = memory->words;
    kept[DRAWS] += kept[FRAMES_LEFT] == 0;
    ls_random random = ls_random_seeded(memory->seed ^ (uint64_t)kept[DRAWS] << 32);
    for (uint32_t i = 0; i < count; i++)
        words[i] = ls_random_u32(&random);
    if (kept[FRAMES_LEFT] == 0)
        kept[FRAMES_LEFT] = 1 + ls_random_below(&random, LONGEST_HOLD_FRAMES);
    kept[FRAMES_LEFT]--;
}

void ls_match_bot_input(const ls_match *match, uint32_t seat, ls_bot_memory *memory,
                        uint32_t *words)
{
    const ls_game *game = match->game;
    uint32_t count = match->header.limits.input_words;
    memset(words, 0, count * sizeof *words);
    if (game->bot_words)
        game->bot_words(match->state, seat, memory, words);
    else if (game->bot_input)
        words[0] = game->bot_input(match->state, seat, memory);
    else
        draw_input(memory, words, count);
    for (uint32_t i = 0; i < count; i++)
        words[i] &= ls_game_input_bits(game, i).legal;
}

void ls_match_bot_command(const ls_match *match, uint32_t seat, ls_bot_memory *memory,
                          ls_sink command)
{
    if (match->game->bot_command)
        match->game->bot_command(match->state, seat, memory, command);
}

/* Loads `state` and gives the checksum one idle frame later. */
static bool look_ahead(ls_match *match, ls_bytes state, uint64_t *checksum)
{
    if (!match->game->load(match->state, state))
        return false;
    ls_match_step_idle(match);
    match->frame--;
    *checksum = ls_match_checksum(match);
    return true;
}

/* Flips a bit of the first saved value that the game both accepts and does not just overwrite. */
static void alter_saved_value(ls_match *match)
{
    enum { MOST_TRIES = 256 };
    ls_buffer state = {0};
    ls_match_save(match, &state);
    uint64_t honest = 0, altered = 0;
    look_ahead(match, ls_buffer_bytes(&state), &honest);
    for (size_t at = 0; at < LS_MIN(state.size, 4 * MOST_TRIES); at += 4) {
        state.data[at] ^= 1;
        if (look_ahead(match, ls_buffer_bytes(&state), &altered) && altered != honest)
            break;
        state.data[at] ^= 1;
    }
    match->game->load(match->state, ls_buffer_bytes(&state));
    ls_buffer_free(&state);
}

void ls_match_cheat(ls_match *match, uint32_t seat)
{
    if (match->game->cheat)
        match->game->cheat(match->state, seat);
    else
        alter_saved_value(match);
}

const ls_header *ls_match_header(const ls_match *match)
{
    return &match->header;
}

ls_content *ls_match_content(const ls_match *match)
{
    return match->content;
}

ls_bytes ls_match_progress(const ls_match *match)
{
    return match->setup.progress;
}

const ls_match *ls_match_of_setup(const ls_setup *setup)
{
    return LS_OWNER(setup, ls_match, setup);
}

const ls_game *ls_match_game(const ls_match *match)
{
    return match->game;
}

const void *ls_match_state(const ls_match *match)
{
    return match->state;
}
