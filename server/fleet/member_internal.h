/* What the files of a member share.
 *
 *   member.c    its syncs, and what the shell tells it
 *   holding.c   coming to hold a room, and ceasing to
 *   moving.c    a move, as the holder and as the heir
 *   guiding.c   telling clients where to go */
#pragma once

#include <string.h>

#include "fleet/member.h"

typedef enum ls_tenure_state {
    LS_TENURE_CLAIMING, /* an order waits for the database */
    LS_TENURE_CLAIMED,  /* and then for its room to open */
    LS_TENURE_FOUND,    /* in the data folder, and may be another's by now */
    LS_TENURE_WAITING,  /* held, and to be loaded at `due_us` */
    LS_TENURE_LOADING,  /* by the shell, for `purpose`; nothing else happens to it meanwhile */
    LS_TENURE_OPEN,
    LS_TENURE_STUCK, /* held, and cannot be played here; it is abandoned at `due_us` */
    LS_TENURE_ENDED, /* its result is being stored */

    LS_TENURE_PREPARING, /* an heir's game loads it */
    LS_TENURE_PREPARED,

    LS_TENURE_DROPPING,  /* the shell clears up */
    LS_TENURE_RELEASING, /* the next sync is the last to speak of it */
} ls_tenure_state;

/* The holder's side of a move. */
typedef struct ls_move {
    bool wanted;
    char only_to[LS_MEMBER_ID_BYTES];
    char heir[LS_MEMBER_ID_BYTES];
    bool heir_is_stale; /* the database has another, or none */
    bool heir_is_ready;
    uint64_t frozen_us; /* since when, or 0 */
    uint64_t retry_us;
    uint32_t failures;
    bool explained; /* why it stays */
} ls_move;

/* All that this member has to do with one room. */
typedef struct ls_tenure {
    char id[LS_ROOM_ID_BYTES];
    ls_tenure_state state;
    int64_t lease; /* 0 until the database gives one, and -1 if it never will */
    ls_room *room; /* open, or being prepared */
    char save[65], order_key[129];
    ls_load_purpose purpose;
    uint64_t due_us;
    uint32_t seats, grace_ms;
    bool is_orphan;
    bool declines;   /* to be its heir, as it is released */
    bool said_ready; /* as its heir */

    bool has_shipped;
    uint64_t stored_facts, sent_facts; /* hashes */
    uint64_t told_members;             /* the `roster` that its clients have */
    ls_move move;
} ls_tenure;

/* Clients wait in the lobby to hear where this room is. */
typedef struct ls_search {
    char room[LS_ROOM_ID_BYTES];
    ls_buffer keys; /* of those who are players */
} ls_search;

struct ls_fleet_member {
    ls_lobby *lobby;
    ls_member_host host;
    uint64_t now_us;
    ls_member_info self;
    bool draining, has_left;
    ls_member_status status;

    ls_tenure **tenures;
    size_t tenure_count, tenure_capacity;
    ls_search *searches; /* for the next sync */
    size_t search_count, search_capacity;

    ls_sync sync;
    bool syncing;
    uint64_t sync_ended_us, shipping_due_us;
    ls_member_info *members; /* as of the last sync */
    size_t member_count;
    uint64_t roster; /* a hash of where they are and what they would take */
    uint64_t next_freeze_us;
};

static inline bool ls_member_is(const ls_fleet_member *member, const char *id)
{
    return strcmp(member->self.id, id) == 0;
}

/* member.c */
/* Both give NULL for one that is unknown. */
ls_tenure *ls_tenure_find(const ls_fleet_member *member, const char *room);
const ls_member_info *ls_member_named(const ls_fleet_member *member, const char *id);
ls_tenure *ls_tenure_add(ls_fleet_member *member, const char *room, ls_tenure_state state);
void ls_member_tell(ls_fleet_member *member, ls_news news);

/* holding.c */
ls_build ls_build_of_room(const ls_room *room);
/* Fills in what an open room's holder wants. */
void ls_holding_wish(ls_tenure *tenure, ls_wish *wish);
/* `row` is NULL if the room has none. */
void ls_holding_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_wish *wish,
                      const ls_room_row *row);
/* The database says that this member holds a room which is not open here. */
void ls_holding_begin(ls_fleet_member *member, ls_tenure *tenure, const ls_room_row *row);
void ls_holding_update(ls_fleet_member *member, ls_tenure *tenure);
void ls_holding_load(ls_fleet_member *member, ls_tenure *tenure, ls_load_purpose purpose);
/* Sends the clients to `holder`, which is NULL if the match is over, and has the shell clear up. */
void ls_holding_drop(ls_fleet_member *member, ls_tenure *tenure, const ls_member_info *holder);
void ls_holding_fail(ls_fleet_member *member, ls_tenure *tenure, const char *why);

/* moving.c */
void ls_moving_update(ls_fleet_member *member, ls_tenure *tenure);
bool ls_moving_may_hand_over(const ls_fleet_member *member, const ls_tenure *tenure);
/* For a room that is still this member's. `row` is NULL after a sync that failed. */
void ls_moving_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_wish *wish,
                     const ls_room_row *row);
void ls_heir_consider(ls_fleet_member *member, const ls_room_row *offer);
void ls_heir_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_room_row *row);
void ls_heir_decline(ls_fleet_member *member, ls_tenure *tenure);

/* guiding.c */
/* Tells an open room's clients of the members that could take it, if those have changed. */
void ls_guiding_update(ls_fleet_member *member, ls_tenure *tenure);
uint64_t ls_guiding_roster(const ls_fleet_member *member);
/* Answers those who have waited for this sync. `row` is NULL if the room has none. */
void ls_guiding_answer(ls_fleet_member *member, const char *room, const ls_room_row *row);
