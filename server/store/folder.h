/* The data folder, which one daemon holds at a time. These calls block.
 *
 *   lock                          the holder's process id
 *   session.key, signing.key      secrets.h
 *   admin.token, rcon.password    the same
 *   lockstep.db                   database.h
 *   journals/ROOM.lsj             journals.h, and recovery.h for what else is in there
 *   replays/ROOM.lsr              archive.h, with ROOM.desync.jsonl beside it */
#pragma once

#include "base/bytes.h"

typedef struct ls_file_name {
    char text[4096];
} ls_file_name;

/* Never changes once it is open, so any thread may use it. */
typedef struct ls_folder {
    char path[3968]; /* absolute, and short enough for any name inside it */
    int lock;
} ls_folder;

/* $XDG_STATE_HOME/lockstep, or ~/.local/state/lockstep; empty if there is no home. */
ls_file_name ls_folder_default(void);

/* Makes what is missing, for this user alone, and takes the lock. */
bool ls_folder_open(ls_folder *folder, const char *path, ls_error *error);
void ls_folder_close(ls_folder *folder);

LS_PRINTF(2) ls_file_name ls_folder_file(const ls_folder *folder, const char *format, ...);

/* True for what may be a room's id, and so is safe in a file's name. */
bool ls_is_room_id(const char *text);

/* Calls `visit` with the ROOM of each file `subfolder`/ROOM`suffix`, in order of name. */
void ls_folder_each_room(const ls_folder *folder, const char *subfolder, const char *suffix,
                         void (*visit)(void *context, const char *room), void *context);

/* Gives how many bytes were written. If that is not all of them, errno says why. */
size_t ls_file_write(int descriptor, ls_bytes bytes);

/* After a crash or a power cut, the file is the old one or the new one, whole. */
bool ls_file_replace(const char *path, ls_bytes contents, unsigned mode, ls_error *error);

/* Makes the names in the folder that holds `path` outlast a power cut. */
void ls_file_sync_name(const char *path);
