/* Where a room gets the truth from: the referee, which runs the game, or the vote of a relay's
 * players. A judge settles the history's checksums and supplies its snapshots. Holding the players
 * to them is the same for both, and is in mismatches.c. */
#pragma once

#include "room/room.h"
#include "wire/datagrams.h"

/* A player's checksum that was not the truth. Its frame and checksum stay after it is closed, as
 * evidence in other players' mismatches. */
typedef struct ls_mismatch {
    bool open;
    bool withheld; /* no checksum came, so there is nothing to compare */
    uint32_t frame;
    uint64_t checksum;
    uint32_t started; /* the frame of the snapshot that the client ran from */
    uint32_t opened_tick;

    bool answered; /* the client has sent its state, or said that it cannot */
    bool has_state;
    ls_buffer state;
    size_t uploaded;      /* how much of the states asked for had come... */
    uint32_t upload_tick; /* ...when that last changed */

    /* The judge's to fill in. */
    bool tested;
    bool excused; /* it may be the server's doing, so it removes no one */
    bool has_truth;
    ls_buffer truth; /* the state that the true checksum is of */
} ls_mismatch;

/* Whether a state that was asked for is no longer worth waiting for. */
bool ls_mismatch_is_stalled(const ls_room *room, const ls_mismatch *mismatch);

typedef struct ls_judge {
    /* The room's own match has reached `frame`, perhaps not for the first time. `checksum` is NULL
     * unless that is a checked frame. False if it is not the one that was settled. */
    bool (*take_step)(ls_room *room, uint32_t frame, const uint64_t *checksum);
    void (*take_reports)(ls_room *room, const ls_reports *reports);
    /* A player's state that the judge asked for. */
    void (*take_state)(ls_room *room, uint32_t frame, ls_bytes state);
    /* Someone would like a fresher snapshot than the history has. */
    void (*want_snapshot)(ls_room *room);
    /* At each tick, and whenever a runner has answered. */
    void (*poll)(ls_room *room);
    /* Gives true once it has filled in its part, and the mismatch may be closed. */
    bool (*examine)(ls_room *room, ls_mismatch *mismatch);
    /* Adds its members to the room's report. */
    void (*report)(const ls_room *room, ls_buffer *json);
} ls_judge;

extern const ls_judge ls_referee_judge, ls_vote_judge;
