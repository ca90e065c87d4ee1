/* A real lockstepd on free ports of loopback, with bots on it: for the demo and the benchmarks.
 *
 * Each call runs the loop until it has what it waits for, so its caller reads as a script. Any of
 * them fails, with the reason, if the daemon exits, a bot fails, a minute passes or the user
 * interrupts. The daemon and its temporary data folder do not outlive the trial. */
#pragma once

#include "bot/group.h"
#include "document/lenient.h"
#include "games.h"
#include "net/http_client.h"
#include "shipped.h"
#include "store/secrets.h"

enum { LS_TRIAL_GROUPS = 2 };

/* It must not move. */
typedef struct ls_trial {
    uv_loop_t loop;
    pid_t daemon;
    ls_path folder;
    const char *udp, *http;
    ls_token_text token;
    ls_content *content; /* for the bots */
    bool interrupted;
    bool tolerant; /* the caller's to set: a bot's failure is not the trial's */

    ls_path game;
    const char *const *flags;
    ls_chosen_game chosen;
    ls_bot_group *groups[LS_TRIAL_GROUPS];
    uint32_t group_count;
    ls_http_client *api;
    uv_signal_t signals[3];
    uv_timer_t timer;
    uv_pipe_t log;
    ls_buffer unread;
    cJSON *events; /* the first of each name in the log */
    ls_error trouble;
} ls_trial;

/* `game` and `flags` are lockstepd's. The flags end with NULL, and a restart reads them again.
 * Close it even if this fails. */
bool ls_trial_open(ls_trial *trial, const char *game, const char *const *flags, ls_error *error);
/* Kills the daemon, and starts another on its folder and ports. It does not wait for that one. */
bool ls_trial_restart(ls_trial *trial, ls_error *error);
void ls_trial_close(ls_trial *trial);

/* Fills in the plan's server and content. The group is the trial's to stop and free. */
ls_bot_group *ls_trial_add_bots(ls_trial *trial, const ls_bot_group_config *config,
                                ls_error *error);

/* `what` ends the sentence "gave up waiting for". */
bool ls_trial_until(ls_trial *trial, bool (*done)(void *context), void *context, const char *what,
                    ls_error *error);
bool ls_trial_pass(ls_trial *trial, uint64_t time_ms, ls_error *error);
/* The first log event of that name, whenever it came; good until the trial is closed. */
const cJSON *ls_trial_event(ls_trial *trial, const char *name, ls_error *error);

/* Calls the API as the admin, and appends the answer, which must be a success. `json` makes it a
 * POST. */
bool ls_trial_call(ls_trial *trial, const char *path, const char *json, ls_buffer *answer,
                   ls_error *error);

/* fork(), for a child that is killed when this process ends, however it does. */
pid_t ls_fork_dependant(void);
