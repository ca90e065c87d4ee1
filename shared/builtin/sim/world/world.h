/* The world module's parts of a step, for step.c. */
#pragma once

#include "builtin/sim/commands.h"

/* Adds to the entities' capacity. */
void ls_world_plan(ls_sim *sim);
/* Fails if the saved progress is damaged, or from a newer release. */
bool ls_world_start(ls_sim *sim, ls_error *error);

/* The clock, the weather, blocks' tiers, regions, gadgets, and logic whose wait is over. */
void ls_world_advance(ls_sim *sim);

void ls_world_spawned(ls_sim *sim, ls_entity *entity);
void ls_world_on_command(ls_sim *sim, const ls_admin_command *command);

/* The last to hear each event. What it has led to is in the queue from slot `first_result` on. */
void ls_world_on_event(ls_sim *sim, const ls_sim_event *event, int32_t first_result);

void ls_world_map(const ls_sim *sim, ls_buffer *json);
void ls_world_view(const ls_sim *sim, ls_buffer *json);
void ls_world_view_entity(const ls_sim *sim, int32_t seat, const ls_entity *entity,
                          ls_buffer *json);

bool ls_set_time(ls_console_query *query);
bool ls_set_weather(ls_console_query *query);
bool ls_control_group(ls_console_query *query);
bool ls_set_variable(ls_console_query *query);
bool ls_show_group(ls_console_query *query);
/* Answers for a placed entity that exists but is not loaded; for any other, does nothing and gives
 * false. */
bool ls_show_unloaded(ls_console_query *query, int32_t guid);
