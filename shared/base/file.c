#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool ls_file_read(const char *path, size_t limit, ls_buffer *contents, ls_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return LS_FAIL(error, "%s: %s", path, strerror(errno));

    uint8_t block[1 << 14];
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        ls_write(contents, block, size);
        total += size;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return LS_FAIL(error, "%s: %s", path, strerror(cause));
    if (total > limit)
        return LS_FAIL(error, "%s: larger than the limit of %zu bytes", path, limit);
    return true;
}
