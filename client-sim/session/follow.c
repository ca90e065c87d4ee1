#include "session/follow.h"

bool ls_follower_redirect(ls_follower *follower, const ls_transport *transport,
                          const ls_place *place)
{
    if (!transport->aim || !transport->aim(transport->context, place))
        return false;
    follower->has_moved = true;
    follower->holder = *place;
    follower->is_away = false;
    follower->redirects++;
    return true;
}

void ls_follower_move_on(ls_follower *follower, const ls_transport *transport, bool answered)
{
    const ls_places *others = &follower->others;
    if (!transport->aim || (!follower->is_away && others->count == 0))
        return;
    bool goes_back = follower->is_away && answered;
    follower->next += follower->is_away;
    for (; !goes_back && follower->next < others->count; follower->next++) {
        follower->is_away = transport->aim(transport->context, &others->at[follower->next]);
        if (follower->is_away)
            return;
    }
    if (follower->next >= others->count)
        follower->next = 0;
    follower->is_away = false;
    transport->aim(transport->context, follower->has_moved ? &follower->holder : NULL);
}

void ls_follower_arrive(ls_follower *follower)
{
    if (follower->is_away) {
        follower->has_moved = true;
        follower->holder = follower->others.at[follower->next];
    }
    follower->is_away = false;
    follower->next = follower->redirects = 0;
}
