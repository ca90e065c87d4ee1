/* liblockstep: plays a replay through a game, to show a match again or a kill-cam.
 *
 * It needs no server and has no clock. Open the bytes of a `.lsr` file, call `ls_replay_advance`
 * once for each frame that you draw, and draw `ls_replay_match`. Keep each replay to one thread at
 * a time. A game that `uses_globals` can have only one replay or client open in a process.
 *
 * A struct that starts with `size` may grow at its end: zero it, and set that to its sizeof. */
#ifndef LOCKSTEP_REPLAY_H
#define LOCKSTEP_REPLAY_H

#include <lockstep/game.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A recorded match, with its own copy of the game at one of its frames. */
typedef struct ls_replay ls_replay;

/* What to play. Only `size`, `game` and `file` are required. Everything is copied, but for what the
 * game's own members point to, which must outlive the replay. */
typedef struct ls_replay_config {
    /* sizeof(ls_replay_config), in bytes. */
    uint32_t size;

    /* The game that was played. It must still play by the replay's rules. */
    const ls_game *game;

    /* All of a replay file. One that is damaged or cut short plays as far as it is sound. */
    ls_bytes file;

    /* The clients' content, for a relayed match. Any other replay holds its own. */
    ls_bytes content;

    /* Called after each step, with the frame that was run. Not during a seek. Optional. */
    void (*on_frame)(void *context, const ls_frame *frame);

    /* Called before that for each of the frame's cues, whichever seat it is for. Optional. */
    void (*on_cue)(void *context, const ls_cue *cue);

    /* Passed to both callbacks as it is. */
    void *context;
} ls_replay_config;

/* What `ls_replay_get_status` fills in. */
typedef struct ls_replay_status {
    /* sizeof(ls_replay_status), in bytes. You set this one. */
    uint32_t size;

    /* The number of the last frame that was run; 0 at the start. */
    uint32_t frame;

    /* The number of the last frame that there is. One that killed the game on the server is left
     * out. */
    uint32_t last_frame;

    /* How many seats the room had, taken or not. */
    uint32_t seats;

    /* The match's frames per second. */
    uint32_t tick_hz;

    /* The first frame that was found to differ from its recorded checksum, or 0. From there on,
     * this build of the game does not show what happened. */
    uint32_t diverged_frame;

    /* The checksum of the state after the last checked frame that was stepped to or sought. */
    uint64_t checksum;

    /* The room's id, ending in a NUL. */
    char room[32];

    /* Empty, or what is wrong, as UTF-8 to show, ending in a NUL: the file is damaged, the game has
     * failed or diverged, or a seek has failed. */
    char message[256];
} ls_replay_status;

/* Gives the replay at frame 0, or NULL and a reason, if `error.write` is set. */
LS_EXPORT ls_replay *ls_replay_open(const ls_replay_config *config, ls_sink error);

/* Frees the replay. Accepts NULL. Not from a callback. */
LS_EXPORT void ls_replay_close(ls_replay *replay);

/* Runs the next frame. False if there is none. Not from a callback. */
LS_EXPORT bool ls_replay_step(ls_replay *replay);

/* Runs the frames that fall in the next `seconds` of the match, and keeps the remainder for the
 * next call. Multiply your frame's time by the speed that you want. False once the last frame has
 * been run. Not from a callback. */
LS_EXPORT bool ls_replay_advance(ls_replay *replay, double seconds);

/* Goes forwards or back to the state at `frame`, or at the last frame if that is sooner. It starts
 * from the nearest stored snapshot. False if the game refuses that, after which the replay has no
 * match and can only be closed. Not from a callback. */
LS_EXPORT bool ls_replay_seek(ls_replay *replay, uint32_t frame);

/* What the game's `create` gave, at the status's `frame`; NULL after a seek has failed. */
LS_EXPORT const void *ls_replay_match(const ls_replay *replay);

/* Fills in as much of `status` as its `size` has room for. */
LS_EXPORT void ls_replay_get_status(const ls_replay *replay, ls_replay_status *status);

#ifdef __cplusplus
}
#endif

#endif
