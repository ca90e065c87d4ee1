/* The order of a step, and the moments at which every module has its say. */
#pragma once

#include "builtin/sim/state/events.h"

/* What a console command asks of the next frame. Anything may be in `values`. */
typedef struct ls_admin_command {
    ls_name name;
    int32_t seat; /* of the room, but perhaps empty */
    int32_t values[3];
} ls_admin_command;

/* A pack's fields have been checked: check the rest, and work out what matches will share. */
bool ls_on_open(ls_pack *pack, ls_error *error);

/* Sets the tables' capacities from the world and the seats. */
void ls_on_plan(ls_sim *sim);
/* Makes frame 0. ls_on_finish follows, even if this fails. */
bool ls_on_start(ls_sim *sim, ls_error *error);
void ls_on_finish(ls_sim *sim);
/* A snapshot's fields have been checked: check the rest. */
bool ls_on_load(ls_sim *sim);

void ls_step(ls_sim *sim, const ls_frame *frame);

void ls_on_command(ls_sim *sim, const ls_admin_command *command);
void ls_on_event(ls_sim *sim, const ls_sim_event *event);
/* Attaches the components that its template asks for. */
void ls_on_spawn(ls_sim *sim, ls_entity *entity);
/* It and its components are about to go. */
void ls_on_remove(ls_sim *sim, ls_entity *entity);
