/* More of a client than liblockstep shows, for programs in this project that drive many of them or
 * play from a record: bots and the window. */
#pragma once

#include <lockstep/client.h>

#include "game/match.h"
#include "link/link.h"

typedef struct ls_client_extras {
    /* In place of the config's `game` and `content`: retained, and so shared between clients. */
    ls_content *content;
    const ls_impairment *impairment;
    /* In place of the buttons given to ls_client_update: asked once for each input, with the
     * config's context. */
    void (*sample)(void *context, const ls_match *match, uint32_t seat, uint32_t *words);
} ls_client_extras;

ls_client *ls_client_open_with(const ls_client_config *config, const ls_client_extras *extras,
                               ls_error *error);

/* The clock that clients go by. */
uint64_t ls_client_now_us(void);
/* When ls_client_update has work even if nothing arrives. */
uint64_t ls_client_due_us(const ls_client *client);

/* The socket, to wait on. */
intptr_t ls_client_descriptor(const ls_client *client);

/* See ls_client_session_drop_out. */
void ls_client_drop_out(ls_client *client);

/* The confirmed match, or NULL. Whoever changes it is a cheat. */
ls_match *ls_client_confirmed(const ls_client *client);
const ls_match *ls_client_predicted(const ls_client *client);
