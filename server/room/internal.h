/* What the files of a room share.
 *
 *   room.c         its life, and the order of a tick
 *   seats.c        who holds a seat, and who is in the match
 *   terms.c        what a client must agree to, and what a backend says of a player
 *   frames.c       makes a frame, and commits it once the game has run it
 *   events.c       chooses its events
 *   live.c         what the game is asked, and what happens when it fails
 *   snapshots.c    when the state is kept
 *   session.c      what a client says, and feed.c what it is sent
 *   catch_up.c     whether a client that is behind gets the frames or a snapshot
 *   mismatches.c   holds the players to the truth, which a judge.h gives: referee.c, with
 *                  determinism.c, or vote.c
 *   record.c       the journal, and resume.c taking a room up from it
 *   moving.c       going on at another member of a fleet
 *   report.c       what is said of the match at its end
 *
 * Time limits are counted in ticks that were run, so a stalled server blames no one. */
#pragma once

#include "room/history.h"
#include "room/input_buffer.h"
#include "room/judge.h"
#include "room/session.h"
#include "room/simulation.h"

/* Events for the coming frames. */
typedef struct ls_event_queue {
    uint32_t count;
    uint32_t placed;  /* how many have gone into frames, since the match began */
    size_t used;      /* of `bytes`, by the frame that is being made */
    uint64_t cost_us; /* of a player's commands, by their budget */
    ls_buffer bytes;  /* each is the u32 first frame that may have it, u8 seat + 1, and a blob */
} ls_event_queue;

typedef struct ls_seat {
    ls_seat_state state; /* never LS_SEAT_PLAYING, which is LS_SEAT_HELD and `present` */
    bool present;        /* as far as the frames say */
    bool turning;        /* the frame that the game is running says otherwise */
    bool dropped;        /* waited for too long: it leaves in the next frame */
    bool visited;
    bool has_joined;    /* ever, as far as the frames say */
    bool cannot_follow; /* its last client could not, if the room moved */
    ls_session *session;
    uint32_t heard_tick;
    uint32_t waited_ticks; /* for its next input, under LS_LATE_WAIT */
    uint32_t agreed;       /* its reports are judged up to this frame */
    ls_input_buffer inputs;
    ls_audit audit;
    uint32_t commands_run; /* those of its commands whose frames are recorded */
    ls_event_queue commands;

    ls_reports reports;   /* its latest */
    uint32_t loaded;      /* the frame of the last snapshot that its player was sent */
    ls_snapshot download; /* that snapshot, until it is through; or one with no state */
    uint32_t acked;       /* by its last session */
    uint32_t excused;     /* of its mismatches, which are no strikes */
    ls_mismatch mismatch;
    ls_player player; /* its data is the seat's own */
} ls_seat;

/* What every frame touches of a seat comes first. */
enum { LS_HOT_SEAT_BYTES = offsetof(ls_seat, commands.used) };

/* A relay's vote. */
typedef struct ls_vote {
    bool tied;
    uint32_t asked_tick; /* when a player was last asked for a snapshot */
    uint32_t donor;
} ls_vote;

/* Whether a resumed room has the build that began it. */
typedef enum ls_build_match { LS_BUILD_SAME, LS_BUILD_UNKNOWN, LS_BUILD_OTHER } ls_build_match;

/* The referee's test of the game. */
typedef struct ls_determinism_test {
    ls_simulation copy;
    uint32_t frame;     /* in dispute */
    uint32_t bad_frame; /* the first checked one at which the copy disagreed, or 0 */
    bool reloaded;      /* the copy is on its second run */
    uint32_t faults;
    uint32_t next_tick; /* at which a game that is already suspect is tested again */
} ls_determinism_test;

struct ls_room {
    ls_room_info info;
    ls_room_services *services;
    const ls_judge *judge;
    const ls_game *game;
    uint32_t tick_hz;
    struct {
        bool listed;
        ls_room *next;
    } lists[LS_ROOM_LISTS];

    uint32_t phase_us;
    uint64_t grid;      /* the number of the next tick, counted from the clock's zero */
    uint32_t tick;      /* how many have been run, from 1 */
    uint32_t owed;      /* frames that are due and not yet made */
    uint32_t burst;     /* how many more may be made in this tick */
    uint32_t made_tick; /* of the newest */
    uint32_t fed_tick, fed_frame;
    uint32_t deadline_tick; /* to start without the missing; 0 until the first arrives */
    uint32_t end_tick;

    uint32_t end;               /* the last frame, once the game has run it */
    const char *planned_ending; /* if the newest frame is the last, whatever the game says */
    bool closing;
    bool has_player_data;

    /* Its head is past `info.frame` while the game runs that frame, which no one else may see. */
    ls_history history;
    ls_event_queue admin_commands;
    uint32_t command_turn; /* the seat whose command goes next */

    ls_simulation live;
    ls_digest first_build; /* zero if it is not known */
    ls_build_match build;
    bool resuming;        /* its journal is not touched until the game has agreed with it */
    bool preloaded;       /* it stays so, since another member still holds it */
    bool handed_over;     /* its players are on their way already */
    bool has_loaded;      /* ever */
    bool alone;           /* it has failed before, so it shares no worker */
    bool halted;          /* the game is asked nothing more */
    bool snapshot_wanted; /* for the history */
    bool lasting_wanted;  /* for the replay */
    bool progress_due, has_result, querying;
    uint32_t faults, fault_tick; /* since the match was last sound */
    uint32_t next_save_tick, next_warning_frame;
    uint32_t checkpoints;
    ls_query *queries;
    ls_buffer result;
    ls_game_fault fault; /* that failed the room */

    uint32_t settled; /* the last frame whose checksum is known to be true */
    uint32_t decided; /* no checksum up to this frame waits for the judge */
    uint32_t open_mismatches;
    ls_determinism_test test;
    ls_vote vote;

    ls_buffer records; /* for the journal, by the end of this tick */
    bool note_due;
    uint32_t recorded_snapshot; /* its frame */

    ls_session **spectators;
    size_t spectator_capacity;
    ls_buffer spectator_keys; /* the keys of the latest spectators */
    ls_buffer others;         /* the message that says where else clients may ask */
    uint32_t seat_count;
    ls_seat seats[];
};

enum { LS_SNAPSHOT_EVERY_MS = 4000, LS_MAX_TRANSFER_MS = 120000 };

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

static inline bool ls_room_is_checked(const ls_room *room, uint32_t frame)
{
    return frame > 0 && ls_room_check_after(room, frame - 1) == frame;
}

/* Whether a client of protocol 1 can follow it. */
static inline bool ls_room_is_basic(const ls_room *room)
{
    return !room->has_player_data && ls_header_is_basic(&room->info.header);
}

static inline bool ls_room_keeps_progress(const ls_room *room)
{
    return room->info.save[0] && room->game->persist;
}

/* Whether a frame is made that the game has yet to run. */
static inline bool ls_room_is_stepping(const ls_room *room)
{
    return room->history.head->number > room->info.frame;
}

static inline bool ls_seat_is_synced(const ls_seat *seat)
{
    return seat->session && seat->session->synced && !seat->session->absent;
}

/* room.c */
/* The caller starts the history. */
ls_room *ls_room_alloc(ls_room_services *services, ls_content *content, const ls_header *header,
                       ls_bytes progress, ls_schedule schedule);
/* Starts it at frame 0. */
void ls_room_begin_history(ls_room *room);
/* Fills in the room, and the text if it is NULL. */
void ls_room_notify(ls_room *room, ls_notice notice);
/* The frame just run is the last. */
void ls_room_begin_ending(ls_room *room, const char *ending);
/* Ends a room whose game will not create or resume it. There is no result. */
void ls_room_refuse(ls_room *room, const char *why);

/* seats.c */
/* Holds it for that name and key. */
void ls_seat_assign(ls_room *room, uint32_t number, const ls_player *player);
void ls_seats_watch(ls_room *room);
bool ls_seat_is_ready(const ls_room *room, const ls_seat *seat);
bool ls_seat_is_leaving(const ls_room *room, const ls_seat *seat);
void ls_seat_forget_download(ls_seat *seat);
void ls_seat_give_up(ls_room *room, uint32_t number);
void ls_seat_bar(ls_room *room, uint32_t number, ls_reason reason);
/* Calls `visit` for each session, which it may dismiss. */
void ls_room_each_session(ls_room *room, void (*visit)(ls_session *session));

/* terms.c */
void ls_seat_keep_data(ls_room *room, uint32_t number, ls_bytes data);
/* Keeps and records it, unless it is NULL or comes after the seat's first join. */
void ls_seat_offer_data(ls_room *room, uint32_t number, const char *data);

/* frames.c */
/* Adds the next frame to the history. False if none is due, or it waits for a player's input. */
bool ls_frames_make(ls_room *room);
/* The game has run that frame, so it is recorded and may be sent. */
void ls_frames_commit(ls_room *room);
/* Whether the match must stop though the game would go on. */
bool ls_frames_are_over(const ls_room *room);
/* Whether the room's settings make that frame the last. */
bool ls_frames_end_at(const ls_room *room, uint32_t frame);

/* events.c */
typedef struct ls_event_draft {
    uint32_t count;
    size_t bytes, max_bytes;
    ls_frame_events events;
} ls_event_draft;

/* Both are false if too many of that sender's wait. */
bool ls_events_queue_admin(ls_room *room, uint32_t seat, ls_bytes data);
bool ls_events_can_queue_command(const ls_room *room, uint32_t seat, size_t size);
/* It does not run before `frame`. */
void ls_events_queue_command(ls_room *room, uint32_t seat, uint32_t frame, ls_bytes data);
/* Fills in the next frame's, which point into the queues until they are released. */
void ls_events_choose(ls_room *room, ls_event_draft *draft);
void ls_events_release(ls_room *room, const ls_event_draft *draft);
void ls_events_discard(ls_event_queue *queue);

/* live.c */
void ls_live_poll(ls_room *room);
void ls_live_halt(ls_room *room, const char *why);

/* snapshots.c */
/* Has the newest frame saved, if that is due. */
void ls_snapshots_plan(ls_room *room);
/* Whether it may be saved for someone who would like that. */
bool ls_snapshots_can_afford(const ls_room *room);
/* Both take over `state`, for the history and perhaps the journal. */
void ls_snapshots_add(ls_room *room, uint32_t frame, ls_buffer *state);
void ls_snapshots_take_save(ls_room *room, ls_buffer *state, uint64_t save_us);

/* feed.c */
/* The newest frame that this session may have. */
uint32_t ls_feed_head(const ls_session *session);
/* Has it start again from a snapshot, as soon as there is a good one. */
void ls_feed_restart(ls_session *session, bool repairs);
/* Has it go on from the state that it has. */
void ls_feed_resume(ls_session *session, uint32_t frame);
void ls_feed_fetch(ls_session *session, uint32_t frame);
void ls_feed_frames(ls_session *session);

/* catch_up.c */
/* Whether a client that stands there may go on with frames, and is better off so. */
bool ls_catch_up_allows(const ls_session *session, const ls_resume_point *point);
/* The earliest frame that someone has, or is getting, and will want those after. */
uint32_t ls_catch_up_oldest_needed(const ls_room *room);

/* mismatches.c */
/* Both make it the truth of that frame. The second also records it. */
void ls_room_know_checksum(ls_room *room, uint32_t frame, uint64_t checksum);
void ls_room_settle(ls_room *room, uint32_t frame, uint64_t checksum);
/* Only the first counts. `differences` may be NULL. */
void ls_room_suspect(ls_room *room, uint32_t frame, const char *why,
                     const ls_differences *differences);
/* Takes the reports of a synced player. False if they cannot be true. */
bool ls_mismatches_hear(ls_room *room, uint32_t number, const ls_uplink *uplink);
void ls_mismatches_take_state(ls_room *room, uint32_t seat, uint32_t frame, const ls_bytes *state);
/* Goes through a player's reports for as long as the truth is known. */
void ls_mismatches_check(ls_room *room, ls_seat *seat);
void ls_mismatches_poll(ls_room *room);

/* determinism.c */
void ls_determinism_poll(ls_room *room);

/* record.c */
void ls_record_start(ls_room *room, uint64_t unix_s);
void ls_record_frame(ls_room *room, uint32_t frame);
/* Each gives the host what waits. The first leaves the commit to the lobby. */
void ls_record_hand_over(ls_room *room);
void ls_record_flush(ls_room *room);
/* Restores what a note holds. `last_frame` is lowered to a failed room's last good one. */
bool ls_record_read_note(ls_room *room, ls_bytes note, uint32_t *last_frame, ls_error *error);

/* moving.c */
void ls_moving_greet(ls_session *session);
bool ls_room_is_held_for_move(const ls_room *room);

/* resume.c */
/* The game has agreed with the journal, or is past caring: the room records again. */
void ls_resume_conclude(ls_room *room);
