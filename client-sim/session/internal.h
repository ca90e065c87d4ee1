/* What the files of a session share.
 *
 *   session.c   the connection: getting in, and getting back in
 *   loading.c   the welcome, content and snapshots
 *   playout.c   frames, from the downlink to the step
 *   inputs.c    when the buttons are sampled
 *   uplink.c    what the server is sent
 *   prediction.c  with rollback, the frames that have not come
 *   pose.c      where to draw the player */
#pragma once

#include "base/random.h"
#include "base/rate.h"
#include "game/frame.h"
#include "game/rollback.h"
#include "session/checked_states.h"
#include "session/clock.h"
#include "session/commands.h"
#include "session/cues.h"
#include "session/follow.h"
#include "session/session.h"

typedef enum ls_client_stage {
    LS_CLIENT_STAGE_RESTING, /* until `rested_us`, before the next try */
    LS_CLIENT_STAGE_CONNECTING,
    LS_CLIENT_STAGE_JOINING,
    LS_CLIENT_STAGE_QUEUED,
    LS_CLIENT_STAGE_LOADING,
    LS_CLIENT_STAGE_RUNNING,
    LS_CLIENT_STAGE_PLAYING_OUT, /* the server has gone, and left us every frame */
    LS_CLIENT_STAGE_ENDED,
    LS_CLIENT_STAGE_FAILED,
} ls_client_stage;

/* Frames that have come and not been run: each a u64 of when to run it, and its encoding. */
typedef struct ls_playout {
    ls_buffer queue;
    uint32_t received;
    ls_reassembly pieces; /* of the frames after that one */
    int64_t play_us;      /* of that one */
    uint32_t end;         /* the match's last frame, once known */
    bool held;
    ls_baseline baseline;
    uint64_t trail;   /* of the frames that were run */
    uint32_t checked; /* the frame that the status's checksum is of, or 0 */
} ls_playout;

typedef struct ls_input {
    uint32_t frame;
    uint32_t words[LS_MAX_INPUT_WORDS];
    uint64_t sampled_us;
} ls_input;

typedef struct ls_inputs {
    uint32_t unacknowledged; /* the first that the server may lack */
    uint32_t next;
    uint32_t held[LS_MAX_INPUT_WORDS];    /* at the last update */
    uint32_t pressed[LS_MAX_INPUT_WORDS]; /* since the last was sampled */
    uint64_t called_us;
    uint64_t due_us; /* of the next; UINT64_MAX while there can be none */
    ls_input ring[LS_INPUT_REACH];
} ls_inputs;

typedef struct ls_prediction {
    ls_baseline expected; /* the others' inputs, in the frames to come */
    bool was_filled[LS_MAX_SEATS];
    bool is_present; /* the player is known to be, in the confirmed match */
    /* The player's presses that the server has yet to carry over. */
    uint32_t late_presses[LS_MAX_INPUT_WORDS];
    uint32_t next_command; /* the first of the player's that the predicted match has not had */
    uint32_t undone;       /* how far a prediction had got that has just proved wrong, or 0 */
    uint64_t step_us, restore_us;
} ls_prediction;

typedef struct ls_eased_pose {
    bool known;
    uint64_t at_us;
    ls_pose shown;
} ls_eased_pose;

struct ls_client_session {
    ls_client_session_config config;
    ls_transport transport;
    ls_client_status status; /* its counts, message and checksum */

    ls_client_stage stage;
    ls_netchan netchan;
    ls_random backoff;
    uint32_t tries; /* since it last had a stream of frames */
    uint64_t rested_us;
    uint64_t tried_us; /* when the last try began */
    ls_follower follower;
    uint64_t updated_us;  /* 0 before the first update */
    uint64_t heard_us;    /* when the queue or a room last spoke, or the first update */
    uint32_t patience_ms; /* how long after that it gives up */
    uint64_t sent_us;
    ls_rate packing, extra_uplinks;
    ls_commands commands;

    bool welcomed; /* ever */
    ls_welcome welcome;
    uint8_t needs;
    ls_content *content;
    ls_buffer progress, options;
    ls_unpacker interrupted; /* what had come of a transfer when its connection was lost */
    ls_match *match;         /* once it has run, ask `rollback` for it */
    ls_rollback rollback;
    bool has_run; /* it is at a frame of the match, and not only created */
    uint8_t generation;

    ls_clock clock;
    uint64_t downlink_us;
    ls_playout playout;
    ls_inputs inputs;
    ls_checked_states checked;
    ls_cue_log cues;
    bool was_filled;
    ls_prediction prediction;
    ls_eased_pose pose;
};

static inline bool ls_client_session_has_seat(const ls_client_session *session)
{
    return session->welcomed && session->welcome.seat != LS_NO_SEAT;
}

static inline bool ls_client_session_rolls_back(const ls_client_session *session)
{
    return session->config.rollback_frames > 0 && ls_client_session_has_seat(session);
}

/* Whether the server, which speaks every frame, has missed so many that the player should know. */
static inline bool ls_client_session_is_cut_off(const ls_client_session *session)
{
    return session->updated_us >= session->heard_us + 1200000;
}

/* session.c */
/* Ends the session for good, and gives true: the message that led to it was well formed. */
LS_PRINTF(2) bool ls_client_session_fail(ls_client_session *session, const char *format, ...);

/* loading.c: each is given what follows the kind, and is false if that is malformed. */
bool ls_loading_take_welcome(ls_client_session *session, ls_reader *in);
bool ls_loading_take_resume(ls_client_session *session, ls_reader *in);
bool ls_loading_take_bulk(ls_client_session *session, ls_message_kind kind, ls_reader *in);
/* Answers the offer in `inbox` with what the client has already. */
ls_arrival ls_loading_accept(ls_client_session *session, ls_inbox *inbox);
void ls_loading_forget_match(ls_client_session *session);
/* Call it before the netchan is closed, so that a transfer need not begin again. */
void ls_loading_interrupt(ls_client_session *session);

/* playout.c */
bool ls_playout_take(ls_client_session *session, ls_bytes datagram, bool newest, uint64_t now_us);
void ls_playout_run(ls_client_session *session, uint64_t now_us);
uint64_t ls_playout_due_us(const ls_client_session *session);

/* inputs.c */
/* Takes what is held now, samples what is due, and has it sent. */
void ls_inputs_update(ls_client_session *session, const uint32_t *words, uint64_t now_us);
uint64_t ls_inputs_due_us(const ls_client_session *session);
/* What was sampled for that frame, or NULL. */
const ls_input *ls_inputs_find(const ls_client_session *session, uint32_t frame);
/* What would be, if the next were sampled now. */
void ls_inputs_peek(const ls_client_session *session, uint32_t *words);

/* uplink.c */
/* It has no input for `input_limit` or later. */
void ls_uplink_send(ls_client_session *session, const ls_reports *reports, uint32_t input_limit,
                    uint64_t now_us);
uint64_t ls_uplink_due_us(const ls_client_session *session);

/* prediction.c */
/* The match has been loaded or destroyed. */
void ls_prediction_restart(ls_client_session *session);
/* Runs a frame that has come, with rollback or without, and gives its cues. */
void ls_prediction_confirm(ls_client_session *session, const ls_frame *frame);
void ls_prediction_update(ls_client_session *session);

/* pose.c */
void ls_pose_update(ls_client_session *session, uint64_t now_us);
