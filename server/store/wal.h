/* The write-ahead log, `journals.wal`: what a busy daemon's journals have not yet been given. One
 * write of it records a frame of every room that has just ticked. It is never synced, since it only
 * has to outlive the process.
 *
 *   file  = "LSWL" | u32 version | entry...
 *   entry = string room | varint offset in its journal | varint size | bytes
 *
 * These calls block. */
#pragma once

#include "store/folder.h"

/* All but `folder` is zero at first. The file exists only from the first commit on. */
typedef struct ls_wal {
    const ls_folder *folder;
    bool is_open;
    int descriptor;
    size_t size; /* of the file */
    ls_buffer uncommitted;
} ls_wal;

void ls_wal_add(ls_wal *wal, const char *room, uint64_t offset, ls_bytes bytes);
/* After a failure, clear it before adding more. */
bool ls_wal_commit(ls_wal *wal);
/* These two are for when the journals have all that was added. The second removes the file. */
bool ls_wal_clear(ls_wal *wal);
void ls_wal_close(ls_wal *wal);

/* Gives the journals what they lack of a log that a crash has left, and removes it. Call it before
 * reading any. It fails, and leaves the log, if that cannot be read. */
bool ls_wal_recover(const ls_folder *folder, ls_error *error);
