/* How creatures and players come and go, and what the console may do to them. */
#include <string.h>

#include "base/memory.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/creature/systems.h"
#include "builtin/sim/creature/walls.h"

#define SPAWN_AHEAD LS_FIXED(2)

void ls_creatures_plan(ls_sim *sim)
{
    const int32_t *count = sim->pack->count;
    int32_t entities = LS_MIN(LS_CAPACITY(sim, entity), 1024);
    LS_CAPACITY(sim, player_state) = sim->seats;
    LS_CAPACITY(sim, struck) = 64 + 2 * entities;
    LS_CAPACITY(sim, stack) = sim->seats * LS_MIN(count[LS_PACK_item], 1024) + 2 * entities;
}

void ls_creature_spawned(ls_sim *sim, ls_entity *entity)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    if (ls_seat_of(sim, entity) < 0 &&
        (!entity->template || (def->kind == LS_GADGET && !def->max_health && !def->push)))
        return;
    *LS_ATTACH(sim, creature, entity) =
        (ls_creature){.health = def->max_health, .level = def->level, .heading = entity->facing};
    LS_EACH_IN(sim->pack, starting_item, def->starting_items, starting_item) {
        ls_bag_add(sim, entity, starting_item->item, starting_item->count);
    }
}

static ls_start_def start_of(const ls_sim *sim, int32_t seat)
{
    ls_span starts = sim->world->starts;
    ls_start_def start = sim->pack->start[starts.count ? starts.first + seat % starts.count : 0];
    return (ls_start_def){ls_on_ground(sim, start.at), ls_angle_wrap(start.facing)};
}

void ls_player_join(ls_sim *sim, int32_t seat, ls_bytes name)
{
    ls_player_state *player = &sim->player_state[seat];
    memset(player->name, 0, sizeof player->name);
    for (size_t i = 0; i < name.size && i < sizeof player->name; i++)
        player->name[i / 4] |= (uint32_t)name.data[i] << 8 * (i % 4);
    if (player->present)
        return;
    player->present = true;
    ls_entity *entity = LS_ROW(sim, entity, seat);
    if (!entity) {
        ls_start_def start = start_of(sim, seat);
        entity = ls_spawn_for_seat(
            sim, seat,
            (ls_entity){.template = sim->world->player, .at = start.at, .facing = start.facing});
    }
    entity->asleep = false;
    ls_raise(sim, LS_NAME_joined, entity, NULL, 0);
}

void ls_player_leave(ls_sim *sim, int32_t seat)
{
    ls_entity *entity = ls_seated(sim, seat);
    if (!entity)
        return;
    ls_player_state *player = &sim->player_state[seat];
    player->present = false;
    player->held = 0;
    player->queued = player->queued_until = 0;
    entity->asleep = true;
    ls_raise(sim, LS_NAME_left, entity, NULL, 0);
}

ls_player_name ls_name_of_player(const ls_sim *sim, int32_t seat)
{
    ls_player_name name = {0};
    for (int i = 0; i < LS_NAME_WORDS; i++)
        ls_store_u32((uint8_t *)name.text + 4 * i, sim->player_state[seat].name[i]);
    return name;
}

void ls_players_respawn(ls_sim *sim)
{
    for (int32_t seat = 0; seat < sim->seats; seat++) {
        const ls_creature *creature = &sim->creature[seat];
        if (creature->action != LS_DEAD || creature->until > ls_now(sim) || !ls_seated(sim, seat))
            continue;
        ls_actor actor = ls_actor_of(sim, &sim->entity[seat]);
        ls_start_def start = start_of(sim, seat);
        actor.entity->at = start.at;
        actor.entity->facing = start.facing;
        actor.entity->z = actor.creature->climb = 0;
        actor.creature->health = actor.def->max_health;
        ls_actor_become(&actor, LS_RISING, actor.def->rise_frames);
        ls_raise(sim, LS_NAME_respawned, actor.entity, NULL, 0);
    }
}

static void run_player_command(ls_sim *sim, ls_entity *player, const ls_admin_command *command)
{
    const int32_t *values = command->values;
    if (command->name == LS_NAME_tp) {
        player->at = ls_on_ground(sim, (ls_vec){values[0], values[1]});
        player->facing = values[2] < 0 ? player->facing : ls_angle_wrap(values[2]);
    } else if (command->name == LS_NAME_give && ls_pack_has(sim->pack, LS_PACK_item, values[0])) {
        ls_bag_add(sim, player, values[0], values[1]);
    } else if (command->name == LS_NAME_level) {
        LS_PART(sim, creature, player)->level = LS_CLAMP(values[0], 0, LS_MAX_LEVEL);
    } else if (command->name == LS_NAME_spawn &&
               ls_pack_has(sim->pack, LS_PACK_template, values[0])) {
        ls_vec at = ls_slide(sim, player->at, ls_polar(player->facing, SPAWN_AHEAD),
                             sim->pack->template[values[0]].radius);
        ls_spawn(
            sim,
            (ls_entity){.template = values[0], .at = at, .facing = player->facing + LS_HALF_TURN});
    }
}

/* The player is credited with it, but is not drawn into combat, where their list would be empty. */
static void damage_as(ls_sim *sim, const ls_entity *player, ls_entity *victim, int32_t amount)
{
    ls_creature *attacker = player != victim ? ls_living(sim, player) : NULL;
    int32_t combat_until = attacker ? attacker->combat_until : 0;
    ls_damage(sim, victim, player != victim ? player : NULL, amount);
    if (attacker)
        attacker->combat_until = combat_until;
}

void ls_creatures_on_command(ls_sim *sim, const ls_admin_command *command)
{
    ls_entity *player = ls_seated(sim, command->seat);
    if (command->name == LS_NAME_damage)
        damage_as(sim, sim->rules >= 2 ? player : NULL, ls_entity_by_guid(sim, command->values[0]),
                  command->values[1]);
    else if (player)
        run_player_command(sim, player, command);
}
