/* The actions of blueprints. A new one is a word in LS_ACTIONS, a function here, and one that reads
 * it in content/world/actions.c. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/quest/dialogue.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"

#define WORD(word) #word,
const char *const ls_action_words[] = {LS_ACTIONS(WORD)};
#undef WORD

/* An action being performed. */
typedef struct action_call {
    ls_sim *sim;
    const ls_blueprint_run *run;
    const ls_action_def *action;
    int32_t next;           /* the number of the one to follow */
    const ls_entity *actor; /* as the action began; or NULL */
} action_call;

static void do_if(action_call *it)
{
    if (it->action->all ||
        !ls_conditions_hold(it->sim, it->action->conditions, it->run, &it->sim->status->random))
        it->next += it->action->skip;
}

static void do_wait(action_call *it)
{
    ls_wait_begin(it->sim, it->run, it->action->frames, it->next);
    it->next = LS_MAX_ACTIONS;
}

static void do_timer(action_call *it)
{
    ls_timer_start(it->sim, it->run, it->action->name, it->action->frames, it->action->all);
}

static void do_stop_timer(action_call *it)
{
    ls_timer_stop(it->sim, it->run, it->action->name);
}

void ls_run_write(ls_sim *sim, const ls_blueprint_run *run, int32_t variable, int32_t value)
{
    int32_t *own = ls_own_variable(sim, run, variable);
    if (!run->own)
        ls_variable_write(sim, variable, value);
    else if (own)
        *own = value;
}

static void assign(const action_call *it, int64_t wanted)
{
    const ls_blueprint_run *run = it->run;
    const ls_variable_def *def = &it->sim->pack->variable[it->action->variable];
    int32_t value = (int32_t)LS_CLAMP(wanted, INT32_MIN, INT32_MAX);
    if (value == ls_run_read(it->sim, run, it->action->variable))
        return;
    ls_run_write(it->sim, run, it->action->variable, value);
    ls_post(it->sim, (ls_sim_event){.name = LS_NAME_variable_changed,
                                    .source = run->actor,
                                    .target = run->own ? run->subject : 0,
                                    .value = value,
                                    .at = run->at,
                                    .group = def->group,
                                    .which = def->name});
}

static void do_set(action_call *it)
{
    assign(it, it->action->value);
}

static void do_add(action_call *it)
{
    assign(it, (int64_t)ls_run_read(it->sim, it->run, it->action->variable) + it->action->value);
}

void ls_deliver_message(ls_sim *sim, const ls_entity_message *message, ls_entity *entity,
                        const ls_entity *actor)
{
    if (!entity)
        return;
    if (message->kind == LS_ACTION_state)
        ls_gadget_change(sim, entity, message->name, actor);
    else if (message->kind == LS_ACTION_destroy)
        ls_destroy(sim, entity, actor);
    else
        ls_raise_about(sim, message->name, entity, actor, 0, message->value);
}

/* What an action does to one of its targets. */
typedef void effect(const action_call *it, ls_entity *target);

static void apply(const action_call *it, effect *function, ls_entity *target)
{
    if (target)
        function(it, target);
}

/* A tag reaches the group's own entities; from the world's logic, everything. */
static void apply_to_tag(const action_call *it, effect *function)
{
    ls_sim *sim = it->sim;
    int32_t group = it->action->group ? it->action->group : it->run->group;
    bool everywhere = group == ls_root_group(sim);
    ls_span placements = everywhere ? sim->world->placements : sim->pack->group[group].placements;
    LS_EACH_ROW(placements, placement) {
        if (ls_has_tag(sim->pack, sim->pack->placement[placement].template, placement,
                       it->action->tag) &&
            ls_placement_exists(sim, placement))
            apply(it, function, ls_placement_fetch(sim, placement));
    }
    LS_EACH(sim, entity, entity) {
        if (!entity->placement && (everywhere || entity->summoned_by == group) &&
            ls_has_tag(sim->pack, entity->template, 0, it->action->tag))
            function(it, entity);
    }
}

/* To the entities of this world that the action names, or else to the subject. */
static void apply_to_targets(const action_call *it, effect *function)
{
    ls_sim *sim = it->sim;
    if (it->action->tag)
        apply_to_tag(it, function);
    else if (it->action->guid)
        apply(it, function, ls_placement_fetch(sim, ls_placement_of(sim, it->action->guid)));
    else
        apply(it, function, ls_entity_of(sim, it->run->subject));
}

/* To the player who caused the event, or to all who are present. */
static void apply_to_players(const action_call *it, effect *function)
{
    for (int32_t seat = 0; seat < it->sim->seats; seat++)
        if (it->action->all || it->sim->entity[seat].id == it->run->actor)
            apply(it, function, ls_seated(it->sim, seat));
}

static void apply_to_players_or_targets(const action_call *it, effect *function)
{
    if (it->action->guid || it->action->tag || it->action->for_subject)
        apply_to_targets(it, function);
    else
        apply_to_players(it, function);
}

static ls_entity_message message_of(const ls_action_def *action)
{
    return (ls_entity_message){action->guid, action->kind, action->name, action->value};
}

static void deliver(const action_call *it, ls_entity *target)
{
    ls_entity_message message = message_of(it->action);
    ls_deliver_message(it->sim, &message, target, it->actor);
}

static void do_state(action_call *it)
{
    ls_sim *sim = it->sim;
    const ls_action_def *action = it->action;
    ls_entity_message message = message_of(action);
    if (action->tag || !action->guid || ls_placement_of(sim, action->guid))
        apply_to_targets(it, deliver);
    else if (LS_LIVE_ROWS(sim, entity_message) < LS_CAPACITY(sim, entity_message))
        LS_WRITE_COLD(sim, entity_message, LS_LIVE_ROWS(sim, entity_message), &message);
    else
        sim->status->refused++;
}

static void do_destroy(action_call *it)
{
    do_state(it);
}

static void do_send(action_call *it)
{
    const ls_action_def *action = it->action;
    if (action->guid || action->tag || (it->run->own && !action->all))
        do_state(it);
    else
        ls_post(it->sim, (ls_sim_event){.name = action->name,
                                        .source = it->run->actor,
                                        .value = action->value,
                                        .at = it->run->at,
                                        .group = action->group});
}

static void do_spawn(action_call *it)
{
    ls_set_switch(it->sim, it->action->variable, true);
}

static void do_remove(action_call *it)
{
    ls_set_switch(it->sim, it->action->variable, false);
}

static void do_activate(action_call *it)
{
    ls_group_activate(it->sim, it->action->group);
}

static void do_deactivate(action_call *it)
{
    ls_group_deactivate(it->sim, it->action->group);
}

static void do_finish(action_call *it)
{
    ls_group_finish(it->sim, it->action->group);
}

static void do_checkpoint(action_call *it)
{
    ls_group_checkpoint(it->sim, it->action->group);
}

static void do_reset(action_call *it)
{
    ls_group_reset(it->sim, it->action->group);
}

/* How much of what the action pays was not paid before a rollback. */
static int32_t unpaid(const action_call *it, const ls_entity *player, ls_account_kind kind,
                      int32_t id, int32_t amount)
{
    return ls_ledger_enter(it->sim, ls_run_ledger(it->sim, it->run, player), kind, id, amount);
}

static void reward(const action_call *it, ls_entity *player)
{
    if (unpaid(it, player, LS_ACCOUNT_REWARD, it->sim->pack->drop[it->action->drop].id, 1))
        ls_drop_to_bag(it->sim, it->action->drop, player);
}

static void do_reward(action_call *it)
{
    apply_to_players(it, reward);
}

static void give(const action_call *it, ls_entity *player)
{
    int32_t item = it->action->item;
    ls_hand_over(
        it->sim, player, item,
        unpaid(it, player, LS_ACCOUNT_GIVEN, it->sim->pack->item[item].id, it->action->value));
}

static void do_give(action_call *it)
{
    apply_to_players(it, give);
}

/* From one who has too few, it takes what there is. */
static void take(const action_call *it, ls_entity *player)
{
    ls_sim *sim = it->sim;
    ls_ledger ledger = ls_run_ledger(sim, it->run, player);
    int32_t item = it->action->item, before = ls_bag_count(sim, player, item);
    ls_spend(sim, ledger, item, LS_MIN(it->action->value, ls_spendable(sim, ledger, item)));
    if (ls_bag_count(sim, player, item) < before)
        ls_show_to(
            sim, player,
            (ls_cue_note){LS_ADDED_NAME(sim, item_taken), .number = sim->pack->item[item].id});
}

static void do_take(action_call *it)
{
    apply_to_players(it, take);
}

static void give_quest(const action_call *it, ls_entity *player)
{
    int32_t quest = LS_MAX(it->action->value, 1);
    if (it->action->again && ls_has_completed(it->sim, player, quest))
        ls_forget_quest(it->sim, player, quest);
    ls_give_quest(it->sim, player, quest);
}

static void do_quest(action_call *it)
{
    apply_to_players(it, give_quest);
}

static void complete(const action_call *it, ls_entity *player)
{
    ls_complete_quest(it->sim, player, it->action->value);
}

static void do_complete(action_call *it)
{
    apply_to_players(it, complete);
}

static void give_experience(const action_call *it, ls_entity *player)
{
    ls_gain_experience(it->sim, player,
                       unpaid(it, player, LS_ACCOUNT_EXPERIENCE, 0, it->action->value));
}

static void do_experience(action_call *it)
{
    apply_to_players(it, give_experience);
}

static void raise_level(const action_call *it, ls_entity *player)
{
    ls_raise_level(it->sim, player, it->action->value);
}

static void do_level(action_call *it)
{
    apply_to_players(it, raise_level);
}

static void begin_dialogue(const action_call *it, ls_entity *player)
{
    ls_dialogue_begin(it->sim, ls_seat_of(it->sim, player), it->action->dialogue,
                      ls_entity_of(it->sim, it->run->subject), it->run->group);
}

static void do_dialogue(action_call *it)
{
    apply_to_players(it, begin_dialogue);
}

/* The action's value is the new facing, or is negative. */
static void teleport(const action_call *it, ls_entity *target)
{
    if (target->kind != LS_CREATURE)
        return;
    target->at = ls_on_ground(it->sim, it->action->at);
    if (it->action->value >= 0)
        target->facing = ls_angle_wrap(it->action->value);
    ls_show_about(it->sim, target, (ls_cue_note){LS_ADDED_NAME(it->sim, teleported)});
}

static void do_teleport(action_call *it)
{
    apply_to_players_or_targets(it, teleport);
}

/* One who springs a trap is credited with what it kills, unless that is a player. A target that
 * sleeps, as one does that was just fetched, is woken for it. */
static void change_health(const action_call *it, ls_entity *target)
{
    ls_sim *sim = it->sim;
    bool is_player = ls_seat_of(sim, target) >= 0;
    const ls_entity *by = is_player ? NULL : it->actor;
    int32_t asleep = target->asleep;
    target->asleep = asleep && is_player;
    (it->action->kind == LS_ACTION_damage ? ls_damage : ls_heal)(sim, target, by,
                                                                 it->action->value);
    target->asleep = asleep;
}

static void do_damage(action_call *it)
{
    apply_to_players_or_targets(it, change_health);
}

static void do_heal(action_call *it)
{
    do_damage(it);
}

static void do_cue(action_call *it)
{
    const ls_entity *subject = ls_entity_of(it->sim, it->run->subject);
    int32_t seat = ls_seat_of(it->sim, it->actor);
    if (it->action->all || seat >= 0)
        ls_show(it->sim, (ls_cue_note){.kind = it->action->name,
                                       .text = it->action->text,
                                       .subject = subject ? subject->guid : 0,
                                       .player = it->action->all ? 0 : seat + 1});
}

static void do_sound(action_call *it)
{
    const ls_entity *subject = ls_entity_of(it->sim, it->run->subject);
    ls_make_sound(it->sim, it->action->name, subject, subject ? subject->at : it->run->at,
                  it->action->value);
}

static void do_weather(action_call *it)
{
    ls_weather_set(it->sim, it->action->name);
}

static void do_end(action_call *it)
{
    ls_end_match(it->sim, it->action->name);
}

void ls_perform(ls_sim *sim, const ls_blueprint_run *run, int32_t next)
{
#define ROW(word) do_##word,
    static void (*const functions[])(action_call *) = {LS_ACTIONS(ROW)};
#undef ROW
    ls_span actions = sim->pack->blueprint[run->blueprint].actions;
    int32_t first_sent = sim->slots[LS_STATE_sim_event].end;
    for (action_call it = {sim, run, NULL, next};
         it.next < LS_MIN(actions.count, LS_MAX_ACTIONS);) {
        it.action = &sim->pack->action[actions.first + it.next++];
        it.actor = ls_entity_of(sim, run->actor);
        functions[it.action->kind](&it);
    }
    for (int32_t slot = first_sent; slot < sim->slots[LS_STATE_sim_event].end; slot++)
        sim->sim_event[slot].sender = run->blueprint;
}
