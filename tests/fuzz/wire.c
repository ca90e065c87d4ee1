/* What comes over a connection: the messages of a session in each direction, and tickets. */

#include "fuzz/fuzz.h"
#include "game/interface.h"
#include "room/internal.h"
#include "session/internal.h"
#include "support/test.h"
#include "testbed/testbed.h"

static void ignore_frame(void *context, const ls_frame *frame)
{
    (void)context, (void)frame;
}

/* NULL while it has no seat. */
static ls_netchan *servers_end(const bed_client *client)
{
    const ls_lobby *lobby = client->bed->lobby;
    if (ls_lobby_room_count(lobby) == 0)
        return NULL;
    const ls_room *room = ls_lobby_room_at(lobby, 0);
    uint32_t seat = ls_room_seat_of_key(room, client->config.credentials.identity.public_key);
    return seat != LS_NO_SEAT && room->seats[seat].session ? &room->seats[seat].session->netchan
                                                           : NULL;
}

/* Sends sealed messages on a real session's netchan, at any moment from its handshake on. The other
 * player must see nothing of it. */
static void speak_for(bool the_client, ls_reader in)
{
    uint8_t setup = ls_read_u8(&in);
    testbed *bed = bed_create(1, 2);
    bed->tick_hz = 10;
    bed->room_settings.checksum_every = 2;
    bed->room_settings.late = setup % 3;
    bed->room_settings.match_frames = 60;
    bed->server_game = setup & 4 ? ls_relay_game() : &toy_game;
    bed_client *client = bed_add_client(bed);
    client->config.on_frame = ignore_frame;
    client->config.sample = NULL;
    client->path.delay_us = 20000;
    bed_add_client(bed);

    for (int sent = 0; in.left > 0 && sent < 40; sent++) {
        uint8_t how = ls_read_u8(&in);
        bed_run(bed, 1 + how / 4 * 20);
        ls_bytes message = fuzz_piece(&in);
        ls_netchan *netchan = the_client ? &client->session->netchan : servers_end(client);
        if (!netchan || !ls_netchan_is_open(netchan) || message.size == 0)
            continue;
        ls_buffer whole = {0};
        ls_write(&whole, message.data, message.size);
        if (how % 4 < LS_CHANNELS)
            ls_netchan_send(netchan, how % 4, message);
        else
            ls_netchan_post(netchan, &whole, (ls_bytes){0});
        ls_buffer_free(&whole);
    }
    bed_run(bed, 500);
    bed_destroy(bed);
}

void fuzz_server(ls_reader in)
{
    speak_for(true, in);
}

void fuzz_client(ls_reader in)
{
    speak_for(false, in);
}

/* The true messages of a packed transfer, each as the input edits it. */
void fuzz_packing(ls_reader in)
{
    static uint8_t body[70000];
    for (size_t i = 0; i < sizeof body; i++)
        body[i] = (uint8_t)(i * i >> 9);
    ls_buffer head = {0}, sound = {0}, edited = {0};
    ls_write_u8(&head, LS_MESSAGE_CONTENT);
    ls_packer packer;
    ls_unpacker unpacker = {0};
    uint8_t setup = ls_read_u8(&in);
    ls_packer_start(&packer, &head, (ls_bytes){body, sizeof body}, setup & 1);
    for (bool good = true; good && packer.state != LS_PACKER_DONE;) {
        ls_buffer_clear(&sound);
        ls_buffer_clear(&edited);
        if (packer.state != LS_PACKER_OFFERED)
            ls_packer_step(&packer, &sound);
        else if (unpacker.hashes.size > 0)
            ls_unpacker_answer(&unpacker, &(ls_bytes){body, setup * 250}, 1, &sound);
        else
            break;
        ls_reader edits = ls_reader_of(fuzz_piece(&in));
        fuzz_edit((ls_bytes){sound.data + 1, sound.size - 1}, &edits, &edited);
        ls_reader message = ls_reader_of(ls_buffer_bytes(&edited));
        good = sound.data[0] == LS_MESSAGE_OFFER
                   ? ls_unpacker_take_offer(&unpacker, &message, 1 << 20)
               : sound.data[0] == LS_MESSAGE_WANT ? ls_packer_take_want(&packer, &message)
                                                  : ls_unpacker_take_block(&unpacker, &message);
        ck_assert_uint_le(unpacker.missing, unpacker.pages.size);
    }
    ls_packer_free(&packer);
    ls_unpacker_free(&unpacker);
    ls_buffer_free(&sound);
    ls_buffer_free(&edited);
}

void fuzz_ticket(ls_reader in)
{
    ls_signer signer = ls_signer_of_seed((uint8_t[32]){1});
    ls_key_ring ring = {0};
    ls_key_ring_add(&ring, signer.public_key);
    ls_claims claims = {
        .expires_s = 9, .player = "ann", .world = "w", .party = "p", .party_size = 2};
    ls_buffer text = {0}, edited = {0};
    ls_ticket ticket;
    ls_error error;
    ck_assert(ls_ticket_make(&claims, "host:1", &signer, &text, &error));
    ck_assert(ls_ticket_open(ls_buffer_text(&text), &ticket, &error));

    ls_bytes sound = ls_ticket_signed_part(&ticket);
    if (ls_read_u8(&in) % 2) {
        fuzz_edit(ls_buffer_bytes(&text), &in, &edited);
        ls_ticket_open(ls_buffer_text(&edited), &ticket, &error);
    } else {
        fuzz_edit(sound, &in, &edited);
        ls_ticket_verdict verdict =
            ls_ticket_verify(ls_buffer_bytes(&edited), &ring, (uint8_t[32]){0}, 1, &claims);
        ck_assert((verdict == LS_TICKET_VALID) == ls_bytes_equal(sound, ls_buffer_bytes(&edited)));
    }
    ls_buffer_free(&text);
    ls_buffer_free(&edited);
}
