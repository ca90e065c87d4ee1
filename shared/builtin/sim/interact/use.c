/* Using what is on the list: the checks, the approach, the animations and the outcome. */
#include <assert.h>

#include "base/memory.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/systems.h"
#include "builtin/sim/quest/dialogue.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/ledger.h"
#include "builtin/sim/world/regrowth.h"

#define CREATED_AHEAD LS_ONE
#define THING_RADIUS LS_MILLI(300)

/* One player and one thing. */
typedef struct use {
    ls_sim *sim;
    int32_t seat;
    ls_interaction *interaction;
    ls_entity *player, *entity;
    ls_interactable *thing; /* NULL if it has gone */
    const ls_interactable_def *def;
} use;

void ls_interact_plan(ls_sim *sim)
{
    LS_CAPACITY(sim, interaction) = sim->seats;
    LS_CAPACITY(sim, fading) = 16 * sim->seats + LS_MIN(LS_CAPACITY(sim, entity), 1024);
}

int32_t ls_interactable_with_id(const ls_pack *pack, int32_t id)
{
    LS_EACH_DEF(pack, interactable, def) {
        if (def->id == id)
            return (int32_t)(def - pack->interactable);
    }
    return 0;
}

ls_entity *ls_spawn_interactable(ls_sim *sim, ls_entity model, int32_t interactable)
{
    model.kind = LS_INTERACTABLE;
    ls_entity *entity = ls_spawn(sim, model);
    if (entity)
        LS_ATTACH(sim, interactable, entity)->interactable = interactable;
    return entity;
}

void ls_interact_spawned(ls_sim *sim, const ls_entity *entity)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    if (def->talk_radius)
        *LS_ATTACH(sim, offer, entity) =
            (ls_offer){.name = def->title, .icon = LS_NAME_dialogue, .radius = def->talk_radius};
}

bool ls_interactable_exists_for(const ls_sim *sim, const ls_entity *entity, int32_t seat)
{
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    if (!thing || !ls_exists_for(entity, seat))
        return false;
    if (!ls_used_by(thing, seat) || !sim->pack->interactable[thing->interactable].vanishes)
        return true;
    LS_EACH(sim, fading, fading) {
        if (fading->thing == entity->id && fading->player == seat + 1)
            return true;
    }
    return false;
}

static use use_of(ls_sim *sim, int32_t seat, ls_id id)
{
    ls_entity *entity = ls_entity_of(sim, id);
    ls_interactable *thing = entity ? LS_PART(sim, interactable, entity) : NULL;
    return (use){sim,
                 seat,
                 &sim->interaction[seat],
                 &sim->entity[seat],
                 entity,
                 thing,
                 &sim->pack->interactable[thing ? thing->interactable : 0]};
}

static void show_cue(const use *it, ls_name kind, ls_name text, int32_t number)
{
    ls_show(it->sim, (ls_cue_note){.kind = kind,
                                   .text = text,
                                   .number = number,
                                   .subject = it->entity ? it->entity->guid : 0,
                                   .player = it->seat + 1});
}

static void show_cue_if_named(const use *it, ls_name kind, ls_name text)
{
    if (text)
        show_cue(it, kind, text, 0);
}

static void enter(const use *it, ls_use_phase phase)
{
    it->interaction->phase = (int32_t)phase;
    it->interaction->thing = phase ? it->entity->id : 0;
    it->interaction->since = phase ? ls_now(it->sim) : 0;
    if (phase == LS_USE_PLAY && it->def->player_animation)
        ls_show_about(it->sim, it->player,
                      (ls_cue_note){LS_NAME_animation, it->def->player_animation});
}

static void cancel(const use *it)
{
    show_cue(it, LS_NAME_cancelled, 0, it->def->id);
    enter(it, LS_USE_NONE);
}

static ls_ledger ledger_of(const use *it)
{
    return (ls_ledger){ls_group_of(it->sim, it->entity), it->player};
}

static bool has_items(const use *it)
{
    const ls_interactable_def *def = it->def;
    if (!def->item || ls_spendable(it->sim, ledger_of(it), def->item) >= def->item_count)
        return true;
    show_cue(it, LS_NAME_item_missing, def->item_hint, 0);
    return false;
}

static bool is_free(const ls_sim *sim, const ls_entity *player)
{
    const ls_creature *creature = ls_living(sim, player);
    return creature && creature->action == LS_FREE &&
           !ls_is_airborne(player, creature, ls_template_of(sim, player));
}

static void begin(const use *it)
{
    if (LS_PART(it->sim, creature, it->player)->level < it->def->level)
        show_cue(it, LS_NAME_level_too_low, 0, it->def->level);
    else if (has_items(it))
        enter(it, it->def->approach ? LS_USE_APPROACH : LS_USE_PLAY);
}

/* Walks to the spot in front of the thing, or as near to it as the walls allow. */
static void approach(const use *it)
{
    ls_entity *player = it->player;
    ls_creature *creature = LS_PART(it->sim, creature, player);
    const ls_template_def *body = ls_template_of(it->sim, player);
    ls_vec spot = ls_ahead(it->entity->at, it->entity->facing, it->def->approach);
    ls_fixed stride = body->speed / LS_HZ, left = ls_distance(player->at, spot);
    creature->heading = ls_bearing(player->at, spot);
    ls_vec step =
        left <= stride ? ls_vec_sub(spot, player->at) : ls_polar(creature->heading, stride);
    ls_vec next = ls_slide(it->sim, player->at, step, body->radius);
    creature->pace = left > stride && left - ls_distance(next, spot) > stride / 8 ? 100 : 0;
    if (creature->pace)
        return;
    player->at = next;
    if (!ls_within(player->at, it->entity->at, 0))
        player->facing = ls_bearing(player->at, it->entity->at);
    enter(it, LS_USE_PLAY);
}

/* A dialogue that the content spells out is played here. Any other is a client's to play. */
static void begin_dialogue(const use *it, int32_t id, int32_t conversation)
{
    if (conversation)
        ls_dialogue_begin(it->sim, it->seat, conversation, it->entity,
                          ls_group_of(it->sim, it->entity));
    else if (id)
        show_cue(it, LS_NAME_dialogue, 0, id);
}

static void talk(const use *it)
{
    const ls_template_def *npc = ls_template_of(it->sim, it->entity);
    begin_dialogue(it, npc->dialogue, npc->conversation);
    ls_give_quest(it->sim, it->player, npc->quest);
    ls_raise(it->sim, LS_NAME_talked, it->player, it->entity, npc->dialogue);
}

static void choose_row(ls_sim *sim, int32_t seat, const ls_list *list, int32_t number)
{
    int32_t row = number ? list->first_shown + number - 1 : list->selected;
    if (number > LS_SHOWN_ROWS || row < 0 || row >= list->count)
        return;
    use it = use_of(sim, seat, list->rows[row]->id);
    assert(it.entity); /* the list was made just now */
    if (it.thing)
        begin(&it);
    else if (it.entity->kind == LS_LOOT)
        ls_pick_up(sim, it.player, it.entity);
    else if (ls_template_of(sim, it.entity)->talk_radius)
        talk(&it);
    else
        ls_raise(sim, LS_NAME_chosen, it.player, it.entity, 0);
}

void ls_choose(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed)
{
    ls_interaction *interaction = &sim->interaction[seat];
    if (interaction->phase && (word & LS_INPUT_WALK)) {
        use it = use_of(sim, seat, interaction->thing);
        cancel(&it);
    }
    if (pressed & (LS_INPUT_INTERACT | LS_INPUT_NEXT | LS_INPUT_PREVIOUS)) {
        ls_list list;
        ls_list_of(sim, seat, &list);
        int32_t rows = !!(pressed & LS_INPUT_NEXT) - !!(pressed & LS_INPUT_PREVIOUS);
        if (rows)
            ls_move_selection(interaction, &list, rows);
        if ((pressed & LS_INPUT_INTERACT) && !interaction->phase &&
            is_free(sim, &sim->entity[seat]))
            choose_row(sim, seat, &list, (int32_t)((word & LS_INPUT_ROWS) / LS_INPUT_ROW));
    }
    if (interaction->phase == LS_USE_APPROACH) {
        use it = use_of(sim, seat, interaction->thing);
        if (it.thing && is_free(sim, it.player))
            approach(&it);
    }
}

static void summon(const use *it, const ls_summon_def *def)
{
    ls_sim *sim = it->sim;
    ls_fixed radius = def->template ? sim->pack->template[def->template].radius : THING_RADIUS;
    for (int32_t i = 0; i < def->count; i++) {
        ls_entity model = {.template = def->template,
                           .at = ls_free_spot(sim, it->entity->at, def->radius, radius),
                           .only_for = def->template ? 0 : it->seat + 1,
                           .summoned_by = def->template ? ls_group_of(sim, it->entity) : 0,
                           .expires = def->life ? ls_now(sim) + def->life : 0};
        model.facing = ls_bearing(model.at, it->player->at);
        if (!(def->template ? ls_spawn(sim, model)
                            : ls_spawn_interactable(sim, model, def->interactable)))
            return;
    }
}

static void vanish(const use *it)
{
    show_cue(it, LS_NAME_vanished, it->def->vanish_effect, 0);
    if (it->entity->only_for)
        it->entity->expires = ls_now(it->sim);
}

static void show_story_cue(const use *it)
{
    const ls_interactable_def *def = it->def;
    if (def->cg)
        show_cue(it, LS_NAME_cg, 0, def->cg);
    else if (def->avg)
        show_cue(it, LS_NAME_avg, 0, def->avg);
    else
        begin_dialogue(it, def->dialogue, def->conversation);
}

static void complete(const use *it)
{
    ls_sim *sim = it->sim;
    const ls_interactable_def *def = it->def;
    enter(it, LS_USE_NONE);
    if (!has_items(it))
        return;
    ls_spend(sim, ledger_of(it), def->item, def->item_count);
    bool pays = ls_ledger_enter(sim, ledger_of(it), LS_ACCOUNT_USE, it->entity->guid, 1);
    it->thing->used[it->seat / 32] |= UINT32_C(1) << it->seat % 32;
    ls_regrowth_begin(sim, it->entity->placement, it->seat, LS_MAX_FRAMES);
    show_cue_if_named(it, LS_NAME_animation, def->used_animation);
    show_cue_if_named(it, LS_NAME_effect, def->used_effect);
    if (pays) {
        ls_drop_to_bag(sim, def->reward, it->player);
        ls_drop_to_ground(sim, def->scene_drop, it->entity->at, it->seat + 1, it->player);
    }
    show_story_cue(it);
    ls_give_quest(sim, it->player, def->quest);
    LS_EACH_IN(sim->pack, summon, def->summons, summons) {
        /* A rollback removes the creatures, but leaves the interactables to their player. */
        if (pays || summons->template)
            summon(it, summons);
    }
    ls_raise(sim, LS_NAME_interacted, it->player, it->entity, def->id);
    if (!def->vanishes)
        return;
    ls_fading *fading = LS_ADD(sim, fading);
    if (fading)
        *fading = (ls_fading){it->entity->id, it->seat + 1, ls_now(sim) + def->vanish_frames};
    else
        vanish(it);
}

static bool is_broken_off(const use *it)
{
    const ls_sim *sim = it->sim;
    return !it->thing || it->entity->asleep || ls_used_by(it->thing, it->seat) ||
           !ls_seated(sim, it->seat) || !is_free(sim, it->player) ||
           sim->creature[it->seat].hit_at == ls_now(sim) ||
           !ls_within(it->player->at, it->entity->at, it->def->radius + LS_ONE);
}

static void advance(const use *it)
{
    int32_t elapsed = ls_now(it->sim) - it->interaction->since;
    if (is_broken_off(it)) {
        cancel(it);
    } else if (it->interaction->phase == LS_USE_PLAY) {
        if (elapsed == it->def->animation_delay)
            show_cue_if_named(it, LS_NAME_animation, it->def->animation);
        if (elapsed >= it->def->use_frames)
            complete(it);
    }
}

void ls_uses_advance(ls_sim *sim)
{
    for (int32_t seat = 0; seat < sim->seats; seat++) {
        if (!sim->interaction[seat].phase)
            continue;
        use it = use_of(sim, seat, sim->interaction[seat].thing);
        advance(&it);
    }
    LS_EACH(sim, fading, fading) {
        if (fading->until > ls_now(sim))
            continue;
        use it = use_of(sim, LS_MAX(fading->player - 1, 0), fading->thing);
        if (it.thing && (sim->rules < 2 || ls_used_by(it.thing, it.seat)))
            vanish(&it);
        LS_DROP(sim, fading, fading);
    }
}

void ls_interact_on_command(ls_sim *sim, const ls_admin_command *command)
{
    const ls_entity *player = ls_seated(sim, command->seat);
    if (!player)
        return;
    if (command->name == LS_NAME_tp && sim->interaction[command->seat].phase) {
        use it = use_of(sim, command->seat, sim->interaction[command->seat].thing);
        cancel(&it);
    } else if (command->name == LS_NAME_ci &&
               ls_pack_has(sim->pack, LS_PACK_interactable, command->values[0])) {
        ls_entity model = {.at = ls_ahead(player->at, player->facing, CREATED_AHEAD),
                           .facing = player->facing + LS_HALF_TURN,
                           .only_for = command->seat + 1};
        ls_spawn_interactable(sim, model, command->values[0]);
    }
}

ls_name ls_use_animation(const ls_sim *sim, int32_t seat, int32_t *frame)
{
    const ls_interaction *interaction = &sim->interaction[seat];
    const ls_entity *entity =
        interaction->phase == LS_USE_PLAY ? ls_entity_of(sim, interaction->thing) : NULL;
    const ls_interactable *thing = entity ? LS_PART(sim, interactable, entity) : NULL;
    *frame = LS_MAX(ls_now(sim) - interaction->since, 0);
    return thing ? sim->pack->interactable[thing->interactable].player_animation : 0;
}
