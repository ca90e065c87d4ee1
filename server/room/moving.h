/* What a member of a fleet asks of a room, and of its journal. */
#pragma once

#include "replay/recording.h"
#include "room/room.h"
#include "wire/places.h"

bool ls_room_can_move(const ls_room *room, ls_error *why_not);
/* Whether it holds a seat for a player who has never been here. */
bool ls_room_awaits_newcomer(const ls_room *room);
/* A frozen room makes no more frames than its operator's commands need, and takes no more of those.
 */
void ls_room_freeze(ls_room *room, bool frozen);
/* Whether a frozen room has recorded all that it takes to go on elsewhere. */
bool ls_room_is_still(const ls_room *room);
/* Its clients, and any who come, will try those if they lose this server. */
void ls_room_tell_of_others(ls_room *room, const ls_places *others);
/* Gives up every seat, so that it ends. */
void ls_room_abandon(ls_room *room);

uint32_t ls_room_seats_held(const ls_room *room);
/* Appends the keys of those seats. */
void ls_room_write_seat_keys(const ls_room *room, ls_buffer *keys);

typedef struct ls_room_summary {
    char save[65];
    uint32_t grace_ms;
    ls_digest build;     /* that began the match; zero if it is not known */
    ls_buffer seat_keys; /* the caller's to free */
} ls_room_summary;

/* These two need no game. The second appends the end of a journal that has none: the match was
 * abandoned, and its game has given no result. */
bool ls_room_summarize(const ls_recording *recording, ls_room_summary *summary, ls_error *error);
bool ls_room_end_unplayed(const ls_recording *recording, ls_buffer *records, ls_error *error);
