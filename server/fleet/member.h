/* All that a member of a fleet decides: which rooms it holds, when one moves and to whom, when it
 * takes one over, and where a client should go. Does no I/O and reads no clock. A shell runs its
 * syncs and fetches its journals; the lobby runs its rooms.
 *
 *     holder                     database                     heir
 *     names an heir ------------->       <------------------- sees that, and loads the room
 *     plays on                           <------------------- is ready
 *     freezes the room
 *     ships the rest, hands over >       -------------------> runs the frames since
 *     sends its clients on  . . . . . . . . . . . . . . . . > plays on
 *
 * It believes only what the last sync said, so it comes to the same end whatever was lost on the
 * way. It never stops a room for want of the database, which refuses a replaced holder's writes. */
#pragma once

#include "lobby/lobby.h"
#include "replay/recording.h"
#include "store/leases.h"

typedef struct ls_fleet_member ls_fleet_member;

typedef enum ls_load_purpose {
    LS_LOAD_TO_PREPARE, /* for an heir: nothing goes on the disk */
    LS_LOAD_TO_PLAY,    /* it becomes the room's journal in the data folder */
    LS_LOAD_TO_GO_ON,   /* the same, unless the one that is there has as many frames */
    LS_LOAD_TO_ABANDON, /* the same, and is ended there without its game */
} ls_load_purpose;

typedef enum ls_news_kind {
    LS_NEWS_CUT_OFF,   /* from the database, as `text` says */
    LS_NEWS_IN_TOUCH,  /* again */
    LS_NEWS_MOVED,     /* to `member` */
    LS_NEWS_REPLACED,  /* by `member`, which may be unknown */
    LS_NEWS_TAKEN,     /* from a member whose lease had run out */
    LS_NEWS_STAYS,     /* a move failed, or cannot begin, as `text` says */
    LS_NEWS_NOT_LOADED /* as `text` says */
} ls_news_kind;

typedef struct ls_news {
    ls_news_kind kind;
    const char *room, *text;      /* never NULL */
    const ls_member_info *member; /* or NULL */
} ls_news;

typedef enum ls_claim_verdict {
    LS_CLAIM_GRANTED,
    LS_CLAIM_CONFLICT,
    LS_CLAIM_UNAVAILABLE
} ls_claim_verdict;

/* None of these may call back at once, but that `claimed` may release its room. */
typedef struct ls_member_host {
    /* Fills in the id, the place, the version, the builds, and whether it could accept rooms. */
    void (*describe)(void *context, ls_member_info *self);
    /* Runs it, and then calls ls_member_synced. There is one at a time. */
    void (*sync)(void *context, ls_sync *sync);
    /* Fetches the room's journal, and then calls ls_member_loaded. */
    void (*load)(void *context, const char *room, ls_load_purpose purpose);
    /* Whether all that the room has recorded is in its file, and its save is in the database. */
    bool (*is_stored)(void *context, const ls_room *room);
    /* The room is not this member's, and is out of the lobby. Removes what it has left in the data
     * folder, and then calls ls_member_release. */
    void (*drop)(void *context, const char *room);
    void (*claimed)(void *context, const char *room, ls_claim_verdict verdict, const char *why);
    void (*tell)(void *context, const ls_news *news);
    void *context;
} ls_member_host;

/* For `describe`. */
ls_build ls_build_of(const ls_content *content);

ls_fleet_member *ls_member_create(ls_lobby *lobby, const ls_member_host *host);
/* With no sync under way. It leaves the rooms to the lobby. */
void ls_member_destroy(ls_fleet_member *member);

/* Does what is due. Call it after any other call, and at least this often. */
enum { LS_MEMBER_UPDATE_MS = 10 };
void ls_member_update(ls_fleet_member *member, uint64_t now_us);
/* Give it every notice of every room. */
void ls_member_hear(ls_fleet_member *member, const ls_notice *notice);

/* `error` is NULL if it was committed. */
void ls_member_synced(ls_fleet_member *member, const char *error, uint64_t now_us);

typedef enum ls_load_status {
    LS_LOADED,         /* a match that has not ended */
    LS_LOADED_ENDED,   /* unless it was only to prepare, the shell stores its result */
    LS_LOADED_NOTHING, /* no journal was ever shipped */
    LS_LOAD_POSTPONED, /* for the database or the disk */
    LS_LOAD_FAILED,
} ls_load_status;

typedef struct ls_loaded {
    ls_load_status status;
    const ls_recording *recording;
    ls_content *content;
    void *user; /* for the room */
    ls_error error;
} ls_loaded;

void ls_member_loaded(ls_fleet_member *member, const char *room, ls_loaded *loaded,
                      uint64_t now_us);

/* A journal was in the data folder at the start. */
void ls_member_found(ls_fleet_member *member, const char *room);
/* Asks for a room that is yet to open, with its save and its order's key; either may be empty. Once
 * that is granted, open it or release it. A room that just opens needs no claim. False, with no
 * verdict, if the last room of that id is not yet cleared away. */
bool ls_member_claim(ls_fleet_member *member, const char *room, const char *save,
                     const char *order_key);
/* The shell has done with the room: its result is stored, or it was dropped, or it never opened. */
void ls_member_release(ls_fleet_member *member, const char *room);
/* For a write. Its number is 0 until the database knows of the room. */
ls_lease ls_member_lease(const ls_fleet_member *member, const char *room);

/* The lobby's `locate`. */
bool ls_member_locate(ls_fleet_member *member, const char *room, const uint8_t *player_key);

/* Begins to move an open room: to the member of that id or address or, for "", to any. */
bool ls_member_move(ls_fleet_member *member, const char *room, const char *to, ls_error *error);
/* From now on it takes no room, and moves each of its own as soon as it can. */
void ls_member_drain(ls_fleet_member *member);

typedef struct ls_member_status {
    bool cut_off;     /* the last sync failed */
    bool busy;        /* it has a room, or something to tell the database before it stops */
    uint32_t members; /* that are alive */
    uint64_t syncs, failed_syncs, shipped_bytes;
    uint64_t moved, taken, replaced;
} ls_member_status;

ls_member_status ls_member_status_of(const ls_fleet_member *member);
/* Whether a move of that room is wanted or under way. */
bool ls_member_is_moving(const ls_fleet_member *member, const char *room);
