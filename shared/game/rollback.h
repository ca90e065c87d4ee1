/* A confirmed match, and a predicted one that runs ahead of it on guessed frames. While the guesses
 * prove right, the prediction just goes on. A wrong one takes it back to the confirmed state.
 *
 * That is the only state to go back to, so it takes a second match and no saved states. A game that
 * `uses_globals` cannot have a second. Its one match then holds whichever state was last asked for,
 * and each frame's is saved. */
#pragma once

#include "game/match.h"

enum { LS_MAX_PREDICTED_FRAMES = 32 };

/* Zeroed, it has no match. Once warm it allocates nothing. */
typedef struct ls_rollback {
    ls_match *match;    /* the caller's */
    ls_match *twin;     /* made when it is first needed */
    uint32_t confirmed; /* frame */
    uint32_t predicted; /* frame; the same while there is no prediction */
    bool is_prepared;   /* the prediction can go on from `predicted` */
    bool refused;       /* the game would not make the twin, or load what it saved; see `error` */
    ls_error error;
    uint64_t (*stopwatch_us)(void); /* the caller's, or NULL */
    uint64_t restoring_us;          /* spent on going back, since the caller last zeroed this */
    /* By frame: a hash of what was guessed; and with globals, the state after it. */
    uint64_t guesses[LS_MAX_PREDICTED_FRAMES + 1];
    ls_buffer states[LS_MAX_PREDICTED_FRAMES + 1];
} ls_rollback;

/* Starts from the present state of `match`. Call it again whenever that is loaded; and with NULL,
 * which frees all, before that is destroyed. */
void ls_rollback_start(ls_rollback *rollback, ls_match *match);

/* Each is good until the next call of any of these functions. Once `refused` is set, use neither.
 */
ls_match *ls_rollback_confirmed(ls_rollback *rollback);
ls_match *ls_rollback_predicted(ls_rollback *rollback);

/* Moves the confirmed match on by its next frame, and drops the prediction unless that was guessed.
 * False if there was no need to run it, so that the match cannot be asked for its cues. */
bool ls_rollback_confirm(ls_rollback *rollback, const ls_frame *frame);

/* Drops the prediction. */
void ls_rollback_rewind(ls_rollback *rollback);
/* Does what the next guess needs first: it makes the twin, and after a rewind restores it. */
void ls_rollback_prepare(ls_rollback *rollback);
/* Runs a guess at the frame after `predicted`. It may be up to LS_MAX_PREDICTED_FRAMES ahead. */
void ls_rollback_predict(ls_rollback *rollback, const ls_frame *guess);
