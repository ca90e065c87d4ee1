/* Who is in a fleet, who holds each room, and the journals that they ship. The database is the only
 * judge of all three.
 *
 * A member does all that it wants in one transaction, a *sync*, and gets back how things then
 * stand. Any sync may be repeated, so one whose answer is lost does no harm. fleet/member.h decides
 * what to ask for. These calls are work on an ls_sql, which the caller finishes.
 *
 * One row keeps all of a member's leases alive. Its sync locks that row first, and whoever takes a
 * room from it must share that lock. So no room leaves a member while it is shipping. */
#pragma once

#include "base/hash.h"
#include "store/fenced.h"
#include "store/shared_files.h"
#include "wire/transport.h"

enum { LS_LEASE_MS = 5000, LS_MAX_MEMBER_BUILDS = 16 };

/* What a member has, or what a room needs. */
typedef struct ls_build {
    char game[32];
    uint32_t oldest_rules, rules; /* a room's are the same */
    uint32_t journal_format;
    ls_digest code; /* zero for a game that is part of the daemon */
} ls_build;

typedef struct ls_member_info {
    char id[LS_MEMBER_ID_BYTES];
    ls_place place;
    char version[32];
    ls_build builds[LS_MAX_MEMBER_BUILDS]; /* the newest rules first */
    size_t build_count;
    bool accepting;
    uint32_t players, free_seats;
    int64_t silent_ms; /* since it renewed its leases */
} ls_member_info;

static inline bool ls_member_is_alive(const ls_member_info *member)
{
    return member->silent_ms < LS_LEASE_MS;
}

/* Whether the build that it would choose for the room's rules is that very one. */
bool ls_member_has_build(const ls_member_info *member, const ls_build *needed);

/* What others must know of a room, to take it. */
typedef struct ls_room_facts {
    char save[65];
    ls_build build;
    ls_shared_name content; /* empty if it has none */
    uint32_t grace_ms;
    ls_buffer seat_keys; /* of the seats that are held */
} ls_room_facts;

typedef enum ls_wish_kind {
    LS_WISH_LOOK,      /* only to be told of it */
    LS_WISH_REGISTER,  /* to hold it, if no one has; `save` and `order_key` must be free too */
    LS_WISH_KEEP,      /* the next two are a holder's too */
    LS_WISH_HAND_OVER, /* to its heir, if that is ready and the whole journal is shipped */
    LS_WISH_RELEASE,   /* with no result: the room never came to be */
    LS_WISH_READY,     /* an heir has loaded it */
    LS_WISH_DECLINE,   /* or will not */
} ls_wish_kind;

typedef struct ls_wish {
    char room[32];
    ls_wish_kind kind;
    int64_t lease;
    char order_key[129];
    bool ships, has_facts, names_heir;
    ls_room_facts facts;
    char heir[LS_MEMBER_ID_BYTES];
    /* With any kind: to take it, if its lease has run out and one of these keys has a seat. */
    ls_buffer askers;
    bool is_sought; /* only for the caller: someone waits to hear of it */

    ls_error conflict; /* why it could not be registered, if that was for its save or its key */
} ls_wish;

typedef struct ls_room_row {
    char room[32];
    char holder[LS_MEMBER_ID_BYTES], heir[LS_MEMBER_ID_BYTES];
    int64_t lease;
    bool heir_is_ready;
    bool is_orphan; /* this sync took it, since no one came for it within its grace */
    ls_build build;
    uint32_t seats, grace_ms;
} ls_room_row;

typedef struct ls_sync {
    ls_member_info self;
    bool was_cut_off; /* the last sync failed */
    bool sweeps;      /* it takes orphans, and clears away members that are long gone */
    bool leaves;      /* if it then holds nothing */
    ls_wish *wishes;  /* in order of room, so that no two syncs lock rooms in opposite orders */
    size_t wish_count, wish_capacity;

    /* The answer: every member; and the rooms that this one holds, is heir to, or has wished for. A
     * room with no row has ended, or never was. */
    ls_member_info *members;
    size_t member_count;
    ls_room_row *rooms;
    size_t room_count, room_capacity;
    uint64_t shipped_bytes;
} ls_sync;

/* A member's data folder. */
typedef struct ls_member_disk {
    /* Appends what the file of that name holds from there on. */
    bool (*read)(void *context, const char *name, uint64_t from, ls_buffer *bytes);
    void *context;
} ls_member_disk;

void ls_sync_run(ls_sql *sql, ls_sync *sync, const ls_member_disk *disk);
/* Frees what it points to, and zeroes it. */
void ls_sync_free(ls_sync *sync);
/* NULL if the answer has none. */
const ls_room_row *ls_sync_room(const ls_sync *sync, const char *room);

/* Gives an array to free(), in order of id. */
ls_member_info *ls_fleet_members(ls_sql *sql, size_t *count);
