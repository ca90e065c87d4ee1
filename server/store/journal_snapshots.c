/* A snapshot is copied on the loop, compressed on the pool, and appended on the loop a few pieces
 * at a time. Frames go between the pieces, so they never wait for one. */
#include <fcntl.h>
#include <unistd.h>

#include "base/memory.h"
#include "log/log.h"
#include "replay/journal.h"
#include "store/journals_internal.h"

enum { BYTES_A_TURN = 128 << 10 };

typedef struct ls_queued_snapshot {
    ls_job job;
    ls_journal_file *file;
    uint32_t frame;
    bool lasting;
    bool first;      /* of this file, since it was opened */
    ls_buffer bytes; /* the state, and once `compressed` its records */
    size_t counted;  /* in `snapshot_bytes` */
    bool compressed;
    size_t appended;
    struct ls_queued_snapshot *next;
} queued_snapshot;

static void report_dropped(ls_journal_file *file, uint32_t frame, bool lasting, const char *cause)
{
    if (!lasting)
        return; /* A resume only runs more frames for the want of one. */
    file->journals->errors++;
    if (file->dropped_snapshot)
        return;
    file->dropped_snapshot = true;
    ls_json_string(ls_log_fields(), "room", file->room);
    ls_json_integer(ls_log_fields(), "frame", frame);
    ls_log(LS_LOG_WARNING, "snapshot_dropped",
           "room %s: the replay will lack the snapshot of frame %u, and perhaps later ones: %s",
           file->room, frame, cause);
}

/* An older release must refuse a journal with these records, and not cut them off as damage. */
static void raise_format(const ls_folder *folder, const char *room)
{
    uint8_t format[4];
    int descriptor =
        ls_folder_open_file(folder, ls_journal_file_name(folder, room).text, O_RDWR, 0);
    if (descriptor < 0)
        return;
    if (pread(descriptor, format, sizeof format, LS_JOURNAL_FORMAT_OFFSET) == sizeof format &&
        ls_load_u32(format) < LS_JOURNAL_FORMAT &&
        lseek(descriptor, LS_JOURNAL_FORMAT_OFFSET, SEEK_SET) >= 0) {
        ls_store_u32(format, LS_JOURNAL_FORMAT);
        ls_file_write(descriptor, (ls_bytes){format, sizeof format});
    }
    close(descriptor);
}

static void compress(ls_job *job)
{
    queued_snapshot *snapshot = (queued_snapshot *)job;
    if (snapshot->first)
        raise_format(snapshot->file->journals->folder, snapshot->file->room);
    ls_buffer records = {0};
    ls_journal_snapshot(&records, snapshot->frame, ls_buffer_bytes(&snapshot->bytes),
                        snapshot->lasting);
    ls_buffer_free(&snapshot->bytes);
    snapshot->bytes = records;
}

static void recount(queued_snapshot *snapshot)
{
    ls_journals *journals = snapshot->file->journals;
    journals->snapshot_bytes = journals->snapshot_bytes - snapshot->counted + snapshot->bytes.size;
    snapshot->counted = snapshot->bytes.size;
}

static void on_compressed(ls_job *job)
{
    queued_snapshot *snapshot = (queued_snapshot *)job;
    snapshot->compressed = true;
    recount(snapshot);
    ls_journals_write_snapshots(snapshot->file->journals);
}

void ls_journal_file_snapshot(ls_journal_file *file, uint32_t frame, ls_bytes state, bool lasting)
{
    ls_journals *journals = file->journals;
    if (file->state == LS_JOURNAL_ABANDONED)
        return;
    if (file->snapshots &&
        journals->snapshot_bytes + state.size > journals->settings.max_snapshot_bytes) {
        report_dropped(file, frame, lasting, "they come too fast; raise --snapshot-every");
        return;
    }
    queued_snapshot *snapshot = ls_alloc(1, sizeof *snapshot);
    *snapshot =
        (queued_snapshot){{compress, on_compressed}, file, frame, lasting, !file->had_snapshot};
    ls_write(&snapshot->bytes, state.data, state.size);
    recount(snapshot);
    *(file->snapshots ? &file->last_snapshot->next : &file->snapshots) = snapshot;
    file->last_snapshot = snapshot;
    file->had_snapshot = true;
    ls_work_queue_add(&journals->compression_queue, &snapshot->job);
}

static void remove_oldest(ls_journal_file *file)
{
    queued_snapshot *snapshot = file->snapshots;
    file->snapshots = snapshot->next;
    file->journals->snapshot_bytes -= snapshot->counted;
    ls_buffer_free(&snapshot->bytes);
    free(snapshot);
    ls_compaction_consider(file);
    ls_journal_file_continue(file);
}

static bool has_piece_to_append(const ls_journal_file *file)
{
    return file->snapshots && file->snapshots->compressed && !file->compaction &&
           file->state != LS_JOURNAL_HANDED_OVER;
}

/* Gives its size. While the disk is in trouble, half of what may wait for it is kept for frames. */
static size_t append_piece(ls_journal_file *file)
{
    const ls_journals *journals = file->journals;
    queued_snapshot *snapshot = file->snapshots;
    ls_bytes rest = {snapshot->bytes.data + snapshot->appended,
                     snapshot->bytes.size - snapshot->appended};
    if (!ls_journal_file_is_recorded(file) &&
        journals->behind_bytes + rest.size > journals->settings.max_behind_bytes / 2) {
        report_dropped(file, snapshot->frame, snapshot->lasting, "too much waits for the disk");
        remove_oldest(file);
        return 0;
    }
    size_t size = ls_journal_record_size(rest);
    ls_journal_file_append(file, (ls_bytes){rest.data, size});
    snapshot->appended += size;
    if (size == rest.size)
        remove_oldest(file);
    return size;
}

static void append_some(uv_idle_t *writer)
{
    ls_journals *journals = writer->data;
    size_t bytes = 0;
    for (size_t i = 0; i < journals->file_count; i++)
        while (bytes < BYTES_A_TURN && has_piece_to_append(journals->files[i]))
            bytes += append_piece(journals->files[i]);
    if (bytes < BYTES_A_TURN)
        uv_idle_stop(writer);
}

void ls_journals_write_snapshots(ls_journals *journals)
{
    uv_idle_start(&journals->snapshot_writer, append_some);
}
