/* Which member of a fleet a client tries next. With a lone server it never changes anything.
 *
 * From the holder it goes to one of the others, and back if that one answers. It moves on among the
 * others only when one fails it, so that all the players of a room come to the same. */
#pragma once

#include "wire/places.h"

/* Zeroed, it knows only of the server that the client began with. */
typedef struct ls_follower {
    bool has_moved;
    ls_place holder; /* if so */
    ls_places others;
    uint32_t next;      /* among them */
    bool is_away;       /* at that one, and not at the holder */
    uint32_t redirects; /* since it was last in the room */
} ls_follower;

/* Each aims the transport. */
/* False if it cannot reach that place. */
bool ls_follower_redirect(ls_follower *follower, const ls_transport *transport,
                          const ls_place *place);
/* The server that it tried has not had it; perhaps without so much as an answer. */
void ls_follower_move_on(ls_follower *follower, const ls_transport *transport, bool answered);

/* The server that it tried has the room. */
void ls_follower_arrive(ls_follower *follower);
