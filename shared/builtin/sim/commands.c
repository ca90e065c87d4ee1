#include "builtin/sim/commands.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/view.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/world.h"

static bool has_room(ls_console_query *query)
{
    const ls_sim *sim = query->sim;
    int32_t others = LS_LIVE_ROWS(sim, entity);
    for (int32_t seat = 0; seat < sim->seats; seat++)
        others -= LS_ROW(sim, entity, seat) != NULL;
    if (others >= LS_CAPACITY(sim, entity) - sim->seats)
        return ls_query_fail(query, "the world is full, with %d entities; raise its spawn_room",
                             (int)others);
    ls_json_integer(&query->json, "guid", ls_next_guid(sim));
    return true;
}

static bool command(ls_console_query *query, ls_name name, int32_t first, int32_t second,
                    int32_t third)
{
    query->command = (ls_admin_command){name, query->seat, {first, second, third}};
    return true;
}

static bool create_interact(ls_console_query *query)
{
    const ls_pack *pack = query->sim->pack;
    int32_t id;
    if (!ls_query_player(query) || !ls_query_integer(query, 0, 1, INT32_MAX, &id))
        return false;
    int32_t row = ls_interactable_with_id(pack, id);
    if (!row)
        return ls_query_fail(
            query, "there is no interactable %d; use an id from the interactables table", (int)id);
    ls_query_line(query, "placing %d %s", (int)id, ls_text(pack, pack->interactable[row].name));
    return has_room(query) && command(query, LS_NAME_ci, row, 0, 0);
}

typedef struct sighting {
    const ls_interactable_def *def;
    int32_t guid;
    ls_vec at;
    ls_angle facing;
    bool used;
    int64_t distance_squared;
} sighting;

typedef struct sightings {
    ls_vec from;
    ls_fixed range;
    sighting *at;
    size_t count, capacity;
} sightings;

static void sight(sightings *seen, sighting thing)
{
    if (!ls_within(seen->from, thing.at, seen->range))
        return;
    thing.distance_squared = ls_distance_squared(seen->from, thing.at);
    seen->at = ls_grow(seen->at, &seen->capacity, seen->count + 1, sizeof thing);
    seen->at[seen->count++] = thing;
}

static void sight_loaded(const ls_sim *sim, int32_t seat, sightings *seen)
{
    LS_EACH(sim, interactable, thing) {
        const ls_entity *entity = LS_ENTITY_OF(sim, interactable, thing);
        if (ls_interactable_exists_for(sim, entity, seat))
            sight(seen, (sighting){&sim->pack->interactable[thing->interactable], entity->guid,
                                   entity->at, entity->facing, ls_used_by(thing, seat)});
    }
}

/* What stands in a block that is unloaded exists all the same. */
static void sight_unloaded(const ls_sim *sim, int32_t seat, sightings *seen)
{
    LS_EACH_IN(sim->pack, placement, sim->world->placements, place) {
        int32_t row = (int32_t)(place - sim->pack->placement);
        if (!place->interactable || ls_placed_entity(sim, row) || !ls_placement_exists(sim, row))
            continue;
        const ls_interactable_def *def = &sim->pack->interactable[place->interactable];
        ls_entity_record record = ls_placement_record(sim, row);
        bool used = ls_seat_is_in(record.used, seat);
        if (!used || !def->vanishes)
            sight(seen, (sighting){def, place->guid, place->at, place->facing, used});
    }
}

static int nearest_first(const void *left, const void *right)
{
    const sighting *a = left, *b = right;
    if (a->distance_squared != b->distance_squared)
        return a->distance_squared < b->distance_squared ? -1 : 1;
    return (a->guid > b->guid) - (a->guid < b->guid);
}

static void show_sighting(ls_console_query *query, const sighting *thing)
{
    const char *name = ls_text(query->sim->pack, thing->def->name);
    const char *model = ls_text(query->sim->pack, thing->def->model);
    ls_query_line(query, "%d %s %s", (int)thing->def->id, name, *model ? model : "-");
    ls_buffer *json = &query->json;
    ls_json_object(json, NULL);
    ls_json_integer(json, "id", thing->def->id);
    ls_json_string(json, "name", name);
    ls_json_string(json, "model", model);
    ls_json_integer(json, "guid", thing->guid);
    ls_json_fixed(json, "x", thing->at.x);
    ls_json_fixed(json, "y", thing->at.y);
    ls_json_fixed(json, "facing", thing->facing);
    ls_json_fixed(json, "distance", (ls_fixed)ls_root((uint64_t)thing->distance_squared));
    ls_json_bool(json, "used", thing->used);
    ls_json_end_object(json);
}

static bool show_interacts(ls_console_query *query)
{
    const ls_entity *player = ls_query_player(query);
    sightings seen = {0};
    if (!player || !ls_query_range(query, 0, &seen.range))
        return false;
    seen.from = player->at;
    sight_loaded(query->sim, query->seat, &seen);
    sight_unloaded(query->sim, query->seat, &seen);
    if (seen.count > 1)
        qsort(seen.at, seen.count, sizeof *seen.at, nearest_first);
    ls_json_array(&query->json, "rows");
    for (size_t i = 0; seen.at && i < seen.count; i++)
        show_sighting(query, &seen.at[i]);
    ls_json_end_array(&query->json);
    free(seen.at);
    return true;
}

static bool teleport(ls_console_query *query)
{
    const ls_world_def *world = query->sim->world;
    ls_vec to;
    ls_angle facing = 0;
    if (!ls_query_player(query) ||
        !ls_query_fixed(query, 0, -LS_EXTENT_METRES, LS_EXTENT_METRES, &to.x) ||
        !ls_query_fixed(query, 1, -LS_EXTENT_METRES, LS_EXTENT_METRES, &to.y) ||
        (query->argc > 2 && !ls_query_fixed(query, 2, -3600, 3600, &facing)))
        return false;
    if (!ls_within(ls_on_ground(query->sim, to), to, 0))
        return ls_query_fail(
            query, "that is outside the world; use x from %s to %s and y from %s to %s",
            ls_decimal_of_fixed(world->low.x).text, ls_decimal_of_fixed(world->high.x).text,
            ls_decimal_of_fixed(world->low.y).text, ls_decimal_of_fixed(world->high.y).text);
    return command(query, LS_NAME_tp, to.x, to.y, query->argc > 2 ? ls_angle_wrap(facing) : -1);
}

static int32_t find_item(const ls_pack *pack, const char *word)
{
    int64_t id;
    if (ls_parse_integer(word, 1, INT32_MAX, &id))
        return ls_pack_numbered(pack, LS_PACK_item, (int32_t)id);
    LS_EACH_DEF(pack, item, item) {
        if (ls_text_same(ls_text(pack, item->name), word))
            return (int32_t)(item - pack->item);
    }
    return 0;
}

static bool give(ls_console_query *query)
{
    int32_t item = find_item(query->sim->pack, query->argv[0]), count;
    if (!item)
        return ls_query_fail(query,
                             "there is no item '%s'; use an id or a name from the items table",
                             query->argv[0]);
    return ls_query_player(query) && ls_query_integer(query, 1, 1, LS_MAX_STACK, &count) &&
           command(query, LS_NAME_give, item, count, 0);
}

static bool set_level(ls_console_query *query)
{
    int32_t level;
    return ls_query_player(query) && ls_query_integer(query, 0, 0, LS_MAX_LEVEL, &level) &&
           command(query, LS_NAME_level, level, 0, 0);
}

static int32_t find_template(ls_console_query *query)
{
    const ls_pack *pack = query->sim->pack;
    int64_t id = 0;
    if (ls_parse_integer(query->argv[0], 1, INT32_MAX, &id))
        LS_EACH_DEF(pack, template, def) {
            if (def->id == id)
                return (int32_t)(def - pack->template);
        }
    return ls_query_named(query, LS_PACK_template, (ls_span){1, pack->count[LS_PACK_template] - 1},
                          "there is no", "; use one that the content defines");
}

static bool spawn(ls_console_query *query)
{
    int32_t row = ls_query_player(query) ? find_template(query) : 0;
    if (!row)
        return false;
    ls_query_line(query, "spawning %s as %d",
                  ls_text(query->sim->pack, query->sim->pack->template[row].name),
                  (int)ls_next_guid(query->sim));
    return has_room(query) && command(query, LS_NAME_spawn, row, 0, 0);
}

static bool damage(ls_console_query *query)
{
    const ls_entity *entity = ls_query_entity(query, 0);
    int32_t amount;
    if (!entity || !ls_query_integer(query, 1, 0, INT32_MAX, &amount))
        return false;
    if (!ls_living(query->sim, entity) || !ls_template_of(query->sim, entity)->max_health)
        return ls_query_fail(query, "%d cannot be hurt: it is dead or inactive, or has no health",
                             (int)entity->guid);
    return command(query, LS_NAME_damage, entity->guid, amount, 0);
}

static void print_belongings(ls_console_query *query, const ls_entity *holder)
{
    const ls_sim *sim = query->sim;
    LS_EACH(sim, stack, stack) {
        const ls_item_def *item = &sim->pack->item[stack->item];
        if (stack->holder == holder->id)
            ls_query_line(query, "item %d %s x%d", (int)item->id, ls_text(sim->pack, item->name),
                          (int)stack->count);
    }
    ls_print_quests(query, holder);
}

static bool describe(ls_console_query *query, const ls_entity *entity)
{
    if (!entity)
        return false;
    const ls_sim *sim = query->sim;
    int32_t seat = ls_seated(sim, query->seat) ? query->seat : -1, driver = ls_seat_of(sim, entity);
    ls_look look = ls_look_of(sim, seat, entity);
    char vitals[80] = "";
    const ls_creature *creature = LS_PART(sim, creature, entity);
    if (creature)
        snprintf(vitals, sizeof vitals, ", level %d, health %d of %d%s", (int)creature->level,
                 (int)creature->health, (int)ls_template_of(sim, entity)->max_health,
                 ls_in_combat(sim, entity) ? ", in combat" : "");
    ls_query_line(query, "%d %s %s at %s %s facing %s%s%s%s", (int)entity->guid,
                  driver >= 0 ? "player" : look.kind,
                  driver >= 0 ? ls_name_of_player(sim, driver).text : look.name,
                  ls_decimal_of_fixed(entity->at.x).text, ls_decimal_of_fixed(entity->at.y).text,
                  ls_decimal_of_fixed(entity->facing).text, vitals, *look.animation ? ", " : "",
                  look.animation);
    print_belongings(query, entity);
    ls_write_entity(sim, seat, entity, &query->json);
    ls_write_belongings(sim, entity, &query->json);
    if (driver >= 0)
        ls_json_integer(&query->json, "score", sim->player_state[driver].score);
    return true;
}

static bool show_player(ls_console_query *query)
{
    return describe(query, ls_query_player(query));
}

static bool show_entity(ls_console_query *query)
{
    int32_t guid;
    return ls_query_integer(query, 0, 1, INT32_MAX, &guid) &&
           (ls_show_unloaded(query, guid) || describe(query, ls_query_entity(query, 0)));
}

static bool show_list(ls_console_query *query)
{
    if (!ls_query_player(query))
        return false;
    ls_list list;
    ls_list_of(query->sim, query->seat, &list);
    for (int32_t row = 0; row < list.count; row++) {
        ls_look look = ls_look_of_row(query->sim, query->seat, list.rows[row]);
        ls_query_line(query, "%c%c %s %d %s", row == list.selected ? '>' : ' ',
                      ls_row_is_shown(&list, row) ? '1' + row - list.first_shown : ' ', look.kind,
                      (int)look.id, look.name);
    }
    ls_write_list(query->sim, query->seat, "rows", &query->json);
    return true;
}

static void print_cue(ls_console_query *query, const ls_cue_note *cue)
{
    const ls_pack *pack = query->sim->pack;
    char number[12];
    snprintf(number, sizeof number, "%d", (int)cue->number);
    const char *value = cue->text ? ls_text(pack, cue->text) : number;
    ls_buffer phrase = {0};
    ls_print_phrase(query->sim, cue, false, &phrase);
    bool says_more = phrase.size && strcmp(ls_buffer_text(&phrase), value) != 0;
    ls_query_line(query, "%d %s %s%s%s", (int)cue->frame, ls_text(pack, cue->kind), value,
                  says_more ? ": " : "", says_more ? ls_buffer_text(&phrase) : "");
    ls_buffer_free(&phrase);
}

static bool show_cues(ls_console_query *query)
{
    if (!ls_query_player(query))
        return false;
    ls_cue_note cues[LS_REMEMBERED_CUES];
    for (int32_t i = 0, count = ls_recent_cues(query->sim, query->seat, cues); i < count; i++)
        print_cue(query, &cues[i]);
    ls_write_cues(query->sim, query->seat, LS_REMEMBERED_CUES, &query->json);
    return true;
}

#define RUNNER(function, name, alias, usage, help)                          \
    static bool run_##function(const void *match, const ls_game_call *call) \
    {                                                                       \
        return ls_query_run(match, call, function);                         \
    }
LS_COMMANDS(RUNNER)

#define ROW(function, name, alias, usage, help) {name, alias, usage, help, run_##function},
const ls_game_command ls_builtin_commands[] = {LS_COMMANDS(ROW)};
