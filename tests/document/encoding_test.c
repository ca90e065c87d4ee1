#include "document/encoding.h"

#include "base/memory.h"
#include "document/document.h"
#include "support/test.h"

#define BYTES(literal)                                  \
    {                                                   \
        (const uint8_t *)(literal), sizeof(literal) - 1 \
    }

typedef struct sample {
    ls_bytes bytes;
    const char *text;  /* NULL if it is refused */
    const char *fault; /* NULL if there is none */
    const char *encoding;
} sample;

static void assert_result(const sample *wanted, const char *text, ls_faults *faults)
{
    ls_buffer lines = {0};
    ls_faults_print(faults, &lines);
    ck_assert_pstr_eq(text, wanted->text);
    ck_assert_uint_eq(faults->count, wanted->fault != NULL);
    if (wanted->fault)
        ck_assert_contains(ls_buffer_text(&lines), wanted->fault);
    ls_buffer_free(&lines);
    ls_faults_free(faults);
}

static const sample files[] = {
    {BYTES(""), ""},
    {BYTES("Ωмега\r\nżółw\r宝箱\n"), "Ωмега\nżółw\n宝箱\n"},
    {BYTES("\xef\xbb\xbf\xef\xbb\xbfö"), "ö", NULL, "windows-1252"},
    {BYTES("\xff\xfe\x9d\x5b\r\0\n\0"), "宝\n"},
    {BYTES("\xfe\xff\x5b\x9d"), "宝"},
    {BYTES("\xff\xfe\0\0\x9d\x5b\0\0"), "宝"},
    {BYTES("\0\0\xfe\xff\0\0\x5b\x9d"), "宝"},
    {BYTES("\x84\x31\x95\x33\xb1\xa6"), "宝"},
    {BYTES("Gr\xf6\xdf\x65"), "Größe", NULL, "windows-1252"},
    {BYTES("\xd2\xa9\xcb\xae\x80"), "药水€", NULL, "GBK"},
    {BYTES("ca"), "ca", NULL, "windows-1258"},
    {BYTES("a\0"), "a", NULL, "UTF-16LE"},
    {BYTES("a\r\n\xb1\xa6"), "a\n宝",
     "f:2: warning: this is not text in UTF-8, so the file is read as GB18030"},
    {BYTES("a\r\xff\xff"), NULL, "f:2: this is not text in UTF-8 or GB18030; save it as UTF-8"},
    {BYTES("a\0b\0"), NULL, "f:1: this is not text in UTF-8 or GB18030"},
    {BYTES("\xef\xbb\xbf\n\xb1\xa6"), NULL, "f:2: this is not text in UTF-8, the file's stated"},
    {BYTES("\n\n\x81"), NULL, "f:3: this is not text in windows-1252", "windows-1252"},
};

TEST_EACH(a_file_is_read_in_the_encoding_that_is_stated, LS_COUNT(files))
{
    ls_faults faults = {0};
    ls_buffer text = {0};
    bool read = ls_decode_file("f", files[_i].bytes, files[_i].encoding, &text, &faults);
    assert_result(&files[_i], read ? ls_buffer_text(&text) : NULL, &faults);
    ls_buffer_free(&text);
}

static const sample requests[] = {
    {BYTES("\"Ωмега\""), "Ωмега"},
    {BYTES("\xef\xbb\xbf\"Ωмега\""), "Ωмега"},
    {BYTES("\n\"\xb1\xa6\""), NULL, "body:2: byte 3, 0xb1, is not UTF-8"},
    {BYTES("\xff\xfe\x31\0"), NULL, "body:1: byte 1, 0xff, is not UTF-8"},
    {BYTES("1\0"), NULL, "byte 2, 0x00, is not UTF-8"},
    {BYTES("\"\xed\xa0\x80\""), NULL, "byte 2, 0xed, is not UTF-8"},
};

TEST_EACH(json_from_a_program_must_be_utf8, LS_COUNT(requests))
{
    ls_faults faults = {0};
    ls_document *document = ls_document_parse("body", requests[_i].bytes, &faults);
    assert_result(&requests[_i], document ? document->root.text : NULL, &faults);
    ls_document_free(document);
}
