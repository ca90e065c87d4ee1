/* Transfers between two netchans, on a transport that loses nothing. */
#include "wire/netchan.h"

#include <zstd.h>

#include "base/random.h"
#include "support/test.h"
#include "wire/messages.h"

typedef struct side {
    ls_transport transport;
    ls_netchan netchan;
    ls_buffer sent; /* u8 channel and a blob, for each message */
    size_t bytes_sent;
    ls_bytes base;
    ls_buffer got;
} side;

static void record(void *context, uint32_t connection, uint32_t channel, ls_bytes message)
{
    (void)connection;
    side *from = context;
    ls_write_u8(&from->sent, channel);
    ls_write_blob(&from->sent, message);
    from->bytes_sent += message.size;
}

static uint32_t nothing_waits(void *context, uint32_t connection)
{
    (void)context, (void)connection;
    return 0;
}

static void open_side(side *which, uint32_t features)
{
    *which = (side){{NULL, record, nothing_waits, NULL, which}};
    ls_netchan_open(&which->netchan, &which->transport, 0, features);
    which->netchan.bulk_limit = LS_MAX_CONTENT_BYTES + 1;
}

static void close_side(side *which)
{
    ls_netchan_forget(&which->netchan);
    ls_buffer_free(&which->sent);
    ls_buffer_free(&which->got);
}

/* False if anything is malformed. */
static bool carry(side *from, side *to)
{
    bool good = true;
    for (ls_reader in = ls_reader_of(ls_buffer_bytes(&from->sent)); good && in.left > 0;) {
        ls_message message = {ls_read_u8(&in)};
        message.bytes = ls_read_blob(&in);
        ls_inbox inbox;
        ls_arrival arrival = ls_netchan_receive(&to->netchan, &message, &inbox);
        if (arrival == LS_ARRIVAL_OFFER)
            arrival = ls_netchan_accept(&to->netchan, &to->base, 1, &inbox);
        if (arrival == LS_ARRIVAL_MESSAGE)
            ls_write(&to->got, inbox.message.data, inbox.message.size);
        good = arrival != LS_ARRIVAL_MALFORMED;
        ls_buffer_free(&inbox.whole);
    }
    ls_buffer_clear(&from->sent);
    return good;
}

static void post(side *from, ls_bytes body)
{
    ls_buffer head = {0};
    ls_write_u8(&head, LS_MESSAGE_CONTENT);
    ls_netchan_post(&from->netchan, &head, body);
}

/* Pumps once each 10 ms, and gives how often. */
static uint32_t run(side *server, side *client)
{
    ls_rate packing = {0};
    uint32_t turns = 0;
    while (ls_netchan_transfers(&server->netchan) > 0) {
        ls_netchan_pump(&server->netchan, &packing, ++turns * 10000);
        ck_assert(carry(server, client) && carry(client, server));
    }
    return turns;
}

TEST_EACH(any_body_arrives_whole_and_costs_only_the_pages_that_differ, 60)
{
    ls_random random = ls_random_seeded(_i);
    size_t size = ((size_t)1 << ls_random_below(&random, 22)) + ls_random_below(&random, 3) - 1;
    size += ls_random_below(&random, 2) * ls_random_below(&random, size);
    ls_buffer body = {0}, base = {0};
    while (body.size < size)
        ls_write_u8(&body, ls_random_u32(&random));
    size_t common = _i % 3 ? size : ls_random_below(&random, size);
    ls_write(&base, body.data, common);
    ls_write(&base, "longer", _i % 2 * 6);
    uint32_t changes = common > 0 ? ls_random_below(&random, 4) : 0;
    for (uint32_t i = 0; i < changes; i++)
        base.data[ls_random_below(&random, common)]++;

    side server, client;
    uint32_t features = _i % 10 ? LS_FEATURE_PACKED : 0;
    open_side(&server, features);
    open_side(&client, features);
    client.base = ls_buffer_bytes(&base);
    post(&server, ls_buffer_bytes(&body));
    run(&server, &client);
    ck_assert_uint_eq(client.got.size, 1 + size);
    ck_assert(ls_bytes_equal((ls_bytes){client.got.data + 1, size}, ls_buffer_bytes(&body)));
    if (features && size >= 32768)
        ck_assert_uint_le(server.bytes_sent, size - common + (changes + 1) * 4096 + 10000);
    close_side(&server);
    close_side(&client);
    ls_buffer_free(&body);
    ls_buffer_free(&base);
}

TEST(packing_megabytes_is_spread_over_many_turns)
{
    enum { SIZE = 16 << 20, BLOCKS = SIZE / 65536 };
    uint8_t *zeros = ls_alloc(SIZE, 1);
    side server, client;
    open_side(&server, LS_FEATURE_PACKED);
    open_side(&client, LS_FEATURE_PACKED);
    post(&server, (ls_bytes){zeros, SIZE});
    ck_assert_uint_ge(run(&server, &client), (BLOCKS - 20) / 5);
    ck_assert(client.got.size == 1 + SIZE && server.bytes_sent < 20000);
    close_side(&server);
    close_side(&client);
    free(zeros);
}

static bool takes(side *receiver, ls_buffer *message)
{
    side sender;
    open_side(&sender, 0);
    ls_netchan_post(&sender.netchan, message, (ls_bytes){0});
    ls_netchan_pump(&sender.netchan, NULL, 0);
    bool good = carry(&sender, receiver);
    close_side(&sender);
    return good;
}

static const struct {
    uint32_t offered, limit, unpacks_to;
    bool offer_is_good, block_is_good;
} sizes[] = {
    {1000, 1001, 1000, true, true}, {1000, 1000},
    {UINT32_MAX, UINT32_MAX},       {1000, 1001, 999, true},
    {1000, 1001, 1001, true},       {100000, 100001, 100000, true},
};

TEST_EACH(a_receiver_unpacks_no_more_than_its_limit_or_than_was_offered, LS_COUNT(sizes))
{
    side receiver;
    open_side(&receiver, LS_FEATURE_PACKED);
    receiver.netchan.bulk_limit = sizes[_i].limit;
    ls_buffer message = {0};
    ls_write(&message, (uint8_t[]){LS_MESSAGE_OFFER, 1, LS_MESSAGE_CONTENT}, 3);
    ls_write_varint(&message, sizes[_i].offered);
    ls_write(&message, (uint8_t[]){16, 0}, 2);
    ck_assert_int_eq(takes(&receiver, &message), sizes[_i].offer_is_good);
    if (sizes[_i].offer_is_good) {
        static const uint8_t zeros[100000];
        uint8_t block[200] = {LS_MESSAGE_BLOCK};
        size_t size = ZSTD_compress(block + 1, sizeof block - 1, zeros, sizes[_i].unpacks_to, 1);
        ls_write(&message, block, 1 + size);
        ck_assert_int_eq(takes(&receiver, &message), sizes[_i].block_is_good);
    }
    close_side(&receiver);
}
