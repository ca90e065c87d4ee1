/* liblockstep: joins a match and keeps a game in step with it.
 *
 * It has no thread and no loop. Call `ls_client_update` once for each frame that you draw, and it
 * sends your buttons, runs the frames that are due, answers the referee and reconnects when it
 * must. Keep each client to one thread at a time.
 *
 * A struct that starts with `size` may grow at its end: zero it, and set that to its sizeof. */
#ifndef LOCKSTEP_CLIENT_H
#define LOCKSTEP_CLIENT_H

#include <lockstep/game.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ls_client ls_client;

#define LS_BUFFER_ADAPTIVE 0
#define LS_BUFFER_OFF (-1)

/* Only `game` and one of `ticket` and `server` are required. Everything is copied, but for what the
 * game's own members point to, which must outlive the client. */
typedef struct ls_client_config {
    uint32_t size;
    /* The jitter buffer: adaptive, off, or a fixed number of frames up to 60. */
    int32_t buffer_frames;
    const ls_game *game;

    const char *ticket; /* from your backend */

    const char *server;     /* as a guest: HOST:PORT. With a ticket it replaces the address. */
    const char *server_key; /* 64 hex digits, by which a guest knows the server */
    const char *name;       /* a guest's: up to 32 bytes of plain UTF-8 */
    const char *watch;      /* as a guest: the room to spectate, or "" for the oldest */

    /* What you have already. It is used if it is the server's, and always with a relay. */
    ls_bytes content;

    /* Called after each step, with the frame that was run. */
    void (*on_frame)(void *context, const ls_frame *frame);
    /* Called for each cue that is for this player or for all, and only once. */
    void (*on_cue)(void *context, const ls_cue *cue);
    void *context;
} ls_client_config;

/* There will be no others. The last two are final. */
typedef enum ls_client_state {
    LS_CLIENT_CONNECTING = 0,
    LS_CLIENT_QUEUED = 1,
    LS_CLIENT_LOADING = 2,
    LS_CLIENT_WAITING = 3, /* in a room that has not started, or is paused */
    LS_CLIENT_PLAYING = 4,
    LS_CLIENT_RECONNECTING = 5,
    LS_CLIENT_ENDED = 6,  /* the match is over, and its last frame has been run */
    LS_CLIENT_FAILED = 7, /* refused, removed or lost; `message` says which */
} ls_client_state;

typedef struct ls_client_status {
    uint32_t size;
    uint32_t state; /* an ls_client_state */
    uint32_t seat;  /* LS_NO_SEAT for a spectator, and before there is a room */
    uint32_t seats;
    uint32_t tick_hz;
    uint32_t frame;    /* the last that was run */
    uint32_t buffered; /* frames that have come and wait their turn */
    uint32_t round_trip_ms;
    uint32_t latency_ms; /* from sampling the last input that was run, to running it */
    uint32_t loss_per_mille;
    uint32_t filled;  /* your inputs that came too late, by the server's count */
    uint32_t desyncs; /* how often the referee has had to repair this client */
    uint32_t reconnects;
    uint32_t epoch;    /* rises when the server has resumed the room after a crash */
    uint64_t checksum; /* of the last checked frame, which at the end is the last frame */
    char room[32];
    char message[256];
} ls_client_status;

/* Starts to connect. It blocks only to look up a host's name. Gives NULL and a reason, if
 * `error.write` is set, for a configuration that cannot work. */
LS_EXPORT ls_client *ls_client_open(const ls_client_config *config, ls_sink error);

/* Gives up the seat and frees the client. Accepts NULL. Not from a callback. */
LS_EXPORT void ls_client_close(ls_client *client);

/* `buttons` is what is held now. A press between two of the match's frames is not lost, if its bit
 * is among the game's `press_bits`. Gives an ls_client_state. Not from a callback. */
LS_EXPORT uint32_t ls_client_update(ls_client *client, uint32_t buttons);

LS_EXPORT void ls_client_get_status(const ls_client *client, ls_client_status *status);

/* What the game's `create` gave, at the confirmed frame; NULL until a match has been loaded. Good
 * until the next update. */
LS_EXPORT const void *ls_client_match(const ls_client *client);

/* Where to draw the player's own character: ahead of the confirmed state by the inputs on their
 * way, and eased when that guess was wrong. False if the game has no `predict`, or no character. */
LS_EXPORT bool ls_client_pose(const ls_client *client, ls_pose *pose);

/* Sends 1 to LS_MAX_EVENT_BYTES that reach every `step` as an LS_EVENT_COMMAND, unless the
 * connection is lost first. False, to try again later, if there is no seat just now, if 8 are still
 * on their way, or beyond an average of 4 a second. */
LS_EXPORT bool ls_client_command(ls_client *client, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
