/* What the files of the lobby share: lobby.c keeps the rooms and the time, door.c takes a
 * connection through its handshake, and admit.c decides where it goes. */
#pragma once

#include "lobby/lobby.h"
#include "room/member.h"

typedef enum ls_stage {
    LS_STAGE_GREETING, /* waiting for theirs */
    LS_STAGE_JOINING,  /* waiting for their first sealed message */
    LS_STAGE_KNOCKING, /* it has come, and waits its turn to be opened */
    LS_STAGE_QUEUED,
    LS_STAGE_IN_ROOM,
} ls_stage;

/* One for each slot of the link. It is unused while its line is closed. */
typedef struct ls_visitor {
    ls_member member;
    ls_stage stage;
    ls_rate messages;
    uint32_t source;
    uint32_t quiet_sweeps; /* since it connected; or, in the queue, since it was heard */
    ls_greeting greeting;
    uint8_t own_nonce[LS_NONCE_BYTES];
    ls_buffer knock;
    ls_player player;
} ls_visitor;

typedef struct ls_lobby_room {
    ls_room *room;
    uint64_t due_us;
    uint32_t phase;
} ls_lobby_room;

struct ls_lobby {
    ls_lobby_settings settings;
    ls_lobby_host host;
    ls_venue venue;
    ls_queue *queue;
    bool draining, overloaded;

    ls_visitor *visitors;
    uint32_t handshakes; /* visitors that are not yet queued or in a room */
    uint32_t next_knock; /* whose turn it is */
    uint64_t knocks_due_us;
    uint64_t sweep_due_us;

    ls_lobby_room *rooms;
    size_t room_count, room_capacity;
    ls_room *volatile ticking;
};

enum { LS_SWEEP_MS = 100 };

static inline bool ls_visitor_is(const ls_visitor *visitor, ls_stage stage)
{
    return ls_line_is_open(&visitor->member.line) && visitor->stage == stage;
}

/* door.c */
void ls_visitor_set_stage(ls_lobby *lobby, ls_visitor *visitor, ls_stage stage);
/* `text` may be NULL for the reason's own. */
void ls_visitor_refuse(ls_lobby *lobby, ls_visitor *visitor, ls_reason reason, const char *text);
void ls_door_answer_knocks(ls_lobby *lobby, uint64_t now_us);
void ls_door_sweep(ls_lobby *lobby);

/* admit.c */
void ls_admit(ls_lobby *lobby, ls_visitor *visitor, const ls_join *join, uint64_t now_us);
void ls_admit_from_queue(ls_lobby *lobby, uint64_t now_us);

/* lobby.c */
uint32_t ls_lobby_occupancy(const ls_lobby *lobby);
/* ls_lobby_open, for players whose space is already counted. */
ls_room *ls_lobby_add_room(ls_lobby *lobby, const ls_room_plan *plan, void *user, uint64_t now_us,
                           ls_error *error);
