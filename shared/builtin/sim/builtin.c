#include "builtin/sim/builtin.h"

#include "base/memory.h"
#include "builtin/sim/bot.h"
#include "builtin/sim/commands.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/creature/systems.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/view.h"
#include "builtin/sim/world/save.h"

enum { RULES = 2, CHEATED_HEALTH = 9999 };

// clang-format off
#undef LS_ALIAS
#define LS_ALIAS(name, schema_name) schema_name
#define AS_FIELD(type, name, bounds, words, schema, check, min, max) {#name, LS_FIELD_##schema, words},
#define FIELD(type, ...) LS_TYPE_##type(AS_FIELD, __VA_ARGS__)
#define FIELDS_OF(name, FIELDS, storage, schema_name) static const ls_field name##_fields[] = {FIELDS(FIELD)};
LS_STATE_TABLES(FIELDS_OF)

#define TABLE(name, FIELDS, storage, schema_name) \
    {schema_name, LS_STORE_##storage == LS_STORE_ONE ? 1 : LS_TABLE_SPARSE, LS_COUNT(name##_fields), name##_fields},
static const ls_table schema[] = {LS_STATE_TABLES(TABLE)};
// clang-format on

static void close_content(void *pack)
{
    ls_walls_close(pack);
    ls_pack_free(pack);
    free(pack);
}

static void *open_content(ls_bytes content, ls_sink reason)
{
    ls_pack *pack = ls_alloc(1, sizeof *pack);
    ls_error error;
    if (ls_pack_read(pack, content, &error) && ls_on_open(pack, &error))
        return pack;
    ls_sink_print(reason, "%s", error.text);
    close_content(pack);
    return NULL;
}

static const ls_world_def *find_world(const ls_pack *pack, const char *name, ls_sink reason)
{
    int32_t row = ls_pack_named(pack, LS_PACK_world, name);
    if (row)
        return &pack->world[row];
    ls_sink_print(reason, "there is no world '%.80s' in the content", name);
    LS_EACH_DEF(pack, world, world) {
        ls_sink_print(reason, "%s%.80s", world == &pack->world[1] ? "; use one of " : ", ",
                      ls_text(pack, world->name));
    }
    if (pack->count[LS_PACK_world] == 1)
        ls_sink_print(reason, ", which has none; add --content builtin for the shipped ones");
    return NULL;
}

static void destroy(void *match)
{
    ls_sim *sim = match;
    if (sim->world) {
        ls_on_finish(sim);
        ls_cues_close(sim);
        ls_state_close(sim);
    }
    if (sim->own_pack)
        close_content(sim->own_pack);
    free(sim);
}

static bool start(ls_sim *sim, const ls_setup *setup, ls_sink reason)
{
    sim->seats = (int32_t)setup->seats;
    sim->rules = setup->rules;
    sim->progress = setup->progress;
    sim->pack =
        setup->opened ? setup->opened : (sim->own_pack = open_content(setup->content, reason));
    const ls_world_def *world =
        sim->pack ? find_world(sim->pack, setup->world ? setup->world : "", reason) : NULL;
    if (!world)
        return false;
    if (sim->rules < sim->pack->version) {
        ls_sink_print(
            reason,
            "the content needs rules version %u, and the match has %u; ask for that version",
            (unsigned)sim->pack->version, (unsigned)sim->rules);
        return false;
    }
    sim->world = world;
    ls_on_plan(sim);
    ls_state_open(sim);
    ls_cues_open(sim);
    sim->status->random = ls_random_seeded(setup->seed);
    ls_error error;
    if (ls_on_start(sim, &error))
        return true;
    ls_sink_print(reason, "%s", error.text);
    return false;
}

static void *create(const ls_setup *setup, ls_sink reason)
{
    if (setup->seats < 1 || setup->seats > LS_MAX_SEATS) {
        ls_sink_print(reason, "a match has 1 to %d seats", LS_MAX_SEATS);
        return NULL;
    }
    ls_sim *sim = ls_alloc(1, sizeof *sim);
    if (start(sim, setup, reason))
        return sim;
    destroy(sim);
    return NULL;
}

static void step(void *match, const ls_frame *frame)
{
    ls_step(match, frame);
}

static void save(const void *match, ls_sink snapshot)
{
    ls_state_save(match, snapshot);
}

static bool load(void *match, ls_bytes snapshot)
{
    ls_cues_forget(match);
    return ls_state_load(match, snapshot) && ls_on_load(match);
}

static void copy(void *to, const void *from)
{
    ls_state_copy(to, from);
    ls_cues_copy(to, from);
}

static uint64_t checksum(const void *match)
{
    return ls_state_checksum(match);
}

static bool over(const void *match)
{
    return ((const ls_sim *)match)->status->outcome != 0;
}

static void persist(const void *match, ls_sink progress)
{
    ls_save_write(match, progress);
}

static uint32_t checkpoints(const void *match)
{
    return ((const ls_sim *)match)->world_state->checkpoints;
}

static bool cue(const void *match, uint32_t index, ls_cue *found)
{
    return ls_cue_of_step(match, index, found);
}

/* -1 for LS_NO_SEAT, and for any other that the match lacks. */
static int32_t seat_in(const ls_sim *sim, uint32_t seat)
{
    return seat < (uint32_t)sim->seats ? (int32_t)seat : -1;
}

static void hand_over(ls_buffer *json, ls_sink sink)
{
    sink.write(sink.context, json->data, json->size);
    ls_buffer_free(json);
}

static void result(const void *match, ls_sink sink)
{
    ls_buffer json = {0};
    ls_write_result(match, &json);
    hand_over(&json, sink);
}

static void map(const void *match, ls_sink sink)
{
    ls_buffer json = {0};
    ls_write_map(match, &json);
    hand_over(&json, sink);
}

static void view(const void *match, uint32_t seat, ls_sink sink)
{
    ls_buffer json = {0};
    ls_write_view(match, seat_in(match, seat), &json);
    hand_over(&json, sink);
}

static bool predict(const void *match, uint32_t seat, const uint32_t *inputs, uint32_t count,
                    ls_pose *pose)
{
    const ls_sim *sim = match;
    if (!ls_seated(sim, seat_in(sim, seat)))
        return false;
    ls_entity entity;
    ls_creature creature;
    ls_predict_player(sim, (int32_t)seat, inputs, count, &entity, &creature);
    ls_name animation = ls_animation_of(sim, &entity, &creature);
    int32_t frame = 0;
    ls_name using = animation == LS_NAME_idle ? ls_use_animation(sim, (int32_t)seat, &frame) : 0;
    *pose = (ls_pose){entity.at.x,
                      entity.at.y,
                      entity.z,
                      entity.facing,
                      ls_text(sim->pack, using ? using : animation),
                      using ? (uint32_t)frame + count : (uint32_t)creature.clock / 100};
    return true;
}

static uint32_t bot_input(const void *match, uint32_t seat, ls_bot_memory *memory)
{
    return ls_bot_input(match, seat_in(match, seat), memory);
}

static void cheat(void *match, uint32_t seat)
{
    ls_sim *sim = match;
    ls_creature *creature = LS_ROW(sim, creature, seat_in(sim, seat));
    /* A respawn would wipe out a change to the health of the dead before anyone checked it. */
    if (creature && creature->action != LS_DEAD && creature->health != CHEATED_HEALTH)
        creature->health = CHEATED_HEALTH;
    else if (seat_in(sim, seat) >= 0)
        sim->player_state[seat].score = (sim->player_state[seat].score + 1000) % LS_MAX_SCORE;
}

uint32_t ls_builtin_rules_of(const void *opened_content)
{
    return ((const ls_pack *)opened_content)->version;
}

const ls_game *ls_builtin_game(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "builtin",
        .rules = RULES,
        .oldest_rules = 1,
        .create = create,
        .destroy = destroy,
        .step = step,
        .save = save,
        .load = load,
        .tick_hz = LS_HZ,
        .legal_bits = LS_INPUT_LEGAL,
        .press_bits = LS_INPUT_PRESSES,
        .tables = schema,
        .table_count = LS_COUNT(schema),
        .commands = ls_builtin_commands,
        .command_count = LS_COMMAND_COUNT,
        .open_content = open_content,
        .close_content = close_content,
        .checksum = checksum,
        .over = over,
        .result = result,
        .persist = persist,
        .checkpoints = checkpoints,
        .cue = cue,
        .map = map,
        .view = view,
        .predict = predict,
        .bot_input = bot_input,
        .cheat = cheat,
        .copy = copy,
    };
    return &game;
}
