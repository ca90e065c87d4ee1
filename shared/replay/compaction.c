#include "replay/compaction.h"

#include "base/memory.h"
#include "replay/record.h"

/* A room resumes from the one before the last, to check the game against the checksums since. */
enum { SNAPSHOTS_TO_RESUME_FROM = 2 };

/* Keeps the first large snapshot in each run of `spacing` frames, and gives their bytes. What a
 * spacing keeps, half of it keeps too, so thinning again and again leaves no wider gaps. */
static uint64_t thin(const ls_recording *journal, uint32_t spacing, bool *kept)
{
    uint64_t bytes = 0;
    uint32_t next_frame = 0;
    for (size_t i = 0; i < journal->snapshot_count; i++) {
        const ls_recorded_snapshot *snapshot = &journal->snapshots[i];
        kept[i] = snapshot->lasting && (!snapshot->large || snapshot->frame >= next_frame);
        if (kept[i] && snapshot->large) {
            bytes += snapshot->stored_size;
            next_frame = (snapshot->frame / spacing + 1) * spacing;
        }
    }
    return bytes;
}

bool *ls_snapshots_for_replay(const ls_recording *journal)
{
    bool *kept = ls_alloc(journal->snapshot_count, sizeof *kept);
    uint32_t spacing = 1;
    while (thin(journal, spacing, kept) > LS_LARGE_SNAPSHOTS_BYTES &&
           spacing <= journal->frame_count)
        spacing *= 2;
    return kept;
}

static bool *snapshots_for_journal(const ls_recording *journal)
{
    bool *kept = ls_snapshots_for_replay(journal);
    size_t resume_only = 0;
    for (size_t i = journal->snapshot_count; i-- > 0;) {
        if (!journal->snapshots[i].lasting && resume_only++ < SNAPSHOTS_TO_RESUME_FROM)
            kept[i] = true;
        if (journal->snapshot_count - i <= SNAPSHOTS_TO_RESUME_FROM)
            kept[i] = true;
    }
    return kept;
}

typedef struct compactor {
    const ls_recording *journal;
    bool *kept;
    size_t snapshot; /* the first whose frame or bytes may yet come */
} compactor;

/* A snapshot may have its `lasting` from an earlier one of its frame, so all of those stay. */
static bool is_of_kept_snapshot(compactor *c, const ls_record *record)
{
    const ls_recorded_snapshot *all = c->journal->snapshots;
    size_t count = c->journal->snapshot_count;
    while (c->snapshot < count &&
           all[c->snapshot].stored.data + all[c->snapshot].stored.size < record->payload.data)
        c->snapshot++;
    ls_reader in = ls_reader_of(record->payload);
    return c->snapshot < count && c->kept[c->snapshot] &&
           all[c->snapshot].frame == ls_read_u32(&in);
}

static bool is_kept(compactor *c, const ls_record *record)
{
    if (record->kind == LS_RECORD_NOTE)
        return record->payload.data == c->journal->note.data;
    if (record->kind == LS_RECORD_SNAPSHOT || record->kind == LS_RECORD_SNAPSHOT_PIECE)
        return is_of_kept_snapshot(c, record);
    return true;
}

bool ls_journal_compact(const ls_recording *journal, ls_bytes file, ls_sink out)
{
    compactor c = {journal, snapshots_for_journal(journal)};
    ls_reader in = ls_reader_of(file);
    ls_read_bytes(&in, LS_FILE_HEAD_BYTES);
    const uint8_t *run = file.data; /* the start of the kept records that are yet to be written */
    while (!in.failed && in.left > 0) {
        ls_record record = ls_record_read(&in);
        if (is_kept(&c, &record))
            continue;
        out.write(out.context, run, (size_t)(record.checked.data - run));
        run = in.at;
    }
    out.write(out.context, run, (size_t)(file.data + file.size - run));
    free(c.kept);
    return !in.failed;
}
