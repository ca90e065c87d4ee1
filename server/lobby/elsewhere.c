/* Rooms that are at another member of a fleet, or are on their way from or to one. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "lobby/internal.h"

void ls_connection_locate(ls_lobby *lobby, ls_connection *connection, const char *room, bool plays,
                          ls_reason if_nowhere)
{
    if (!lobby->host.locate(lobby->host.context, room, plays ? connection->remote.key : NULL)) {
        ls_connection_refuse(lobby, connection, LS_REASON_BUSY, "the server cannot find the match");
        return;
    }
    connection->state = LS_CONNECTION_LOCATING;
    connection->if_nowhere = if_nowhere;
    ls_text_copy(connection->sought, sizeof connection->sought, room);
}

void ls_lobby_direct(ls_lobby *lobby, const char *room, ls_where where, const ls_place *place)
{
    for (uint32_t i = 0; i < lobby->settings.connections && lobby->handshakes > 0; i++) {
        ls_connection *connection = &lobby->connections[i];
        if (!ls_connection_is(connection, LS_CONNECTION_LOCATING) ||
            strcmp(connection->sought, room) != 0)
            continue;
        if (where == LS_WHERE_HERE) {
            connection->state = LS_CONNECTION_VERIFYING;
            lobby->verify_due_us = 0;
        } else if (where == LS_WHERE_ELSEWHERE) {
            ls_connection_set_state(lobby, connection, LS_CONNECTION_IN_ROOM);
            ls_session_send_on(&connection->session, &lobby->services, place);
        } else if (where == LS_WHERE_NOWHERE) {
            ls_connection_refuse(lobby, connection, connection->if_nowhere, NULL);
        } else {
            ls_connection_refuse(lobby, connection, LS_REASON_BUSY,
                                 "no server has resumed the match");
        }
    }
}

ls_room *ls_lobby_preload(ls_lobby *lobby, const struct ls_recording *recording,
                          ls_content *content, void *user, uint64_t now_us, ls_error *error)
{
    ls_room *room = ls_room_preload(&lobby->services, recording, content, user,
                                    (ls_schedule){0, now_us}, error);
    if (!room)
        return NULL;
    lobby->preloaded = ls_grow(lobby->preloaded, &lobby->preloaded_capacity,
                               lobby->preloaded_count + 1, sizeof(ls_room *));
    return lobby->preloaded[lobby->preloaded_count++] = room;
}

void ls_lobby_send_on(ls_lobby *lobby, ls_room *room, const ls_place *place)
{
    ls_room_send_on(room, place);
    ls_lobby_remove_room(lobby, room);
}
