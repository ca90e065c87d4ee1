/* The daemon's settings. One table gives each its flag (`--room-size`), its key in the JSON file
 * (`room_size`) and its variable (`LOCKSTEP_ROOM_SIZE`). A flag beats a variable, which beats the
 * file. Secrets are not settings, since anyone can read a command line: see store/secrets.h. */
#pragma once

#include "base/options.h"
#include "link/address.h"
#include "lobby/queue.h"
#include "room/room.h"
#include "worker/process.h"

typedef enum ls_guests { LS_GUESTS_AUTO, LS_GUESTS_ON, LS_GUESTS_OFF } ls_guests;

/* Where to listen, once its text has been checked. */
typedef struct ls_endpoint {
    const char *text;
    bool on;
    ls_address address;
} ls_endpoint;

/* Text that has no default may be NULL. */
typedef struct ls_settings {
    const char *config;
    ls_endpoint listen, websocket, http, rcon;
    const char *http_cert, *http_key; /* both or neither */
    const char *websocket_url, *websocket_cert, *websocket_key;
    uint32_t websocket_proxy;
    const char *advertise;
    const char *data;
    uint32_t log; /* an ls_log_format */

    ls_words games;
    ls_words content;
    const char *world;
    uint32_t tick_hz;
    ls_room_settings room;
    ls_queue_settings queue; /* all but its capacity */

    uint32_t rooms_per_worker;
    ls_worker_limits workers;

    uint32_t guests; /* an ls_guests */
    uint32_t max_players;
    uint32_t max_load_percent;
    const char *trusted_keys;
    uint32_t ticket_life_ms;

    const char *result_url;
    uint32_t replay_days, replay_megabytes;
    uint32_t drain_ms;

    /* What the text points into, besides the arguments and the environment. */
    struct ls_document *file;
    ls_words variables; /* copies of those that hold lists */
} ls_settings;

/* Ends with a zeroed row. */
const ls_option *ls_settings_table(void);

/* Gives false when the program should exit with `*status`: after --help or --version, or after
 * reporting each fault with its place. Free the settings either way. */
bool ls_settings_load(ls_settings *settings, int argc, char **argv, int *status);
void ls_settings_free(ls_settings *settings);

bool ls_settings_admit_guests(const ls_settings *settings);
