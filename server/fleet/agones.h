/* Talks to the Agones sidecar on loopback.
 *
 * An allocation adds 1 to the counter `rooms` and a match's name to the list `matches`. This side
 * takes a name away when its match has ended, moved or never come; adds the id of a room that has
 * moved here; and then makes the counter the length of the list. So it keeps nothing that a restart
 * could lose. */
#pragma once

#include <uv.h>

#include "base/error.h"

typedef struct ls_agones ls_agones;

/* The callbacks run on the loop. */
typedef struct ls_agones_config {
    uint16_t port;          /* AGONES_SDK_HTTP_PORT */
    const char *public_key; /* published as an annotation; copied */
    uint32_t beat_ms;       /* the pace of health reports and of all else; 0 for 2 s */
    /* Whether frames tick. */
    bool (*healthy)(void *context);
    /* Whether a room that was made for `match` is open. */
    bool (*playing)(void *context, const char *match);
    /* Where players reach this server; called before it is made Ready, and on any change. */
    void (*located)(void *context, const char *host, uint16_t port);
    /* It has been labelled to drain, or has been allocated and empty for long. Called once. */
    void (*drain)(void *context);
    void *context;
    /* Shows the rooms that no allocation brought. May be NULL. */
    void (*each_moved_room)(void *context, void (*visit)(void *visitor, const char *room),
                            void *visitor);
} ls_agones_config;

ls_agones *ls_agones_start(uv_loop_t *loop, const ls_agones_config *config, ls_error *error);
/* The rest take NULL. This one labels the server so that no allocation chooses it. */
void ls_agones_stop_accepting(ls_agones *agones);
/* Once drained: tells Agones, in up to three tries, and then closes. No callback follows. */
void ls_agones_shut_down(ls_agones *agones);
/* Closes without a word, so that a restarted container can go on. The memory goes as the loop runs.
 */
void ls_agones_close(ls_agones *agones);
