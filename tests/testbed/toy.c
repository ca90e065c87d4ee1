#include "testbed/toy.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/memory.h"

static const ls_field match_fields[] = {{"seats"}, {"digest", LS_FIELD_UNSIGNED}, {"checkpoints"}};
static const ls_field player_fields[] = {{"present"},   {"x"},     {"presses"},
                                         {"last_word"}, {"score"}, {"messages"}};
static const ls_table tables[] = {
    {"match", 1, LS_COUNT(match_fields), match_fields},
    {"player", LS_TABLE_SPARSE, LS_COUNT(player_fields), player_fields},
};

/* The match is followed by what is no part of its state: who pressed in the last step. */
typedef struct output {
    uint32_t frame, count;
    uint8_t seats[LS_MAX_SEATS];
} output;

static output *output_of(const toy *match)
{
    return (output *)(void *)(match->players + match->seats);
}

static void *open_content(ls_bytes content, ls_sink error)
{
    if (content.size == 0 || content.data[0] != '!')
        return ls_alloc(1, 1);
    ls_sink_print(error, "it starts with a bang");
    return NULL;
}

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    toy *match = ls_alloc(1, sizeof *match + setup->seats * sizeof(toy_player) + sizeof(output));
    match->seats = setup->seats;
    match->digest = (uint32_t)ls_hash(setup->progress, ls_hash(setup->content, setup->seed));
    if (setup->options[0])
        match->digest = (uint32_t)ls_hash(ls_bytes_of_text(setup->options), match->digest);
    return match;
}

static void step(void *state, const ls_frame *frame)
{
    toy *match = state;
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        match->digest = (uint32_t)ls_hash(event->data, match->digest + event->kind + event->seat);
        match->checkpoints += event->kind == LS_EVENT_ADMIN;
        if (event->kind == LS_EVENT_COMMAND)
            match->players[event->seat].messages++;
        else if (event->kind == LS_EVENT_JOIN || event->kind == LS_EVENT_LEAVE)
            match->players[event->seat].present = event->kind == LS_EVENT_JOIN;
    }
    output *out = output_of(match);
    *out = (output){frame->number};
    for (uint32_t seat = 0; seat < frame->seats; seat++) {
        toy_player *player = &match->players[seat];
        const uint32_t *words = frame->inputs + seat * frame->input_words;
        uint32_t word = words[0];
        for (uint32_t i = 1; i < frame->input_words; i++)
            match->digest = match->digest * 31 + words[i];
        match->digest = match->digest * 31 + word * 2 + frame->filled[seat];
        player->x += word & TOY_RIGHT ? TOY_STRIDE : 0;
        if (frame->filled[seat])
            continue;
        if (word & ~player->last_word & TOY_PRESS) {
            player->presses++;
            out->seats[out->count++] = (uint8_t)seat;
        }
        player->last_word = word;
    }
}

void toy_step_astray(void *match, const ls_frame *frame)
{
    step(match, frame);
    ((toy *)match)->digest += frame->number % 100 == 0;
}

static void save(const void *state, ls_sink snapshot)
{
    const toy *match = state;
    snapshot.write(snapshot.context, match, sizeof *match);
    snapshot.write(snapshot.context, &match->seats, sizeof match->seats);
    for (uint32_t seat = 0; seat < match->seats; seat++) {
        snapshot.write(snapshot.context, &seat, sizeof seat);
        snapshot.write(snapshot.context, &match->players[seat], sizeof(toy_player));
    }
}

static bool load(void *state, ls_bytes snapshot)
{
    toy *match = state;
    ls_reader in = ls_reader_of(snapshot);
    ls_read_u32(&in);
    match->digest = ls_read_u32(&in);
    match->checkpoints = ls_read_u32(&in);
    ls_read_u32(&in);
    for (uint32_t seat = 0; seat < match->seats; seat++) {
        ls_read_u32(&in);
        ls_read(&in, &match->players[seat], sizeof(toy_player));
    }
    return ls_reader_done(&in);
}

static void persist(const void *state, ls_sink progress)
{
    ls_sink_print(progress, "checkpoint %u", ((const toy *)state)->checkpoints);
}

static uint32_t checkpoints(const void *state)
{
    return ((const toy *)state)->checkpoints;
}

static bool cue(const void *state, uint32_t index, ls_cue *cue)
{
    const output *out = output_of(state);
    if (index < out->count)
        *cue = (ls_cue){out->frame, out->seats[index], "warning", "pressed", ""};
    return index < out->count;
}

static bool predict(const void *state, uint32_t seat, const uint32_t *inputs, uint32_t count,
                    ls_pose *pose)
{
    const toy_player *player = &((const toy *)state)->players[seat];
    *pose = (ls_pose){.x = (int32_t)player->x, .animation = ""};
    for (uint32_t i = 0; i < count; i++)
        pose->x += inputs[i] & TOY_RIGHT ? TOY_STRIDE : 0;
    return player->present;
}

static void cheat(void *state, uint32_t seat)
{
    ((toy *)state)->players[seat].score += 9999;
}

const ls_game toy_game = {
    .interface_version = LS_GAME_INTERFACE,
    .size = sizeof(ls_game),
    .name = "toy",
    .rules = 2,
    .create = create,
    .destroy = free,
    .step = step,
    .save = save,
    .load = load,
    .legal_bits = TOY_LEGAL,
    .press_bits = TOY_PRESS,
    .tables = tables,
    .table_count = LS_COUNT(tables),
    .open_content = open_content,
    .close_content = free,
    .persist = persist,
    .checkpoints = checkpoints,
    .cue = cue,
    .predict = predict,
    .cheat = cheat,
};

ls_game toy_game_with(uint32_t input_words, uint32_t max_command_bytes, uint32_t bytes_per_second)
{
    ls_game game = toy_game;
    game.input_words = input_words;
    game.max_command_bytes = max_command_bytes;
    game.command_bytes_per_second = bytes_per_second;
    game.predict = input_words > 1 ? NULL : predict;
    return game;
}
