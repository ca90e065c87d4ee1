/* The actions of blueprints. A new one is a word in LS_VERBS, a function here, and one that reads
 * it in content/world/deeds.c. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/interact/interact.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/logic.h"
#include "builtin/sim/world/placements.h"
#include "builtin/sim/world/sky.h"

#define WORD(word) #word,
const char *const ls_verb_words[] = {LS_VERBS(WORD)};
#undef WORD

/* An action being performed. */
typedef struct act {
    ls_sim *sim;
    const ls_run *run;
    const ls_deed_def *deed;
    int32_t next; /* the number of the one to follow */
} act;

static void do_if(act *it)
{
    if (it->deed->all ||
        !ls_tests_hold(it->sim, it->deed->tests, it->run, &it->sim->status->random))
        it->next += it->deed->skip;
}

static void do_wait(act *it)
{
    ls_wait_begin(it->sim, it->run, it->deed->frames, it->next);
    it->next = LS_MAX_DEEDS;
}

static void do_timer(act *it)
{
    ls_timer_start(it->sim, it->run, it->deed->name, it->deed->frames, it->deed->all);
}

static void do_stop_timer(act *it)
{
    ls_timer_stop(it->sim, it->run, it->deed->name);
}

void ls_run_write(ls_sim *sim, const ls_run *run, int32_t variable, int32_t value)
{
    int32_t *own = ls_own_variable(sim, run, variable);
    if (!run->own)
        ls_variable_write(sim, variable, value);
    else if (own)
        *own = value;
}

static void assign(const act *it, int64_t wanted)
{
    const ls_run *run = it->run;
    const ls_variable_def *def = &it->sim->pack->variable[it->deed->variable];
    int32_t value = (int32_t)LS_CLAMP(wanted, INT32_MIN, INT32_MAX);
    if (value == ls_run_read(it->sim, run, it->deed->variable))
        return;
    ls_run_write(it->sim, run, it->deed->variable, value);
    ls_post(it->sim, (ls_notice){.name = LS_NAME_variable_changed,
                                 .source = run->actor,
                                 .target = run->own ? run->subject : 0,
                                 .value = value,
                                 .at = run->at,
                                 .group = def->group,
                                 .which = def->name});
}

static void do_set(act *it)
{
    assign(it, it->deed->value);
}

static void do_add(act *it)
{
    assign(it, (int64_t)ls_run_read(it->sim, it->run, it->deed->variable) + it->deed->value);
}

void ls_deliver_letter(ls_sim *sim, const ls_letter *letter, ls_entity *entity,
                       const ls_entity *actor)
{
    if (!entity)
        return;
    if (letter->verb == LS_VERB_state)
        ls_gadget_change(sim, entity, letter->name, actor);
    else if (letter->verb == LS_VERB_destroy)
        ls_destroy(sim, entity, actor);
    else
        ls_tell(sim, letter->name, entity, actor, 0, letter->value);
}

/* A tag reaches the group's own entities; from the world's logic, everything. */
static void deliver_to_tag(const act *it, const ls_letter *letter, const ls_entity *actor)
{
    ls_sim *sim = it->sim;
    int32_t group = it->deed->group ? it->deed->group : it->run->group;
    bool everywhere = group == ls_root_group(sim);
    ls_span placements = everywhere ? sim->world->placements : sim->pack->group[group].placements;
    LS_EACH_ROW(placements, placement) {
        if (ls_has_tag(sim->pack, sim->pack->placement[placement].template, placement,
                       it->deed->tag) &&
            ls_placement_exists(sim, placement))
            ls_deliver_letter(sim, letter, ls_placement_fetch(sim, placement), actor);
    }
    LS_EACH(sim, entity, entity) {
        if (!entity->placement && (everywhere || entity->summoned_by == group) &&
            ls_has_tag(sim->pack, entity->template, 0, it->deed->tag))
            ls_deliver_letter(sim, letter, entity, actor);
    }
}

static void do_state(act *it)
{
    ls_sim *sim = it->sim;
    const ls_deed_def *deed = it->deed;
    const ls_entity *actor = ls_entity_of(sim, it->run->actor);
    ls_letter letter = {deed->guid, deed->verb, deed->name, deed->value};
    if (deed->tag)
        deliver_to_tag(it, &letter, actor);
    else if (!deed->guid)
        ls_deliver_letter(sim, &letter, ls_entity_of(sim, it->run->subject), actor);
    else if (ls_placement_of(sim, deed->guid))
        ls_deliver_letter(sim, &letter, ls_placement_fetch(sim, ls_placement_of(sim, deed->guid)),
                          actor);
    else if (LS_LIVE_ROWS(sim, letter) < LS_CAPACITY(sim, letter))
        LS_WRITE_COLD(sim, letter, LS_LIVE_ROWS(sim, letter), &letter);
    else
        sim->status->refused++;
}

static void do_destroy(act *it)
{
    do_state(it);
}

static void do_send(act *it)
{
    const ls_deed_def *deed = it->deed;
    if (deed->guid || deed->tag || (it->run->own && !deed->all))
        do_state(it);
    else
        ls_post(it->sim, (ls_notice){.name = deed->name,
                                     .source = it->run->actor,
                                     .value = deed->value,
                                     .at = it->run->at,
                                     .group = deed->group});
}

static void do_spawn(act *it)
{
    ls_set_switch(it->sim, it->deed->variable, true);
}

static void do_remove(act *it)
{
    ls_set_switch(it->sim, it->deed->variable, false);
}

static void do_activate(act *it)
{
    ls_group_activate(it->sim, it->deed->group);
}

static void do_deactivate(act *it)
{
    ls_group_deactivate(it->sim, it->deed->group);
}

static void do_finish(act *it)
{
    ls_group_finish(it->sim, it->deed->group);
}

static void do_checkpoint(act *it)
{
    ls_group_checkpoint(it->sim, it->deed->group);
}

static void do_reset(act *it)
{
    ls_group_reset(it->sim, it->deed->group);
}

/* The player in that seat, if the action is for them. */
static const ls_entity *receiver(const act *it, int32_t seat)
{
    const ls_entity *player = ls_seated(it->sim, seat);
    return player && (it->deed->all || player->id == it->run->actor) ? player : NULL;
}

static void do_reward(act *it)
{
    for (int32_t seat = 0; seat < it->sim->seats; seat++)
        if (receiver(it, seat))
            ls_drop_to_bag(it->sim, it->deed->drop, receiver(it, seat));
}

static void do_quest(act *it)
{
    for (int32_t seat = 0; seat < it->sim->seats; seat++)
        if (receiver(it, seat))
            ls_give_quest(it->sim, receiver(it, seat), LS_MAX(it->deed->value, 1));
}

static void do_cue(act *it)
{
    const ls_entity *subject = ls_entity_of(it->sim, it->run->subject);
    int32_t seat = ls_seat_of(it->sim, ls_entity_of(it->sim, it->run->actor));
    if (it->deed->all || seat >= 0)
        ls_show(it->sim, (ls_cue_note){.kind = it->deed->name,
                                       .text = it->deed->text,
                                       .subject = subject ? subject->guid : 0,
                                       .player = it->deed->all ? 0 : seat + 1});
}

static void do_sound(act *it)
{
    const ls_entity *subject = ls_entity_of(it->sim, it->run->subject);
    ls_make_sound(it->sim, it->deed->name, subject, subject ? subject->at : it->run->at,
                  it->deed->value);
}

static void do_weather(act *it)
{
    ls_weather_set(it->sim, it->deed->name);
}

static void do_end(act *it)
{
    ls_end_match(it->sim, it->deed->name);
}

void ls_perform(ls_sim *sim, const ls_run *run, int32_t next)
{
#define ROW(word) do_##word,
    static void (*const verbs[])(act *) = {LS_VERBS(ROW)};
#undef ROW
    ls_span deeds = sim->pack->blueprint[run->blueprint].deeds;
    int32_t first_sent = sim->slots[LS_STATE_notice].end;
    for (act it = {sim, run, NULL, next}; it.next < LS_MIN(deeds.count, LS_MAX_DEEDS);) {
        it.deed = &sim->pack->deed[deeds.first + it.next++];
        verbs[it.deed->verb](&it);
    }
    for (int32_t slot = first_sent; slot < sim->slots[LS_STATE_notice].end; slot++)
        sim->notice[slot].sender = run->blueprint;
}
