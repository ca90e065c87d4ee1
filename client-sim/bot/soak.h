/* Makes a group that queues again and again into a soak test: gives each bot a bad link, freezes
 * bots and changes their addresses, shows progress on stderr, keeps the record of each room that
 * had a desync (recorder.h), and stops the group when the time is up. */
#pragma once

#include "bot/group.h"

typedef struct ls_soak ls_soak;

/* `config` is the group's. If its plan has an impairment, every bot keeps that one. */
ls_soak *ls_soak_start(uv_loop_t *loop, ls_bot_group *group, const ls_bot_group_config *config,
                       uint32_t time_ms);

/* Pass on the group's four events. */
void ls_soak_plan(ls_soak *soak, ls_bot_plan *plan);
void ls_soak_frame(ls_soak *soak, const ls_bot *bot, const ls_frame *frame);
void ls_soak_change(ls_soak *soak, const ls_bot *bot, const ls_client_status *before);
void ls_soak_stop(ls_soak *soak);

/* Once the loop has run dry. Takes NULL. */
void ls_soak_free(ls_soak *soak);
