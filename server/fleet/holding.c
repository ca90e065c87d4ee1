#include "base/memory.h"
#include "base/text.h"
#include "fleet/member_internal.h"
#include "replay/journal.h"

enum { LOAD_AGAIN_US = 1000000 };

ls_build ls_build_of(const ls_content *content)
{
    const ls_game *game = content->game;
    ls_build build = {"", game->oldest_rules ? game->oldest_rules : game->rules, game->rules,
                      LS_JOURNAL_FORMAT};
    ls_text_copy(build.game, sizeof build.game, game->name);
    if (content->code)
        build.code = content->code->digest;
    return build;
}

ls_build ls_build_of_room(const ls_room *room)
{
    ls_build build = ls_build_of(ls_room_info_of(room)->content);
    build.oldest_rules = build.rules = ls_room_info_of(room)->header.rules;
    return build;
}

static ls_room_facts facts_of(const ls_room *room)
{
    const ls_room_info *info = ls_room_info_of(room);
    ls_room_facts facts = {.build = ls_build_of_room(room), .grace_ms = info->settings.grace_ms};
    memcpy(facts.save, info->save, sizeof facts.save);
    if (info->content->bytes.size > 0)
        facts.content = ls_shared_content_name(&info->content->digest);
    ls_room_write_seat_keys(room, &facts.seat_keys);
    return facts;
}

/* Of its facts, only the seats change while a room is open. */
void ls_holding_wish(ls_tenure *tenure, ls_wish *wish)
{
    wish->facts = facts_of(tenure->room);
    tenure->sent_facts = ls_hash(ls_buffer_bytes(&wish->facts.seat_keys), 0) | 1;
    wish->has_facts = tenure->sent_facts != tenure->stored_facts;
    if (wish->has_facts)
        tenure->stored_facts = 0; /* either may be there, if the answer is lost */
    wish->names_heir = tenure->move.heir_is_stale;
    memcpy(wish->heir, tenure->move.heir, sizeof wish->heir);
}

void ls_holding_load(ls_fleet_member *member, ls_tenure *tenure, ls_load_purpose purpose)
{
    tenure->state = LS_TENURE_LOADING;
    tenure->purpose = purpose;
    member->host.load(member->host.context, tenure->id, purpose);
}

void ls_holding_drop(ls_fleet_member *member, ls_tenure *tenure, const ls_member_info *holder)
{
    if (tenure->room)
        ls_lobby_send_on(member->lobby, tenure->room, holder ? &holder->place : NULL);
    tenure->room = NULL;
    tenure->move = (ls_move){0};
    tenure->state = LS_TENURE_DROPPING;
    ls_lobby_direct(member->lobby, tenure->id, LS_WHERE_HERE, NULL); /* to be looked for again */
    member->host.drop(member->host.context, tenure->id);
}

void ls_holding_fail(ls_fleet_member *member, ls_tenure *tenure, const char *why)
{
    ls_member_tell(member, (ls_news){LS_NEWS_NOT_LOADED, tenure->id, why});
    if (tenure->purpose == LS_LOAD_TO_PREPARE) {
        ls_heir_decline(member, tenure);
        return;
    }
    tenure->state = LS_TENURE_STUCK;
    tenure->move = (ls_move){0};
    tenure->due_us = member->now_us + (tenure->is_orphan ? 0 : tenure->grace_ms * UINT64_C(1000));
    if (tenure->purpose == LS_LOAD_TO_ABANDON)
        tenure->due_us = UINT64_MAX;
    ls_lobby_direct(member->lobby, tenure->id, LS_WHERE_UNSURE, NULL);
}

void ls_holding_begin(ls_fleet_member *member, ls_tenure *tenure, const ls_room_row *row)
{
    bool was_here = tenure->state == LS_TENURE_FOUND;
    bool was_handed = tenure->state == LS_TENURE_PREPARED;
    tenure->lease = row->lease;
    tenure->seats = row->seats;
    tenure->grace_ms = row->grace_ms ? row->grace_ms : ls_room_settings_default().grace_ms;
    tenure->is_orphan = row->is_orphan;
    if (!was_here && !was_handed && row->lease > 1) {
        member->status.taken++;
        ls_member_tell(member, (ls_news){LS_NEWS_TAKEN, tenure->id});
    }
    /* After a restart another build may be tried, as on a lone daemon. */
    if (was_here)
        ls_holding_load(member, tenure, LS_LOAD_TO_GO_ON);
    else if (row->is_orphan && !ls_member_has_build(&member->self, &row->build))
        ls_holding_load(member, tenure, LS_LOAD_TO_ABANDON);
    else
        ls_holding_load(member, tenure, LS_LOAD_TO_PLAY);
}

static void lose(ls_fleet_member *member, ls_tenure *tenure, const ls_room_row *row)
{
    const ls_member_info *holder = row ? ls_member_named(member, row->holder) : NULL;
    bool moved =
        holder && tenure->move.frozen_us != 0 && strcmp(holder->id, tenure->move.heir) == 0;
    member->status.moved += moved;
    member->status.replaced += !moved;
    ls_member_tell(member,
                   (ls_news){moved ? LS_NEWS_MOVED : LS_NEWS_REPLACED, tenure->id, "", holder});
    ls_holding_drop(member, tenure, holder);
}

void ls_holding_learn(ls_fleet_member *member, ls_tenure *tenure, const ls_wish *wish,
                      const ls_room_row *row)
{
    ls_tenure_state state = tenure->state;
    bool is_mine = row && ls_member_is(member, row->holder);
    if (wish->kind == LS_WISH_REGISTER && tenure->lease == 0)
        tenure->lease = is_mine ? row->lease : -1;
    /* The shell is busy with any other, or this sync began before it could be asked for. */
    if (tenure->lease == 0 || (state != LS_TENURE_FOUND && state != LS_TENURE_WAITING &&
                               state != LS_TENURE_OPEN && state != LS_TENURE_STUCK))
        return;
    if (!is_mine || row->lease != tenure->lease) {
        lose(member, tenure, row);
    } else if (state == LS_TENURE_FOUND) {
        ls_holding_begin(member, tenure, row);
    } else if (state == LS_TENURE_OPEN) {
        tenure->has_shipped |= wish->ships;
        if (wish->has_facts)
            tenure->stored_facts = tenure->sent_facts;
        ls_moving_learn(member, tenure, wish, row);
    }
}

void ls_holding_update(ls_fleet_member *member, ls_tenure *tenure)
{
    if (tenure->state == LS_TENURE_OPEN) {
        ls_guiding_update(member, tenure);
        ls_moving_update(member, tenure);
    } else if (tenure->state == LS_TENURE_PREPARING) {
        ls_room_wake(tenure->room); /* it has no ticks, and may be waiting for a runner */
    } else if (tenure->state == LS_TENURE_WAITING && member->now_us >= tenure->due_us) {
        ls_holding_load(member, tenure, tenure->purpose);
    } else if (tenure->state == LS_TENURE_STUCK && member->now_us >= tenure->due_us) {
        ls_holding_load(member, tenure, LS_LOAD_TO_ABANDON);
    }
}

static void open_room(ls_fleet_member *member, ls_tenure *tenure, ls_loaded *loaded)
{
    ls_lobby *lobby = member->lobby;
    bool prepares = tenure->purpose == LS_LOAD_TO_PREPARE;
    if (tenure->room)
        tenure->room = ls_lobby_take_over(lobby, tenure->room, loaded->recording, member->now_us,
                                          &loaded->error);
    else
        tenure->room = (prepares ? ls_lobby_preload
                                 : ls_lobby_resume)(lobby, loaded->recording, loaded->content,
                                                    loaded->user, member->now_us, &loaded->error);
    if (!tenure->room) {
        ls_holding_fail(member, tenure, loaded->error.text);
        return;
    }
    tenure->state = prepares ? LS_TENURE_PREPARING : LS_TENURE_OPEN;
    if (tenure->is_orphan)
        ls_room_abandon(tenure->room);
    if (!prepares)
        ls_lobby_direct(lobby, tenure->id, LS_WHERE_HERE, NULL);
}

void ls_member_loaded(ls_fleet_member *member, const char *room, ls_loaded *loaded, uint64_t now_us)
{
    ls_tenure *tenure = ls_tenure_find(member, room);
    member->now_us = now_us;
    if (loaded->status == LS_LOADED) {
        open_room(member, tenure, loaded);
        return;
    }
    if (loaded->status == LS_LOAD_POSTPONED && tenure->purpose != LS_LOAD_TO_PREPARE) {
        tenure->state = LS_TENURE_WAITING;
        tenure->due_us = now_us + LOAD_AGAIN_US;
        return;
    }
    if (tenure->room)
        ls_lobby_send_on(member->lobby, tenure->room, NULL);
    tenure->room = NULL;
    if (loaded->status == LS_LOAD_FAILED) {
        ls_holding_fail(member, tenure, loaded->error.text);
    } else if (tenure->purpose == LS_LOAD_TO_PREPARE) {
        ls_heir_decline(member, tenure);
    } else if (loaded->status == LS_LOADED_NOTHING) {
        ls_holding_drop(member, tenure, NULL);
    } else {
        tenure->state = LS_TENURE_ENDED;
        ls_lobby_direct(member->lobby, room, LS_WHERE_NOWHERE, NULL);
    }
}
