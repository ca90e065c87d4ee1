#include "admin/orders.h"

#include <string.h>

#include "admin/body.h"
#include "base/memory.h"
#include "log/log.h"
#include "replay/recording.h"

typedef struct ls_posted_order {
    ls_api *api;
    ls_http_request *request;
    ls_order order;
    ls_buffer answer; /* the order's digest, and then the JSON */
    struct ls_posted_order *next;
} posted_order;

static void read_players(const ls_node *players, ls_order *order)
{
    order->player_count = ls_as_array(players, LS_MAX_SEATS);
    if (players && players->kind == LS_NODE_ARRAY && players->count == 0)
        ls_fault(players, "players is empty; name at least one");
    for (uint32_t i = 0; players && i < order->player_count; i++) {
        ls_body_text(&players->items[i], order->players[i], sizeof order->players[i]);
        for (uint32_t j = 0; j < i; j++)
            if (order->players[i][0] && strcmp(order->players[i], order->players[j]) == 0)
                ls_fault(players, "players: '%s' is there twice", order->players[i]);
    }
}

static void read_player_data(const ls_node *data, ls_order *order)
{
    if (data && data->kind != LS_NODE_OBJECT) {
        ls_fault(data, "player_data must be an object, with a string for each player's name");
        return;
    }
    for (uint32_t i = 0; data && i < data->count; i++) {
        const ls_node *item = &data->items[i];
        uint32_t seat = 0;
        while (seat < order->player_count && strcmp(order->players[seat], item->key) != 0)
            seat++;
        ls_error what;
        ls_error_set(&what, "player_data of '%.48s'", item->key);
        if (seat == order->player_count)
            ls_fault(item, "%s: that is none of the players", what.text);
        else
            ls_body_data(item, what.text, order->player_data[seat],
                         sizeof order->player_data[seat]);
    }
}

static void read_seed(const ls_node *seed, ls_order *order)
{
    order->seeded = seed != NULL;
    if (seed && !ls_parse_u64(seed->text, &order->seed))
        ls_fault(seed, "seed must be a whole number of at most 64 bits, or its digits in a string");
}

static void read_key_header(ls_http_request *request, ls_body *body, ls_order *order)
{
    const char *key = ls_http_header(request, "idempotency-key");
    if (!key)
        return;
    ls_error error;
    if (!ls_name_check("Idempotency-Key", key, sizeof order->match, &error))
        ls_faults_add(&body->faults, LS_ERROR, "", 0, "%s", error.text);
    else if (order->match[0] && strcmp(order->match, key) != 0)
        ls_faults_add(&body->faults, LS_ERROR, "", 0,
                      "idempotency_key is not the header's Idempotency-Key; send only one");
    else
        ls_text_copy(order->match, sizeof order->match, key);
}

static bool read_order(ls_http_request *request, ls_order *order)
{
    ls_body body;
    ls_body_open(&body, request);
    ls_object *object = &body.object;
    read_players(ls_require(object, "players"), order);
    read_player_data(ls_get(object, "player_data"), order);
    ls_body_data(ls_get(object, "options"), "options", order->options, sizeof order->options);
    ls_body_text(ls_get(object, "world"), order->world, sizeof order->world);
    ls_body_text(ls_get(object, "save"), order->save, sizeof order->save);
    ls_body_text(ls_get(object, "idempotency_key"), order->match, sizeof order->match);
    order->frames = (uint32_t)ls_as_int(ls_get(object, "frames"), 0, LS_MAX_RECORDED_FRAMES - 1, 0);
    order->seats = (uint32_t)ls_as_int(ls_get(object, "seats"),
                                       (int32_t)LS_MAX(order->player_count, 1), LS_MAX_SEATS, 0);
    const ls_node *rules = ls_get(object, "rules");
    order->has_rules = rules != NULL;
    order->rules = (uint32_t)ls_as_int(rules, 0, INT32_MAX, 0);
    read_seed(ls_get(object, "seed"), order);
    read_key_header(request, &body, order);
    return ls_body_close(&body, request);
}

/* After all that the first release wrote, and behind a mark that is no player's name. */
static void write_extra(ls_buffer *out, uint32_t tag, const char *text)
{
    if (!text[0])
        return;
    ls_write_string(out, "\n");
    ls_write_u32(out, tag);
    ls_write_string(out, text);
}

/* Of what was asked for, however the JSON was laid out. */
static ls_digest digest_of_order(const ls_order *order)
{
    ls_buffer bytes = {0};
    ls_write_string(&bytes, order->world);
    ls_write_string(&bytes, order->save);
    ls_write_u32(&bytes, order->seats);
    ls_write_u32(&bytes, order->frames);
    ls_write_u8(&bytes, order->seeded);
    ls_write_u64(&bytes, order->seed);
    for (uint32_t i = 0; i < order->player_count; i++)
        ls_write_string(&bytes, order->players[i]);
    if (order->has_rules) {
        ls_write_string(&bytes, ""); /* which is no player's name */
        ls_write_u32(&bytes, order->rules);
    }
    for (uint32_t i = 0; i < order->player_count; i++)
        write_extra(&bytes, i, order->player_data[i]);
    write_extra(&bytes, LS_NO_SEAT, order->options);
    ls_digest digest = ls_digest_of(ls_buffer_bytes(&bytes));
    ls_buffer_free(&bytes);
    return digest;
}

static void forget(posted_order *posted)
{
    posted_order **link = &posted->api->pending;
    while (*link != posted)
        link = &(*link)->next;
    *link = posted->next;
    ls_buffer_free(&posted->answer);
    free(posted);
}

static void send_answer(posted_order *posted, ls_bytes answer)
{
    ls_bytes json = {answer.data + sizeof(ls_digest), answer.size - sizeof(ls_digest)};
    ls_http_answer(posted->request, 201, "application/json", json);
    forget(posted);
}

static void on_answer_stored(void *context, const ls_row *row)
{
    posted_order *posted = context;
    if (row->error)
        ls_log(LS_LOG_ERROR, "answer_not_stored", "a repeat of order '%s' will get no tickets: %s",
               posted->order.match, row->error);
    send_answer(posted, ls_buffer_bytes(&posted->answer));
}

static void write_receipt(ls_buffer *answer, const ls_order *order, const ls_receipt *receipt,
                          const char *websocket)
{
    ls_buffer json = {0};
    ls_json_object(&json, NULL);
    ls_json_string(&json, "room", receipt->room);
    if (websocket)
        ls_json_string(&json, "websocket", websocket);
    ls_json_object(&json, "tickets");
    for (uint32_t i = 0; i < order->player_count; i++)
        ls_json_text(&json, order->players[i], ls_buffer_bytes(&receipt->tickets[i]));
    ls_json_end_object(&json);
    ls_json_end_object(&json);
    ls_print(answer, "%s\n", ls_buffer_text(&json));
    ls_buffer_free(&json);
}

static void on_ordered(void *context, const ls_receipt *receipt)
{
    static const int statuses[] = {
        [LS_ORDER_INVALID] = 400, [LS_ORDER_CONFLICT] = 409, [LS_ORDER_UNAVAILABLE] = 503};
    posted_order *posted = context;
    if (receipt->verdict != LS_ORDER_FILLED) {
        ls_http_fail(posted->request, statuses[receipt->verdict], "%s", receipt->error.text);
        forget(posted);
        return;
    }
    ls_json_string(ls_log_fields(), "room", receipt->room);
    ls_json_string(ls_log_fields(), "source", posted->request->source);
    ls_log(LS_LOG_INFO, "room_ordered", "room %s was ordered by %s", receipt->room,
           posted->request->source);
    write_receipt(&posted->answer, &posted->order, receipt,
                  ls_daemon_settings(posted->api->daemon)->websocket_url);
    if (posted->order.match[0])
        ls_database_put_answer(ls_daemon_database(posted->api->daemon), posted->order.match,
                               ls_buffer_bytes(&posted->answer), on_answer_stored, posted);
    else
        send_answer(posted, ls_buffer_bytes(&posted->answer));
}

static void on_answer_sought(void *context, const ls_row *row)
{
    posted_order *posted = context;
    if (row->error) {
        ls_http_fail(posted->request, 503, "%s", row->error);
        forget(posted);
    } else if (!row->found) {
        ls_daemon_order(posted->api->daemon, &posted->order, on_ordered, posted);
    } else if (row->value.size > sizeof(ls_digest) &&
               memcmp(row->value.data, posted->answer.data, sizeof(ls_digest)) == 0) {
        send_answer(posted, row->value);
    } else {
        ls_http_fail(posted->request, 409, "the idempotency key was used for another request");
        forget(posted);
    }
}

static bool is_sole_use_of_key(const posted_order *posted)
{
    for (const posted_order *other = posted->next; other; other = other->next) {
        if (posted->order.match[0] && strcmp(other->order.match, posted->order.match) == 0) {
            ls_http_add_header(posted->request, "Retry-After", "1");
            ls_http_fail(posted->request, 503, "a request with this key is under way; try again");
            return false;
        }
    }
    return true;
}

void ls_post_room(const ls_api_call *call)
{
    posted_order *posted = ls_alloc(1, sizeof *posted);
    *posted = (posted_order){call->api, call->request, .next = call->api->pending};
    call->api->pending = posted;
    if (!read_order(call->request, &posted->order) || !is_sole_use_of_key(posted) ||
        !ls_api_may_query(call)) {
        forget(posted);
        return;
    }
    ls_digest digest = digest_of_order(&posted->order);
    ls_write(&posted->answer, digest.bytes, sizeof digest.bytes);
    if (posted->order.match[0])
        ls_database_get_answer(ls_daemon_database(call->daemon), posted->order.match,
                               on_answer_sought, posted);
    else
        ls_daemon_order(call->daemon, &posted->order, on_ordered, posted);
}
