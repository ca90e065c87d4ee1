#include "store/membership.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "store/secrets.h"

const char *ls_database_url(void)
{
    const char *url = getenv(LS_DATABASE_URL_VARIABLE);
    return url && url[0] ? url : NULL;
}

/* A Kubernetes secret that was made from a file ends in a line feed. */
ls_sql *ls_fleet_connect(ls_error *error)
{
    ls_bytes trimmed = ls_trimmed(ls_bytes_of_text(ls_database_url()));
    ls_buffer url = {0};
    ls_write(&url, trimmed.data, trimmed.size);
    ls_sql *sql = ls_sql_open_postgres(ls_buffer_text(&url), error);
    if (!sql)
        ls_error_set(error, LS_DATABASE_URL_VARIABLE ": %s", error->text);
    ls_buffer_free(&url);
    return sql;
}

bool ls_member_id(const ls_folder *folder, char id[LS_MEMBER_ID_BYTES], ls_error *error)
{
    uint8_t seed[LS_TICKET_KEY_BYTES];
    if (!ls_key_file_ensure(ls_folder_file(folder, "member.key").text, seed, error))
        return false;
    ls_text_copy(id, LS_MEMBER_ID_BYTES, ls_hex64(ls_hash((ls_bytes){seed, sizeof seed}, 0)).text);
    return true;
}

static bool read_from(void *context, const char *name, uint64_t from, ls_buffer *bytes)
{
    const ls_folder *folder = context;
    int file = ls_folder_open_file(folder, ls_folder_file(folder, "%s", name).text, O_RDONLY, 0);
    if (file < 0)
        return false;
    uint8_t piece[1 << 16];
    ssize_t size;
    for (; (size = pread(file, piece, sizeof piece, (off_t)from)) > 0; from += (uint64_t)size)
        ls_write(bytes, piece, (size_t)size);
    close(file);
    return size == 0;
}

ls_member_disk ls_member_disk_of(const ls_folder *folder)
{
    return (ls_member_disk){read_from, (void *)folder};
}

bool ls_folder_awaits_import(const ls_folder *folder, ls_sql *fleet)
{
    ls_file_name name = ls_folder_file(folder, "lockstep.db");
    if (!ls_folder_stat(folder, name.text, &(struct stat){0}))
        return false;
    ls_sql *own = ls_sql_read_sqlite(name.text, &(ls_error){0});
    if (!own)
        return true; /* and the import will say what is wrong with it */
    ls_rows last = LS_SQL(own, "SELECT room FROM results ORDER BY seq DESC LIMIT 1");
    bool awaits = last.count > 0 && LS_SQL(fleet, "SELECT 1 FROM results WHERE room = $1",
                                           ls_sql_utf8(last.values->bytes))
                                            .count == 0;
    ls_sql_close(own);
    return awaits;
}
