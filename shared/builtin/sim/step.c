#include "builtin/sim/step.h"

#include "base/memory.h"
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/commands.h"
#include "builtin/sim/creature/systems.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/systems.h"
#include "builtin/sim/quest/dialogue.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/save.h"
#include "builtin/sim/world/world.h"

static void apply_event(ls_sim *sim, const ls_event *event)
{
    ls_admin_command command;
    bool seated = event->seat < (uint32_t)sim->seats;
    if (event->kind == LS_EVENT_JOIN && seated)
        ls_player_join(sim, (int32_t)event->seat, event->data);
    else if (event->kind == LS_EVENT_LEAVE && seated)
        ls_player_leave(sim, (int32_t)event->seat);
    else if (event->kind == LS_EVENT_ADMIN && ls_admin_command_read(sim, event->data, &command))
        ls_on_command(sim, &command);
    if (event->kind == LS_EVENT_JOIN && seated)
        ls_save_restore_player(sim, (int32_t)event->seat);
}

static void apply_input(ls_sim *sim, int32_t seat, uint32_t word, bool filled)
{
    if (!ls_seated(sim, seat))
        return;
    uint32_t pressed = ls_take_presses(&sim->player_state[seat], word, filled);
    ls_control(sim, seat, word, pressed);
    if (LS_ROW(sim, conversation, seat))
        ls_converse(sim, seat, word, pressed);
    else
        ls_choose(sim, seat, word, pressed);
}

void ls_step(ls_sim *sim, const ls_frame *frame)
{
    ls_cues_begin_step(sim);
    sim->status->frame = LS_MIN(ls_now(sim) + 1, LS_LAST_FRAME);
    if (sim->status->outcome)
        return;
    for (uint32_t i = 0; i < frame->event_count; i++)
        apply_event(sim, &frame->events[i]);

    /* Decide. */
    for (int32_t seat = 0; seat < sim->seats && (uint32_t)seat < frame->seats; seat++)
        apply_input(sim, seat, frame->inputs[seat], frame->filled && frame->filled[seat]);
    ls_brains_think(sim);

    /* Act. */
    ls_creatures_act(sim);
    ls_resolve_hits(sim);
    ls_creatures_settle(sim);
    ls_uses_advance(sim);
    ls_conversations_advance(sim);
    ls_players_respawn(sim);
    ls_world_advance(sim);

    /* React. */
    ls_deliver_events(sim);

    /* Tidy. */
    ls_remove_expired(sim);
    ls_blocks_settle(sim);
    ls_lists_follow(sim);
    if (sim->world->time_limit && ls_now(sim) >= sim->world->time_limit)
        ls_end_match(sim, LS_NAME_time_up);
}

bool ls_on_open(ls_pack *pack, ls_error *error)
{
    ls_quests_open(pack);
    return ls_walls_open(pack, error) && ls_brains_open(pack, error);
}

void ls_on_plan(ls_sim *sim)
{
    LS_CAPACITY(sim, entity) = 3 * sim->seats + sim->world->spawn_room;
    ls_world_plan(sim);
    /* What adds to the entities comes before this, and what depends on their number after. */
    LS_CAPACITY(sim, entity) = LS_MIN(LS_CAPACITY(sim, entity), LS_MAX_ENTITIES);
    LS_CAPACITY(sim, sim_event) =
        128 + 4 * LS_MIN(LS_CAPACITY(sim, entity), 2048) + 4 * sim->world->groups.count;
    ls_creatures_plan(sim);
    ls_interact_plan(sim);
    ls_brains_plan(sim);
    ls_quests_plan(sim);
}

bool ls_on_start(ls_sim *sim, ls_error *error)
{
    ls_combat_start(sim);
    ls_brains_start(sim);
    return ls_world_start(sim, error);
}

void ls_on_finish(ls_sim *sim)
{
    ls_combat_finish(sim);
    ls_brains_finish(sim);
}

bool ls_on_load(ls_sim *sim)
{
    return ls_entities_are_sound(sim) && ls_brains_are_sound(sim) && ls_cold_is_sound(sim);
}

void ls_on_command(ls_sim *sim, const ls_admin_command *command)
{
    ls_creatures_on_command(sim, command);
    ls_interact_on_command(sim, command);
    ls_world_on_command(sim, command);
    ls_quests_on_command(sim, command);
}

void ls_on_event(ls_sim *sim, const ls_sim_event *event)
{
    int32_t first_result = sim->slots[LS_STATE_sim_event].end;
    ls_creatures_on_event(sim, event);
    ls_interact_on_event(sim, event);
    ls_brains_on_event(sim, event);
    ls_world_on_event(sim, event, first_result);
}

void ls_on_spawn(ls_sim *sim, ls_entity *entity)
{
    ls_creature_spawned(sim, entity);
    ls_interact_spawned(sim, entity);
    ls_brain_spawned(sim, entity);
    ls_world_spawned(sim, entity);
}

void ls_on_remove(ls_sim *sim, ls_entity *entity)
{
    ls_placement_on_remove(sim, entity);
    ls_brain_removed(sim, entity);
    ls_creature_removed(sim, entity);
}
