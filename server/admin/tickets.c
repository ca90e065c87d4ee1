#include "admin/body.h"
#include "admin/orders.h"
#include "base/json.h"
#include "base/memory.h"

typedef struct posted_ticket {
    const ls_daemon *daemon;
    ls_http_request *request;
    ls_claims claims;
} posted_ticket;

static bool read_claims(const ls_api_call *call, ls_claims *claims)
{
    uint32_t room_size = ls_daemon_settings(call->daemon)->queue.room_size;
    ls_body body;
    ls_body_open(&body, call->request);
    ls_object *object = &body.object;
    ls_body_text(ls_require(object, "player"), claims->player, sizeof claims->player);
    ls_body_text(ls_get(object, "room"), claims->room, sizeof claims->room);
    ls_body_text(ls_get(object, "world"), claims->world, sizeof claims->world);
    ls_body_text(ls_get(object, "party"), claims->party, sizeof claims->party);
    ls_body_data(ls_get(object, "data"), "data", claims->data, sizeof claims->data);
    claims->role = (ls_ticket_role)ls_as_choice(ls_get(object, "role"), "player|spectator", 0);
    claims->rating = ls_as_int(ls_get(object, "rating"), INT32_MIN, INT32_MAX, 0);
    claims->party_size =
        (uint32_t)ls_as_int(ls_get(object, "party_size"), 1, (int32_t)room_size, 0);
    return ls_body_close(&body, call->request);
}

static void issue(const ls_daemon *daemon, ls_http_request *request, ls_claims *claims)
{
    ls_buffer ticket = {0}, json = {0};
    ls_error error;
    if (!ls_daemon_make_ticket(daemon, claims, &ticket, &error)) {
        ls_http_fail(request, 400, "%s", error.text);
        return;
    }
    ls_json_object(&json, NULL);
    ls_json_text(&json, "ticket", ls_buffer_bytes(&ticket));
    if (ls_daemon_settings(daemon)->websocket_url)
        ls_json_string(&json, "websocket", ls_daemon_settings(daemon)->websocket_url);
    ls_json_integer(&json, "expires_s", (int64_t)claims->expires_s);
    ls_api_answer(request, 201, &json);
    ls_buffer_free(&ticket);
}

static void on_world_checked(void *context, const char *refusal)
{
    posted_ticket *posted = context;
    if (refusal)
        ls_http_fail(posted->request, 400, "%s", refusal);
    else
        issue(posted->daemon, posted->request, &posted->claims);
    free(posted);
}

static void issue_if_world_exists(const ls_api_call *call, const ls_claims *claims)
{
    posted_ticket *posted = ls_alloc(1, sizeof *posted);
    *posted = (posted_ticket){call->daemon, call->request, *claims};
    if (ls_daemon_check_world(call->daemon, claims->world, on_world_checked, posted))
        return;
    ls_http_fail(call->request, 503, "too many worlds are being checked; try again");
    free(posted);
}

static void on_room_sought(void *context, const ls_row *row)
{
    posted_ticket *posted = context;
    if (row->error)
        ls_http_fail(posted->request, 503, "%s", row->error);
    else if (!row->awaited)
        ls_http_fail(posted->request, 404, "no room '%s' is open in the fleet", row->key);
    else
        issue(posted->daemon, posted->request, &posted->claims);
    free(posted);
}

/* The player is sent on to its holder, which alone knows whether there is a seat. */
static void issue_for_room_elsewhere(const ls_api_call *call, const ls_claims *claims)
{
    if (!ls_api_may_query(call))
        return;
    posted_ticket *posted = ls_alloc(1, sizeof *posted);
    *posted = (posted_ticket){call->daemon, call->request, *claims};
    ls_database_get_result(ls_daemon_database(call->daemon), claims->room, on_room_sought, posted);
}

/* If it has none, this answers. */
static bool has_place_in_room(const ls_api_call *call, const ls_claims *claims)
{
    const ls_room *room = ls_api_room(call, claims->room);
    if (!room || claims->role == LS_TICKET_SPECTATOR)
        return room != NULL;
    ls_player player = {0};
    ls_text_copy(player.name, sizeof player.name, claims->player);
    ls_reason why;
    if (ls_room_seat_for(room, &player, &why) != LS_NO_SEAT)
        return true;
    ls_http_fail(call->request, 409, "%s", ls_reason_text(why));
    return false;
}

/* A ticket that could not be used is better told to the backend now than to the player later. */
void ls_post_ticket(const ls_api_call *call)
{
    ls_claims claims = {0};
    if (!read_claims(call, &claims))
        return;
    if (claims.room[0] && ls_daemon_member_id(call->daemon) &&
        !ls_lobby_find(ls_daemon_lobby(call->daemon), claims.room)) {
        issue_for_room_elsewhere(call, &claims);
        return;
    }
    if (claims.room[0] && !has_place_in_room(call, &claims))
        return;
    if (!claims.room[0] && ls_lobby_status_of(ls_daemon_lobby(call->daemon)).draining)
        ls_http_fail(call->request, 503, "%s", ls_reason_text(LS_REASON_DRAINING));
    else if (!claims.room[0] && claims.world[0])
        issue_if_world_exists(call, &claims);
    else
        issue(call->daemon, call->request, &claims);
}
