#include "store/wal.h"
#include "base/file.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

/* Whatever the log holds, a journal only grows, and by no more than that. */
void fuzz_wal(ls_reader in)
{
    ls_folder folder;
    ls_error error;
    ck_assert_msg(ls_folder_open(&folder, ls_test_folder(), &error), "%s", error.text);
    ls_wal wal = {&folder};
    ls_wal_add(&wal, "a", 4, ls_bytes_of_text("one"));
    ls_wal_add(&wal, "b", 300, ls_bytes_of_text("gone"));
    ls_wal_add(&wal, "a", 7, ls_bytes_of_text("two"));
    ls_buffer log = {0}, journal = {0};
    fuzz_edit(ls_buffer_bytes(&wal.uncommitted), &in, &log);
    fuzz_write(folder.path, "journals.wal", ls_buffer_bytes(&log));
    fuzz_write(folder.path, "journals/a.lsj", ls_bytes_of_text("LSJN"));

    ls_wal_recover(&folder, &error);
    ls_file_name name = ls_folder_file(&folder, "journals/a.lsj");
    ck_assert(ls_file_read(name.text, 4 + log.size, &journal, &error));
    ck_assert(journal.size >= 4 && memcmp(journal.data, "LSJN", 4) == 0);
    ls_buffer_free(&journal);
    ls_buffer_free(&log);
    ls_wal_close(&wal);
    ls_folder_close(&folder);
}
