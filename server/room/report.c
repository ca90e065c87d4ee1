#include "base/json.h"
#include "room/internal.h"

static void report_seat(ls_buffer *json, uint32_t number, const ls_seat_info *seat)
{
    ls_json_object(json, NULL);
    ls_json_integer(json, "seat", number);
    ls_json_string(json, "name", seat->player.name);
    ls_json_string(json, "state", ls_seat_state_name(seat->state));
    ls_json_integer(json, "filled", seat->audit.filled);
    ls_json_integer(json, "mismatches", seat->audit.mismatches);
    ls_json_integer(json, "illegal_bits", seat->audit.illegal_bits);
    ls_json_integer(json, "floods", seat->audit.floods);
    ls_json_integer(json, "reconnects", seat->audit.reconnects);
    ls_json_end_object(json);
}

static void report_fault(ls_buffer *json, const ls_game_fault *fault)
{
    ls_json_object(json, "fault");
    ls_json_string(json, "hook", ls_hook_name(fault->hook));
    ls_json_integer(json, "frame", fault->frame);
    ls_json_string(json, "cause", fault->cause);
    ls_json_end_object(json);
}

void ls_room_report(const ls_room *room, ls_buffer *json)
{
    const ls_room_info *info = &room->info;
    ls_json_object(json, NULL);
    ls_json_string(json, "ending", info->ending ? info->ending : "");
    ls_json_integer(json, "frames", info->frame);
    ls_json_string(json, "checksum", ls_hex64(info->checksum).text);
    room->judge->report(room, json);
    ls_json_bool(json, "suspect", info->suspect);
    ls_json_bool(json, "unrecorded", info->unrecorded);
    if (info->failed)
        report_fault(json, &room->fault);
    ls_json_raw(json, "result", ls_buffer_bytes(&room->result));

    ls_json_array(json, "players");
    for (uint32_t i = 0; i < room->seat_count; i++) {
        ls_seat_info seat = ls_room_seat(room, i);
        if (seat.state != LS_SEAT_FREE)
            report_seat(json, i, &seat);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}
