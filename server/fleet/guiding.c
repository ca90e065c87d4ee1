#include "base/memory.h"
#include "base/text.h"
#include "fleet/member_internal.h"

enum { MAX_SEARCHES = 512, MAX_ASKERS = LS_MAX_SEATS };

static bool is_open_to_rooms(const ls_fleet_member *member, const ls_member_info *other)
{
    return !ls_member_is(member, other->id) && ls_member_is_alive(other) && other->accepting;
}

uint64_t ls_guiding_roster(const ls_fleet_member *member)
{
    uint64_t hash = 1;
    for (const ls_member_info *other = member->members;
         other < member->members + member->member_count; other++) {
        if (!is_open_to_rooms(member, other))
            continue;
        hash = ls_hash(ls_bytes_of_text(other->id), hash);
        hash = ls_hash(ls_bytes_of_text(other->place.address), hash);
        hash = ls_hash(ls_bytes_of_text(other->place.websocket), hash);
        for (size_t i = 0; i < other->build_count; i++)
            hash = ls_hash((ls_bytes){other->builds[i].code.bytes, sizeof(ls_digest)},
                           hash + other->builds[i].rules);
    }
    return hash;
}

/* The list starts at a member that depends on the room. So all of a room's players go to the same
 * one first, and a dead member's rooms are spread over the rest. */
void ls_guiding_update(ls_fleet_member *member, ls_tenure *tenure)
{
    if (tenure->told_members == member->roster)
        return;
    tenure->told_members = member->roster;
    ls_build build = ls_build_of_room(tenure->room);
    const ls_member_info **able = ls_alloc(member->member_count, sizeof(ls_member_info *));
    size_t count = 0;
    for (size_t i = 0; i < member->member_count; i++)
        if (is_open_to_rooms(member, &member->members[i]) &&
            ls_member_has_build(&member->members[i], &build))
            able[count++] = &member->members[i];

    ls_places places = {0};
    uint64_t first = ls_hash(ls_bytes_of_text(tenure->id), 0) >> 1;
    for (; places.count < LS_MIN(count, LS_COUNT(places.at)); places.count++)
        places.at[places.count] = able[(first + places.count) % count]->place;
    ls_room_tell_of_others(tenure->room, &places);
    free(able);
}

static bool is_on_its_way(const ls_tenure *tenure)
{
    return tenure &&
           (tenure->state == LS_TENURE_WAITING ||
            (tenure->state == LS_TENURE_LOADING && tenure->purpose != LS_LOAD_TO_PREPARE));
}

bool ls_member_locate(ls_fleet_member *member, const char *room, const uint8_t *player_key)
{
    if (is_on_its_way(ls_tenure_find(member, room)))
        return true;
    size_t at = 0;
    while (at < member->search_count && strcmp(member->searches[at].room, room) != 0)
        at++;
    if (member->status.cut_off || at == MAX_SEARCHES)
        return false;
    if (at == member->search_count) {
        member->searches =
            ls_grow(member->searches, &member->search_capacity, at + 1, sizeof(ls_search));
        member->searches[member->search_count++] = (ls_search){0};
        ls_text_copy(member->searches[at].room, LS_ROOM_ID_BYTES, room);
    }
    ls_buffer *keys = &member->searches[at].keys;
    if (player_key && keys->size < (size_t)MAX_ASKERS * LS_KEY_BYTES)
        ls_write(keys, player_key, LS_KEY_BYTES);
    return true;
}

void ls_guiding_answer(ls_fleet_member *member, const char *room, const ls_room_row *row)
{
    const ls_tenure *tenure = ls_tenure_find(member, room);
    const ls_member_info *holder = row ? ls_member_named(member, row->holder) : NULL;
    if (is_on_its_way(tenure))
        return;
    if (tenure && tenure->state == LS_TENURE_OPEN)
        ls_lobby_direct(member->lobby, room, LS_WHERE_HERE, NULL);
    else if (!row || (tenure && tenure->state == LS_TENURE_ENDED && row->lease == tenure->lease))
        ls_lobby_direct(member->lobby, room, LS_WHERE_NOWHERE, NULL);
    else if (holder && ls_member_is_alive(holder) && !ls_member_is(member, holder->id))
        ls_lobby_direct(member->lobby, room, LS_WHERE_ELSEWHERE, &holder->place);
    else
        ls_lobby_direct(member->lobby, room, LS_WHERE_UNSURE, NULL);
}
