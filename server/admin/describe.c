#include "admin/describe.h"

#include <inttypes.h>
#include <stdio.h>

void ls_describe_server(ls_buffer *json, const ls_daemon *daemon)
{
    const ls_builds *builds = ls_daemon_builds(daemon);
    const ls_content *newest = builds->at[0];
    ls_daemon_status own = ls_daemon_status_of(daemon);
    ls_lobby_status status = ls_lobby_status_of(ls_daemon_lobby(daemon));
    ls_json_string(json, "version", LS_VERSION);
    ls_json_string(json, "game", newest->game->name);
    ls_json_integer(json, "rules", newest->rules);
    ls_json_array(json, "builds");
    for (size_t i = 0; i < builds->count; i++)
        ls_json_integer(json, NULL, builds->at[i]->rules);
    ls_json_end_array(json);
    ls_json_string(json, "content", ls_hex256(newest->digest.bytes).text);
    ls_json_string(json, "world", ls_daemon_settings(daemon)->world);
    ls_json_string(json, "address", own.address);
    if (ls_daemon_member_id(daemon))
        ls_json_string(json, "member", ls_daemon_member_id(daemon));
    ls_json_string(json, "server_key", own.server_key.text);
    ls_json_string(json, "public_key", own.public_key.text);
    ls_json_integer(json, "started_s", (int64_t)own.started_s);
    ls_json_integer(json, "rooms", (int64_t)ls_lobby_room_count(ls_daemon_lobby(daemon)));
    ls_json_integer(json, "players", status.players);
    ls_json_integer(json, "spectators", status.spectators);
    ls_json_integer(json, "queued", status.queued);
    ls_json_integer(json, "max_players", ls_daemon_settings(daemon)->max_players);
    ls_json_bool(json, "draining", status.draining);
    ls_json_bool(json, "overloaded", own.overloaded);
}

void ls_describe_seat(ls_buffer *json, const ls_room *room, uint32_t seat)
{
    ls_seat_info info = ls_room_seat(room, seat);
    ls_json_integer(json, "seat", seat);
    ls_json_string(json, "name", info.player.name);
    ls_json_string(json, "state", ls_seat_state_name(info.state));
    ls_json_bool(json, "connected", info.connected);
    ls_json_integer(json, "lag_frames", info.lag_frames);
    ls_json_integer(json, "filled", info.audit.filled);
    ls_json_integer(json, "mismatches", info.audit.mismatches);
    ls_json_integer(json, "illegal_bits", info.audit.illegal_bits);
    ls_json_integer(json, "floods", info.audit.floods);
    ls_json_integer(json, "reconnects", info.audit.reconnects);
}

void ls_describe_room(ls_buffer *json, const ls_room *room)
{
    const ls_room_info *info = ls_room_info_of(room);
    const ls_header *header = &ls_room_info_of(room)->header;
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, header->seed);
    ls_json_string(json, "room", info->id);
    ls_json_string(json, "phase", ls_room_phase_name(info->phase));
    ls_json_bool(json, "loading", info->loading);
    ls_json_integer(json, "rules", header->rules);
    ls_json_string(json, "world", header->world);
    ls_json_string(json, "seed", seed);
    if (info->save[0])
        ls_json_string(json, "save", info->save);
    ls_json_integer(json, "frame", info->frame);
    ls_json_integer(json, "match_frames", info->settings.match_frames);
    ls_json_integer(json, "epoch", info->epoch);
    ls_json_bool(json, "recorded", ls_daemon_is_recording(room));
    ls_json_integer(json, "seats", header->seats);
    ls_json_integer(json, "spectators", info->spectators);
    ls_json_array(json, "players");
    for (uint32_t seat = 0; seat < header->seats; seat++) {
        if (ls_room_seat(room, seat).state == LS_SEAT_FREE)
            continue;
        ls_json_object(json, NULL);
        ls_describe_seat(json, room, seat);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_describe_rooms(ls_buffer *json, const ls_daemon *daemon)
{
    const ls_lobby *lobby = ls_daemon_lobby(daemon);
    ls_json_array(json, "rooms");
    for (size_t i = 0; i < ls_lobby_room_count(lobby); i++) {
        ls_json_object(json, NULL);
        ls_describe_room(json, ls_lobby_room_at(lobby, i));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void describe_worker(void *json, const ls_worker_info *worker)
{
    ls_json_object(json, NULL);
    ls_json_integer(json, "pid", worker->pid);
    ls_json_string(json, "state", worker->serving ? "serving" : "ending");
    ls_json_integer(json, "cpu_ms", (int64_t)(worker->cpu_ns / 1000000));
    ls_json_integer(json, "bytes", (int64_t)worker->bytes);
    ls_json_array(json, "rooms");
    for (size_t i = 0; i < worker->room_count; i++)
        ls_json_string(json, NULL, ls_room_info_of(worker->rooms[i])->id);
    ls_json_end_array(json);
    ls_json_end_object(json);
}

void ls_describe_workers(ls_buffer *json, const ls_daemon *daemon)
{
    ls_json_array(json, "workers");
    ls_daemon_each_worker(daemon, describe_worker, json);
    ls_json_end_array(json);
}
