#include "fleet/delivery.h"

#include <stdio.h>

#include "net/rig.h"
#include "store/database.h"

static ls_database *database;
static ls_deliverer *delivery;
static ls_buffer taken; /* the documents that were answered with a 2xx */
static uint32_t posts;
static uint64_t posted_ms[64];
static enum { WORKING, FAILING, SILENT } receiver;

static void receive(stub_call *call)
{
    posted_ms[posts++ % LS_COUNT(posted_ms)] = test_loop()->time;
    ck_assert_contains(call->head, "POST /results HTTP/1.1");
    if (receiver == SILENT)
        return;
    bool take = receiver == WORKING && strcmp(call->body, "[poison]") != 0;
    if (take)
        ls_print(&taken, "%s", call->body);
    stub_reply(call, take ? 204 : posts % 2 ? 503 : 302, "");
}

static void start(uint16_t port, uint32_t first_wait_ms)
{
    static char path[512];
    char url[64];
    if (!path[0])
        snprintf(path, sizeof path, "%s/lockstep.db", ls_test_folder());
    snprintf(url, sizeof url, "http://127.0.0.1:%u/results", port);
    ls_error error;
    database = ls_database_open(test_loop(), ls_sql_open_sqlite(path, &error));
    ck_assert_msg(database, "%s", error.text);
    delivery =
        ls_delivery_start(test_loop(), &(ls_delivery_config){url, database, first_wait_ms}, &error);
    ck_assert_msg(delivery, "%s", error.text);
}

static void stop(void)
{
    ls_delivery_close(delivery);
    RUN_UNTIL(ls_database_backlog(database) == 0);
    ls_database_close(database);
}

static void finish(void)
{
    stop();
    finish_loop();
}

AROUND_EACH_TEST(NULL, finish)

static void store(const char *room)
{
    char document[64];
    snprintf(document, sizeof document, "[%s]", room);
    ls_new_result result = {.document = ls_bytes_of_text(document), .to_deliver = true};
    snprintf(result.lease.room, sizeof result.lease.room, "%s", room);
    ls_database_put_result(database, &result, NULL, NULL);
    ls_delivery_wake(delivery);
}

TEST(results_go_out_in_order_and_once_when_all_is_well)
{
    uint16_t port = stub_start(0, receive);
    start(port, 0);
    store("a");
    store("b");
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    store("c");
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    ck_assert_uint_eq(ls_delivery_totals_of(delivery).delivered, 3);
    stop();
    start(port, 0);
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    ck_assert_str_eq(ls_buffer_text(&taken), "[a][b][c]");
}

TEST(a_failing_receiver_is_tried_ever_less_often_and_gets_all_in_the_end)
{
    receiver = FAILING;
    start(stub_start(0, receive), 4);
    store("a");
    RUN_UNTIL(ls_delivery_totals_of(delivery).failures == 6);
    for (int i = 0; i < 5; i++)
        ck_assert_uint_ge(posted_ms[i + 1] - posted_ms[i], 3 << i);
    store("b");
    ck_assert(!ls_delivery_is_busy(delivery));
    receiver = WORKING;
    RUN_UNTIL(taken.size == 6);
    ck_assert_str_eq(ls_buffer_text(&taken), "[b][a]");
}

TEST(a_result_that_is_always_refused_holds_up_no_other)
{
    start(stub_start(0, receive), 1);
    store("poison");
    store("a");
    store("b");
    RUN_UNTIL(ls_delivery_totals_of(delivery).failures >= 3);
    ck_assert_str_eq(ls_buffer_text(&taken), "[a][b]");
}

TEST(a_drain_cuts_the_wait_short_and_so_does_each_result_after_it)
{
    receiver = FAILING;
    start(stub_start(0, receive), 1000000);
    store("a");
    RUN_UNTIL(ls_delivery_totals_of(delivery).failures == 1);
    ls_delivery_hurry(delivery);
    ck_assert(ls_delivery_is_busy(delivery));
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    receiver = WORKING;
    store("b");
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    ck_assert_str_eq(ls_buffer_text(&taken), "[b][a]");
}

TEST_EACH(a_result_outlives_a_stop_at_any_stage, 3)
{
    uint16_t port = stub_start(0, receive);
    receiver = _i == 2 ? FAILING : SILENT;
    start(port, 1000000);
    store("a");
    RUN_UNTIL(_i == 0 || (_i == 1 ? posts : ls_delivery_totals_of(delivery).failures));
    stop();
    receiver = WORKING;
    start(port, 0);
    RUN_UNTIL(!ls_delivery_is_busy(delivery));
    ck_assert_str_eq(ls_buffer_text(&taken), "[a]");
}
