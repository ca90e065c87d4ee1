/* The routes by which a backend sees who waits, and takes them out. */
#include "admin/orders.h"
#include "base/json.h"
#include "daemon/ticker.h"

static void describe(void *json, const ls_player *player, const ls_queue_entry *entry,
                     uint64_t waited_ms)
{
    ls_json_object(json, NULL);
    ls_json_string(json, "player", player->name);
    ls_json_string(json, "world", entry->world);
    ls_json_integer(json, "rating", entry->rating);
    if (entry->party[0]) {
        ls_json_string(json, "party", entry->party);
        ls_json_integer(json, "party_size", entry->party_size);
    }
    ls_json_integer(json, "waited_ms", (int64_t)waited_ms);
    ls_json_end_object(json);
}

void ls_get_queue(const ls_api_call *call)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_array(&json, "players");
    ls_lobby_each_waiting(ls_daemon_lobby(call->daemon), ls_now_us(), describe, &json);
    ls_json_end_array(&json);
    ls_api_answer(call->request, 200, &json);
}

void ls_delete_from_queue(const ls_api_call *call)
{
    if (ls_daemon_withdraw(call->daemon, call->id))
        ls_http_answer(call->request, 200, "application/json", ls_bytes_of_text("{\"ok\":true}\n"));
    else
        ls_http_fail(call->request, 404, "no one of that name waits in the queue");
}
