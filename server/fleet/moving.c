#include "base/memory.h"
#include "fleet/member_internal.h"

enum {
    /* A room that is not ready to be handed over after this long plays on. */
    FROZEN_LIMIT_US = 400000,
    RETRY_US = 250000,
    MAX_RETRY_DOUBLINGS = 5,
    /* Handshakes are the dearest part of a move, so rooms are frozen a few at a time. */
    US_A_SEAT = 2000,
    BURST_US = 20 * US_A_SEAT,
};

static uint32_t seats_of(const ls_tenure *tenure)
{
    return ls_room_seats_held(tenure->room);
}

/* What it said of itself does not yet count the rooms that it has only been offered. */
static int64_t space_at(const ls_fleet_member *member, const ls_member_info *other)
{
    int64_t seats = other->free_seats;
    for (size_t i = 0; i < member->tenure_count; i++) {
        const ls_tenure *tenure = member->tenures[i];
        if (!tenure->move.heir_is_ready && strcmp(tenure->move.heir, other->id) == 0)
            seats -= seats_of(tenure);
    }
    return seats;
}

static bool could_take(const ls_fleet_member *member, const ls_member_info *other,
                       const ls_tenure *tenure, ls_error *why_not)
{
    ls_build build = ls_build_of_room(tenure->room);
    const char *lack = ls_member_is(member, other->id)       ? "is the one that has it"
                       : !ls_member_is_alive(other)          ? "does not answer"
                       : !ls_member_has_build(other, &build) ? "has another build of the game"
                       : !other->accepting                   ? "is draining, or too busy"
                       : space_at(member, other) < seats_of(tenure) ? "has too few seats free"
                                                                    : NULL;
    return !lack || LS_FAIL(why_not, "member %s at %s %s", other->id, other->place.address, lack);
}

/* The emptiest. After a failure it is each in turn, since the emptiest may be the one at fault. */
static const ls_member_info *choose_heir(const ls_fleet_member *member, const ls_tenure *tenure,
                                         ls_error *why_none)
{
    const ls_move *move = &tenure->move;
    const ls_member_info *best = NULL;
    ls_error_set(why_none, "the fleet has no other member");
    for (size_t i = 0; i < member->member_count; i++) {
        const ls_member_info *other = &member->members[(i + move->failures) % member->member_count];
        bool is_meant = move->only_to[0] ? strcmp(move->only_to, other->id) == 0
                                         : !ls_member_is(member, other->id);
        if (is_meant && could_take(member, other, tenure, why_none) &&
            (!best || (move->failures == 0 && space_at(member, other) > space_at(member, best))))
            best = other;
    }
    return best;
}

static void stay(ls_fleet_member *member, ls_tenure *tenure, const char *why)
{
    ls_move *move = &tenure->move;
    if (!move->explained)
        ls_member_tell(member, (ls_news){LS_NEWS_STAYS, tenure->id, why});
    ls_room_freeze(tenure->room, false);
    *move = (ls_move){
        .heir_is_stale = move->heir_is_stale || move->heir[0],
        .retry_us =
            member->now_us + ((uint64_t)RETRY_US << LS_MIN(move->failures, MAX_RETRY_DOUBLINGS)),
        .failures = move->failures + (move->heir[0] != '\0'),
        .explained = true,
    };
}

static bool is_movable(const ls_fleet_member *member, const ls_tenure *tenure, ls_error *why_not)
{
    if (member->status.cut_off)
        return LS_FAIL(why_not, "the database is away");
    /* Their tickets name this member, which is about to go. */
    if (member->draining && ls_room_awaits_newcomer(tenure->room))
        return LS_FAIL(why_not, "a player has yet to come");
    return ls_room_can_move(tenure->room, why_not);
}

static void offer(ls_fleet_member *member, ls_tenure *tenure)
{
    ls_error why;
    const ls_member_info *heir =
        is_movable(member, tenure, &why) ? choose_heir(member, tenure, &why) : NULL;
    if (!heir) {
        stay(member, tenure, why.text);
        return;
    }
    memcpy(tenure->move.heir, heir->id, sizeof heir->id);
    tenure->move.heir_is_stale = true;
}

static void freeze(ls_fleet_member *member, ls_tenure *tenure)
{
    ls_error why;
    if (!is_movable(member, tenure, &why)) {
        stay(member, tenure, why.text);
        return;
    }
    member->next_freeze_us = LS_MAX(member->next_freeze_us, member->now_us - BURST_US) +
                             (uint64_t)seats_of(tenure) * US_A_SEAT;
    tenure->move.frozen_us = member->now_us;
    ls_room_freeze(tenure->room, true);
}

static bool is_being_handed_over(const ls_fleet_member *member, const ls_tenure *tenure)
{
    for (size_t i = 0; i < member->sync.wish_count; i++)
        if (strcmp(member->sync.wishes[i].room, tenure->id) == 0)
            return member->sync.wishes[i].kind == LS_WISH_HAND_OVER;
    return false;
}

void ls_moving_update(ls_fleet_member *member, ls_tenure *tenure)
{
    ls_move *move = &tenure->move;
    if (move->frozen_us != 0) {
        if (member->now_us >= move->frozen_us + FROZEN_LIMIT_US &&
            !is_being_handed_over(member, tenure))
            stay(member, tenure, "its game, its disk or the database is too slow");
    } else if (move->heir_is_ready) {
        if (member->now_us >= member->next_freeze_us)
            freeze(member, tenure);
    } else if ((move->wanted || member->draining) && !move->heir[0] && !member->syncing &&
               tenure->has_shipped && member->now_us >= move->retry_us &&
               !ls_room_info_of(tenure->room)->ending) {
        offer(member, tenure);
    }
}

bool ls_moving_may_hand_over(const ls_fleet_member *member, const ls_tenure *tenure)
{
    return tenure->move.frozen_us != 0 && ls_room_is_still(tenure->room) &&
           member->host.is_stored(member->host.context, tenure->room);
}

/* If a hand-over's answer is lost, the room plays on: the database may be away for long. Should it
 * have gone through, this is a holder that has been replaced. */
void ls_moving_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_wish *wish,
                     const ls_room_row *row)
{
    ls_move *move = &tenure->move;
    const ls_member_info *heir = ls_member_named(member, move->heir);
    if (row && !move->heir[0])
        move->heir_is_stale = row->heir[0] != '\0';
    if (!move->heir[0] || (row && move->heir_is_stale && !wish->names_heir))
        return;
    if (!row) {
        stay(member, tenure, "the database is away");
    } else if (strcmp(row->heir, move->heir) != 0) {
        stay(member, tenure, "the member that was to take it would not; see its log");
    } else if (!heir || !ls_member_is_alive(heir)) {
        stay(member, tenure, "the member that was to take it does not answer");
    } else if (wish->kind == LS_WISH_HAND_OVER) {
        stay(member, tenure, "its journal could not be shipped");
    } else {
        move->heir_is_stale = false;
        /* One that has died since it said so would keep the players waiting for its lease. */
        move->heir_is_ready = row->heir_is_ready && heir->silent_ms < LS_LEASE_MS / 5;
    }
}

bool ls_member_move(ls_fleet_member *member, const char *room, const char *to, ls_error *error)
{
    ls_tenure *tenure = ls_tenure_find(member, room);
    if (ls_member_is_moving(member, room))
        return LS_FAIL(error, "it is moving already");
    ls_move *move = &tenure->move;
    *move = (ls_move){.heir_is_stale = move->heir_is_stale};
    for (const ls_member_info *other = member->members;
         other < member->members + member->member_count; other++)
        if (strcmp(other->id, to) == 0 ||
            (strcmp(other->place.address, to) == 0 && ls_member_is_alive(other)))
            memcpy(move->only_to, other->id, sizeof other->id);
    if (to[0] && !move->only_to[0])
        return LS_FAIL(error, "no member has the id or address '%s'; see `members`", to);
    move->wanted = is_movable(member, tenure, error) && choose_heir(member, tenure, error);
    if (!move->wanted)
        move->only_to[0] = '\0';
    return move->wanted;
}

bool ls_member_is_moving(const ls_fleet_member *member, const char *room)
{
    const ls_tenure *tenure = ls_tenure_find(member, room);
    return tenure && (tenure->move.wanted || tenure->move.heir[0]);
}

void ls_heir_decline(ls_fleet_member *member, ls_tenure *tenure)
{
    tenure->declines = true;
    ls_holding_drop(member, tenure, NULL);
}

void ls_heir_consider(ls_fleet_member *member, const ls_room_row *offer)
{
    ls_member_info *self = &member->self;
    const ls_member_info *holder = ls_member_named(member, offer->holder);
    ls_tenure *tenure = ls_tenure_add(member, offer->room, LS_TENURE_RELEASING);
    tenure->declines = !self->accepting || member->draining || offer->seats > self->free_seats ||
                       !ls_member_has_build(self, &offer->build) || !holder ||
                       !ls_member_is_alive(holder);
    if (tenure->declines)
        return;
    tenure->seats = offer->seats;
    self->free_seats -= offer->seats;
    ls_holding_load(member, tenure, LS_LOAD_TO_PREPARE);
}

void ls_heir_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_room_row *row)
{
    const ls_member_info *holder = row ? ls_member_named(member, row->holder) : NULL;
    if (row && ls_member_is(member, row->holder))
        ls_holding_begin(member, tenure, row);
    else if (!holder || !ls_member_is_alive(holder) || !ls_member_is(member, row->heir) ||
             member->draining)
        ls_heir_decline(member, tenure);
    else
        tenure->said_ready = row->heir_is_ready;
}
