#include "store/wal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "log/log.h"
#include "store/stored_journal.h"

#define MAGIC "LSWL"
enum { MAGIC_BYTES = 4, VERSION = 1, MAX_BYTES = 64 << 20 };

static ls_file_name name_in(const ls_folder *folder)
{
    return ls_folder_file(folder, "journals.wal");
}

void ls_wal_add(ls_wal *wal, const char *room, uint64_t offset, ls_bytes bytes)
{
    ls_buffer *out = &wal->uncommitted;
    if (wal->size + out->size == 0) {
        ls_write(out, MAGIC, MAGIC_BYTES);
        ls_write_u32(out, VERSION);
    }
    ls_write_string(out, room);
    ls_write_varint(out, offset);
    ls_write_blob(out, bytes);
}

bool ls_wal_commit(ls_wal *wal)
{
    if (!wal->is_open)
        wal->descriptor = ls_folder_open_file(wal->folder, name_in(wal->folder).text,
                                              O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    wal->is_open = wal->descriptor >= 0;
    ls_bytes entries = ls_buffer_bytes(&wal->uncommitted);
    size_t written = wal->is_open ? ls_file_write(wal->descriptor, entries) : 0;
    wal->size += written;
    ls_buffer_clear(&wal->uncommitted);
    return written == entries.size;
}

bool ls_wal_clear(ls_wal *wal)
{
    ls_buffer_clear(&wal->uncommitted);
    if (wal->size > 0 && ftruncate(wal->descriptor, 0) != 0)
        return false;
    wal->size = 0;
    return true;
}

void ls_wal_close(ls_wal *wal)
{
    ls_buffer_free(&wal->uncommitted);
    if (!wal->is_open)
        return;
    close(wal->descriptor);
    ls_folder_remove(wal->folder, name_in(wal->folder).text);
    *wal = (ls_wal){wal->folder};
}

/* A journal that ends before `offset` has lost its tail to a power cut, and one that is gone has
 * become a replay. Neither has any use for the entry. */
static void apply(const ls_folder *folder, const char *room, uint64_t offset, ls_bytes bytes,
                  ls_error *trouble)
{
    ls_file_name name = ls_journal_file_name(folder, room);
    struct stat status;
    if (!ls_folder_stat(folder, name.text, &status) || (uint64_t)status.st_size < offset)
        return;
    uint64_t has = (uint64_t)status.st_size - offset;
    if (has >= bytes.size)
        return;

    ls_bytes rest = {bytes.data + has, bytes.size - (size_t)has};
    int journal = ls_folder_open_file(folder, name.text, O_WRONLY | O_APPEND, 0);
    if (journal < 0 || ls_file_write(journal, rest) < rest.size)
        ls_error_set(trouble, "%s: %s", name.text, strerror(errno));
    if (journal >= 0)
        close(journal);
}

/* It ends at the first entry that is not whole: no one was sent what that holds. */
static void apply_all(const ls_folder *folder, ls_reader in)
{
    ls_error trouble = {""};
    for (;;) {
        char room[32];
        ls_read_string(&in, room, sizeof room);
        uint64_t offset = ls_read_varint(&in);
        ls_bytes bytes = ls_read_blob(&in);
        if (in.failed || !ls_is_room_id(room))
            break;
        apply(folder, room, offset, bytes, &trouble);
    }
    if (trouble.text[0])
        ls_log(LS_LOG_WARNING, "frames_lost",
               "some matches go back by up to a second, as after a power cut: %s", trouble.text);
}

static bool recover(const ls_folder *folder, const char *path, ls_bytes file, ls_error *error)
{
    ls_reader in = ls_reader_of(file);
    if (ls_bytes_equal(ls_read_bytes(&in, MAGIC_BYTES), ls_bytes_of_text(MAGIC))) {
        uint32_t version = ls_read_u32(&in);
        if (version > VERSION)
            return LS_FAIL(error, "%s is in format %u, and this release reads up to %d", path,
                           version, VERSION);
        apply_all(folder, in);
    }
    return ls_folder_remove(folder, path) ||
           LS_FAIL(error, "%s cannot be removed: %s", path, strerror(errno));
}

bool ls_wal_recover(const ls_folder *folder, ls_error *error)
{
    ls_file_name name = name_in(folder);
    if (!ls_folder_stat(folder, name.text, &(struct stat){0}) && errno == ENOENT)
        return true;
    ls_buffer file = {0};
    bool recovered = ls_file_read(name.text, MAX_BYTES, &file, error) &&
                     recover(folder, name.text, ls_buffer_bytes(&file), error);
    ls_buffer_free(&file);
    return recovered;
}
