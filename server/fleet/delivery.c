#include "fleet/delivery.h"

#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"
#include "net/http_client.h"
#include "store/database.h"

enum { POST_TIMEOUT_MS = 10000, MOST_DOUBLINGS = 8 };

typedef enum stage { IDLE, FETCHING, POSTING, WAITING } stage;

struct ls_deliverer {
    ls_database *database;
    const char *member;
    ls_http_client *client; /* NULL once closed */
    uv_timer_t timer;
    uint32_t first_wait_ms;
    stage stage;
    bool woken; /* since the fetch began, which may so have missed a result */
    bool hurried;
    uint32_t failures; /* in a row */
    int64_t seq;       /* of the result last tried in this pass over the outbox, or 0 */
    char room[64];
    ls_delivery_totals totals;
};

static void fetch(ls_deliverer *delivery);

static void on_waited(uv_timer_t *timer)
{
    fetch(LS_OWNER(timer, ls_deliverer, timer));
}

/* Gives the wait, of which a quarter is chance, so that a fleet does not return all at once. */
static uint64_t back_off(ls_deliverer *delivery)
{
    uint64_t wait_ms = (uint64_t)delivery->first_wait_ms
                       << LS_MIN(delivery->failures, MOST_DOUBLINGS);
    wait_ms -= uv_hrtime() % (wait_ms / 4 + 1);
    delivery->failures++;
    delivery->totals.failures++;
    delivery->stage = WAITING;
    uv_timer_start(&delivery->timer, on_waited, wait_ms, 0);
    return wait_ms;
}

static void on_posted(void *context, const ls_http_reply *reply)
{
    ls_deliverer *delivery = context;
    ls_json_string(ls_log_fields(), "room", delivery->room);
    if (reply->status / 100 == 2) {
        ls_log(LS_LOG_INFO, "result_delivered", "delivered the result of room %s", delivery->room);
        ls_database_mark_delivered(delivery->database, delivery->seq);
        delivery->failures = 0;
        delivery->totals.delivered++;
        fetch(delivery);
        return;
    }
    ls_error why;
    if (reply->status != 0)
        ls_error_set(&why, "it answered with status %d", reply->status);
    else
        ls_error_set(&why, "%s", reply->error);
    unsigned wait_s = (unsigned)((back_off(delivery) + 500) / 1000);
    ls_log(
        LS_LOG_WARNING, "result_undelivered",
        "cannot deliver the result of room %s to %s: %s; it is kept, and posting resumes in %u s",
        delivery->room, ls_http_client_name(delivery->client), why.text, wait_s);
}

static void on_closed(uv_handle_t *handle)
{
    free(LS_OWNER(handle, ls_deliverer, timer));
}

static void on_fetched(void *context, const ls_row *row)
{
    ls_deliverer *delivery = context;
    if (!delivery->client) {
        uv_close((uv_handle_t *)&delivery->timer, on_closed);
    } else if (row->error) {
        ls_log(LS_LOG_ERROR, "outbox_failed", "cannot read the results to deliver: %s", row->error);
        back_off(delivery);
    } else if (row->found) {
        delivery->stage = POSTING;
        delivery->seq = row->seq;
        ls_text_copy(delivery->room, sizeof delivery->room, row->key);
        ls_http_call call = {.method = "POST",
                             .json = row->value,
                             .timeout_ms = POST_TIMEOUT_MS,
                             .done = on_posted,
                             .context = delivery};
        ls_http_client_call(delivery->client, &call);
    } else if (delivery->seq != 0 || delivery->woken) {
        delivery->seq = 0;
        fetch(delivery);
    } else {
        delivery->stage = IDLE;
        if (delivery->member[0])
            uv_timer_start(&delivery->timer, on_waited, LS_POSTING_MS / 2, 0);
    }
}

static void fetch(ls_deliverer *delivery)
{
    uv_timer_stop(&delivery->timer);
    delivery->stage = FETCHING;
    delivery->woken = false;
    ls_database_next_undelivered(delivery->database, delivery->member, delivery->seq, on_fetched,
                                 delivery);
}

ls_deliverer *ls_delivery_start(uv_loop_t *loop, const ls_delivery_config *config, ls_error *error)
{
    ls_http_client *client = ls_http_client_new(loop, config->url, error);
    if (!client)
        return NULL;
    ls_deliverer *delivery = ls_alloc(1, sizeof *delivery);
    delivery->database = config->database;
    delivery->member = config->member ? config->member : "";
    delivery->client = client;
    delivery->first_wait_ms = config->first_wait_ms ? config->first_wait_ms : 1000;
    uv_timer_init(loop, &delivery->timer);
    fetch(delivery);
    return delivery;
}

void ls_delivery_wake(ls_deliverer *delivery)
{
    if (!delivery)
        return;
    delivery->woken = true;
    if (delivery->stage == IDLE || (delivery->stage == WAITING && delivery->hurried))
        fetch(delivery);
}

void ls_delivery_hurry(ls_deliverer *delivery)
{
    if (!delivery)
        return;
    delivery->hurried = true;
    ls_delivery_wake(delivery);
}

bool ls_delivery_is_busy(const ls_deliverer *delivery)
{
    return delivery && (delivery->stage == FETCHING || delivery->stage == POSTING);
}

ls_delivery_totals ls_delivery_totals_of(const ls_deliverer *delivery)
{
    return delivery ? delivery->totals : (ls_delivery_totals){0};
}

void ls_delivery_close(ls_deliverer *delivery)
{
    if (!delivery)
        return;
    ls_http_client_close(delivery->client);
    delivery->client = NULL;
    if (delivery->stage != FETCHING)
        uv_close((uv_handle_t *)&delivery->timer, on_closed);
}
