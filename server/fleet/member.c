#include "base/memory.h"
#include "base/text.h"
#include "fleet/member_internal.h"

enum {
    SHIP_EVERY_US = 1000000,
    /* Rests between syncs: with something to ask, while waiting for another member, and after a
     * failure. */
    URGENT_REST_US = 5000,
    WATCHFUL_REST_US = 25000,
    FAILED_REST_US = 500000,
};

ls_fleet_member *ls_member_create(ls_lobby *lobby, const ls_member_host *host)
{
    ls_fleet_member *member = ls_alloc(1, sizeof *member);
    *member = (ls_fleet_member){lobby, *host};
    host->describe(host->context, &member->self);
    return member;
}

void ls_member_destroy(ls_fleet_member *member)
{
    for (size_t i = 0; i < member->tenure_count; i++)
        free(member->tenures[i]);
    for (size_t i = 0; i < member->search_count; i++)
        ls_buffer_free(&member->searches[i].keys);
    ls_sync_free(&member->sync);
    free(member->tenures);
    free(member->searches);
    free(member->members);
    free(member);
}

ls_tenure *ls_tenure_find(const ls_fleet_member *member, const char *room)
{
    for (size_t i = 0; i < member->tenure_count; i++)
        if (strcmp(member->tenures[i]->id, room) == 0)
            return member->tenures[i];
    return NULL;
}

ls_tenure *ls_tenure_add(ls_fleet_member *member, const char *room, ls_tenure_state state)
{
    ls_tenure *tenure = ls_alloc(1, sizeof *tenure);
    ls_text_copy(tenure->id, sizeof tenure->id, room);
    tenure->state = state;
    member->tenures = ls_grow(member->tenures, &member->tenure_capacity, member->tenure_count + 1,
                              sizeof(ls_tenure *));
    return member->tenures[member->tenure_count++] = tenure;
}

static void remove_tenure(ls_fleet_member *member, ls_tenure *tenure)
{
    size_t at = 0;
    while (member->tenures[at] != tenure)
        at++;
    member->tenures[at] = member->tenures[--member->tenure_count];
    free(tenure);
}

const ls_member_info *ls_member_named(const ls_fleet_member *member, const char *id)
{
    for (size_t i = 0; i < member->member_count; i++)
        if (strcmp(member->members[i].id, id) == 0)
            return &member->members[i];
    return NULL;
}

void ls_member_tell(ls_fleet_member *member, ls_news news)
{
    news.room = news.room ? news.room : "";
    news.text = news.text ? news.text : "";
    member->host.tell(member->host.context, &news);
}

static ls_wish_kind kind_of_wish(const ls_fleet_member *member, const ls_tenure *tenure)
{
    switch (tenure->state) {
    case LS_TENURE_CLAIMING:
    case LS_TENURE_FOUND:
        return LS_WISH_REGISTER;
    case LS_TENURE_OPEN:
    case LS_TENURE_ENDED:
        if (tenure->lease == 0)
            return LS_WISH_REGISTER;
        return ls_moving_may_hand_over(member, tenure) ? LS_WISH_HAND_OVER : LS_WISH_KEEP;
    case LS_TENURE_PREPARED:
        return tenure->said_ready ? LS_WISH_LOOK : LS_WISH_READY;
    case LS_TENURE_RELEASING:
        return tenure->declines ? LS_WISH_DECLINE : LS_WISH_RELEASE;
    default:
        return LS_WISH_LOOK;
    }
}

static bool is_urgent(const ls_fleet_member *member, const ls_tenure *tenure)
{
    ls_wish_kind kind = kind_of_wish(member, tenure);
    return (kind != LS_WISH_LOOK && kind != LS_WISH_KEEP) ||
           (tenure->state == LS_TENURE_OPEN &&
            (!tenure->has_shipped || tenure->move.heir_is_stale));
}

static ls_wish *wish_for(ls_sync *sync, const char *room)
{
    for (size_t i = 0; i < sync->wish_count; i++)
        if (strcmp(sync->wishes[i].room, room) == 0)
            return &sync->wishes[i];
    sync->wishes =
        ls_grow(sync->wishes, &sync->wish_capacity, sync->wish_count + 1, sizeof(ls_wish));
    ls_wish *wish = &sync->wishes[sync->wish_count++];
    *wish = (ls_wish){0};
    ls_text_copy(wish->room, sizeof wish->room, room);
    return wish;
}

static void add_wish(ls_fleet_member *member, ls_tenure *tenure, bool ships_all)
{
    ls_wish *wish = wish_for(&member->sync, tenure->id);
    wish->kind = kind_of_wish(member, tenure);
    wish->lease = tenure->lease;
    wish->ships = (wish->kind == LS_WISH_KEEP || wish->kind == LS_WISH_HAND_OVER) &&
                  (ships_all || is_urgent(member, tenure));
    memcpy(wish->order_key, tenure->order_key, sizeof wish->order_key);
    memcpy(wish->facts.save, tenure->save, sizeof wish->facts.save);
    if (wish->ships && tenure->state == LS_TENURE_OPEN)
        ls_holding_wish(tenure, wish);
}

static int by_room(const void *a, const void *b)
{
    return strcmp(((const ls_wish *)a)->room, ((const ls_wish *)b)->room);
}

static void describe_self(ls_fleet_member *member)
{
    ls_member_info *self = &member->self;
    ls_reason why;
    member->host.describe(member->host.context, self);
    self->accepting &= !member->draining && ls_lobby_has_space(member->lobby, 0, &why);
    self->players = ls_lobby_status_of(member->lobby).players;
    self->free_seats = ls_lobby_free_seats(member->lobby);
    for (size_t i = 0; i < member->tenure_count; i++) {
        const ls_tenure *tenure = member->tenures[i];
        bool is_coming = tenure->state == LS_TENURE_WAITING || tenure->state == LS_TENURE_LOADING;
        if (is_coming && !tenure->room)
            self->free_seats -= LS_MIN(self->free_seats, tenure->seats);
    }
}

static void begin_sync(ls_fleet_member *member)
{
    bool ships_all = member->now_us >= member->shipping_due_us;
    if (ships_all)
        member->shipping_due_us = member->now_us + SHIP_EVERY_US;
    describe_self(member);
    ls_sync *sync = &member->sync;
    *sync = (ls_sync){member->self, member->status.cut_off, ships_all,
                      .leaves = member->draining && member->tenure_count == 0};
    for (size_t i = 0; i < member->tenure_count; i++)
        add_wish(member, member->tenures[i], ships_all);
    for (size_t i = 0; i < member->search_count; i++) {
        ls_wish *wish = wish_for(sync, member->searches[i].room);
        wish->is_sought = true;
        wish->askers = member->searches[i].keys;
    }
    member->search_count = 0;
    if (sync->wish_count > 0)
        qsort(sync->wishes, sync->wish_count, sizeof(ls_wish), by_room);
    member->syncing = true;
    member->host.sync(member->host.context, sync);
}

static uint64_t sync_due_us(const ls_fleet_member *member)
{
    if (member->status.cut_off)
        return member->sync_ended_us + FAILED_REST_US;
    bool leaving = member->draining && member->tenure_count == 0;
    if (leaving && member->has_left && member->search_count == 0)
        return UINT64_MAX;
    bool urgent = leaving || member->search_count > 0, watchful = false;
    for (size_t i = 0; i < member->tenure_count && !urgent; i++) {
        const ls_tenure *tenure = member->tenures[i];
        urgent = is_urgent(member, tenure);
        watchful |= tenure->state == LS_TENURE_PREPARED || tenure->move.heir[0];
    }
    if (!urgent && !watchful)
        return member->shipping_due_us;
    return member->sync_ended_us + (urgent ? URGENT_REST_US : WATCHFUL_REST_US);
}

void ls_member_update(ls_fleet_member *member, uint64_t now_us)
{
    member->now_us = now_us;
    for (size_t i = 0; i < member->tenure_count; i++)
        ls_holding_update(member, member->tenures[i]);
    if (!member->syncing && now_us >= sync_due_us(member))
        begin_sync(member);
}

static void refuse_claim(ls_fleet_member *member, ls_tenure *tenure, ls_claim_verdict verdict,
                         const char *why)
{
    char room[LS_ROOM_ID_BYTES];
    memcpy(room, tenure->id, sizeof room);
    remove_tenure(member, tenure);
    member->host.claimed(member->host.context, room, verdict, why);
}

static void learn_of(ls_fleet_member *member, ls_tenure *tenure, const ls_wish *wish,
                     const ls_room_row *row)
{
    bool is_mine = row && ls_member_is(member, row->holder);
    if (wish->kind == LS_WISH_RELEASE || wish->kind == LS_WISH_DECLINE) {
        remove_tenure(member, tenure);
    } else if (tenure->state == LS_TENURE_CLAIMING && wish->kind != LS_WISH_REGISTER) {
        return; /* it was made while this sync ran */
    } else if (tenure->state == LS_TENURE_CLAIMING && is_mine) {
        tenure->state = LS_TENURE_CLAIMED;
        tenure->lease = row->lease;
        member->host.claimed(member->host.context, tenure->id, LS_CLAIM_GRANTED, "");
    } else if (tenure->state == LS_TENURE_CLAIMING) {
        refuse_claim(member, tenure, LS_CLAIM_CONFLICT,
                     wish->conflict.text[0] ? wish->conflict.text
                                            : "that room has only just ended");
    } else if (tenure->state == LS_TENURE_PREPARING || tenure->state == LS_TENURE_PREPARED) {
        ls_heir_learn(member, tenure, row);
    } else {
        ls_holding_learn(member, tenure, wish, row);
    }
}

static void learn(ls_fleet_member *member, ls_sync *sync)
{
    free(member->members);
    member->members = sync->members;
    member->member_count = sync->member_count;
    sync->members = NULL;
    member->roster = ls_guiding_roster(member);
    member->has_left = !ls_member_named(member, member->self.id);
    member->status.shipped_bytes += sync->shipped_bytes;

    for (const ls_wish *wish = sync->wishes; wish < sync->wishes + sync->wish_count; wish++) {
        ls_tenure *tenure = ls_tenure_find(member, wish->room);
        if (tenure)
            learn_of(member, tenure, wish, ls_sync_room(sync, wish->room));
    }
    for (const ls_room_row *row = sync->rooms; row < sync->rooms + sync->room_count; row++) {
        if (ls_tenure_find(member, row->room))
            continue;
        if (ls_member_is(member, row->holder))
            ls_holding_begin(member, ls_tenure_add(member, row->room, LS_TENURE_WAITING), row);
        else if (ls_member_is(member, row->heir))
            ls_heir_consider(member, row);
    }
    for (const ls_wish *wish = sync->wishes; wish < sync->wishes + sync->wish_count; wish++)
        if (wish->is_sought)
            ls_guiding_answer(member, wish->room, ls_sync_room(sync, wish->room));
}

/* A claim that was stored after all shows up as a room with no journal, and is released then. */
static void take_failure(ls_fleet_member *member, const ls_sync *sync, const char *error)
{
    member->status.failed_syncs++;
    for (const ls_wish *wish = sync->wishes; wish < sync->wishes + sync->wish_count; wish++) {
        ls_tenure *tenure = ls_tenure_find(member, wish->room);
        if (tenure && tenure->state == LS_TENURE_OPEN)
            ls_moving_learn(member, tenure, wish, NULL);
        if (wish->is_sought)
            ls_lobby_direct(member->lobby, wish->room, LS_WHERE_UNSURE, NULL);
    }
    for (size_t i = member->tenure_count; i-- > 0;)
        if (member->tenures[i]->state == LS_TENURE_CLAIMING)
            refuse_claim(member, member->tenures[i], LS_CLAIM_UNAVAILABLE, error);
}

void ls_member_synced(ls_fleet_member *member, const char *error, uint64_t now_us)
{
    member->now_us = member->sync_ended_us = now_us;
    member->status.syncs++;
    if (member->status.cut_off != (error != NULL))
        ls_member_tell(member,
                       (ls_news){error ? LS_NEWS_CUT_OFF : LS_NEWS_IN_TOUCH, .text = error});
    member->status.cut_off = error != NULL;
    if (error)
        take_failure(member, &member->sync, error);
    else
        learn(member, &member->sync);
    ls_sync_free(&member->sync);
    member->syncing = false;
}

void ls_member_hear(ls_fleet_member *member, const ls_notice *notice)
{
    const char *id = ls_room_info_of(notice->room)->id;
    ls_tenure *tenure = ls_tenure_find(member, id);
    switch (notice->kind) {
    case LS_NOTICE_OPENED:
        tenure = tenure ? tenure : ls_tenure_add(member, id, LS_TENURE_OPEN);
        tenure->state = LS_TENURE_OPEN;
        tenure->room = notice->room;
        break;
    case LS_NOTICE_PRELOADED:
        if (tenure->state == LS_TENURE_PREPARING)
            tenure->state = LS_TENURE_PREPARED;
        break;
    case LS_NOTICE_REFUSED:
        tenure->room = NULL;
        if (ls_room_info_of(notice->room)->epoch == 0)
            ls_holding_drop(member, tenure, NULL);
        else if (tenure->state != LS_TENURE_LOADING)
            ls_holding_fail(member, tenure, notice->text);
        break;
    case LS_NOTICE_ENDED:
        tenure->state = LS_TENURE_ENDED;
        tenure->room = NULL;
        tenure->move = (ls_move){0};
        break;
    default:
        break;
    }
}

void ls_member_found(ls_fleet_member *member, const char *room)
{
    ls_tenure_add(member, room, LS_TENURE_FOUND);
}

bool ls_member_claim(ls_fleet_member *member, const char *room, const char *save,
                     const char *order_key)
{
    if (ls_tenure_find(member, room))
        return false;
    ls_tenure *tenure = ls_tenure_add(member, room, LS_TENURE_CLAIMING);
    ls_text_copy(tenure->save, sizeof tenure->save, save);
    ls_text_copy(tenure->order_key, sizeof tenure->order_key, order_key);
    return true;
}

void ls_member_release(ls_fleet_member *member, const char *room)
{
    ls_tenure *tenure = ls_tenure_find(member, room);
    if (tenure)
        tenure->state = LS_TENURE_RELEASING;
}

ls_lease ls_member_lease(const ls_fleet_member *member, const char *room)
{
    const ls_tenure *tenure = ls_tenure_find(member, room);
    ls_lease lease = {.number = tenure ? tenure->lease : -1};
    ls_text_copy(lease.room, sizeof lease.room, room);
    memcpy(lease.holder, member->self.id, sizeof lease.holder);
    return lease;
}

void ls_member_drain(ls_fleet_member *member)
{
    member->draining = true;
    member->shipping_due_us = 0; /* to see who is there now */
}

ls_member_status ls_member_status_of(const ls_fleet_member *member)
{
    ls_member_status status = member->status;
    for (size_t i = 0; i < member->member_count; i++)
        status.members += ls_member_is_alive(&member->members[i]);
    /* One that is stuck is better left to another, and the database misses no release. */
    for (size_t i = 0; i < member->tenure_count; i++) {
        ls_tenure_state state = member->tenures[i]->state;
        status.busy |=
            state != LS_TENURE_STUCK && (state != LS_TENURE_RELEASING || !status.cut_off);
    }
    status.busy |= member->tenure_count == 0 && !member->has_left && !status.cut_off;
    return status;
}
