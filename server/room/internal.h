/* What the files of a room share.
 *
 *   room.c      its life, and the order of a tick
 *   seats.c     who holds a seat, and who is in the match
 *   frames.c    makes and runs a frame
 *   session.c    what a connection says, and feed.c what it is sent
 *   referee.c   judges checksums, and poll.c votes on them where there is no game
 *   record.c    the journal, and resuming from it
 *
 * Time limits are counted in ticks that were run, so a stalled server blames no one. */
#pragma once

#include "room/history.h"
#include "room/input_buffer.h"
#include "room/session.h"

/* A mismatch. Its frame and checksum stay after it is closed, as evidence in others' cases. */
typedef struct ls_case {
    bool open;
    bool withheld; /* no checksum came, so there is nothing to compare */
    bool answered; /* the client has sent its state, or said that it cannot */
    bool has_state;
    uint32_t frame;
    uint64_t checksum;
    uint32_t opened_tick;
    ls_buffer state;
    bool has_truth;
    ls_buffer truth; /* in a relay: the state of that frame, from one of the majority */
} ls_case;

typedef struct ls_seat {
    ls_seat_state state; /* never LS_SEAT_PLAYING, which is LS_SEAT_HELD and `present` */
    bool present;        /* as far as the frames say */
    bool dropped;        /* waited for too long: it leaves in the next frame */
    bool visited;
    ls_session *session;
    uint32_t heard_tick;
    uint32_t waited_ticks; /* for its next input, under LS_LATE_WAIT */
    uint32_t commands;     /* of its own, in the queue */
    uint32_t agreed;       /* its reports are judged up to this frame */
    ls_audit audit;
    ls_input_buffer inputs;
    ls_reports reports; /* its latest */
    ls_case last_case;
    ls_player player;
} ls_seat;

/* A relay's vote. */
typedef struct ls_poll {
    uint32_t decided; /* the last checked frame that has a verdict */

    bool tied;
    uint32_t asked_tick; /* when a player was last asked for a snapshot */
    uint32_t donor;
} ls_poll;

struct ls_room {
    ls_room_info info;
    ls_room_services *services;
    ls_match *match;
    const ls_game *game;
    uint32_t tick_hz;

    uint32_t phase_us;
    uint64_t grid;          /* the number of the next tick, counted from the clock's zero */
    uint32_t tick;          /* how many have been run, from 1 */
    uint32_t debt;          /* frames to catch up after a stall */
    uint32_t deadline_tick; /* to start without the missing; 0 until the first arrives */
    uint32_t end_tick;

    uint32_t end; /* the last frame, once it is made */
    bool closing;

    ls_history history;
    /* The operator's and the players', for the coming frames: u8 seat + 1, and a blob. */
    ls_buffer orders, commands;
    uint32_t settled; /* the last frame whose checksum is known to be true */
    uint32_t checkpoints;
    uint32_t next_warning_frame;
    ls_poll poll;

    ls_buffer records; /* for the journal, by the end of this tick */
    bool note_due;
    uint32_t recorded_snapshot; /* its frame */

    ls_session **spectators;
    size_t spectator_capacity;
    ls_buffer watchers; /* the keys of the latest spectators */
    uint32_t seat_count;
    ls_seat seats[];
};

enum { LS_MARK_EVERY_MS = 4000 };

static inline uint32_t ls_room_ticks(const ls_room *room, uint32_t ms)
{
    return (uint32_t)(((uint64_t)ms * room->tick_hz + 999) / 1000);
}

static inline bool ls_room_has_passed(const ls_room *room, uint32_t since_tick, uint32_t ms)
{
    return room->tick - since_tick >= ls_room_ticks(room, ms);
}

static inline uint32_t ls_room_check_after(const ls_room *room, uint32_t frame)
{
    return ls_check_after(frame, room->info.settings.checksum_every, room->end);
}

static inline bool ls_seat_is_synced(const ls_seat *seat)
{
    return seat->session && seat->session->synced;
}

/* room.c */
/* Takes over `match`. The caller starts the history. */
ls_room *ls_room_around(ls_room_services *services, ls_match *match, ls_schedule schedule);
/* Fills in the room, and the text if it is NULL. */
void ls_room_notify(ls_room *room, ls_notice notice);
/* The frame just made is the last. */
void ls_room_begin_ending(ls_room *room, const char *ending);

/* seats.c */
void ls_seats_watch(ls_room *room);
bool ls_seat_is_ready(const ls_room *room, const ls_seat *seat);
bool ls_seat_is_leaving(const ls_room *room, const ls_seat *seat);
void ls_seat_give_up(ls_room *room, uint32_t seat);
void ls_seat_bar(ls_room *room, uint32_t number, ls_reason reason);
/* Calls `visit` for each session, which it may dismiss. */
void ls_room_each_session(ls_room *room, void (*visit)(ls_session *session));

/* frames.c */
/* False if the room is held for a player's input. */
bool ls_frames_advance(ls_room *room);
/* Does what follows from the newest frame: ends the match, or checks or keeps its state. */
void ls_frames_conclude(ls_room *room);
/* Takes an LS_EVENT_ADMIN or an LS_EVENT_COMMAND. False if too many of that sender's wait. */
bool ls_frames_queue_event(ls_room *room, ls_event_kind kind, uint32_t seat, ls_bytes data);
/* Keeps `state`, which it takes over, in the history and perhaps in the journal. */
void ls_frames_mark(ls_room *room, uint32_t frame, ls_buffer *state);
/* Whether the match must stop though the game would go on. */
bool ls_frames_are_over(const ls_room *room);

/* feed.c */
/* The newest frame that this session may have. */
uint32_t ls_feed_head(const ls_session *session);
void ls_feed_snapshot(ls_session *session, bool repairs);
void ls_feed_fetch(ls_session *session, uint32_t frame);
void ls_feed_frames(ls_session *session);

/* referee.c */
/* Takes the reports of a synced player. False if they cannot be true. */
bool ls_referee_hear(ls_room *room, uint32_t seat, const ls_uplink *uplink);
void ls_referee_take_state(ls_room *room, uint32_t seat, uint32_t frame, const ls_bytes *state);
void ls_referee_settle(ls_room *room, uint32_t frame, uint64_t checksum);
void ls_referee_tick(ls_room *room);

/* poll.c */
void ls_poll_hear(ls_room *room, const ls_reports *reports);
void ls_poll_tick(ls_room *room);
void ls_poll_take_state(ls_room *room, uint32_t frame, ls_bytes state);

/* record.c */
void ls_record_start(ls_room *room, uint64_t unix_s);
void ls_record_flush(ls_room *room);
