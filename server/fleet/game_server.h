/* What the daemon needs of a GameServer, as the Agones sidecar describes it in JSON. */
#pragma once

#include "base/options.h"

typedef struct ls_game_server {
    char host[256]; /* empty until it has been placed */
    uint16_t port;
    bool allocated;
    bool labelled_to_drain;
    int64_t rooms;
    ls_words matches; /* owned */
} ls_game_server;

/* Takes the answer to GET /gameserver, or a line of its watch. Needs no freeing after a failure. */
bool ls_game_server_read(ls_bytes json, ls_game_server *server);
void ls_game_server_free(ls_game_server *server);
