/* A player's quests, experience and level. A quest is any positive number, which the quests table
 * may name. A player holds it, has completed it, or neither. */
#pragma once

#include "builtin/sim/commands.h"

/* `holder` may be NULL, and has none then. */
bool ls_has_quest(const ls_sim *sim, const ls_entity *holder, int32_t quest);
bool ls_has_completed(const ls_sim *sim, const ls_entity *holder, int32_t quest);

/* Does nothing if they hold it or have completed it. */
void ls_give_quest(ls_sim *sim, const ls_entity *holder, int32_t quest);
/* Whether they hold it or not. */
void ls_complete_quest(ls_sim *sim, const ls_entity *holder, int32_t quest);
/* As if they had never been given it. */
void ls_forget_quest(ls_sim *sim, const ls_entity *holder, int32_t quest);
/* For what a save remembers: with no cue and no event. */
void ls_restore_quest(ls_sim *sim, const ls_entity *holder, int32_t quest, bool completed);

/* levels.c. Only players have experience, and each has at least what their level takes. */
int32_t ls_experience_of(const ls_sim *sim, int32_t seat);
/* The row of the levels table that they will reach next, or NULL. */
const ls_level_def *ls_next_level(const ls_sim *sim, int32_t seat);
/* Does nothing unless `entity`, which may be NULL, is a player's. */
void ls_gain_experience(ls_sim *sim, const ls_entity *entity, int32_t points);
/* Does nothing if they have that level already. */
void ls_raise_level(ls_sim *sim, const ls_entity *player, int32_t level);

/* For step.c. */
void ls_quests_open(ls_pack *pack);
void ls_quests_plan(ls_sim *sim);
void ls_quests_on_command(ls_sim *sim, const ls_admin_command *command);

/* commands.c */
bool ls_control_quest(ls_console_query *query);
bool ls_give_experience(ls_console_query *query);
bool ls_show_dialogue(ls_console_query *query);
/* Adds a line to the text for each quest that they hold or have completed. */
void ls_print_quests(ls_console_query *query, const ls_entity *holder);

/* view.c. Each adds members to an open object. */
void ls_write_quests(const ls_sim *sim, const ls_entity *holder, ls_buffer *json);
void ls_write_conversation(const ls_sim *sim, int32_t seat, ls_buffer *json);
