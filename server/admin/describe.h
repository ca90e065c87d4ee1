/* The server, its rooms and their players as JSON, the same for the console and for HTTP. */
#pragma once

#include "base/json.h"
#include "daemon/daemon.h"

/* Each adds members to an open object. */
void ls_describe_server(ls_buffer *json, const ls_daemon *daemon);
void ls_describe_room(ls_buffer *json, const ls_room *room);
void ls_describe_seat(ls_buffer *json, const ls_room *room, uint32_t seat);

/* Adds the array `rooms`. */
void ls_describe_rooms(ls_buffer *json, const ls_daemon *daemon);
/* Adds the array `workers`. */
void ls_describe_workers(ls_buffer *json, const ls_daemon *daemon);

static inline uint32_t ls_room_seat_count(const ls_room *room)
{
    return ls_room_info_of(room)->header.seats;
}
