/* Runs a recording again: to watch it, to seek in it, and to verify it. */
#pragma once

#include "game/match.h"
#include "game/schema.h"
#include "replay/recording.h"

typedef struct ls_playback {
    const ls_recording *recording;
    ls_match *match; /* the same one from open to close */
    ls_cursor cursor;
    ls_buffer start; /* the state at frame 0 */
} ls_playback;

/* Starts at frame 0. `content` is the recording's own, opened by the game to play it with; for a
 * relay's recording it is the clients'. Fails as `ls_match_create` does, leaving nothing to close.
 */
bool ls_playback_open(ls_playback *playback, const ls_recording *recording, ls_content *content,
                      ls_error *error);
void ls_playback_close(ls_playback *playback);

/* Runs the next frame. False after the last. */
bool ls_playback_step(ls_playback *playback);

/* Goes to the state at `frame`, forwards or back, from the nearest snapshot. Fails if there is no
 * such frame; or if the game refuses the snapshot, after which only close is allowed. */
bool ls_playback_seek(ls_playback *playback, uint32_t frame, ls_error *error);

typedef struct ls_verification {
    uint32_t frames;   /* how many were run */
    uint64_t checksum; /* of the state after them */
    uint32_t checks;   /* how many recorded checksums and snapshots agreed */

    bool diverged;
    uint32_t good_frame; /* the last at which a check passed */
    uint32_t bad_frame;  /* the first at which one failed */
    /* From the first stored snapshot that differs, at `fields_frame`: `server` is the recording's
     * value and `client` this run's. */
    ls_differences fields;
    uint32_t fields_frame;
} ls_verification;

/* Runs a newly opened playback against every recorded checksum and snapshot. False, with the
 * reason, if the run diverges or the recording is damaged.
 *
 * Unless `reload_every` is 0, each stretch of that many frames is also run by a new match that has
 * only loaded the state before it, which exposes state that `save` misses. */
bool ls_playback_verify(ls_playback *playback, uint32_t reload_every, ls_verification *verdict,
                        ls_error *error);
/* The same, but each frame is first run as a prediction, which then goes `depth` frames ahead and
 * is rolled back. That exposes what `copy` or `load` misses, and what a wrong guess leaves behind.
 */
bool ls_playback_verify_rollback(ls_playback *playback, uint32_t depth, ls_verification *verdict,
                                 ls_error *error);
