/* The sealed packets of a session, at either end. The link's own are of these kinds:
 *
 *   RELIABLE   a datagram of ENet's
 *   FRAGMENT   u8 index | u8 count | part of a packet that may be too large for the path
 *   CHALLENGE  u64 token | padding
 *   RESPONSE   u64 token
 *   GOODBYE
 *
 * A challenge asks one of two things: whether the client is really at a new address, or, padded to
 * the largest size, whether the path carries that much. */
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "link/internal.h"

typedef enum kind { RELIABLE = 1, FRAGMENT, CHALLENGE, RESPONSE, GOODBYE } kind;

enum {
    MAX_BODY = LS_MAX_DATAGRAM - LS_PACKET_OVERHEAD - 1,
    FRAGMENT_BYTES = LS_SAFE_DATAGRAM - LS_PACKET_OVERHEAD - 3,
    MAX_FRAGMENTS = (LS_MAX_DATAGRAM + FRAGMENT_BYTES - 1) / FRAGMENT_BYTES,
    PACKETS_IN_ASSEMBLY = 24,
    CHALLENGE_EVERY_US = 30000,
    /* While large packets flow, the path is asked again this long after an answer, and sooner
     * without one. If none comes in time, it is narrow. */
    PROBE_AFTER_ANSWER_US = 3000000,
    PROBE_EVERY_US = 400000,
    PROBE_LIMIT_US = 1500000,
};

_Static_assert(LS_MAX_MESSAGE + 28 <= MAX_BODY, "ENet never has to split a message");

typedef struct assembly {
    uint32_t first; /* the counter of its first fragment */
    uint32_t missing;
    size_t size;
    uint8_t bytes[MAX_FRAGMENTS * FRAGMENT_BYTES];
} assembly;

/* A question to the other end. Its token is 0 when none is open. */
typedef struct question {
    uint64_t token;
    uint64_t again_us;
} question;

typedef struct ls_route {
    ls_udp_path candidate;
    question address, width;
    uint64_t wide_until_us;
    assembly *assemblies;
    uint32_t assemblies_begun;
} ls_route;

static ls_route *route_of(ls_link_connection *connection)
{
    if (!connection->v2.route)
        connection->v2.route = ls_alloc(1, sizeof *connection->v2.route);
    return connection->v2.route;
}

void ls_write_session_id(ls_buffer *out, uint64_t id)
{
    ls_write_u32(out, (uint32_t)id);
    ls_write_u16(out, (uint16_t)(id >> 32));
}

uint64_t ls_read_session_id(ls_reader *in)
{
    uint64_t low = ls_read_u32(in);
    return low | (uint64_t)ls_read_u16(in) << 32;
}

/* The header needs no tag of its own: the id chooses the key, and the rest makes the nonce. */
static ls_nonce nonce_of(ls_packet_type type, uint32_t counter)
{
    return (ls_nonce){0, 2 * (uint64_t)counter + (type == LS_PACKET_LINK)};
}

/* False once the counters are used up, after years of frames; the session then falls silent. */
static bool seal(ls_link_connection *to, ls_packet_type type, ls_bytes plain, ls_buffer *out)
{
    ls_packet_stream *stream = type == LS_PACKET_FRAMES ? &to->v2.frames : &to->v2.own;
    if (stream->sent == UINT32_MAX)
        return false;
    ls_write_u8(out, (uint8_t)type);
    ls_write_session_id(out, to->v2.session_id);
    ls_write_u32(out, stream->sent);
    ls_seal(to->v2.keys.cipher, to->v2.keys.send, nonce_of(type, stream->sent++), (ls_bytes){0},
            plain, out);
    return true;
}

static void send_whole(ls_link *link, ls_link_connection *to, const ls_udp_path *path,
                       const ls_buffer *plain)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer packet = ls_buffer_over(storage, sizeof storage);
    if (seal(to, LS_PACKET_LINK, ls_buffer_bytes(plain), &packet))
        ls_link_send_datagram(link, path, ls_buffer_bytes(&packet));
}

static void send_token(ls_link *link, ls_link_connection *to, const ls_udp_path *path, kind which,
                       uint64_t token, bool padded)
{
    uint8_t storage[1 + MAX_BODY] = {0};
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    ls_write_u8(&plain, (uint8_t)which);
    ls_write_u64(&plain, token);
    if (padded)
        plain.size = plain.capacity;
    send_whole(link, to, path, &plain);
}

/* Whether to ask it now. */
static bool is_due(question *open, uint64_t now_us, uint32_t every_us)
{
    if (now_us < open->again_us)
        return false;
    open->again_us = now_us + every_us;
    while (open->token == 0)
        randombytes_buf(&open->token, sizeof open->token);
    return true;
}

static void send_fragments(ls_link *link, ls_link_connection *to, ls_bytes packet)
{
    uint8_t count = (uint8_t)((packet.size + FRAGMENT_BYTES - 1) / FRAGMENT_BYTES);
    ls_reader in = ls_reader_of(packet);
    for (uint8_t index = 0; index < count; index++) {
        uint8_t storage[LS_SAFE_DATAGRAM];
        ls_buffer plain = ls_buffer_over(storage, sizeof storage);
        ls_write(&plain, (const uint8_t[]){FRAGMENT, index, count}, 3);
        ls_bytes part = ls_read_bytes(&in, LS_MIN(in.left, (size_t)FRAGMENT_BYTES));
        ls_write(&plain, part.data, part.size);
        send_whole(link, to, &to->path, &plain);
    }
}

/* A path is taken to be narrow until it has shown otherwise. So nothing is lost in finding
 * out, and a session whose packets are all small never asks. */
static bool fits(ls_link *link, ls_link_connection *to, size_t size)
{
    if (size <= LS_SAFE_DATAGRAM)
        return true;
    ls_route *route = route_of(to);
    if (is_due(&route->width, link->now_us, PROBE_EVERY_US)) {
        send_token(link, to, &to->path, CHALLENGE, route->width.token, true);
        route->wide_until_us = LS_MIN(route->wide_until_us, link->now_us + PROBE_LIMIT_US);
    }
    return link->now_us < route->wide_until_us;
}

static void send_packet(ls_link *link, ls_link_connection *to, ls_packet_type type, ls_bytes plain)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer packet = ls_buffer_over(storage, sizeof storage);
    if (!seal(to, type, plain, &packet))
        return;
    if (fits(link, to, packet.size))
        ls_link_send_datagram(link, &to->path, ls_buffer_bytes(&packet));
    else
        send_fragments(link, to, ls_buffer_bytes(&packet));
}

static bool is_same_path(const ls_udp_path *a, const ls_udp_path *b)
{
    return ls_address_equal(&a->remote, &b->remote) &&
           memcmp(&a->local, &b->local, sizeof a->local) == 0;
}

/* What a client sends from a new address counts at once, but only a challenge is sent there until
 * it has answered. Otherwise it could aim a room's frames at anyone. */
static void question_address(ls_link *link, ls_link_connection *client, const ls_udp_path *path)
{
    ls_route *route = route_of(client);
    if (!is_same_path(&route->candidate, path))
        route->address.token = 0;
    route->candidate = *path;
    if (is_due(&route->address, link->now_us, CHALLENGE_EVERY_US))
        send_token(link, client, path, CHALLENGE, route->address.token, false);
}

static void take_response(ls_link_connection *from, uint64_t token, uint64_t now_us)
{
    ls_route *route = from->v2.route;
    if (!route || token == 0)
        return;
    if (token == route->width.token) {
        route->width = (question){0, now_us + PROBE_AFTER_ANSWER_US};
        route->wide_until_us = UINT64_MAX;
    } else if (token == route->address.token) {
        from->path = route->candidate;
        route->address = route->width = (question){0};
        route->wide_until_us = 0;
    }
}

static assembly *assembly_of(ls_route *route, uint32_t first, uint32_t count)
{
    if (!route->assemblies)
        route->assemblies = ls_alloc(PACKETS_IN_ASSEMBLY, sizeof *route->assemblies);
    for (assembly *at = route->assemblies; at < route->assemblies + PACKETS_IN_ASSEMBLY; at++)
        if (at->first == first && at->missing != 0)
            return at;
    assembly *oldest = &route->assemblies[route->assemblies_begun++ % PACKETS_IN_ASSEMBLY];
    oldest->first = first;
    oldest->missing = (1u << count) - 1;
    oldest->size = 0;
    return oldest;
}

/* Appends the packet to `whole` if this was all that it lacked. */
static bool take_fragment(ls_link_connection *from, uint32_t counter, ls_reader *in,
                          ls_buffer *whole)
{
    uint32_t index = ls_read_u8(in), count = ls_read_u8(in);
    bool last = index + 1 == count;
    if (index >= count || count > MAX_FRAGMENTS ||
        (last ? in->left > FRAGMENT_BYTES : in->left != FRAGMENT_BYTES))
        return false;
    assembly *packet = assembly_of(route_of(from), counter - index, count);
    size_t at = index * FRAGMENT_BYTES;
    memcpy(packet->bytes + at, in->at, in->left);
    packet->size = LS_MAX(packet->size, at + in->left);
    packet->missing &= ~(1u << index);
    if (packet->missing == 0)
        ls_write(whole, packet->bytes, packet->size);
    return !whole->overflowed;
}

static bool take_own(ls_link *link, ls_link_connection *from, uint32_t counter, ls_bytes plain,
                     ls_buffer *assembled)
{
    ls_reader in = ls_reader_of(plain);
    switch (ls_read_u8(&in)) {
    case RELIABLE:
        return link->reliable->take(link->reliable, ls_link_number_of(link, from),
                                    ls_read_bytes(&in, in.left));
    case FRAGMENT:
        return assembled && take_fragment(from, counter, &in, assembled);
    case CHALLENGE:
        send_token(link, from, &from->path, RESPONSE, ls_read_u64(&in), false);
        break;
    case RESPONSE:
        take_response(from, ls_read_u64(&in), link->now_us);
        break;
    case GOODBYE:
        ls_link_hear_goodbye(link, from);
        break;
    default: /* a later release's */
        break;
    }
    return !in.failed;
}

/* `assembled` is NULL for a packet that itself came in fragments. */
static bool take_packet(ls_link *link, ls_link_connection *from, const ls_udp_path *path,
                        ls_bytes packet, ls_buffer *assembled)
{
    ls_reader in = ls_reader_of(packet);
    ls_packet_type type = (ls_packet_type)ls_read_u8(&in);
    ls_read_session_id(&in);
    uint32_t counter = ls_read_u32(&in);
    ls_replay_window *window =
        &(type == LS_PACKET_FRAMES ? &from->v2.frames : &from->v2.own)->window;
    if (in.failed || (type != LS_PACKET_FRAMES && type != LS_PACKET_LINK))
        return false;
    if (!ls_replay_window_is_new(window, counter))
        return true;
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    if (!ls_unseal(from->v2.keys.cipher, from->v2.keys.receive, nonce_of(type, counter),
                   (ls_bytes){0}, ls_read_bytes(&in, in.left), &plain)) {
        link->totals.datagrams_tampered++;
        return true;
    }

    bool newest = ls_replay_window_add(window, counter);
    from->v2.heard_us = link->now_us;
    if (newest && !link->dialer && !is_same_path(path, &from->path))
        question_address(link, from, path);
    if (type == LS_PACKET_LINK)
        return take_own(link, from, counter, ls_buffer_bytes(&plain), assembled);
    ls_link_give(link, from,
                 &(ls_message){LS_CHANNEL_FRAMES, ls_buffer_bytes(&plain), !newest,
                               (uint8_t)ls_replay_window_missed(window)});
    return true;
}

bool ls_packets_take(ls_link *link, ls_link_connection *from, const ls_udp_path *path,
                     ls_bytes packet)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer assembled = ls_buffer_over(storage, sizeof storage);
    return take_packet(link, from, path, packet, &assembled) &&
           (assembled.size == 0 ||
            take_packet(link, from, path, ls_buffer_bytes(&assembled), NULL));
}

void ls_packets_start(ls_link *link, ls_link_connection *connection, const ls_noise *noise,
                      uint32_t features)
{
    connection->v2.keys = ls_noise_split(noise);
    connection->v2.heard_us = link->now_us;
    if (ls_link_open_reliable(link, connection, MAX_BODY))
        ls_link_establish(link, connection, noise->remote_key, features);
}

static void send_message(ls_link *link, ls_link_connection *to, uint32_t channel, ls_bytes message)
{
    if (channel == LS_CHANNEL_FRAMES)
        send_packet(link, to, LS_PACKET_FRAMES, message);
    else
        ls_link_send_reliably(link, to, channel, message);
}

static void transmit(ls_link *link, ls_link_connection *to, ls_bytes datagram)
{
    uint8_t storage[1 + MAX_BODY];
    ls_buffer plain = ls_buffer_over(storage, sizeof storage);
    ls_write_u8(&plain, RELIABLE);
    ls_write(&plain, datagram.data, datagram.size);
    send_packet(link, to, LS_PACKET_LINK, ls_buffer_bytes(&plain));
}

static void deliver(ls_link *link, ls_link_connection *from, uint32_t channel, ls_bytes message)
{
    ls_link_give(link, from, &(ls_message){channel, message});
}

static void close_connection(ls_link *link, ls_link_connection *connection, bool farewell)
{
    if (farewell && connection->state != LS_LINK_HANDSHAKE)
        send_packet(link, connection, LS_PACKET_LINK, (ls_bytes){(const uint8_t[]){GOODBYE}, 1});
    ls_pending_free(connection->v2.pending);
    if (connection->v2.route)
        free(connection->v2.route->assemblies);
    free(connection->v2.route);
}

const ls_protocol ls_protocol2 = {send_message, transmit, deliver, close_connection};
