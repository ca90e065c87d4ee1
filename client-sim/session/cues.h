/* Gives the engine each cue once, however often its frame is run. A predicted one is remembered
 * until a confirmed frame has it, or a later run of its frame has not.
 *
 * A rollback often moves what happens by a frame or two. So a cue that says the same as one that
 * has gone missing nearby is taken for that one, and its sound is not played again. */
#pragma once

#include <lockstep/client.h>

#include "game/match.h"

typedef struct ls_open_cue {
    uint32_t id, frame, seat;
    bool missing;   /* from the latest run of its frame, or that has yet to be run again */
    bool settled;   /* it was confirmed or cancelled, and is about to be forgotten */
    ls_buffer text; /* its three strings, each with its zero */
} ls_open_cue;

/* Set the callbacks, and zero the rest. */
typedef struct ls_cue_log {
    void (*on_cue)(void *context, const ls_cue *cue);
    void (*on_predicted_cue)(void *context, const ls_cue *cue, uint32_t id, uint32_t stage);
    void *context;
    uint32_t seat;  /* only cues for this one, or for all, are given */
    uint32_t given; /* the last confirmed frame whose cues were */
    uint32_t last_id;
    ls_buffer text;
    ls_open_cue *open; /* oldest first; those past the count keep their buffers */
    size_t count, made, capacity;
    size_t missing;    /* how many are */
    size_t last_found; /* a frame that is run again mostly gives its cues in the same order */
} ls_cue_log;

void ls_cue_log_free(ls_cue_log *log);

/* Both take the cues of the frame that `match` has just run. */
void ls_cue_log_predict(ls_cue_log *log, const ls_match *match);
void ls_cue_log_confirm(ls_cue_log *log, const ls_match *match);
/* For a frame that was not run again, since it was just as predicted. */
void ls_cue_log_confirm_guess(ls_cue_log *log, uint32_t frame);

/* The prediction was dropped. */
void ls_cue_log_rewind(ls_cue_log *log);
/* Cancels those that are missing, and that no frame after `frame` could bring back. */
void ls_cue_log_cancel(ls_cue_log *log, uint32_t frame);
