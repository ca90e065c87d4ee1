#include "base/json.h"
#include "base/text.h"
#include "support/test.h"

TEST(only_printable_utf8_is_plain)
{
    ck_assert(ls_text_is_plain("宝箱 <script>"));
    const char *others[] = {"a\n", "\x1b[2J", "\xc2\x9b", "\xc0\xaf", "\xed\xa0\x80", "\xe5\xae"};
    for (size_t i = 0; i < 6; i++)
        ck_assert(!ls_text_is_plain(others[i]));
}

TEST(control_characters_are_printed_as_escapes)
{
    ls_buffer out = {0};
    ls_print_plain(&out, ls_bytes_of_text("箱\x1b\n\xff"), false);
    ck_assert_str_eq(ls_buffer_text(&out), "箱\\x1b\\x0a\\xff");
    ls_buffer_free(&out);
}

TEST(a_copy_never_ends_in_half_a_character)
{
    char text[6];
    ls_text_copy(text, sizeof text, "宝箱");
    ck_assert_str_eq(text, "宝");
}

TEST(integers_are_read_whole_or_not_at_all)
{
    int64_t value;
    ck_assert(ls_parse_integer("-12", -20, 20, &value));
    ck_assert_int_eq(value, -12);
    const char *others[] = {"", "-", "1x", " 1", "21", "1.0", "99999999999999999999"};
    for (size_t i = 0; i < 7; i++)
        ck_assert(!ls_parse_integer(others[i], -20, 20, &value));
}

TEST(fixed_point_prints_in_the_fewest_decimals)
{
    ck_assert_str_eq(ls_decimal_of_fixed(6554).text, "0.1");
    ck_assert_str_eq(ls_decimal_of_fixed(-3 * 65536).text, "-3");
    ck_assert_str_eq(ls_decimal_of_fixed(1).text, "0.00002");
    ck_assert_str_eq(ls_decimal_of_fixed(INT32_MIN).text, "-32768");
    ck_assert_str_eq(ls_decimal_of_fixed(INT32_MAX).text, "32767.99998");
}

TEST(only_a_close_name_is_suggested)
{
    ls_nearest nearest = {.wanted = "raduis"};
    ls_nearest_offer(&nearest, "model");
    ck_assert_ptr_null(nearest.best);
    ls_nearest_offer(&nearest, "radius");
    ck_assert_str_eq(nearest.best, "radius");
}

TEST(json_is_valid_whatever_the_bytes)
{
    ls_buffer out = {0};
    ls_json_object(&out, NULL);
    ls_json_string(&out, "a\"", "\\\n\x1b\xff箱[");
    ls_json_array(&out, "b");
    ls_json_integer(&out, NULL, INT64_MIN);
    ls_json_fixed(&out, NULL, 98304);
    ls_json_end_array(&out);
    ls_json_end_object(&out);
    ck_assert_str_eq(ls_buffer_text(&out),
                     "{\"a\\\"\":\"\\\\\\n\\u001b\\ufffd箱[\",\"b\":[-9223372036854775808,1.5]}");
    ls_buffer_free(&out);
}
