#include "replay/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

/* A disk's error in a mapped file is a signal, so only what is too large to read is mapped. */
enum { MAP_FROM_BYTES = LS_MAX_CONTENT_BYTES + 1, READ_BYTES = 1 << 16 };
/* For a pipe or a device, which may never end. */
#define MAX_READ_BYTES ((size_t)2 << 30)

static bool read_all(ls_file_view *view, int descriptor, ls_bytes tail)
{
    ls_buffer all = {0};
    ssize_t count;
    do {
        count = read(descriptor, ls_buffer_extend(&all, READ_BYTES), READ_BYTES);
        all.size -= READ_BYTES - (size_t)LS_MAX(count, 0);
    } while (count > 0 ? all.size < MAX_READ_BYTES : count < 0 && errno == EINTR);
    if (count != 0) {
        int cause = count < 0 ? errno : EFBIG;
        ls_buffer_free(&all);
        errno = cause;
        return false;
    }
    ls_write(&all, tail.data, tail.size);
    *view = (ls_file_view){ls_buffer_bytes(&all)};
    return true;
}

/* Reserves space for both, and lays the file over its start. Only the pages that the tail touches
 * are writable, so only they count as memory. */
static bool map_all(ls_file_view *view, int descriptor, size_t size, ls_bytes tail)
{
    size_t total = size + tail.size, last_page = size - size % (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *start = mmap(NULL, total, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED ||
        mprotect(start + last_page, total - last_page, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, total);
        return false;
    }
    if (tail.size > 0)
        memcpy(start + size, tail.data, tail.size);
    *view = (ls_file_view){{start, total}, .mapped = true};
    return true;
}

bool ls_file_view_open(ls_file_view *view, int descriptor, ls_bytes tail)
{
    struct stat status;
    *view = (ls_file_view){0};
    if (fstat(descriptor, &status) != 0)
        return false;
    if (status.st_size < MAP_FROM_BYTES)
        return read_all(view, descriptor, tail);
    errno = EFBIG;
    return (uint64_t)status.st_size <= SIZE_MAX / 2 &&
           map_all(view, descriptor, (size_t)status.st_size, tail);
}

void ls_file_view_close(ls_file_view *view)
{
    if (view->mapped)
        munmap((void *)view->bytes.data, view->bytes.size);
    else
        free((void *)view->bytes.data);
    *view = (ls_file_view){0};
}

static bool view_path(ls_file_view *view, int at, const char *path, ls_error *error)
{
    int descriptor = openat(at, path, O_RDONLY | O_CLOEXEC);
    bool opened = descriptor >= 0 && ls_file_view_open(view, descriptor, (ls_bytes){0});
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    if (!opened)
        ls_error_set(error, "%s", strerror(cause));
    errno = cause;
    return opened;
}

static bool has_hash(ls_bytes bytes, const ls_digest *expected)
{
    ls_digest digest = ls_digest_of(bytes);
    return ls_digest_equal(&digest, expected);
}

bool ls_recording_file_load_content(ls_recording_file *opened, int at, const char *path,
                                    ls_error *error)
{
    ls_opening *opening = &opened->recording.opening;
    if (!view_path(&opened->content, at, path, error))
        return false;
    ls_bytes content = opened->content.bytes;
    if (content.size <= LS_MAX_CONTENT_BYTES && has_hash(content, &opening->header.content)) {
        opening->content = content;
        return true;
    }
    ls_error_set(error, "it is damaged, since its hash is not its name");
    errno = EBADMSG;
    return false;
}

static bool find_content(ls_recording_file *opened, const char *journal, ls_error *error)
{
    const char *slash = strrchr(journal, '/');
    ls_buffer path = {0};
    ls_print(&path, "%.*s../" LS_CONTENT_SUBFOLDER "/%s", slash ? (int)(slash + 1 - journal) : 0,
             journal, ls_hex256(opened->recording.opening.header.content.bytes).text);
    bool found = ls_recording_file_load_content(opened, AT_FDCWD, ls_buffer_text(&path), error) ||
                 LS_FAIL(error,
                         "the journal needs its content, %s: %s; copy that from the data folder "
                         "that the journal came from",
                         ls_buffer_text(&path), error->text);
    ls_buffer_free(&path);
    return found;
}

bool ls_recording_file_open(ls_recording_file *opened, const char *path, ls_error *error)
{
    *opened = (ls_recording_file){0};
    return (view_path(&opened->file, AT_FDCWD, path, error) &&
            ls_recording_read(&opened->recording, opened->file.bytes, error) &&
            (!opened->recording.opening.content_by_hash || find_content(opened, path, error))) ||
           LS_FAIL(error, "%s: %s", path, error->text);
}

void ls_recording_file_close(ls_recording_file *opened)
{
    ls_recording_free(&opened->recording);
    ls_file_view_close(&opened->file);
    ls_file_view_close(&opened->content);
}
