/* Replays corpus/NAME.txt, which has an input on each line, in base64. */
#include <sodium.h>
#include <stdio.h>

#include "base/file.h"
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

static const fuzz_target targets[] = {FUZZ_TARGETS(FUZZ_TARGET_ROW)};

TEST_EACH(no_input_of_the_corpus_does_harm, LS_COUNT(targets))
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.txt", LS_FUZZ_CORPUS, targets[_i].name);
    ls_buffer lines = {0};
    ls_error error;
    ck_assert_msg(ls_file_read(path, SIZE_MAX, &lines, &error), "%s", error.text);
    ck_assert_uint_gt(lines.size, 0);

    for (const char *line = ls_buffer_text(&lines); *line; line = strchr(line, '\n') + 1) {
        size_t length = strcspn(line, "\n"), size;
        uint8_t *input = ls_alloc(length, 1);
        ck_assert_int_eq(sodium_base642bin(input, length, line, length, NULL, &size, NULL,
                                           sodium_base64_VARIANT_ORIGINAL),
                         0);
        targets[_i].run(ls_reader_of((ls_bytes){input, size}));
        free(input);
    }
    ls_buffer_free(&lines);
}
