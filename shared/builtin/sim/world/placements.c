#include "builtin/sim/world/placements.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/regions.h"

/* How soon to try again with a creature that is fighting, or an entity that found no room. */
enum { RETRY_FRAMES = LS_HZ / 2 };

/* How near a player keeps a creature awake that has strayed from its block. */
#define STRAY_RANGE LS_FIXED(40)

static ls_entity_record stored(const ls_sim *sim, int32_t placement)
{
    return LS_COLD(sim, entity_record, LS_SLOT_IN(sim, placements, placement));
}

static void store(ls_sim *sim, int32_t placement, ls_entity_record record)
{
    LS_WRITE_COLD(sim, entity_record, LS_SLOT_IN(sim, placements, placement), &record);
}

int32_t ls_placement_of(const ls_sim *sim, int32_t guid)
{
    int32_t row =
        sim->pack->guid_entry[ls_pack_numbered(sim->pack, LS_PACK_guid_entry, guid)].placement;
    return ls_span_has(sim->world->placements, row) ? row : 0;
}

ls_entity *ls_placed_entity(const ls_sim *sim, int32_t placement)
{
    return ls_entity_of(sim, stored(sim, placement).entity);
}

bool ls_has_tag(const ls_pack *pack, int32_t template, int32_t placement, ls_name tag)
{
    LS_EACH_IN(pack, tag, pack->template[template].tags, label) {
        if (label->name == tag)
            return true;
    }
    return pack->placement[placement].tag == tag;
}

ls_entity_record ls_placement_record(const ls_sim *sim, int32_t placement)
{
    ls_entity_record record = stored(sim, placement);
    const ls_entity *entity = ls_entity_of(sim, record.entity);
    record.entity = 0;
    return entity && !record.gone ? ls_record_capture(sim, entity) : record;
}

ls_entity_record ls_checkpoint_record(const ls_sim *sim, int32_t placement)
{
    /* The two tables are declared from one list of fields. */
    union {
        ls_saved_record saved;
        ls_entity_record record;
    } row = {LS_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement))};
    const ls_placement_def *def = &sim->pack->placement[placement];
    int32_t since = ls_now(sim) - ls_group_state_of(sim, def->group).checkpoint_at;
    ls_record_postpone(sim->pack, placement, &row.record, LS_MAX(since, 0));
    return row.record;
}

/* It is spawned where the content has it and moved afterwards, so that it knows its home. */
static ls_entity *load(ls_sim *sim, int32_t placement)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    ls_entity model = {.guid = def->guid,
                       .template = def->template,
                       .at = def->at,
                       .z = def->z,
                       .facing = def->facing,
                       .asleep = true,
                       .placement = placement};
    ls_entity *entity = def->interactable ? ls_spawn_interactable(sim, model, def->interactable)
                                          : ls_spawn(sim, model);
    if (!entity)
        return NULL;
    ls_entity_record record = stored(sim, placement);
    if (record.kept)
        ls_record_apply(sim, entity, &record);
    ls_interactable *thing = LS_PART(sim, interactable, entity);
    if (thing)
        memcpy(thing->used, record.used, sizeof record.used);
    store(sim, placement, (ls_entity_record){.entity = entity->id});
    return entity;
}

/* It has been killed, but the event that says so still waits. */
static bool is_dying(const ls_sim *sim, const ls_entity *entity)
{
    const ls_creature *creature = entity ? LS_PART(sim, creature, entity) : NULL;
    return creature && entity->kind == LS_CREATURE && creature->action == LS_DEAD &&
           !stored(sim, entity->placement).gone;
}

/* Gives the frame at which it returns, or 0. */
static int32_t mark_gone(ls_sim *sim, const ls_entity *entity)
{
    int32_t respawn = sim->pack->placement[entity->placement].respawn;
    ls_entity_record record = {
        .entity = entity->id, .gone = true, .returns = respawn ? ls_now(sim) + respawn : 0};
    memcpy(record.used, ls_record_capture(sim, entity).used, sizeof record.used);
    store(sim, entity->placement, record);
    return record.returns;
}

static void unload(ls_sim *sim, int32_t placement)
{
    ls_entity *entity = ls_placed_entity(sim, placement);
    if (!entity)
        return;
    if (is_dying(sim, entity))
        mark_gone(sim, entity);
    store(sim, placement, ls_placement_record(sim, placement));
    entity->placement = 0;
    ls_remove(sim, entity);
}

/* Has the placement's block looked at again, by the end of that frame. */
static void revisit(ls_sim *sim, int32_t placement, int32_t frame)
{
    ls_block_state *block_state =
        LS_PUT(sim, block_state, LS_SLOT_IN(sim, blocks, sim->pack->placement[placement].block));
    if (block_state && (!block_state->due || frame < block_state->due))
        block_state->due = LS_MAX(frame, 1);
}

static ls_tier tier_of(const ls_sim *sim, int32_t placement)
{
    const ls_block_state *block_state =
        LS_ROW(sim, block_state, LS_SLOT_IN(sim, blocks, sim->pack->placement[placement].block));
    return block_state ? (ls_tier)block_state->tier : LS_UNLOADED;
}

bool ls_placement_belongs(const ls_sim *sim, int32_t placement)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    return ls_group_runs(sim, def->group) && (!def->set || ls_variable_value(sim, def->set));
}

static bool has_returned(const ls_sim *sim, const ls_entity_record *record)
{
    return record->returns && record->returns <= ls_now(sim);
}

bool ls_placement_exists(const ls_sim *sim, int32_t placement)
{
    ls_entity_record record = stored(sim, placement);
    return ls_placement_belongs(sim, placement) && (!record.gone || has_returned(sim, &record));
}

bool ls_placement_lives(const ls_sim *sim, int32_t placement)
{
    const ls_template_def *def = &sim->pack->template[sim->pack->placement[placement].template];
    return ls_placement_exists(sim, placement) &&
           ls_placement_record(sim, placement).wounds < def->max_health;
}

static bool is_fighting(const ls_sim *sim, const ls_entity *entity)
{
    const ls_creature *creature = ls_living(sim, entity);
    return creature &&
           (ls_in_combat(sim, entity) || ls_living(sim, ls_entity_of(sim, creature->target)));
}

/* Lets a creature rest as its block does, unless it is fighting. One that has strayed to where no
 * player could wake it is put back home first, once nobody is there to see that. */
static bool try_to_sleep(const ls_sim *sim, ls_entity *entity, int32_t placement)
{
    const ls_placement_def *def = &sim->pack->placement[placement];
    if (is_fighting(sim, entity) || is_dying(sim, entity))
        return false;
    if (!ls_living(sim, entity) || entity->kind != LS_CREATURE ||
        ls_region_reaches(sim->pack, sim->pack->block[def->block].active, entity->at, 0))
        return true;
    for (int32_t seat = 0; seat < sim->seats; seat++)
        if (ls_seated(sim, seat) && ls_within(sim->entity[seat].at, entity->at, STRAY_RANGE))
            return false;
    entity->at = def->at;
    return true;
}

static void replace(ls_sim *sim, int32_t placement, ls_entity_record record)
{
    unload(sim, placement);
    if (sim->pack->template[sim->pack->placement[placement].template].blueprints.count)
        ls_timers_cancel(sim, placement);
    memcpy(record.used, stored(sim, placement).used, sizeof record.used);
    record.entity = 0;
    store(sim, placement, record);
}

/* Gives its record once any respawn that is due has happened. */
static ls_entity_record catch_up(ls_sim *sim, int32_t placement)
{
    ls_entity_record record = stored(sim, placement);
    if (has_returned(sim, &record))
        replace(sim, placement, (ls_entity_record){0});
    return stored(sim, placement);
}

void ls_placement_sync(ls_sim *sim, int32_t placement)
{
    if (!ls_span_has(sim->world->placements, placement))
        return;
    sim->world_state->effort++;
    ls_entity_record record = catch_up(sim, placement);
    ls_entity *entity = ls_entity_of(sim, record.entity);
    ls_tier tier = tier_of(sim, placement);
    bool wanted = ls_placement_belongs(sim, placement);
    if (wanted && tier != LS_ACTIVE && !try_to_sleep(sim, entity, placement)) {
        revisit(sim, placement, ls_now(sim) + RETRY_FRAMES);
    } else if (!wanted || tier == LS_UNLOADED) {
        unload(sim, placement);
    } else if (!record.gone && (entity || (entity = load(sim, placement)))) {
        entity->asleep = tier == LS_VISIBLE;
    } else if (!record.gone || record.returns) {
        revisit(sim, placement, record.gone ? record.returns : ls_now(sim) + RETRY_FRAMES);
    }
}

ls_entity *ls_placement_fetch(ls_sim *sim, int32_t placement)
{
    if (!ls_span_has(sim->world->placements, placement))
        return NULL;
    sim->world_state->effort++;
    ls_entity_record record = catch_up(sim, placement);
    ls_entity *entity = ls_entity_of(sim, record.entity);
    if (record.gone || entity)
        return record.gone ? NULL : entity;
    revisit(sim, placement, ls_now(sim));
    return load(sim, placement);
}

void ls_placement_restore(ls_sim *sim, int32_t placement, ls_entity_record record)
{
    replace(sim, placement, record);
    ls_placement_sync(sim, placement);
}

void ls_placement_set_used(ls_sim *sim, int32_t placement, int32_t seat, bool used)
{
    void (*change)(uint32_t *, int32_t) = used ? ls_add_seat : ls_remove_seat;
    ls_entity_record record = stored(sim, placement);
    const ls_entity *entity = ls_entity_of(sim, record.entity);
    ls_interactable *thing = entity ? LS_PART(sim, interactable, entity) : NULL;
    if (thing)
        change(thing->used, seat);
    change(record.used, seat);
    store(sim, placement, record);
    if (sim->rules < 2)
        return;
    ls_saved_record saved = LS_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement));
    change(saved.used, seat);
    LS_WRITE_COLD(sim, saved_record, LS_SLOT_IN(sim, placements, placement), &saved);
}

bool ls_placement_is_newly_used(const ls_sim *sim, int32_t placement, int32_t seat)
{
    return ls_seat_is_in(ls_placement_record(sim, placement).used, seat) &&
           !ls_seat_is_in(ls_checkpoint_record(sim, placement).used, seat);
}

void ls_placement_mark_dead(ls_sim *sim, const ls_entity *entity)
{
    int32_t placement = entity->placement;
    if (!placement || stored(sim, placement).gone)
        return;
    int32_t returns = mark_gone(sim, entity);
    if (returns)
        revisit(sim, placement, returns);
    /* A gadget that is broken was counted when it broke. */
    if (entity->kind != LS_GADGET || sim->creature[LS_SLOT_OF(sim, entity, entity)].health > 0)
        ls_set_count_loss(sim, placement);
}

void ls_placement_on_remove(ls_sim *sim, const ls_entity *entity)
{
    if (!entity->placement)
        return;
    ls_placement_mark_dead(sim, entity);
    store(sim, entity->placement, ls_placement_record(sim, entity->placement));
}

static void sync_members(ls_sim *sim, ls_block_state *block_state)
{
    const ls_block_def *def =
        &sim->pack->block[sim->world->blocks.first + LS_SLOT_OF(sim, block_state, block_state)];
    block_state->due = 0;
    LS_EACH_IN(sim->pack, link, def->members, link) {
        ls_placement_sync(sim, link->placement);
    }
}

void ls_block_set_tier(ls_sim *sim, ls_block_state *block_state, ls_tier tier)
{
    block_state->wanted = LS_UNLOADED;
    if (block_state->tier != (int32_t)tier) {
        block_state->tier = (int32_t)tier;
        sync_members(sim, block_state);
    }
    if (block_state->tier == LS_UNLOADED && !block_state->due)
        LS_DROP(sim, block_state, block_state);
}

void ls_blocks_settle(ls_sim *sim)
{
    LS_EACH(sim, block_state, block_state) {
        if (block_state->due && block_state->due <= ls_now(sim))
            sync_members(sim, block_state);
    }
}
