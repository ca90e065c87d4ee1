#include "store/secrets.h"

#include <stdio.h>

#include "base/memory.h"
#include "store/folder.h"
#include "support/test.h"

#define KEY_A "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define KEY_B "BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBB"

static const struct {
    const char *bom, *line_end;
    bool utf16;
} forms[] = {
    {"", "\n"}, {"", "\r\n"}, {"", "\r"}, {"\xef\xbb\xbf", "\r"}, {"\xff\xfe", "\r\n", true},
};

static const char *save_bytes(ls_bytes bytes)
{
    static char path[512];
    ls_error error;
    snprintf(path, sizeof path, "%s/file", ls_test_folder());
    ck_assert(ls_file_replace(path, bytes, 0600, &error));
    return path;
}

static const char *save(const char *text, int form)
{
    ls_buffer bytes = {0};
    ls_print(&bytes, "%s", forms[form].bom);
    for (; *text; text++) {
        for (const char *at = *text == '\n' ? forms[form].line_end : (char[]){*text, 0}; *at; at++)
            ls_write(&bytes, (char[]){*at, 0}, 1 + forms[form].utf16);
    }
    const char *path = save_bytes(ls_buffer_bytes(&bytes));
    ls_buffer_free(&bytes);
    return path;
}

TEST_EACH(trusted_keys_load_however_the_file_was_saved, LS_COUNT(forms))
{
    ls_key_ring ring = {0};
    ls_error error;
    const char *path = save("# Ren\xc3\xa9's\n" KEY_A " # old\n\n  " KEY_B "\n", _i);
    ck_assert_msg(ls_key_ring_read(&ring, path, &error), "%s", error.text);
    ck_assert_uint_eq(ring.count, 2);
    ck_assert(ring.keys[0][31] == 0xaa && ring.keys[1][31] == 0xbb);
}

TEST(a_comment_may_be_in_any_encoding)
{
    ls_key_ring ring = {0};
    ls_error error;
    ck_assert(ls_key_ring_read(&ring, save("# Ren\xe9\n" KEY_A, 0), &error));
    ck_assert_uint_eq(ring.count, 1);
}

TEST_EACH(a_line_that_is_no_key_is_named, LS_COUNT(forms))
{
    ls_key_ring ring = {0};
    ls_error error;
    ck_assert(!ls_key_ring_read(&ring, save("# keys\n" KEY_A "\n" KEY_B " " KEY_A, _i), &error));
    ck_assert_contains(error.text, "/file:3: a public key is 64 hex digits");
}

TEST_EACH(a_token_and_a_key_load_however_the_file_was_saved, LS_COUNT(forms))
{
    ls_token_text token;
    uint8_t seed[LS_TICKET_KEY_BYTES];
    ls_error error;
    ck_assert(ls_token_read(NULL, save("open sesame\n\n", _i), &token, &error));
    ck_assert_str_eq(token.text, "open sesame");
    ck_assert(!ls_token_read(NULL, save("open\nsesame\n", _i), &token, &error));
    ck_assert_contains(error.text, "one line");
    ck_assert(ls_key_file_read(save("lockstep-key 1 " KEY_B "\n", _i), seed, &error));
    ck_assert_uint_eq(seed[31], 0xbb);
}

/* As in UTF-16 with no BOM. Read as a C string, this is a comment, or a token of one letter. */
TEST(a_nul_does_not_cut_a_file_short)
{
    ls_key_ring ring = {0};
    ls_token_text token;
    ls_error error;
    const char *path = save_bytes((ls_bytes){(const uint8_t *)"#\0k\0\n\0", 6});
    ck_assert(!ls_key_ring_read(&ring, path, &error));
    ck_assert_contains(error.text, "/file:1: ");
    ck_assert(!ls_token_read(NULL, path, &token, &error));
}
