/* The small handlers with which a template listens for events. */
#include "builtin/sim/creature/systems.h"

static void react(ls_sim *sim, ls_entity *entity, const ls_handler_def *handler,
                  const ls_sim_event *event)
{
    ls_creature *creature = LS_PART(sim, creature, entity);
    const ls_entity *source = ls_entity_of(sim, event->source);
    switch ((ls_reaction)handler->reaction) {
    case LS_DO_TARGET:
        if (source != entity && ls_living(sim, source) &&
            (handler->replace || !ls_living(sim, ls_entity_of(sim, creature->target))))
            creature->target = event->source;
        break;
    case LS_DO_FORGET:
        creature->target = 0;
        break;
    case LS_DO_MOVE:
        ls_start_move(sim, entity, ls_slot_of_move(ls_template_of(sim, entity), handler->move));
        break;
    case LS_DO_HEAL:
        ls_heal(sim, entity, entity, handler->amount);
        break;
    case LS_DO_CUE:
        ls_show(sim, (ls_cue_note){
                         .kind = handler->name, .number = event->value, .subject = entity->guid});
        break;
    case LS_DO_SEND:
        ls_raise(sim, handler->name, entity, NULL, event->value);
        break;
    }
}

static void hear(ls_sim *sim, ls_entity *entity, const ls_sim_event *event)
{
    LS_EACH_IN(sim->pack, handler, ls_template_of(sim, entity)->handlers, handler) {
        if (handler->event == event->name && ls_living(sim, entity) &&
            (event->target || !handler->within ||
             ls_within(entity->at, event->at, handler->within)))
            react(sim, entity, handler, event);
    }
}

void ls_creatures_on_event(ls_sim *sim, const ls_sim_event *event)
{
    ls_entity *target = ls_entity_of(sim, event->target);
    if (target)
        hear(sim, target, event);
    if (event->target)
        return;
    LS_EACH(sim, creature, creature) {
        ls_entity *listener = LS_ENTITY_OF(sim, creature, creature);
        if (listener->id != event->source)
            hear(sim, listener, event);
    }
}
