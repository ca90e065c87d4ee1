#include "game/schema.h"

#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

static const ls_field clock_fields[] = {{"seed", LS_FIELD_UNSIGNED}};
static const ls_field creature_fields[] = {{"health", LS_FIELD_INT}, {"at", LS_FIELD_FIXED, 2}};
static const ls_field door_fields[] = {{"open", LS_FIELD_INT}};
static const ls_table tables[] = {
    {"clock", 1, 1, clock_fields},
    {"creature", LS_TABLE_SPARSE, 2, creature_fields},
    {"door", 2, 1, door_fields},
};
static const ls_game described = {.tables = tables, .table_count = LS_COUNT(tables)};
static const ls_game undescribed;

typedef struct words {
    uint32_t count, at[20];
} words;

static const words good = {12, {~0U, 2, 3, 40, 0x18000, 0, 7, -5, 0, 0, 0, 1}};

static ls_bytes snapshot_of(const words *w, uint8_t *storage)
{
    for (uint32_t i = 0; i < w->count; i++)
        ls_store_u32(storage + 4 * i, w->at[i]);
    return (ls_bytes){storage, 4 * w->count};
}

static const struct {
    const ls_game *game;
    words client;
    const char *report;
} cases[] = {
    {&described, {12, {~0U, 2, 3, 40, 0x18000, 0, 7, -5, 0, 0, 0, 1}}, ""},
    {&described,
     {12, {~0U, 2, 3, 9999, 0x18000, 0, 7, -5, 0, 0, 0, 1}},
     "creature[3].health server 40 client 9999"},
    {&described,
     {12, {1, 2, 3, 40, 0x18000, -0x4000, 7, -5, 0, 0, 0, -1}},
     "clock.seed server 4294967295 client 1; creature[3].at[1] server 0 client -0.25; "
     "door[1].open server 1 client -1"},
    {&described,
     {8, {~0U, 1, 7, -6, 0, 0, 0, 1}},
     "creature[3] server present client absent; creature[7].health server -5 client -6"},
    {&described,
     {12, {~0U, 2, 3, 40, 0x18000, 0, ~0U, -5, 0, 0, 0, 1}},
     "creature[7] server present client absent; creature[4294967295] server absent client present"},
    /* Clients that leave the schema: cut, too long, an absurd count, and slots that do not rise. */
    {&described, {5, {~0U, 2, 3, 40, 0x18000}}, "size server 48 client 20"},
    {&described, {13, {~0U, 2, 3, 40, 0x18000, 0, 7, -5, 0, 0, 0, 1}}, "size server 48 client 52"},
    {&described,
     {12, {~0U, 0x7f000002, 3, 40, 0x18000, 0, 7, -5, 0, 0, 0, 1}},
     "byte[7] server 0 client 127"},
    {&described,
     {12, {~0U, 2, 3, 40, 0x18000, 0, 3, -5, 0, 0, 0, 1}},
     "byte[24] server 7 client 3"},
    {&undescribed,
     {12, {~0U, 2, 3, 41, 0x18000, 0, 7, -5, 0, 0, 0, 1}},
     "byte[12] server 40 client 41"},
    {&undescribed, {0}, "size server 48 client 0"},
};

TEST_EACH(differences_are_named, LS_COUNT(cases))
{
    uint8_t server[80], client[80];
    ls_differences differences;
    ls_snapshot_compare(cases[_i].game, snapshot_of(&good, server),
                        snapshot_of(&cases[_i].client, client), &differences);
    ls_buffer out = {0};
    ls_differences_print(&out, &differences);
    ck_assert_str_eq(ls_buffer_text(&out), cases[_i].report);
    ls_buffer_free(&out);
}

TEST(a_long_list_is_cut_and_counted)
{
    uint8_t server[100] = {0}, client[100];
    memset(client, 1, sizeof client);
    ls_differences differences;
    ls_snapshot_compare(&undescribed, (ls_bytes){server, 100}, (ls_bytes){client, 100},
                        &differences);
    ck_assert_uint_eq(differences.count, LS_MAX_DIFFERENCES);
    ls_buffer out = {0};
    ls_differences_print(&out, &differences);
    ck_assert_contains(ls_buffer_text(&out), "byte[15] server 0 client 1; and 84 more");
    ls_buffer_free(&out);
}

TEST(any_other_bytes_give_a_difference)
{
    ls_random random = ls_random_seeded(1);
    for (int round = 0; round < 5000; round++) {
        words w = good;
        w.count = 8 + ls_random_below(&random, 9);
        uint32_t at = ls_random_below(&random, 12);
        w.at[at] = ls_random_below(&random, 9);
        uint8_t server[80], client[80];
        ls_bytes ours = snapshot_of(&good, server), theirs = snapshot_of(&w, client);
        ls_differences differences;
        ls_snapshot_compare(&described, ours, theirs, &differences);
        ck_assert((differences.count == 0) == ls_bytes_equal(ours, theirs));
    }
}

TEST(differences_as_json_keep_numbers_as_numbers)
{
    uint8_t server[80], client[80];
    ls_differences differences;
    ls_snapshot_compare(&described, snapshot_of(&good, server),
                        snapshot_of(&cases[3].client, client), &differences);
    ls_buffer out = {0};
    ls_differences_json(&out, NULL, &differences);
    ck_assert_str_eq(ls_buffer_text(&out),
                     "[{\"name\":\"creature[3]\",\"server\":\"present\",\"client\":\"absent\"},"
                     "{\"name\":\"creature[7].health\",\"server\":-5,\"client\":-6}]");
    ls_buffer_free(&out);
}

TEST(a_snapshot_is_shown_by_its_schema_or_else_as_hex)
{
    uint8_t storage[80];
    ls_buffer out = {0};
    ls_snapshot_json(&out, NULL, &described, snapshot_of(&good, storage));
    ck_assert_str_eq(ls_buffer_text(&out), "{\"clock\":{\"seed\":4294967295},\"creature\":["
                                           "{\"slot\":3,\"health\":40,\"at\":[1.5,0]},"
                                           "{\"slot\":7,\"health\":-5,\"at\":[0,0]}],"
                                           "\"door\":[{\"open\":0},{\"open\":1}]}");
    ls_buffer_clear(&out);
    ls_snapshot_print(&out, &described, snapshot_of(&good, storage));
    ck_assert_contains(ls_buffer_text(&out), "\ncreature[3].health 40\ncreature[3].at[0] 1.5\n");
    ls_buffer_clear(&out);
    ls_snapshot_json(&out, NULL, &described, (ls_bytes){storage, 5});
    ck_assert_str_eq(ls_buffer_text(&out), "{\"bytes\":\"ffffffff02\"}");
    ls_buffer_free(&out);
}
