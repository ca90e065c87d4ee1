#include "store/shipping.h"

#include "base/memory.h"

enum { MARK_BYTES = 4096 }; /* more than any run of bytes that a journal is likely to repeat */

static int64_t mark_at(const ls_buffer *bytes, size_t end)
{
    size_t size = LS_MIN(end, (size_t)MARK_BYTES);
    return size > 0 ? (int64_t)ls_hash((ls_bytes){bytes->data + end - size, size}, 0) : 0;
}

/* `bytes` is the file from `from` on, of which the copy has the first `known`. */
static void add_pieces(ls_sql *sql, const char *room, const ls_buffer *bytes, size_t from,
                       size_t known)
{
    for (size_t at = known; at < bytes->size; at += LS_PIECE_BYTES) {
        size_t end = LS_MIN(bytes->size, at + LS_PIECE_BYTES);
        LS_SQL(sql, "INSERT INTO journals VALUES ($1, $2, $3, $4)", ls_sql_text(room),
               ls_sql_integer((int64_t)(from + end)), ls_sql_integer(mark_at(bytes, end)),
               ls_sql_blob((ls_bytes){bytes->data + at, end - at}));
    }
}

int64_t ls_journal_ship(ls_sql *sql, const ls_member_disk *disk, const char *room,
                        ls_shipped_end end)
{
    ls_shared_name name = ls_shared_journal_name(room);
    size_t known = LS_MIN((size_t)end.size, (size_t)MARK_BYTES), from = (size_t)end.size - known;
    ls_buffer bytes = {0};
    bool read = disk->read(disk->context, name.text, from, &bytes);
    if (read && (bytes.size < known || mark_at(&bytes, known) != end.mark)) {
        ls_buffer_clear(&bytes);
        from = known = 0;
        read = disk->read(disk->context, name.text, 0, &bytes) && bytes.size > 0;
        if (read)
            LS_SQL(sql, "DELETE FROM journals WHERE room = $1", ls_sql_text(room));
    }
    if (read)
        add_pieces(sql, room, &bytes, from, known);
    int64_t shipped = read ? (int64_t)(bytes.size - known) : -1;
    ls_buffer_free(&bytes);
    return shipped;
}

/* One statement sees one state of the copy, even while its holder replaces it. */
static ls_rows pieces_from(ls_sql *sql, const char *room, size_t size)
{
    return LS_SQL(
        sql, "SELECT size, mark, bytes FROM journals WHERE room = $1 AND size >= $2 ORDER BY size",
        ls_sql_text(room), ls_sql_integer((int64_t)size));
}

void ls_journal_fetch(ls_sql *sql, const char *room, ls_buffer *journal)
{
    ls_rows pieces = pieces_from(sql, room, journal->size);
    bool goes_on = pieces.count > 0 && pieces.values[0].integer == (int64_t)journal->size &&
                   pieces.values[1].integer == mark_at(journal, journal->size);
    if (!goes_on && journal->size > 0) {
        ls_buffer_clear(journal);
        pieces = pieces_from(sql, room, 0);
    }
    for (size_t i = goes_on; i < pieces.count; i++) {
        ls_bytes piece = ls_rows_at(pieces, i)[2].bytes;
        ls_write(journal, piece.data, piece.size);
    }
}
