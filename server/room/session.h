/* The lobby's side of a room: making and ticking it, and seating connections in it. */
#pragma once

#include "base/rate.h"
#include "replay/recording.h"
#include "room/moving.h"
#include "wire/netchan.h"
#include "wire/resend.h"

/* What rooms may wait for. */
typedef enum ls_room_list { LS_ROOMS_TO_POLL, LS_ROOMS_TO_PUBLISH, LS_ROOM_LISTS } ls_room_list;

/* What all the rooms of a server share. It outlives them. */
typedef struct ls_room_services {
    ls_room_host host;
    ls_totals totals;
    ls_rate packing; /* see ls_netchan_pump */
    ls_room *lists[LS_ROOM_LISTS];
} ls_room_services;

/* A connection that may be in a room. The lobby owns it; a room that is done with it closes its
 * netchan, which is all that the lobby needs to know.
 *
 * A server has too many for its cache, so what every frame touches is kept together at the top. */
typedef struct ls_session {
    ls_room *room;
    uint32_t seat; /* LS_NO_SEAT for a spectator */
    uint32_t heard_tick;
    uint32_t acked;   /* it has every frame up to this */
    uint32_t started; /* the frame of the last snapshot sent, or that it resumed from */
    uint32_t synced_tick;
    uint32_t fetches;   /* states asked for and not yet sent */
    uint8_t parts_sent; /* LS_NEED_ bits */
    uint8_t generation; /* of the last snapshot sent; 0 before the first */
    bool awaits_snapshot, awaits_repair;
    bool loaded;    /* it has the content, and wants a snapshot */
    bool streaming; /* it has loaded a snapshot, and wants frames */
    bool synced;    /* it has loaded the last one */
    bool absent;    /* silent for so long that it is neither sent nor waited for */
    bool settled;
    bool timed, reported; /* what the next downlink answers */
    uint16_t transit_ms;
    bool in_pieces;       /* its frames do not fit in a datagram, so they go by `resender` */
    bool awaits_commands; /* to hear that its own have run */
    ls_netchan netchan;

    ls_resender resender;
    ls_rate command_budget;
    ls_reassembly commands;
} ls_session;

/* Says why, counts it, and closes the netchan. `text` may be NULL for the reason's own. */
void ls_session_dismiss(ls_session *session, ls_room_services *services, ls_reason reason,
                        const char *text);
/* The same, for a match that is at that place; or, for NULL, is over. */
void ls_session_send_on(ls_session *session, ls_room_services *services, const ls_place *place);
/* For a connection that is gone. Its seat is kept. */
void ls_session_lose(ls_session *session);
void ls_session_count_flood(ls_session *session);
/* These two only warm the cache for its next uplink. It need not be in a room. */
void ls_session_prefetch_seat(const ls_session *session);
void ls_session_prefetch_inputs(const ls_session *session);
/* Takes a message from a session of a room. False if it is malformed. */
bool ls_session_receive(ls_session *session, uint32_t channel, ls_bytes message, uint64_t now_us);
/* The same, for a datagram that a later one has overtaken. */
bool ls_session_receive_overtaken(ls_session *session, ls_bytes datagram, uint64_t now_us);

/* A room ticks `phase_us` after each multiple of its period, from the first that is to come. */
typedef struct ls_schedule {
    uint32_t phase_us;
    uint64_t now_us;
} ls_schedule;

/* Both only fail for what can be seen without the game, which is started at the first poll. */
ls_room *ls_room_create(ls_room_services *services, const ls_room_plan *plan, uint64_t unix_s,
                        ls_schedule schedule, ls_error *error);
ls_room *ls_room_resume(ls_room_services *services, const ls_recording *recording,
                        ls_content *content, void *user, ls_schedule schedule, ls_error *error);
/* A room that only has its game run the journal, while the match goes on elsewhere. It is polled,
 * and never ticked. */
ls_room *ls_room_preload(ls_room_services *services, const ls_recording *recording,
                         ls_content *content, void *user, ls_schedule schedule, ls_error *error);
/* Resumes that room from a later journal, with its game if that has run the same frames. Destroy
 * `preloaded` afterwards. */
ls_room *ls_room_take_over(ls_room *preloaded, const ls_recording *recording, ls_schedule schedule,
                           ls_error *error);
/* Sends every session on. */
void ls_room_send_on(ls_room *room, const ls_place *place);
/* Closes its runners and fails its queries. Only destroy it afterwards. */
void ls_room_halt(ls_room *room);
/* Forgets its sessions, and tells no one. */
void ls_room_destroy(ls_room *room);

uint64_t ls_room_due_us(const ls_room *room);
/* Call it when due. Once the phase is LS_ROOM_ENDED, only destroy it. */
void ls_room_tick(ls_room *room, uint64_t now_us);
/* Acts on what its runners have answered. It too may end the room. */
void ls_room_poll(ls_room *room);
/* A room that was ticked or polled has recorded its frames, and sent none. Commit once for all such
 * rooms, so that no one sees a frame that a crash could lose, and then publish each. That too may
 * end it. */
void ls_rooms_commit(ls_room_services *services);
void ls_room_publish(ls_room *room);
/* Takes a room off that list, or gives NULL. */
ls_room *ls_rooms_take(ls_room_services *services, ls_room_list list);

/* The seat that is this key's, in whatever state, or LS_NO_SEAT. */
uint32_t ls_room_seat_of_key(const ls_room *room, const uint8_t key[LS_KEY_BYTES]);

/* Whether a client whose game has those limits may come in, with that player's data or NULL. */
bool ls_room_accepts(const ls_room *room, const ls_session *session, ls_limits limits,
                     const char *data, ls_error *why);
/* Call it with those of a client that is about to be admitted. Only a relay has anything to learn.
 */
void ls_room_learn_limits(ls_room *room, ls_limits limits);

/* Gives that seat, which is not barred, to `player` on this connection, in place of any other. */
void ls_room_admit(ls_room *room, ls_session *session, uint32_t number, const ls_player *player);
/* False if it has all the spectators that it takes. */
bool ls_room_admit_spectator(ls_room *room, ls_session *session, const uint8_t key[LS_KEY_BYTES]);
bool ls_room_knows_spectator(const ls_room *room, const uint8_t key[LS_KEY_BYTES]);
