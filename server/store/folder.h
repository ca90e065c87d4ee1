/* The data folder, which one daemon holds at a time. These calls block.
 *
 *   lock                          the holder's process id
 *   session.key, signing.key      secrets.h
 *   member.key                    membership.h
 *   admin.token, rcon.password    the same
 *   lockstep.db                   database.h
 *   journals/ROOM.lsj             journals.h, and recovery.h for what else is in there
 *   journals.wal                  wal.h
 *   journal-content/HASH          content_store.h
 *   replays/ROOM.lsr              archive.h, with ROOM.desync.jsonl beside it
 *
 * Once the daemon runs, write only through the calls that take the folder. They reach the folder
 * that was opened, wherever it now is, and never another that has taken its path. */
#pragma once

#include <sys/stat.h>

#include "base/bytes.h"

typedef struct ls_file_name {
    char text[4096];
} ls_file_name;

/* Never changes once it is open, so any thread may use it. */
typedef struct ls_folder {
    char path[3968];      /* absolute, and short enough for any name inside it */
    int lock, descriptor; /* the second is open whenever the first is */
} ls_folder;

/* $XDG_STATE_HOME/lockstep, or ~/.local/state/lockstep; empty if there is no home. */
ls_file_name ls_folder_default(void);

/* Makes what is missing, for this user alone, and takes the lock. */
bool ls_folder_open(ls_folder *folder, const char *path, ls_error *error);
void ls_folder_close(ls_folder *folder);

LS_PRINTF(2) ls_file_name ls_folder_file(const ls_folder *folder, const char *format, ...);

/* Each `path` here is one that `ls_folder_file` gave. They fail with errno. */
const char *ls_folder_relative(const ls_folder *folder, const char *path);
int ls_folder_open_file(const ls_folder *folder, const char *path, int flags, unsigned mode);
bool ls_folder_stat(const ls_folder *folder, const char *path, struct stat *status);
bool ls_folder_rename(const ls_folder *folder, const char *path, const char *new_path);
bool ls_folder_remove(const ls_folder *folder, const char *path);
/* Makes the names beside `path` outlast a power cut. */
void ls_folder_sync_name(const ls_folder *folder, const char *path);

/* Calls `visit` with each name in the subfolder, in order. */
bool ls_folder_each_file(const ls_folder *folder, const char *subfolder,
                         void (*visit)(void *context, const char *name), void *context);

/* True for what may be a room's id, and so is safe in a file's name. */
bool ls_is_room_id(const char *text);

/* Calls `visit` with the ROOM of each file `subfolder`/ROOM`suffix`, in order of name. */
void ls_folder_each_room(const ls_folder *folder, const char *subfolder, const char *suffix,
                         void (*visit)(void *context, const char *room), void *context);

/* Gives how many bytes were written. If that is not all of them, errno says why. */
size_t ls_file_write(int descriptor, ls_bytes bytes);

/* A file that is written as PATH.partial, and takes its name only once it is on the disk: after a
 * crash or a power cut, PATH is the old file or the new one, whole. It remembers a failure. */
typedef struct ls_new_file {
    const ls_folder *folder;
    ls_file_name name;
    int descriptor; /* the caller's to close, unless it is -1 */
    int cause;      /* an errno, or 0 */
} ls_new_file;

/* With no `folder`, the path may be any. */
void ls_new_file_open(ls_new_file *file, const ls_folder *folder, const char *path, unsigned mode);
ls_sink ls_new_file_sink(ls_new_file *file);
void ls_new_file_sync(ls_new_file *file);
/* Gives it its name; or, if anything has failed, removes it. */
bool ls_new_file_commit(ls_new_file *file, ls_error *error);

/* All of that in one call, inside the folder or anywhere. */
bool ls_folder_replace(const ls_folder *folder, const char *path, ls_bytes contents, unsigned mode,
                       ls_error *error);
bool ls_file_replace(const char *path, ls_bytes contents, unsigned mode, ls_error *error);
