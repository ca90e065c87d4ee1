#include "base/bytes.h"
#include "support/test.h"

TEST(integers_are_little_endian)
{
    ls_buffer out = {0};
    ls_write_u16(&out, 0x0201);
    ls_write_u32(&out, 0x06050403);
    ls_write_varint(&out, 300);
    ck_assert_uint_eq(out.size, 8);
    ck_assert_mem_eq(out.data, "\1\2\3\4\5\6\xac\2", 8);
    ls_buffer_free(&out);
}

TEST_EACH(varints_of_every_length_read_back, 64)
{
    uint64_t value = UINT64_MAX >> _i;
    ls_buffer out = {0};
    ls_write_varint(&out, value);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&out));
    ck_assert(ls_read_varint(&in) == value);
    ck_assert(ls_reader_done(&in));
    ls_buffer_free(&out);
}

TEST(a_varint_beyond_64_bits_fails)
{
    ls_reader in = ls_reader_of(ls_bytes_of_text("\xff\xff\xff\xff\xff\xff\xff\xff\xff\2"));
    ls_read_varint(&in);
    ck_assert(in.failed);
}

TEST(a_short_read_gives_zeros_from_then_on)
{
    ls_reader in = ls_reader_of(ls_bytes_of_text("abc"));
    ck_assert_uint_eq(ls_read_u32(&in), 0);
    ck_assert_uint_eq(ls_read_u8(&in), 0);
    ck_assert(!ls_reader_done(&in));
}

TEST(a_fixed_buffer_remembers_that_it_overflowed)
{
    uint8_t storage[5];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_write_u32(&out, 1);
    ls_write_u32(&out, 2);
    ls_write_u8(&out, 3);
    ck_assert(out.overflowed);
    ck_assert_uint_eq(out.size, 4);
}

TEST(a_string_must_fit_and_hold_no_nul)
{
    char text[3];
    ls_reader in = ls_reader_of(ls_bytes_of_text("\2ab\3abc"));
    ls_read_string(&in, text, sizeof text);
    ck_assert_str_eq(text, "ab");
    ls_read_string(&in, text, sizeof text);
    ck_assert(in.failed);

    in = ls_reader_of((ls_bytes){(const uint8_t *)"\2a\0", 3});
    ls_read_string(&in, text, sizeof text);
    ck_assert(in.failed);
}
