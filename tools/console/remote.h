/* A running server's console, reached through its HTTP API. Each call waits for its answer. */
#pragma once

#include <cJSON.h>

#include "base/options.h"
#include "net/http_client.h"

typedef struct ls_remote_console {
    uv_loop_t loop;
    ls_http_client *client;
    const char *token;

    /* The API keeps no session, so what `use` selected goes with each command. */
    char room[64];
    int seat; /* or -1 */

    ls_words names; /* of the commands and their aliases, once asked for */
    cJSON *help;    /* holds them */
} ls_remote_console;

/* `address` is ADDR:PORT or a URL. `token` is not copied. It must not move once open. */
bool ls_remote_open(ls_remote_console *remote, const char *address, const char *token,
                    ls_error *error);
void ls_remote_close(ls_remote_console *remote);

/* Prints the answer, or complains. */
bool ls_remote_run(ls_remote_console *remote, ls_bytes line);
/* Fills `names`, or complains. */
bool ls_remote_learn_names(ls_remote_console *remote);
