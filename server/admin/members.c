#include "admin/members.h"

#include <string.h>

#include "base/json.h"
#include "base/memory.h"

typedef struct listing {
    const char *self;
    ls_buffer json, text;
    void (*done)(void *context, const ls_member_list *list);
    void *context;
} listing;

static void describe(listing *list, const ls_member_info *member, ls_rows rooms)
{
    ls_buffer *json = &list->json;
    bool is_self = list->self && strcmp(member->id, list->self) == 0;
    const char *state = !ls_member_is_alive(member) ? "lost"
                        : member->accepting         ? "open"
                                                    : "closed";
    ls_json_object(json, NULL);
    ls_json_string(json, "member", member->id);
    ls_json_bool(json, "self", is_self);
    ls_json_string(json, "state", state);
    ls_json_string(json, "address", member->place.address);
    if (member->place.websocket[0])
        ls_json_string(json, "websocket", member->place.websocket);
    ls_json_string(json, "version", member->version);
    ls_json_array(json, "builds");
    for (size_t i = 0; i < member->build_count; i++)
        ls_json_integer(json, NULL, member->builds[i].rules);
    ls_json_end_array(json);
    ls_json_integer(json, "players", member->players);
    ls_json_integer(json, "free_seats", member->free_seats);
    ls_json_integer(json, "silent_ms", member->silent_ms);
    ls_json_array(json, "rooms");
    for (size_t i = 0; i < rooms.count; i++)
        ls_json_text(json, NULL, rooms.values[i].bytes);
    ls_json_end_array(json);
    ls_json_end_object(json);
    ls_print(&list->text, "%s  %s  %-6s  rooms %zu  players %u  free seats %u%s\n", member->id,
             member->place.address, state, rooms.count, member->players, member->free_seats,
             is_self ? "  (this one)" : "");
}

static void read_members(void *context, ls_sql *sql)
{
    listing *list = context;
    size_t count;
    ls_member_info *members = ls_fleet_members(sql, &count);
    ls_json_array(&list->json, NULL);
    for (size_t i = 0; i < count; i++)
        describe(list, &members[i],
                 LS_SQL(sql, "SELECT room FROM rooms WHERE holder = $1 ORDER BY room",
                        ls_sql_text(members[i].id)));
    ls_json_end_array(&list->json);
    free(members);
}

static void on_read(void *context, const ls_row *row)
{
    listing *list = context;
    list->done(list->context, &(ls_member_list){row->error, ls_buffer_bytes(&list->json),
                                                ls_buffer_bytes(&list->text)});
    ls_buffer_free(&list->json);
    ls_buffer_free(&list->text);
    free(list);
}

void ls_admin_list_members(ls_daemon *daemon,
                           void (*done)(void *context, const ls_member_list *list), void *context)
{
    listing *list = ls_alloc(1, sizeof *list);
    *list = (listing){ls_daemon_member_id(daemon), .done = done, .context = context};
    ls_database_run(ls_daemon_database(daemon), read_members, on_read, list);
}

static void send_members(void *request, const ls_member_list *list)
{
    if (list->error) {
        ls_http_fail(request, 503, "%s", list->error);
        return;
    }
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_raw(&json, "members", list->json);
    ls_api_answer(request, 200, &json);
}

void ls_get_members(const ls_api_call *call)
{
    if (ls_api_may_query(call))
        ls_admin_list_members(call->daemon, send_members, call->request);
}
