/* Syncs, as SQLite and PostgreSQL must both run them. */
#include <uv.h>

#include "base/memory.h"
#include "base/text.h"
#include "either.h"
#include "store/shipping.h"
#include "support/test.h"

static ls_sql *sql;
static ls_buffer journal; /* on every member's disk */
static const uint8_t seated[LS_KEY_BYTES] = {1}, stranger[LS_KEY_BYTES] = {2};
static const ls_build build = {"toy", 2, 2};

static void begin(void)
{
    sql = ls_either_open();
    ls_print(&journal, "an opening");
}

static void end(void)
{
    ls_sql_close(sql);
    ls_buffer_free(&journal);
}

AROUND_EACH_TEST(begin, end)

static bool read_journal(void *context, const char *name, uint64_t from, ls_buffer *bytes)
{
    (void)context, (void)name;
    if (from < journal.size)
        ls_write(bytes, journal.data + from, journal.size - from);
    return true;
}

/* Leaves the transaction open. */
static ls_room_row start_sync(ls_sql *on, const char *member, ls_wish wish, const uint8_t *asker)
{
    ls_sync sync = {
        {.builds = {build}, 1, true, .free_seats = 9}, .wishes = ls_alloc(1, sizeof wish), 1};
    ls_text_copy(sync.self.id, sizeof sync.self.id, member);
    wish.facts.build = build;
    ls_write(&wish.facts.seat_keys, seated, sizeof seated);
    if (asker)
        ls_write(&wish.askers, asker, LS_KEY_BYTES);
    *sync.wishes = wish;
    ls_sync_run(on, &sync, &(ls_member_disk){read_journal});
    const ls_room_row *found = ls_sync_room(&sync, wish.room);
    ls_room_row row = found ? *found : (ls_room_row){0};
    ls_sync_free(&sync);
    return row;
}

static void commit(ls_sql *on)
{
    ls_error error;
    ck_assert_msg(ls_sql_finish(on, &error), "%s", error.text);
}

static ls_room_row sync_once(const char *member, ls_wish wish, const uint8_t *asker)
{
    ls_room_row row = start_sync(sql, member, wish, asker);
    commit(sql);
    return row;
}

static ls_wish shipping(ls_wish_kind kind, int64_t lease)
{
    return (ls_wish){"r", kind, lease, .ships = true, .has_facts = true};
}

static void open_room(void)
{
    ck_assert_int_eq(sync_once("a", (ls_wish){"r", LS_WISH_REGISTER}, NULL).lease, 1);
    sync_once("a", shipping(LS_WISH_KEEP, 1), NULL);
    sync_once("b", (ls_wish){"r"}, NULL);
    sync_once("c", (ls_wish){"r"}, NULL);
}

/* However slowly the test runs, b and c have been in touch for long, and a is lost. */
static void lose_holder(void)
{
    ls_either_run("UPDATE members SET steady_since_ms = 0,"
                  " renewed_ms = CASE WHEN id = 'a' THEN 0 ELSE now_ms() + 600000 END");
}

static void expect_copy(ls_buffer *fetched)
{
    ls_journal_fetch(sql, "r", fetched);
    commit(sql);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(fetched), ls_buffer_bytes(&journal)));
}

TEST(a_journals_copy_follows_its_file_through_growth_and_rewriting)
{
    ls_buffer fetched = {0};
    open_room();
    expect_copy(&fetched);
    for (uint32_t round = 0; round < 6; round++) {
        if (round % 2 == 1)
            ls_buffer_consume(&journal, round == 5 ? journal.size - 1 : 4);
        for (uint32_t i = 0; i < (round == 2 ? LS_PIECE_BYTES / 2 : 2000); i++)
            ls_write_u32(&journal, i * 7 + round);
        sync_once("a", shipping(LS_WISH_KEEP, 1), NULL);
        sync_once("a", shipping(LS_WISH_KEEP, 1), NULL); /* as after an answer that was lost */
        expect_copy(&fetched);
        ck_assert_int_eq(ls_either_run("SELECT count(*) FROM journals"),
                         ((int[]){2, 1, 3, 3, 4, 1})[round]);
    }
    ls_buffer_free(&fetched);
}

TEST(a_room_is_handed_over_only_to_an_heir_that_is_ready)
{
    open_room();
    ls_wish wish = shipping(LS_WISH_HAND_OVER, 1);
    wish.heir[0] = 'b';
    wish.names_heir = true;
    ck_assert_str_eq(sync_once("a", wish, NULL).holder, "a");
    wish.names_heir = false;
    ck_assert(!sync_once("c", (ls_wish){"r", LS_WISH_READY}, NULL).heir_is_ready);
    ck_assert(sync_once("b", (ls_wish){"r", LS_WISH_READY}, NULL).heir_is_ready);
    lose_holder();
    ls_room_row row = sync_once("a", wish, NULL);
    ck_assert(row.holder[0] == 'b' && row.lease == 2 && !row.heir[0]);

    ls_print(&journal, ", and more from the old holder");
    sync_once("a", shipping(LS_WISH_KEEP, 1), NULL);
    sync_once("a", shipping(LS_WISH_RELEASE, 1), NULL);
    ck_assert_int_eq(ls_either_run("SELECT count(*) FROM journals"), 1);
}

TEST(a_room_is_taken_only_for_a_seated_player_once_its_lease_has_run_out)
{
    open_room();
    lose_holder();
    ck_assert_str_eq(sync_once("b", (ls_wish){"r"}, stranger).holder, "a");
    ls_either_run("UPDATE members SET renewed_ms = now_ms() + 600000");
    ck_assert_str_eq(sync_once("b", (ls_wish){"r"}, seated).holder, "a");
    ls_either_run("UPDATE members SET renewed_ms = 0"); /* as after an outage */
    ck_assert_str_eq(sync_once("b", (ls_wish){"r"}, seated).holder, "a");
    lose_holder();
    ck_assert_str_eq(sync_once("b", (ls_wish){"r"}, seated).holder, "b");
}

TEST(a_save_has_one_room_and_an_ended_room_does_not_come_back)
{
    ls_wish first = {"r", LS_WISH_REGISTER, .facts.save = "farm"}, second = first;
    second.room[0] = 's';
    ck_assert_int_eq(sync_once("a", first, NULL).lease, 1);
    ck_assert_int_eq(sync_once("b", second, NULL).lease, 0);
    ck_assert(ls_fenced_put_result(sql, &(ls_new_result){{"r", "a", 1}, ls_bytes_of_text("{}")}));
    commit(sql);
    ck_assert_int_eq(sync_once("a", first, NULL).lease, 0);
    ck_assert_int_eq(sync_once("b", second, NULL).lease, 1);
}

static void take_too(void *connection)
{
    start_sync(connection, "c", (ls_wish){"r"}, seated);
    ls_sql_finish(connection, &(ls_error){0});
}

/* The other taker comes while a's own sync, or b's, is yet to commit. */
TEST_EACH(of_two_syncs_that_overlap_one_has_the_room, 2)
{
    const char *first = _i == 0 ? "a" : "b";
    ls_sql *other = ls_either_open();
    uv_thread_t thread;
    open_room();
    lose_holder();
    start_sync(sql, first, (ls_wish){"r"}, _i == 0 ? NULL : seated);
    uv_thread_create(&thread, take_too, other);
    uv_sleep(100);
    /* So that however late the other comes, it does not find this lease run out. */
    LS_SQL(sql, "UPDATE members SET renewed_ms = now_ms() + 600000 WHERE id = $1",
           ls_sql_text(first));
    commit(sql);
    uv_thread_join(&thread);
    ls_room_row row = sync_once("b", (ls_wish){"r"}, NULL);
    ck_assert_str_eq(row.holder, first);
    ck_assert_int_eq(row.lease, 1 + _i);
    ls_sql_close(other);
}
