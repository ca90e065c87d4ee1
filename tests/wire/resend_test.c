#include "wire/resend.h"

#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

enum { PIECE_BYTES = 1100, TRIP_ROUNDS = 3, ROUNDS = 300 };

static uint8_t byte_at(uint64_t offset)
{
    return (uint8_t)(offset * 2654435761u >> 13);
}

/* Both ends, with a way back that takes a few rounds. */
typedef struct path {
    ls_random random;
    ls_resender resender;
    ls_reassembly reassembly;
    ls_ack acks[TRIP_ROUNDS];
    uint32_t rounds;
    uint64_t sent;
} path;

static void deliver(path *p, const ls_round *round, ls_range range)
{
    uint8_t bytes[PIECE_BYTES];
    for (uint64_t at = range.start; at < range.end; at++)
        bytes[at - range.start] = byte_at(at);
    ls_reassembly_put(
        &p->reassembly,
        &(ls_piece){round->due, range.start, {bytes, range.end - range.start}, round->number});
}

static ls_ack through_the_wire(ls_ack ack)
{
    uint8_t storage[LS_MAX_ACK_BYTES];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_ack_write(&out, &ack);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ack = ls_ack_read(&in);
    ck_assert(!out.overflowed && ls_reader_done(&in));
    return ack;
}

static void run_round(path *p, uint64_t end, uint32_t loss_percent)
{
    ls_ack *ack = &p->acks[p->rounds++ % TRIP_ROUNDS];
    p->resender.ack = *ack;
    ls_round round = ls_resender_round(&p->resender, end);
    do {
        ls_range range = ls_round_next(&round, PIECE_BYTES);
        ck_assert(range.start >= ack->received && range.end <= end);
        p->sent += range.end - range.start;
        if (ls_random_below(&p->random, 100) >= loss_percent)
            deliver(p, &round, range);
    } while (!ls_round_is_over(&round));

    ls_bytes ready = ls_reassembly_ready(&p->reassembly);
    bool right = true;
    for (size_t i = 0; i < ready.size; i++)
        right &= ready.data[i] == byte_at(p->reassembly.base + i);
    ck_assert(right);
    ls_reassembly_consume(&p->reassembly, ready.size - LS_MIN(ready.size, p->rounds % 2 * 100));
    *ack = through_the_wire(ls_reassembly_ack(&p->reassembly));
}

TEST_EACH(every_byte_comes_in_order_through_loss_and_outages, 20)
{
    path p = {ls_random_seeded(_i)};
    uint64_t end = 0;
    for (int round = 0; round < ROUNDS; round++) {
        end += ls_random_below(&p.random, 1 + _i * 500);
        run_round(&p, end, round % 100 > 60 ? 100 : _i % 4 * 10);
    }
    for (int round = 0; round < 100; round++)
        run_round(&p, end, 0);
    ck_assert_uint_eq(p.resender.ack.received, end);
    ls_reassembly_reset(&p.reassembly, 0);
}

TEST(a_heavy_stream_costs_twice_its_size_and_rarely_waits_for_a_repair)
{
    path p = {ls_random_seeded(1)};
    uint32_t late = 0;
    for (uint64_t round = 1; round <= ROUNDS; round++) {
        run_round(&p, round * 5000, 3);
        late += ls_reassembly_ack(&p.reassembly).received < (round - 1) * 5000;
    }
    ck_assert_uint_lt(p.sent, 2.1 * ROUNDS * 5000);
    ck_assert_uint_lt(late, ROUNDS / 20);
    ls_reassembly_reset(&p.reassembly, 0);
}

TEST(what_an_outage_lost_is_sent_again_only_once)
{
    enum { LOST_BYTES = 50000 };
    path p = {ls_random_seeded(1)};
    for (uint64_t end = 0; end <= LOST_BYTES; end += 5000)
        run_round(&p, end, 100);
    run_round(&p, LOST_BYTES, 100);
    p.sent = 0;
    for (int round = 0; round < 20; round++)
        run_round(&p, LOST_BYTES, 0);
    ck_assert_uint_eq(p.resender.ack.received, LOST_BYTES);
    ck_assert_uint_le(p.sent, LOST_BYTES + TRIP_ROUNDS * 2048);
    ls_reassembly_reset(&p.reassembly, 0);
}

TEST(scattered_and_distant_pieces_take_bounded_memory_and_block_nothing)
{
    path p = {0};
    for (uint64_t at = 2; at < 4 * LS_RESEND_WINDOW_BYTES; at += 100)
        deliver(&p, &(ls_round){at}, (ls_range){at, at + 1});
    ck_assert_uint_le(p.reassembly.held_count, 256);
    ck_assert_uint_le(p.reassembly.bytes.size, LS_RESEND_WINDOW_BYTES);
    deliver(&p, &(ls_round){0}, (ls_range){0, 1});
    ck_assert_uint_eq(ls_reassembly_ready(&p.reassembly).size, 1);
    ls_reassembly_reset(&p.reassembly, 0);
}
