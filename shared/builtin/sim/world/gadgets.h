/* Gadgets: entities with states, shared by all players, and plugins that work in some of them. */
#pragma once

#include "builtin/sim/state/events.h"

/* What the memory of a timer holds once it has gone off; else it has the frame at which it will. */
enum { LS_TIMER_SPENT = LS_LAST_FRAME + 4 * LS_MAX_FRAMES };

/* The name of a template's state; 0 if it has no such. */
ls_name ls_gadget_state_name(const ls_pack *pack, const ls_template_def *def, int32_t state_index);
/* -1 if it has no such. */
int32_t ls_gadget_state_named(const ls_pack *pack, const ls_template_def *def, ls_name name);

static inline bool ls_plugin_has_memory(const ls_plugin_def *plugin)
{
    return plugin->kind == LS_PLUGIN_sensor || plugin->kind == LS_PLUGIN_timer ||
           plugin->kind == LS_PLUGIN_progress || plugin->kind == LS_PLUGIN_mover;
}

/* How far its first progress plugin has come, in percent; -1 if it has none. */
int32_t ls_gadget_progress(const ls_pack *pack, const ls_template_def *def, const int32_t *memory);

/* True while it is advancing some gadget's progress. */
bool ls_is_at_work(const ls_sim *sim, const ls_entity *worker);

/* The line across its facing that a blocker of that half width stands on. */
ls_barrier ls_barrier_across(const ls_entity *entity, ls_fixed half_width);

void ls_gadget_spawned(ls_sim *sim, ls_entity *entity);
/* Makes its option, blocker, timers and place follow from its state and memory. */
void ls_gadget_refresh(ls_sim *sim, ls_entity *entity);

/* Does nothing unless it is a gadget whose state may be followed by that one. */
void ls_gadget_change(ls_sim *sim, ls_entity *entity, ls_name state, const ls_entity *actor);

/* Slides a gadget as far as its template says that a hit does, and raises `arrived`. */
void ls_gadget_push(ls_sim *sim, ls_entity *entity, ls_angle direction, const ls_entity *actor);

/* Removes any entity but a player's at the frame's end, and raises `destroyed`. */
void ls_destroy(ls_sim *sim, ls_entity *entity, const ls_entity *actor);

/* Raises one of the world's events about `subject`. `actor` may be NULL. */
void ls_raise_about(ls_sim *sim, ls_name event, const ls_entity *subject, const ls_entity *actor,
                    ls_name which, int32_t value);

void ls_gadgets_advance(ls_sim *sim);
void ls_gadgets_on_event(ls_sim *sim, const ls_sim_event *event);
