/* The whole client but its I/O: gets in, loads, keeps the game in step, and gets back in when the
 * connection is lost. A shell feeds it a transport's events and the time; client.h has the
 * meanings.
 *
 * `now_us` is a clock that never goes back. */
#pragma once

#include <lockstep/client.h>

#include "game/match.h"
#include "wire/messages.h"
#include "wire/netchan.h"
#include "wire/ticket.h"

typedef struct ls_client_session ls_client_session;

typedef struct ls_client_session_config {
    const ls_game *game;
    ls_content *content; /* what the client has already, or NULL; retained */
    ls_credentials credentials;
    uint8_t ticket[LS_TICKET_MAX_SIGNED_BYTES];
    size_t ticket_size; /* 0 for a guest */
    char name[LS_NAME_BYTES];
    bool spectator;
    char room[LS_ROOM_ID_BYTES]; /* for a guest to watch */
    int32_t buffer_frames;
    uint32_t rollback_frames, input_delay_frames;
    uint64_t (*stopwatch_us)(void); /* to time the game by; with NULL it is never too slow */

    void (*on_frame)(void *context, const ls_frame *frame);
    void (*on_cue)(void *context, const ls_cue *cue);
    void (*on_predicted_cue)(void *context, const ls_cue *cue, uint32_t id, uint32_t stage);
    void (*sample)(void *context, const ls_match *match, uint32_t seat, uint32_t *words);
    void *context;
} ls_client_session_config;

/* It connects in its first update. */
ls_client_session *ls_client_session_create(const ls_client_session_config *config,
                                            const ls_transport *transport);
/* Gives up the seat, if there is a connection to say so on. */
void ls_client_session_leave(ls_client_session *session);
/* Loses the connection and the state, as a crash would. Its next updates get both back. */
void ls_client_session_drop_out(ls_client_session *session);
void ls_client_session_destroy(ls_client_session *session);

/* For the transport to call. */
ls_transport_events ls_client_session_events(ls_client_session *session);

/* Give it what has arrived first. `words` are the game's `input_words`. */
void ls_client_session_update(ls_client_session *session, const uint32_t *words, uint64_t now_us);
/* When the next update has work even if nothing arrives; UINT64_MAX once it has ended or failed. */
uint64_t ls_client_session_due_us(const ls_client_session *session);

ls_client_state ls_client_session_state(const ls_client_session *session);
ls_client_status ls_client_session_status(const ls_client_session *session);
/* Each is NULL until a match has been loaded. See game/rollback.h for how long they are good. */
ls_match *ls_client_session_match(ls_client_session *session);
ls_match *ls_client_session_predicted_match(ls_client_session *session);
bool ls_client_session_pose(const ls_client_session *session, ls_pose *pose);
bool ls_client_session_command(ls_client_session *session, ls_bytes command, uint64_t now_us);
