#include "game/frame.h"

#include "base/memory.h"
#include "base/random.h"
#include "support/test.h"

typedef struct sample {
    uint32_t inputs[LS_MAX_FRAME_WORDS];
    bool filled[LS_MAX_SEATS];
    ls_event events[3];
    ls_frame frame;
} sample;

static const uint8_t filler[LS_MAX_COMMAND_BYTES] = "some bytes of an event";

static ls_baseline start_of(uint32_t seats, uint32_t words, uint32_t command_bytes)
{
    return (ls_baseline){0, seats, {words, command_bytes}};
}

static void advance(sample *s, uint32_t seats, uint32_t words, ls_random *random)
{
    uint32_t one_in = 1 + ls_random_below(random, 40 * words * words);
    for (uint32_t at = 0; at < seats * words; at++) {
        if (ls_random_below(random, one_in) == 0) {
            uint32_t bits = ls_random_u32(random);
            s->inputs[at] ^= bits << ls_random_below(random, 32);
        }
        s->filled[at / words] ^= ls_random_below(random, one_in * words) == 0;
    }
    uint32_t count = ls_random_below(random, 4);
    for (uint32_t i = 0; i < count; i++) {
        s->events[i].kind = 1 + ls_random_below(random, 6);
        s->events[i].seat = s->events[i].kind == 6 ? LS_NO_SEAT : ls_random_below(random, seats);
        s->events[i].data = (ls_bytes){filler, ls_random_below(random, LS_MAX_EVENT_BYTES + 1)};
    }
    s->frame =
        (ls_frame){s->frame.number + 1, seats, s->inputs, s->filled, s->events, count, words};
}

static bool same_frame(const ls_frame *a, const ls_frame *b)
{
    bool same = a->number == b->number && a->seats == b->seats &&
                a->input_words == b->input_words && a->event_count == b->event_count &&
                memcmp(a->inputs, b->inputs, 4 * a->seats * a->input_words) == 0 &&
                memcmp(a->filled, b->filled, a->seats) == 0;
    for (uint32_t i = 0; same && i < a->event_count; i++)
        same = a->events[i].kind == b->events[i].kind && a->events[i].seat == b->events[i].seat &&
               ls_bytes_equal(a->events[i].data, b->events[i].data);
    return same;
}

static const uint32_t room_sizes[] = {1, 2, 7, 8, 9, 10, 64, 127, 128};

TEST_EACH(frames_come_back_as_they_were_and_no_part_of_one_is_a_frame, 3 * LS_COUNT(room_sizes))
{
    uint32_t seats = room_sizes[_i / 3], words = (uint32_t[]){1, 3, 16}[_i % 3];
    ls_random random = ls_random_seeded(_i);
    ls_baseline written = start_of(seats, words, 128), read = written;
    sample s = {0};
    ls_frame_events events;
    ls_frame frame;
    for (int round = 0; round < 200; round++) {
        uint8_t storage[LS_MAX_FRAME_BYTES + 1];
        ls_buffer out = ls_buffer_over(storage, sizeof storage);
        advance(&s, seats, words, &random);
        ls_frame_write(&out, &written, &s.frame);

        ls_baseline before = read;
        ls_reader cut = ls_reader_of((ls_bytes){storage, ls_random_below(&random, out.size)});
        ck_assert(!ls_frame_read(&cut, &read, &events, &frame) && cut.failed);
        ck_assert(memcmp(&before, &read, sizeof read) == 0);

        ls_write_u8(&out, 0xff);
        ls_reader in = ls_reader_of(ls_buffer_bytes(&out)), skipping = in;
        ck_assert_uint_eq(ls_frame_skip(&skipping, &read).size, out.size - 1);
        ck_assert(ls_frame_read(&in, &read, &events, &frame) && in.left == 1);
        ck_assert(same_frame(&frame, &s.frame));
    }

    ls_buffer out = {0};
    ls_baseline_write(&out, &written);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ls_baseline copy = start_of(seats, words, 128);
    ck_assert(ls_baseline_read(&in, &copy) && ls_reader_done(&in));
    ck_assert_mem_eq(&copy, &written, sizeof copy);
    ls_buffer_free(&out);
}

TEST(the_encoding_is_as_documented)
{
    sample s = {.inputs = {[1] = 0x2100, [11] = 5}, .filled = {[1] = true}};
    s.events[0] = (ls_event){LS_EVENT_JOIN, 3, ls_bytes_of_text("Al")};
    ls_baseline baseline = start_of(12, 1, 128);
    ls_buffer out = {0};
    ls_frame_write(&out, &baseline, &(ls_frame){1, 12, s.inputs, s.filled, s.events, 1});
    ls_frame_write(&out, &baseline, &(ls_frame){2, 12, s.inputs, s.filled});
    const uint8_t expected[] = {5, 0x32, 0x21, 0xe1, 2, 5, 1, 1, 4, 2, 'A', 'l', 0};
    ck_assert_uint_eq(out.size, sizeof expected);
    ck_assert_mem_eq(out.data, expected, sizeof expected);
    ls_buffer_free(&out);
}

TEST(later_words_are_counted_after_every_seats_first)
{
    sample s = {.inputs = {[100 * 3 + 2] = 9}};
    ls_baseline baseline = start_of(128, 3, 128);
    ls_buffer out = {0};
    ls_frame_write(&out, &baseline, &(ls_frame){1, 128, s.inputs, s.filled});
    const uint8_t expected[] = {2, 0xe1, 0xdd, 2, 9}; /* a gap of 2 * 128 + 100, which is 7 + 349 */
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&out), (ls_bytes){expected, sizeof expected}));

    out.data[1] |= 0x10; /* only a first word says whether it is filled */
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ck_assert_uint_eq(ls_frame_skip(&in, &baseline).size, 0);
    ls_buffer_free(&out);
}

TEST_EACH(the_fullest_frame_is_as_large_as_is_stated, 2)
{
    sample s;
    memset(s.inputs, 0xff, sizeof s.inputs);
    memset(s.filled, 1, sizeof s.filled);
    size_t size = _i ? LS_MAX_FRAME_EVENT_BYTES / 4 - 4 : LS_BASIC_FRAME_EVENT_BYTES / 4 - 3;
    ls_event events[4];
    for (int i = 0; i < 4; i++)
        events[i] = (ls_event){LS_EVENT_COMMAND, 127, {filler, size}};
    ls_baseline baseline = start_of(128, _i ? 16 : 1, size);
    ls_buffer out = {0};
    ls_frame_write(&out, &baseline, &(ls_frame){1, 128, s.inputs, s.filled, events, 4});
    ck_assert_uint_eq(out.size, _i ? LS_MAX_FRAME_BYTES : LS_BASIC_FRAME_BYTES);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ck_assert_uint_eq(ls_frame_skip(&in, &baseline).size, out.size);
    ls_buffer_free(&out);
}

/* Each is followed by zeros, so that none fails just for being short. */
static const uint8_t bad_frames[][8] = {
    {2, 0x81, 1},             /* a change beyond the four seats */
    {2, 0xe1, 0xff, 1},       /* far beyond */
    {4, 0x61, 1, 0x01, 1},    /* a change after the last seat */
    {2, 0x00},                /* a change of nothing */
    {2, 0x01, 0},             /* a byte that flips no bit */
    {1, 0},                   /* events, but none */
    {1, 0x80, 1},             /* too many events */
    {1, 1, LS_EVENT_JOIN, 5}, /* an event beyond the seats */
    {1, 1, LS_EVENT_ADMIN, 5},
    {1, 1, LS_EVENT_LEAVE, 0},                /* a leave of no one */
    {1, 1, LS_EVENT_COMMAND, 1, 0x81, 1},     /* an event that is too long */
    {1, 1, LS_EVENT_PLAYER_DATA, 0},          /* data of no one */
    {1, 1, LS_EVENT_PLAYER_DATA, 1, 0x81, 8}, /* and too much of it */
};

TEST_EACH(a_bad_frame_is_refused, LS_COUNT(bad_frames))
{
    uint8_t bytes[2048] = {0};
    memcpy(bytes, bad_frames[_i], sizeof bad_frames[_i]);
    ls_reader in = ls_reader_of((ls_bytes){bytes, sizeof bytes});
    ls_baseline baseline = start_of(4, 1, 128);
    ck_assert_uint_eq(ls_frame_skip(&in, &baseline).size, 0);
    ck_assert(in.failed);
}
