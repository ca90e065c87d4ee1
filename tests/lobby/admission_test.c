/* Who gets in, who is told why not, and what a bad peer can cost the others. */
#include "base/text.h"
#include "game/interface.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

static void expect_refusal(bed_client *client, ls_reason reason, const char *words)
{
    uint64_t before = client->bed->lobby ? bed_farewells(client->bed, reason) : 0;
    bed_run(client->bed, 500);
    ck_assert_int_eq(bed_status(client).state, LS_CLIENT_FAILED);
    ck_assert_contains(bed_status(client).message, words);
    ck_assert_uint_eq(bed_farewells(client->bed, reason), before + 1);
}

TEST(guests_are_queued_into_full_rooms)
{
    testbed *bed = bed_create(1, 3);
    for (int i = 0; i < 7; i++)
        bed_add_client(bed);
    bed_run(bed, 30000);
    ls_lobby_status status = ls_lobby_status_of(bed->lobby);
    ck_assert(bed->room_count == 2 && status.players == 6 && status.queued == 1);
    ck_assert_int_eq(bed_status(&bed->clients[6]).state, LS_CLIENT_QUEUED);

    bed->clients[6].frozen_until_us = UINT64_MAX;
    bed_run(bed, 7000);
    ck_assert_uint_eq(ls_lobby_status_of(bed->lobby).queued, 0);
    bed_destroy(bed);
}

TEST(each_bad_ticket_is_refused_by_name)
{
    testbed *bed = bed_create(2, 2);
    bed->settings.guests = false;
    expect_refusal(bed_add_client(bed), LS_REASON_NO_TICKET, "no guests");

    bed_client *client = bed_add_client(bed);
    ls_claims claims = bed_claims(client, "");
    claims.expires_s = BED_WALL_S;
    bed_give_ticket(client, claims, &bed->signer);
    expect_refusal(client, LS_REASON_EXPIRED, "expired");

    client = bed_add_client(bed);
    claims = bed_claims(client, "");
    claims.server_key[0] ^= 1;
    bed_give_ticket(client, claims, &bed->signer);
    expect_refusal(client, LS_REASON_WRONG_SERVER, "another server");

    client = bed_add_client(bed);
    ls_signer stranger = ls_signer_of_seed((uint8_t[32]){1});
    bed_give_ticket(client, bed_claims(client, ""), &stranger);
    expect_refusal(client, LS_REASON_BAD_TICKET, "the ticket ");

    client = bed_add_client(bed);
    bed_give_ticket(client, bed_claims(client, ""), &bed->signer);
    client->config.ticket[client->config.ticket_size - 1] ^= 1;
    expect_refusal(client, LS_REASON_BAD_TICKET, "the ticket ");

    client = bed_add_client(bed);
    ls_identity thief = client->config.credentials.identity;
    bed_give_ticket(client, bed_claims(client, ""), &bed->signer);
    client->config.credentials.identity = thief;
    expect_refusal(client, LS_REASON_BAD_TICKET, "another client");

    client = bed_add_client(bed);
    bed_give_ticket(client, bed_claims(client, "gone"), &bed->signer);
    expect_refusal(client, LS_REASON_NO_ROOM, "no such room");
    bed_destroy(bed);
}

TEST(a_seat_goes_to_its_key_or_its_name_and_a_free_one_to_a_latecomer)
{
    testbed *bed = bed_create(3, 2);
    bed_client *first = bed_add_client(bed);
    bed_open_room(bed, 1);
    bed_run(bed, 3700000);
    bed_restart_client(first); /* with a ticket that has expired */
    bed_run(bed, 1000);
    ck_assert_int_eq(bed_status(first).state, LS_CLIENT_PLAYING);

    bed_client *heir = bed_add_client(bed);
    bed_give_ticket(heir, bed_claims(first, "room-1"), &bed->signer);
    expect_refusal(first, LS_REASON_REPLACED, "newer connection");
    ck_assert_uint_eq(bed_status(heir).seat, 0);

    bed_client *late = bed_add_client(bed);
    bed_give_ticket(late, bed_claims(late, "room-1"), &bed->signer);
    bed_run(bed, 1000);
    ck_assert(bed_status(late).seat == 1 && bed_player(late)->present);
    bed_client *extra = bed_add_client(bed);
    bed_give_ticket(extra, bed_claims(extra, "room-1"), &bed->signer);
    expect_refusal(extra, LS_REASON_NO_SEAT, "no seat");

    ls_error error;
    ck_assert(ls_room_kick(bed_live_room(bed), 1, &error));
    bed_run(bed, 100);
    ck_assert_contains(bed_status(late).message, "removed by the operator");
    bed_destroy(bed);
}

TEST(another_game_or_rules_is_refused_with_both_named)
{
    testbed *bed = bed_create(4, 1);
    ls_game older = toy_game, newer = toy_game, other = toy_game;
    older.rules = 1;
    newer.rules = 3;
    newer.oldest_rules = 2;
    other.name = "chess";
    bed_add_client(bed)->config.game = &older;
    expect_refusal(&bed->clients[0], LS_REASON_VERSION,
                   "toy with rules version 2, and the client toy with rules version 1");
    bed_add_client(bed)->config.game = &other;
    expect_refusal(&bed->clients[1], LS_REASON_VERSION, "and the client chess");
    bed_add_client(bed)->config.game = &newer;
    bed_run(bed, 2000);
    ck_assert_int_eq(bed_status(&bed->clients[2]).state, LS_CLIENT_PLAYING);
    bed_destroy(bed);
}

TEST(a_relay_matches_only_clients_of_one_game_and_rules)
{
    testbed *bed = bed_create(4, 2);
    bed->server_game = ls_relay_game();
    ls_game newer = toy_game, other = toy_game;
    newer.rules++;
    other.name = "chess";
    bed_add_client(bed);
    bed_add_client(bed)->config.game = &newer;
    bed_add_client(bed)->config.game = &other;
    bed_run(bed, 2000);
    ck_assert_uint_eq(bed->room_count, 0);
    bed_add_client(bed)->config.game = &newer;
    bed_run(bed, 2000);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(bed_status(&bed->clients[i]).state,
                         i % 2 ? LS_CLIENT_PLAYING : LS_CLIENT_QUEUED);
    bed_destroy(bed);
}

TEST(a_guest_who_knows_the_key_talks_to_no_other_server)
{
    testbed *bed = bed_create(5, 1);
    bed_add_client(bed)->config.credentials.knows_server = true;
    bed_run(bed, 500);
    ck_assert_contains(bed_status(bed->clients).message, "wrong server");
    ck_assert_uint_eq(bed->room_count, 0);
    bed_destroy(bed);
}

TEST(a_full_overloaded_or_draining_server_still_takes_its_own_players_back)
{
    testbed *bed = bed_create(6, 2);
    bed->settings.max_players = 4;
    bed_play(bed);
    ls_lobby_set_overloaded(bed->lobby, true);
    bed_client *waiting = bed_add_client(bed);
    bed_add_client(bed);
    bed_run(bed, 1000);
    ck_assert_int_eq(bed_status(waiting).state, LS_CLIENT_QUEUED);
    expect_refusal(bed_add_client(bed), LS_REASON_FULL, "full");

    ls_lobby_drain(bed->lobby);
    bed_run(bed, 100);
    ck_assert_contains(bed_status(waiting).message, "draining");
    expect_refusal(bed_add_client(bed), LS_REASON_DRAINING, "draining");
    bed_sever(bed->clients);
    bed_run(bed, 3000);
    ck_assert_int_eq(bed_status(bed->clients).state, LS_CLIENT_PLAYING);
    bed_destroy(bed);
}

TEST(a_room_that_cannot_be_made_tells_its_players_why)
{
    testbed *bed = bed_create(7, 1);
    bed->settings.world = "nowhere";
    expect_refusal(bed_add_client(bed), LS_REASON_NO_ROOM, "no world called nowhere");
    bed_destroy(bed);
}

/* Connects, and then says nothing of its own. */
static bed_client *add_mute(testbed *bed, uint32_t source)
{
    bed_client *mute = bed_add_client(bed);
    mute->source = source;
    mute->mute = true;
    return mute;
}

TEST_EACH(a_recorded_handshake_gets_no_one_in, 2)
{
    testbed *bed = bed_create(8, 1);
    bed_add_client(bed)->speaks_protocol1 = _i;
    bed_play(bed);
    ls_link_totals before = ls_link_totals_of(bed->link);
    bed_sever(bed->clients);
    bed->clients[0].frozen_until_us = UINT64_MAX;
    bed->clients[0].moves--; /* the eavesdropper has even its address */
    for (ls_reader said = ls_reader_of(ls_buffer_bytes(&bed->clients[0].said)); said.left > 0;) {
        bed_send_datagram(bed->clients, ls_read_blob(&said));
        bed_run(bed, 5);
    }
    ck_assert_uint_gt(ls_link_totals_of(bed->link).datagrams_in, before.datagrams_in + 20);
    ck_assert_uint_eq(ls_room_seat(bed_live_room(bed), 0).audit.reconnects, 0);
    ck_assert_uint_eq(bed_farewells(bed, LS_REASON_REPLACED), 0);
    bed_destroy(bed);
}

TEST_EACH(key_exchanges_are_rationed_for_each_address_but_loopback, 2)
{
    testbed *bed = bed_create(9, 1);
    for (int i = 0; i < 100; i++) {
        add_mute(bed, _i);
        bed_run(bed, 2);
    }
    bed_run(bed, 10);
    ck_assert_int_le(abs((int)ls_link_totals_of(bed->link).handshakes_refused - _i * 29), _i);
    bed_destroy(bed);
}

TEST(handshakes_are_limited_for_each_address_and_time_out)
{
    testbed *bed = bed_create(10, 1);
    for (int i = 0; i < 80; i++)
        add_mute(bed, i < 40 ? 7 : 0);
    bed_run(bed, 1000);
    bed_client *honest = bed_add_client(bed);
    honest->source = 8;
    bed_run(bed, 2000);
    ck_assert_uint_eq(bed_farewells(bed, LS_REASON_BUSY), 8);
    ck_assert_int_eq(bed_status(honest).state, LS_CLIENT_PLAYING);
    bed_run(bed, 5000);
    ck_assert_uint_eq(bed_farewells(bed, LS_REASON_TIMEOUT), 72);
    bed_destroy(bed);
}

TEST_EACH(a_tampered_datagram_is_only_a_lost_one, 2)
{
    testbed *bed = bed_create(11, 1);
    bed_client *sender = bed_add_client(bed);
    sender->speaks_protocol1 = _i;
    bed_play(bed);
    sender->tampers = true;
    bed_run(bed, 2000);
    ck_assert_uint_eq(ls_link_totals_of(bed->link).datagrams_tampered, 1);
    ck_assert_uint_eq(bed_status(sender).reconnects, 0);
    bed_destroy(bed);
}

TEST(a_flood_costs_its_sender_the_connection)
{
    testbed *bed = bed_create(11, 2);
    bed_play(bed);
    bed_client *sender = bed->clients;
    for (int i = 0; i < 1100; i++)
        bed_inject(sender, LS_CHANNEL_FRAMES, ls_bytes_of_text(""));
    bed_run(bed, 2000);
    ck_assert_uint_eq(bed_farewells(bed, LS_REASON_FLOOD), 1);
    ck_assert_uint_eq(bed_seat(sender).audit.floods, 1);
    ck_assert_uint_eq(bed_status(sender).reconnects, 1);
    ck_assert_uint_eq(bed_seat(&bed->clients[1]).audit.filled, 0);
    bed_destroy(bed);
}

TEST_EACH(no_message_from_one_player_costs_the_others_anything, 20)
{
    testbed *bed = bed_create(_i, 3);
    bed->room_settings.strikes = 0;
    bed_play(bed);
    for (int round = 0; round < 400; round++) {
        bed_send_nonsense(bed, &bed->clients[0].session->netchan, true);
        bed_run(bed, 20);
    }
    ck_assert_uint_gt(bed_farewells(bed, LS_REASON_MALFORMED), 3);
    for (int i = 1; i < 3; i++) {
        ls_audit audit = bed_seat(&bed->clients[i]).audit;
        ck_assert_mem_eq(&audit, &(ls_audit){0}, sizeof audit);
        ck_assert_uint_le(bed_frame(bed) - bed->clients[i].frames_run, 2);
    }
    bed_destroy(bed);
}

static bed_client *queue_as(testbed *bed, const char *name)
{
    bed_client *client = bed_add_client(bed);
    ls_claims claims = bed_claims(client, "");
    ls_text_copy(claims.player, sizeof claims.player, name);
    bed_give_ticket(client, claims, &bed->signer);
    bed_run(bed, 500);
    return client;
}

TEST(a_player_is_never_matched_with_themselves)
{
    testbed *bed = bed_create(20, 2);
    bed_client *first = queue_as(bed, "ann"), *second = queue_as(bed, "ann");
    ck_assert_contains(bed_status(first).message, "from elsewhere");
    ck_assert_int_eq(bed_status(second).state, LS_CLIENT_QUEUED);

    /* A guest cannot push her out by taking her name. */
    ls_text_copy(bed_add_client(bed)->config.name, LS_NAME_BYTES, "ann");
    bed_run(bed, 3000);
    ck_assert_int_eq(bed_status(second).state, LS_CLIENT_PLAYING);
    bed_destroy(bed);
}

TEST(a_withdrawn_ticket_stays_out_and_a_new_one_gets_in)
{
    testbed *bed = bed_create(21, 3);
    bed_client *ann = queue_as(bed, "ann"), *bob = queue_as(bed, "bob");
    ck_assert(!ls_lobby_withdraw(bed->lobby, "cy"));
    ck_assert(ls_lobby_withdraw(bed->lobby, "ann"));
    bed_run(bed, 500);
    ck_assert_contains(bed_status(ann).message, "withdrawn");
    bed_restart_client(ann);
    expect_refusal(ann, LS_REASON_KICKED, "withdrawn");
    ck_assert_int_eq(bed_status(bob).state, LS_CLIENT_QUEUED);
    ck_assert_int_eq(bed_status(queue_as(bed, "ann")).state, LS_CLIENT_QUEUED);
    bed_destroy(bed);
}
