/* Blueprints: which of them an event starts, their conditions, their actions and their waits. */
#pragma once

#include "builtin/sim/state/events.h"
#include "builtin/sim/world/ledger.h"

/* One run of a blueprint. It holds handles, since its own actions may unload the entities. */
typedef struct ls_blueprint_run {
    int32_t blueprint;
    int32_t group; /* its owner, or its entity's */
    bool own;      /* it is the subject's own logic */
    ls_id subject, actor;
    int32_t placement; /* the subject's */
    ls_vec at;
} ls_blueprint_run;

/* conditions.c. A variable's value is an entity's own if the blueprint is. */
bool ls_conditions_hold(const ls_sim *sim, ls_span conditions, const ls_blueprint_run *run,
                        ls_random *random);
int32_t ls_run_read(const ls_sim *sim, const ls_blueprint_run *run, int32_t variable);
/* The place of one of the subject's own variables, or NULL. */
int32_t *ls_own_variable(const ls_sim *sim, const ls_blueprint_run *run, int32_t variable);
/* The holder's accounts with the run's group, or with its subject's if only that can roll back. */
ls_ledger ls_run_ledger(const ls_sim *sim, const ls_blueprint_run *run, const ls_entity *holder);

/* actions.c. Performs the blueprint's actions from the one numbered `next`, to its end or a wait.
 */
void ls_perform(ls_sim *sim, const ls_blueprint_run *run, int32_t next);
/* Raises nothing. */
void ls_run_write(ls_sim *sim, const ls_blueprint_run *run, int32_t variable, int32_t value);
/* Does to the entity what a `send`, a `state` or a `destroy` asks. */
void ls_deliver_message(ls_sim *sim, const ls_entity_message *message, ls_entity *entity,
                        const ls_entity *actor);

/* blueprints.c. */
void ls_logic_on_event(ls_sim *sim, const ls_sim_event *event);
/* Has a group that has begun to run, or has rolled back, hear the present `day` or `night` and
 * `weather`. Nothing else hears those again. */
void ls_logic_catch_up(ls_sim *sim, int32_t group);
/* Notes that `cause` led to the events from slot `first` on, and cuts off a runaway loop. */
void ls_logic_trace(ls_sim *sim, const ls_sim_event *cause, int32_t first);
void ls_logic_report_loop(ls_sim *sim, int32_t blueprint);

/* timers.c. Time stands still for the timers of a group that does not run, and of an entity whose
 * set is absent. */
/* Has the run go on later, from the action numbered `next`. */
void ls_wait_begin(ls_sim *sim, const ls_blueprint_run *run, int32_t frames, int32_t next);
/* After a rollback or a save: begins again each wait that a once-only blueprint was in. */
void ls_waits_resume(ls_sim *sim, ls_span groups);
/* A timer belongs to the run's group, or to its entity. */
void ls_timer_start(ls_sim *sim, const ls_blueprint_run *run, ls_name name, int32_t frames,
                    bool repeats);
void ls_timer_stop(ls_sim *sim, const ls_blueprint_run *run, ls_name name);
/* Cancels the waits and timers of a placed entity's own logic. */
void ls_timers_cancel(ls_sim *sim, int32_t placement);
void ls_timers_advance(ls_sim *sim);
