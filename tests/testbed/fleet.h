/* A fleet on the testbed, in place of its one server: real members, lobbies and links, each with a
 * made-up disk. The database runs the real statements, on SQLite in memory and the bed's clock,
 * behind a path that delays calls and loses their answers.
 *
 * Whatever the test, the bed fails it if a room is taken while its lease is good, if it gets two
 * results, or if a save or a result is stored under a lease that is older than one that some member
 * has played under. */
#pragma once

#include "fleet/member.h"
#include "testbed/testbed.h"

typedef struct bed_fleet bed_fleet;

/* What one member has of one room. */
typedef struct bed_holding {
    struct bed_member *member;
    bed_room *room;
    ls_buffer journal; /* on its disk */
    ls_buffer fetched, progress, end;
    bool unsaved, ended, dropped;
    bool busy; /* with a call to the database */
    uint64_t retry_us;
} bed_holding;

typedef struct bed_member {
    bed_fleet *fleet;
    bed_machine *machine;
    char id[LS_MEMBER_ID_BYTES];
    uint8_t build;        /* members with the same number have the same */
    uint32_t max_players; /* may be changed before it starts */
    uint64_t frozen_until_us;
    uint64_t cut_off_until_us; /* from the database */
    bool loses_only_answers;   /* until then */

    ls_fleet_member *core; /* NULL while it is down */
    ls_lobby *lobby;
    ls_link *link;
    bool draining;
    uint64_t busy_us, updated_us;
    bed_holding holdings[BED_MAX_ROOMS];
    struct bed_call *calls;
    uint32_t news[LS_NEWS_NOT_LOADED + 1];
} bed_member;

struct bed_fleet {
    testbed *bed;
    bed_member members[BED_MAX_MACHINES];
    uint32_t member_count, ids;

    ls_sql *sql;
    int64_t clock_ms;
    uint32_t delay_us; /* each way, at most */
    uint64_t away_until_us;
    uint32_t fenced; /* writes that it has refused */

    int64_t newest_lease[BED_MAX_ROOMS];
};

/* Starts that many members. Set the bed's settings first. */
bed_fleet *bed_fleet_create(testbed *bed, uint32_t member_count);
/* With its bed. */
void bed_fleet_destroy(bed_fleet *fleet);

void bed_member_start(bed_member *member);
/* Without its disk, it is a new member when it next starts. */
void bed_member_kill(bed_member *member, bool keeps_disk);
/* It goes down, with its disk, once it is empty. */
void bed_member_drain(bed_member *member);

/* Orders a room there, and runs until it is open. Its clients start at the next run. */
bed_room *bed_fleet_order(bed_member *member, const char *save);
/* The member that the database names, or NULL; and the room as that one has it open, or NULL. */
bed_member *bed_fleet_holder(bed_fleet *fleet, const bed_room *room);
ls_room *bed_fleet_room(bed_fleet *fleet, const bed_room *room);
/* The first value that a statement selects. */
int64_t bed_fleet_count(bed_fleet *fleet, const char *statement);
/* Runs until every room has its result, and checks their replays. */
void bed_fleet_finish(bed_fleet *fleet);
