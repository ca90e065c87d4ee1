/* What comes to a link: datagrams from anyone, and what a true handshake or session may hold. */
#include <enet/enet.h>

#include "fuzz/fuzz.h"
#include "link/enet_wire.h"
#include "link/internal.h"
#include "support/test.h"

typedef struct pair {
    ls_link *ends[2]; /* by ls_end */
    uint64_t now_us;
} pair;

static void on_connected(void *link, uint32_t connection, const ls_remote *remote, uint64_t now_us)
{
    (void)link, (void)connection, (void)remote, (void)now_us;
}

static void echo(void *link, uint32_t connection, const ls_message *message, uint64_t now_us)
{
    (void)now_us;
    if (!((ls_link *)link)->dialer && message->bytes.size <= LS_MAX_MESSAGE)
        ls_link_transport(link).send(link, connection, message->channel, message->bytes);
}

static void on_disconnected(void *link, uint32_t connection, const char *refusal, uint64_t now_us)
{
    (void)link, (void)connection, (void)refusal, (void)now_us;
}

static void run(pair *both, uint32_t ms)
{
    both->now_us += ms * 1000;
    enet_time_set(both->now_us / 1000);
    for (int end = 0; end < 2; end++) {
        ls_link *link = both->ends[end];
        ls_link_receive(link, both->now_us,
                        &(ls_transport_events){on_connected, echo, on_disconnected, link});
        ls_link_flush(link, both->now_us);
    }
}

/* Both are on loopback, and have shaken hands for so many turns; four finish it. */
static pair start(uint32_t turns)
{
    ls_error error;
    ls_identity identity = ls_identity_of_secret((uint8_t[LS_KEY_BYTES]){8});
    ls_link *server = ls_link_listen((ls_address){ls_ipv4(127, 0, 0, 1)}, 2, &identity, &error);
    ls_link *client =
        ls_link_dial(&(ls_addresses){{ls_link_bound_address(server)}, 1}, NULL, &error);
    ls_link_transport(client).connect(client, &(ls_credentials){identity});
    pair both = {{client, server}};
    while (turns-- > 0)
        run(&both, 1);
    return both;
}

static void send_from(pair *both, ls_end end, ls_buffer *datagram, uint32_t then_ms)
{
    ls_udp_path path = {ls_link_bound_address(both->ends[!end])};
    if (datagram->size > 0)
        ls_link_send_datagram(both->ends[end], &path, ls_buffer_bytes(datagram));
    ls_buffer_free(datagram);
    run(both, then_ms);
}

static void finish(pair *both)
{
    run(both, 1);
    ls_link_close(both->ends[0]);
    ls_link_close(both->ends[1]);
}

/* Bare datagrams to either end, at any moment of a handshake, with a connection of protocol 1 on
 * the server too. What is too hard to guess can be asked for. */
void fuzz_link(ls_reader in)
{
    pair both = start(ls_read_u8(&in) % 5);
    const ls_link_connection *at_server = both.ends[LS_END_SERVER]->connections;
    ls_buffer datagram = {0};
    ls_protocol1_write_connect(&datagram, 1, 0);
    send_from(&both, LS_END_CLIENT, &datagram, 1);
    while (in.left > 0) {
        uint8_t how = ls_read_u8(&in);
        const ls_link_connection *old = &at_server[at_server->protocol != &ls_protocol1];
        if (how % 4 == 1) {
            ls_enet_write_header(&datagram, (ls_enet_header){old->v1.inward, how & 4});
        } else if (how % 4 == 2) {
            ls_write_u8(&datagram, ls_read_u8(&in));
            ls_write_session_id(&datagram, both.ends[LS_END_CLIENT]->connections->v2.session_id);
        }
        ls_bytes piece = fuzz_piece(&in);
        ls_write(&datagram, piece.data, piece.size);
        send_from(&both, how >> 3 & 1, &datagram, (how >> 4) * (how >> 4) * 10);
    }
    finish(&both);
}

/* The link's own packets, well sealed: ENet's datagrams, fragments, challenges. */
void fuzz_packets(ls_reader in)
{
    pair both = start(4);
    while (in.left > 0) {
        uint8_t how = ls_read_u8(&in);
        ls_protocol2_connection *from = &both.ends[how % 2]->connections->v2;
        ls_bytes piece = fuzz_piece(&in);
        uint8_t plain[LS_SAFE_DATAGRAM - LS_PACKET_OVERHEAD] = {0};
        if (piece.size > 0)
            memcpy(plain, piece.data, piece.size);
        ls_buffer packet = {0};
        ls_write_u8(&packet, LS_PACKET_LINK);
        ls_write_session_id(&packet, from->session_id);
        ls_write_u32(&packet, from->own.sent);
        ls_seal(from->keys.cipher, from->keys.send, (ls_nonce){0, 2 * from->own.sent++ + 1},
                (ls_bytes){0}, (ls_bytes){plain, how & 2 ? sizeof plain : piece.size}, &packet);
        send_from(&both, how % 2, &packet, (how >> 2) * (how >> 2));
    }
    finish(&both);
}

/* Any payloads within a true Noise handshake, to each end. */
void fuzz_handshake(ls_reader in)
{
    ls_credentials own = {ls_identity_of_secret((uint8_t[LS_KEY_BYTES]){8})};
    ls_noise honest, other;
    ls_terms terms = {0};
    ls_buffer first = {0}, second = {0}, third = {0};
    if (ls_read_u8(&in) % 2) {
        ls_noise_start(&other, LS_END_CLIENT, &own.identity, ls_bytes_of_text("lockstep"));
        ls_noise_write(&other, fuzz_piece(&in), &first);
        if (ls_handshake_answer(&honest, &own.identity, ls_buffer_bytes(&first), &terms, &second)) {
            ck_assert(ls_handshake_hear_answer(&other, ls_buffer_bytes(&second), &terms));
            ls_noise_write(&other, fuzz_piece(&in), &third);
            ck_assert(ls_handshake_hear_proof(&honest, ls_buffer_bytes(&third)));
        }
    } else {
        ls_handshake_greet(&honest, &own.identity, &first);
        ls_noise_start(&other, LS_END_SERVER, &own.identity, ls_bytes_of_text("lockstep"));
        ck_assert(ls_noise_read(&other, ls_buffer_bytes(&first), &third));
        ls_noise_write(&other, fuzz_piece(&in), &second);
        ck_assert(!ls_handshake_hear_answer(&honest, fuzz_piece(&in), &terms));
        ck_assert(ls_handshake_hear_answer(&honest, ls_buffer_bytes(&second), &terms));
        ls_handshake_prove(&honest, &own, &terms, &third, &(ls_error){0});
    }
    ls_buffer_free(&first);
    ls_buffer_free(&second);
    ls_buffer_free(&third);
}
