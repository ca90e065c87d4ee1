/* liblockstep: joins a match and keeps a game in step with it.
 *
 * It has no thread and no loop. Call `ls_client_update` once for each frame that you draw, and it
 * sends your buttons, runs the frames that are due, answers the referee and reconnects when it
 * must. Keep each client to one thread at a time. A game that `uses_globals` can have only one
 * client open in a process.
 *
 * A struct that starts with `size` may grow at its end: zero it, and set that to its sizeof. */
#ifndef LOCKSTEP_CLIENT_H
#define LOCKSTEP_CLIENT_H

#include <lockstep/game.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One player's or spectator's connection to a match, with its own copy of the game. */
typedef struct ls_client ls_client;

/* For `buffer_frames`: wait as long as the link's jitter and loss call for. */
#define LS_BUFFER_ADAPTIVE 0
/* For `buffer_frames`: run each frame as soon as it arrives. */
#define LS_BUFFER_OFF (-1)

/* The most that `rollback_frames` and `input_delay_frames` may be. */
#define LS_MAX_ROLLBACK_FRAMES 32
#define LS_MAX_INPUT_DELAY_FRAMES 16

/* What `on_predicted_cue` says of a cue: first that it is predicted, and later one of the others.
 */
typedef enum ls_cue_stage {
    LS_CUE_PREDICTED = 0, /* start to play it */
    LS_CUE_CONFIRMED = 1, /* it did happen */
    LS_CUE_CANCELLED = 2, /* it did not: stop it */
} ls_cue_stage;

/* How to join. Only `size`, `game` and one of `ticket` and `server` are required; zero or NULL
 * gives the default of any other member. Everything is copied, but for what the game's own members
 * point to, which must outlive the client. */
typedef struct ls_client_config {
    /* sizeof(ls_client_config), in bytes. */
    uint32_t size;

    /* The jitter buffer, which holds frames back so that they run evenly: LS_BUFFER_ADAPTIVE (the
     * default), LS_BUFFER_OFF, or 1 to 60 frames to wait beyond the slowest recent trip. */
    int32_t buffer_frames;

    /* The game to run: the same as the server's, or with a relay the same as the other players'. */
    const ls_game *game;

    /* A ticket from your backend, which names the server and the player. Default: join as a guest.
     * With a ticket, `server_key`, `name` and `watch` are ignored. */
    const char *ticket;

    /* The server, as HOST:PORT or [IPV6]:PORT; the port defaults to 7777. Each address of a name is
     * tried. Default: the ticket's address. */
    const char *server;

    /* The server's public key, as 64 hex digits. A guest refuses a server that has another.
     * Default: accept any server. */
    const char *server_key;

    /* A guest's name: up to 32 bytes of UTF-8, with no control characters. Default: the server
     * chooses one. */
    const char *name;

    /* The id of the room that a guest spectates, or "" for the oldest. Default: play. */
    const char *watch;

    /* The game's content, if you have it already. It saves the download if it is the same as the
     * server's. A relay has none to send, so there this is what is played. Default: none. */
    ls_bytes content;

    /* Called from `ls_client_update` after each step, with the frame that was run. Optional. */
    void (*on_frame)(void *context, const ls_frame *frame);

    /* Called from `ls_client_update` once for each cue, such as a sound to play, that is for this
     * player or for all. Optional. */
    void (*on_cue)(void *context, const ls_cue *cue);

    /* Passed to every callback as it is. */
    void *context;

    /* Turns rollback on: a predicted match runs up to this many frames ahead of the confirmed one,
     * on your own inputs and the others' last ones. Beyond that it waits. The jitter buffer is then
     * off, unless `buffer_frames` is a number. Default: no rollback. */
    uint32_t rollback_frames;

    /* With rollback, how many frames your own inputs wait before they show. Each makes rollbacks
     * one frame shorter. Default: none. */
    uint32_t input_delay_frames;

    /* Use this in place of `on_cue` to play cues with the predicted match. Each cue is given twice
     * with one `id`, at two ls_cue_stages: once when it is predicted, and once when it is confirmed
     * or cancelled. One that was not foreseen is predicted and confirmed at once. Optional. */
    void (*on_predicted_cue)(void *context, const ls_cue *cue, uint32_t id, uint32_t stage);
} ls_client_config;

/* What a client is doing. There will be no other states. The last two are final. */
typedef enum ls_client_state {
    LS_CLIENT_CONNECTING = 0,   /* reaching the server for the first time */
    LS_CLIENT_QUEUED = 1,       /* admitted, and waiting to be given a room */
    LS_CLIENT_LOADING = 2,      /* downloading the content, a save or a snapshot */
    LS_CLIENT_WAITING = 3,      /* in a room that has not started, or is paused */
    LS_CLIENT_PLAYING = 4,      /* running frames, as a player or a spectator */
    LS_CLIENT_RECONNECTING = 5, /* it is cut off, and tries for as long as its seat is kept */
    LS_CLIENT_ENDED = 6,        /* the match is over, and its last frame has been run */
    LS_CLIENT_FAILED = 7,       /* refused, removed or lost; the status's `message` says which */
} ls_client_state;

/* What `ls_client_get_status` fills in. A member is zero or empty until it is known. */
typedef struct ls_client_status {
    /* sizeof(ls_client_status), in bytes. You set this one. */
    uint32_t size;

    /* An ls_client_state. */
    uint32_t state;

    /* Your index in a frame's inputs. LS_NO_SEAT for a spectator, and before there is a room. */
    uint32_t seat;

    /* How many seats the room has, taken or not. */
    uint32_t seats;

    /* The match's frames per second. */
    uint32_t tick_hz;

    /* The number of the last frame that was run. The first is 1. */
    uint32_t frame;

    /* How many frames have arrived and wait in the jitter buffer. */
    uint32_t buffered;

    /* The time to the server and back, in milliseconds. */
    uint32_t round_trip_ms;

    /* The time from sampling the last input that was run to running it, in milliseconds: the delay
     * that the player would feel without prediction. */
    uint32_t latency_ms;

    /* The recent share of the server's datagrams that were lost, in thousandths. */
    uint32_t loss_per_mille;

    /* How many of your inputs came too late, so that the server filled one in. */
    uint32_t filled;

    /* How often this client's state was found wrong, and was replaced by a snapshot. */
    uint32_t desyncs;

    /* How often it has needed a new session to get back into its room. A changed address
     * needs none, and nor does an outage unless it holds up a download for seconds. */
    uint32_t reconnects;

    /* Rises each time that the server resumes the room after a crash; `frame` may then go back. */
    uint32_t epoch;

    /* The checksum of the state after the last checked frame, which at the end is the last. */
    uint64_t checksum;

    /* The room's id, ending in a NUL. */
    char room[32];

    /* Why the client failed or was last disconnected, as UTF-8 to show, ending in a NUL. */
    char message[256];

    /* While content, a save or a snapshot is on its way: how many of its bytes are here, and its
     * size. They count it unpacked, with what the client had already. Otherwise both are 0. */
    uint32_t download_bytes;
    uint32_t download_total_bytes;

    /* The size of the largest command that `ls_client_command` would take now; 0 if none. */
    uint32_t command_bytes;

    /* How many frames the predicted match is ahead of `frame`. */
    uint32_t predicted_frames;

    /* How far ahead it may go: `rollback_frames`, or fewer while the game is too slow for that. */
    uint32_t prediction_limit;

    /* How often a guess was wrong, so that the predicted match went back. */
    uint32_t rollbacks;

    /* How many frames the last rollback ran again. */
    uint32_t rollback_depth;
} ls_client_status;

/* Starts to connect. It blocks only to look up a host's name. Gives NULL and a reason, if
 * `error.write` is set, for a configuration that cannot work. */
LS_EXPORT ls_client *ls_client_open(const ls_client_config *config, ls_sink error);

/* Gives up the seat and frees the client. Accepts NULL. Not from a callback. */
LS_EXPORT void ls_client_close(ls_client *client);

/* Does all the client's work, and never blocks. `buttons` is what is held now. A press between two
 * of the match's frames is not lost, if its bit is among the game's `press_bits`. Gives an
 * ls_client_state. Not from a callback. */
LS_EXPORT uint32_t ls_client_update(ls_client *client, uint32_t buttons);

/* The same, with all of the game's `input_words`. `ls_client_update` leaves all but the first zero.
 */
LS_EXPORT uint32_t ls_client_update_words(ls_client *client, const uint32_t *words);

/* Fills in as much of `status` as its `size` has room for. */
LS_EXPORT void ls_client_get_status(const ls_client *client, ls_client_status *status);

/* What the game's `create` gave, at the confirmed frame; NULL until a match has been loaded. Good
 * until the next update. */
LS_EXPORT const void *ls_client_match(const ls_client *client);

/* The match to draw: with rollback the predicted one, and otherwise the confirmed one. Good until
 * the next update. A game that `uses_globals` has only one match, so there each of these two
 * functions loads the state that it gives, if the other was called last. */
LS_EXPORT const void *ls_client_predicted_match(const ls_client *client);

/* Where to draw the player's own character: ahead of the confirmed state by the inputs on their
 * way, and eased when that guess was wrong. False if the game has no `predict`, or no character. */
LS_EXPORT bool ls_client_pose(const ls_client *client, ls_pose *pose);

/* Sends 1 to the game's `max_command_bytes` that reach every `step` as an LS_EVENT_COMMAND. They do
 * so once and in order, through reconnects and a crash of the server, unless the seat is lost or
 * the match ends first. It takes them while it reconnects, too. False, to try again later, before
 * there is a seat, beyond the game's budget, or while two seconds of that have yet to run: see the
 * status's `command_bytes`. */
LS_EXPORT bool ls_client_command(ls_client *client, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
