/* One match: turns the inputs that arrive into one frame a tick, has the game run it, records it,
 * sends it, and judges the players' checksums. Does no I/O and reads no clock.
 *
 * This is what an operator's shell may see and do. The lobby makes, ticks and frees rooms. */
#pragma once

#include "game/schema.h"
#include "room/runner.h"
#include "wire/messages.h"

typedef struct ls_room ls_room;

/* What becomes of a frame for which a player's input has not come. */
typedef enum ls_late_policy { LS_LATE_EMPTY, LS_LATE_REPEAT, LS_LATE_WAIT } ls_late_policy;

/* A room keeps these for life, through a resume too. */
typedef struct ls_room_settings {
    uint32_t late;           /* an ls_late_policy */
    uint32_t match_frames;   /* 0 leaves the end to the game */
    uint32_t checksum_every; /* frames, 1 to LS_MAX_CHECKSUM_EVERY */
    uint32_t snapshot_every; /* frames between the snapshots that the replay keeps; 0 for none */
    uint32_t strikes;        /* mismatches that remove a player; 0 removes no one */
    uint32_t start_ms;       /* from the first arrival to starting without the others */
    uint32_t wait_ms;        /* how long LS_LATE_WAIT holds the room for one player */
    uint32_t silence_ms;     /* after this a silent player has left the match */
    uint32_t grace_ms;       /* and after this, lost the seat; a room with no seat held ends */
    uint32_t spectator_delay_ms;
} ls_room_settings;

enum { LS_MAX_SPECTATORS = 128 };

ls_room_settings ls_room_settings_default(void);

typedef struct ls_player {
    char name[LS_NAME_BYTES];
    uint8_t key[LS_KEY_BYTES];
    const char *data; /* for LS_EVENT_PLAYER_DATA, or NULL */
} ls_player;

/* What a room starts from. All of it is copied or retained. */
typedef struct ls_room_plan {
    char id[LS_ROOM_ID_BYTES];
    char save[65]; /* only kept for the shell: the name of the save that `progress` came from */
    ls_room_settings settings;
    ls_content *content;
    ls_header header;
    ls_bytes progress;
    const ls_player *players; /* the first seats; any others are for late joiners */
    uint32_t player_count;
    void *user;
} ls_room_plan;

typedef enum ls_room_phase {
    LS_ROOM_WAITING, /* for its game and its players to load */
    LS_ROOM_PLAYING,
    LS_ROOM_PAUSED,
    LS_ROOM_ENDING, /* the last frame is out, and the last checksums are coming in */
    LS_ROOM_ENDED,
} ls_room_phase;

const char *ls_room_phase_name(ls_room_phase phase);

typedef struct ls_room_info {
    char id[LS_ROOM_ID_BYTES];
    char save[65];
    ls_room_settings settings;
    ls_room_phase phase;
    const char *ending; /* "finished", "closed", "abandoned" or "failed"; NULL until it ends */
    uint32_t frame;     /* the last that the game has run */
    uint64_t checksum;  /* the last that was settled; once ended, the final one */
    uint32_t epoch;
    uint32_t spectators;
    uint32_t undecided; /* votes that found no majority */
    bool loading;       /* its match is being created or rebuilt, so it stands still */
    bool failed;        /* its game has, for good */
    bool suspect;       /* its game seems not to be deterministic, so no one is removed */
    bool unrecorded;
    bool frozen; /* for a move: see moving.h */
    void *user;  /* the shell's */
    ls_content *content;
    ls_bytes progress;
    ls_header header;
} ls_room_info;

typedef enum ls_seat_state {
    LS_SEAT_FREE,
    LS_SEAT_HELD,    /* kept for a player who is not in the match just now */
    LS_SEAT_PLAYING, /* from the frame that says they joined to the one that says they left */
    LS_SEAT_GONE,    /* given up; only a valid ticket takes it again */
    LS_SEAT_BARRED,  /* kicked, or removed by the referee */
} ls_seat_state;

const char *ls_seat_state_name(ls_seat_state state);

typedef struct ls_audit {
    uint32_t filled;
    uint32_t mismatches;   /* withheld reports too */
    uint32_t illegal_bits; /* words that had any */
    uint32_t floods;
    uint32_t reconnects;
} ls_audit;

typedef struct ls_seat_info {
    ls_player player;
    ls_seat_state state;
    ls_audit audit;
    bool connected;
    uint32_t lag_frames; /* sent and not yet acknowledged */
} ls_seat_info;

typedef enum ls_notice_kind {
    LS_NOTICE_OPENED,     /* about to record: at once if it is new, and once loaded if resumed */
    LS_NOTICE_LOADED,     /* the game has created the match, or has resumed it */
    LS_NOTICE_PRELOADED,  /* it has, for a room that is yet to be handed over */
    LS_NOTICE_REFUSED,    /* it would not, as `text` says; the room is freed when this returns */
    LS_NOTICE_FAULT,      /* the match is lost, and `fault` is set if that is its own doing */
    LS_NOTICE_STARTED,    /* at frame 0 */
    LS_NOTICE_JOINED,     /* `seat` */
    LS_NOTICE_LEFT,       /* `seat` */
    LS_NOTICE_REMOVED,    /* `seat`, and `text` says why */
    LS_NOTICE_DESYNC,     /* `seat` at `frame`, with `differences`, perhaps none, and `text` */
    LS_NOTICE_UNDECIDED,  /* a relay's vote on `frame` tied; once for each run of ties */
    LS_NOTICE_SUSPECT,    /* likely a determinism bug: `text`, and perhaps `differences` */
    LS_NOTICE_UNRECORDED, /* `record` failed; it is not called again */
    LS_NOTICE_WARNING,    /* the game's own, in `text` */
    LS_NOTICE_CHECKPOINT, /* `progress` is to be stored; only in a room with a `save` */
    LS_NOTICE_ENDED,      /* the journal is complete; the room is freed when this returns */
} ls_notice_kind;

typedef struct ls_notice {
    ls_notice_kind kind;
    ls_room *room;
    uint32_t seat;
    uint32_t frame;
    const char *text; /* never NULL */
    const ls_differences *differences;
    const ls_game_fault *fault;
    ls_bytes progress;
} ls_notice;

/* Counts since the start, over all rooms. */
typedef struct ls_totals {
    uint64_t frames, inputs, filled, desyncs, illegal_bits, floods, slipped_frames;
    uint64_t farewells[LS_REASON_COUNT]; /* refusals, and the ends of sessions */
} ls_totals;

/* The shell's side. The hooks may look at any room, and change none. */
typedef struct ls_room_host {
    /* Gives a runner of the room's content, with no match yet; or NULL, to be asked again at the
     * next tick. One that is `alone` shares its process with no other, if it has a process. */
    ls_runner *(*open_runner)(void *context, ls_room *room, bool alone);
    /* Appends to the room's journal. No one is sent what that holds until after `commit`. */
    bool (*record)(void *context, ls_room *room, ls_bytes records);
    /* The state at a frame that has been recorded. The replay keeps only `lasting` ones. */
    void (*snapshot)(void *context, ls_room *room, uint32_t frame, ls_bytes state, bool lasting);
    void (*notice)(void *context, const ls_notice *notice);
    void *context;
    /* Makes all that was recorded outlive the process. NULL if `record` does that itself. */
    void (*commit)(void *context);
} ls_room_host;

const ls_room_info *ls_room_info_of(const ls_room *room);
/* `number` is below the header's count of seats. */
ls_seat_info ls_room_seat(const ls_room *room, uint32_t number);
/* The seat that a valid ticket gives: the one of that key or name, or else a free one. Or
 * LS_NO_SEAT, and `why`. */
uint32_t ls_room_seat_for(const ls_room *room, const ls_player *player, ls_reason *why);

/* For a runner that has news. It only marks the room, for ls_lobby_poll. */
void ls_room_wake(ls_room *room);

/* A question for the live match, between two of its frames. The first member of the asker's own. */
typedef struct ls_query {
    ls_request request; /* a view or a command */
    /* Called once, from ls_lobby_poll or as the room goes: with the response, or the cause. */
    void (*done)(struct ls_query *query, ls_room *room, const ls_response *response,
                 const char *failure);
    struct ls_query *next;
} ls_query;

/* `query` must last until it is done. If this fails, it never will be. */
bool ls_room_query(ls_room *room, ls_query *query, ls_error *error);

/* Appends one JSON object: why it ended, the frames, the checksum, the game's result and each
 * player's audit. It is what the replay ends with. */
void ls_room_report(const ls_room *room, ls_buffer *json);

/* False while it is frozen, since a change might then be left behind. */
bool ls_room_is_here(const ls_room *room, ls_error *error);
/* Puts what a game's command wrote to `event` into the next frame that has room for it. */
bool ls_room_command(ls_room *room, uint32_t seat, ls_bytes event, ls_error *error);
bool ls_room_kick(ls_room *room, uint32_t seat, ls_error *error);
bool ls_room_pause(ls_room *room, bool paused, ls_error *error);
/* Makes the next frame the last. */
void ls_room_close(ls_room *room);
