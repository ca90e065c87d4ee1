#include "game/match.h"

#include "base/memory.h"
#include "game/interface.h"
#include "support/test.h"

static const ls_bytes nothing;
static ls_error error;

static ls_header header_for(const ls_content *content)
{
    ls_header header = ls_match_header_for(content, nothing);
    header.seats = 2;
    header.seed = 0x0123456789abcdef;
    strcpy(header.world, "arena");
    return header;
}

static ls_match *start(const ls_game *game)
{
    ls_content *content = ls_content_open(game, nothing, &error);
    ls_header header = header_for(content);
    ls_match *match = ls_match_create(content, &header, nothing, &error);
    ls_content_release(content);
    return match;
}

/* The example, as an engine built when `ls_game` had only its required block would offer it. */
static ls_game bare_game(void)
{
    ls_game offered = *ls_game_entry(), game;
    offered.size = offsetof(ls_game, oldest_rules);
    ck_assert(ls_game_adopt(&offered, &game, &error));
    ck_assert(!game.tables && !game.cheat);
    return game;
}

static void step(ls_match *match)
{
    ls_match_step(match, &(ls_frame){ls_match_frame(match) + 1, 2, (uint32_t[2]){0}, (bool[2]){0}});
}

TEST(a_header_comes_back_as_it_was_and_no_part_of_one_is_a_header)
{
    ls_match *match = start(ls_game_entry());
    ls_buffer out = {0}, again = {0};
    ls_header_write(&out, ls_match_header(match));
    ls_header header;
    for (size_t size = 0; size <= out.size; size++) {
        ls_reader in = ls_reader_of((ls_bytes){out.data, size});
        ck_assert(ls_header_read(&in, &header, &error) == (size == out.size));
    }
    ck_assert(header.seed == 0x0123456789abcdef && header.seats == 2 && header.tick_hz == 30);
    ls_header_write(&again, &header);
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&out), ls_buffer_bytes(&again)));
    ls_buffer_free(&out);
    ls_buffer_free(&again);
    ls_match_destroy(match);
}

static const struct {
    size_t at;
    uint8_t value;
    const char *reason;
} bad_headers[] = {
    {1, 0x1b, "malformed"},
    {7, 8, "of a later release"},
    {8, 0, "malformed"},
    {9, 61, "malformed"},
};

TEST_EACH(a_bad_header_is_refused, LS_COUNT(bad_headers))
{
    ls_header header = {"coins", 1, 2, 30, .limits = LS_DEFAULT_LIMITS};
    uint8_t storage[200];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_header_write(&out, &header);
    storage[bad_headers[_i].at] = bad_headers[_i].value;
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ck_assert(!ls_header_read(&in, &header, &error) && in.failed);
    ck_assert_contains(error.text, bad_headers[_i].reason);
}

static void expect_refusal(ls_content *content, const ls_header *header, const char *reason)
{
    ck_assert_ptr_null(ls_match_create(content, header, nothing, &error));
    ck_assert_contains(error.text, reason);
}

TEST(a_match_needs_the_game_rules_rate_content_and_progress_of_its_header)
{
    ls_game game = *ls_game_entry();
    game.oldest_rules = 2, game.rules = 3, game.tick_hz = 20;
    ls_content *content = ls_content_open(&game, nothing, &error);
    const ls_header good = header_for(content);
    ls_header header = good;
    for (header.rules = 1; header.rules <= 4; header.rules++) {
        ls_match *match = ls_match_create(content, &header, nothing, &error);
        ck_assert((match != NULL) == (header.rules == 2 || header.rules == 3));
        ls_match_destroy(match);
    }
    ck_assert_contains(error.text, "version 4, but this is game 'coins', rules version 3");
    header = good, strcpy(header.game, "chess");
    expect_refusal(content, &header, "game 'chess', rules version 3, but this is game 'coins'");
    header = good, header.tick_hz = 30;
    expect_refusal(content, &header, "30 Hz, but game 'coins' runs only at 20 Hz");
    header = good, header.seats = 129;
    expect_refusal(content, &header, "129 seats");
    header = good, header.content.bytes[0] ^= 1;
    expect_refusal(content, &header, "needs content");
    header = good, header.progress.bytes[0] ^= 1;
    expect_refusal(content, &header, "saved progress");
    ck_assert_uint_eq(content->references, 1);
    ls_content_release(content);
}

static int times_open;

static void *open_content(ls_bytes content, ls_sink reason)
{
    if (content.size == 0) {
        ls_sink_print(reason, "the map is empty");
        return NULL;
    }
    times_open++;
    return &times_open;
}

static void close_content(void *opened)
{
    --*(int *)opened;
}

TEST(content_is_opened_once_and_closed_after_its_last_match)
{
    ls_game game = *ls_game_entry();
    game.open_content = open_content, game.close_content = close_content;
    ck_assert_ptr_null(ls_content_open(&game, nothing, &error));
    ck_assert_str_eq(error.text, "the map is empty");

    ls_content *content = ls_content_open(&game, ls_bytes_of_text("map"), &error);
    ls_header header = header_for(content);
    ls_match *first = ls_match_create(content, &header, nothing, &error);
    ls_match *second = ls_match_create(content, &header, nothing, &error);
    ls_content_release(content);
    ls_match_destroy(first);
    ck_assert_int_eq(times_open, 1);
    ls_match_destroy(second);
    ck_assert_int_eq(times_open, 0);
}

TEST(a_game_with_only_the_required_hooks_gets_defaults)
{
    ls_game game = bare_game();
    game.legal_bits = 0x0f0;
    ls_match *honest = start(&game), *cheat = start(&game);
    ls_buffer out = {0};
    ls_match_result(honest, &out);
    ck_assert(!ls_match_over(honest) && !ls_match_persist(honest, &out) && out.size == 0);
    ck_assert_uint_eq(ls_match_checkpoints(honest), 0);

    ls_bot_memory memory = {.seed = 5};
    uint32_t seen = 0;
    for (int i = 0; i < 200; i++) {
        uint32_t word;
        ls_match_bot_input(honest, 0, &memory, &word);
        seen |= word;
    }
    ck_assert_uint_eq(seen, 0x0f0);

    ls_match_cheat(cheat, 0);
    step(honest), step(cheat);
    ck_assert(ls_match_checksum(honest) != ls_match_checksum(cheat));
    ls_match_save(honest, &out);
    step(cheat);
    ck_assert(ls_match_load(cheat, 1, ls_buffer_bytes(&out)));
    ck_assert(ls_match_checksum(honest) == ls_match_checksum(cheat) && ls_match_frame(cheat) == 1);
    ls_buffer_free(&out);
    ls_match_destroy(honest);
    ls_match_destroy(cheat);
}

static void step_and_overwrite_the_first_value(void *match, const ls_frame *frame)
{
    *(uint32_t *)match = frame->number;
}

TEST(the_default_cheat_outlasts_the_next_step)
{
    ls_game game = bare_game();
    game.step = step_and_overwrite_the_first_value;
    ls_match *honest = start(&game), *cheat = start(&game);
    ls_match_cheat(cheat, 0);
    step(honest), step(cheat);
    ck_assert(ls_match_checksum(honest) != ls_match_checksum(cheat));
    ls_match_destroy(honest);
    ls_match_destroy(cheat);
}

static uint64_t own_checksum(const void *match)
{
    (void)match;
    return 42;
}

TEST(any_game_plays_in_a_relayed_room_and_reports_the_hash_of_its_snapshot)
{
    ls_game game = *ls_game_entry();
    game.checksum = own_checksum, game.rules = 9;
    ls_match *server = start(ls_relay_game()), *refereed = start(&game);
    ls_content *content = ls_content_open(&game, ls_bytes_of_text("mine"), &error);
    ls_match *client = ls_match_create(content, ls_match_header(server), nothing, &error);
    ck_assert(ls_match_game(server) == ls_relay_game() && client &&
              ls_match_game(client) != ls_relay_game());

    ls_buffer state = {0};
    ls_match_save(client, &state);
    ck_assert_uint_eq(ls_match_checksum(client), ls_hash(ls_buffer_bytes(&state), 0));
    ck_assert_uint_eq(ls_match_checksum(refereed), 42);
    ls_buffer_free(&state);
    ls_content_release(content);
    ls_match_destroy(server);
    ls_match_destroy(refereed);
    ls_match_destroy(client);
}

static void expect_not_adopted(const ls_game *offered, const char *reason)
{
    ls_game game;
    ck_assert(!ls_game_adopt(offered, &game, &error));
    ck_assert_contains(error.text, reason);
}

TEST(a_game_that_cannot_work_is_refused_with_the_reason)
{
    const ls_game good = *ls_game_entry();
    ls_game game;
    game = good, game.interface_version = 7;
    expect_not_adopted(&game, "interface version 7, but this release has version 2");
    game = good, game.size = 0;
    expect_not_adopted(&game, "sizeof(ls_game)");
    game = good, game.name = "a name that is longer than the header holds";
    expect_not_adopted(&game, "1 to 31 bytes");
    game = good, game.name = "relay";
    expect_not_adopted(&game, "reserved");
    game = good, game.load = NULL;
    expect_not_adopted(&game, "no 'load'");
    game = good, game.tick_hz = 120;
    expect_not_adopted(&game, "10 to 60");
    game = good, game.tables = (ls_table[2]){good.tables[0], {"empty", 5}};
    expect_not_adopted(&game, "tables[1]");
    game = good, game.command_count = 1;
    expect_not_adopted(&game, "commands[0]");
    expect_not_adopted(NULL, "no game");
}

TEST(a_game_from_a_later_release_is_read_as_far_as_this_one_knows)
{
    struct {
        ls_game known;
        char later[64];
    } offered = {*ls_game_entry(), "more"};
    offered.known.size = sizeof offered;
    ls_game game;
    ck_assert(ls_game_adopt(&offered.known, &game, &error));
    ck_assert(game.size == sizeof game && game.cheat == offered.known.cheat);
}

TEST(a_game_of_interface_1_is_read_no_further_than_that_went)
{
    ls_game offered = *ls_game_entry(), game;
    offered.uses_globals = true;
    ck_assert(ls_game_adopt(&offered, &game, &error) && game.uses_globals);
    offered.interface_version = 1;
    ck_assert(ls_game_adopt(&offered, &game, &error) && !game.uses_globals);
}
