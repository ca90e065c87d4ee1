/* Opens a replay or a journal on the disk, whatever its size. These calls block. */
#pragma once

#include "replay/recording.h"

/* Journals are in one subfolder of the data folder, and the content that they name is in this one,
 * in a file called by its hash. */
#define LS_CONTENT_SUBFOLDER "journal-content"

/* All of a file. A large one is mapped, so it takes no memory, and must not shrink meanwhile. */
typedef struct ls_file_view {
    ls_bytes bytes;
    bool mapped;
} ls_file_view;

/* Gives the file, followed by `tail`. If it fails, errno says why. It leaves `descriptor` open. */
bool ls_file_view_open(ls_file_view *view, int descriptor, ls_bytes tail);
/* Accepts a zeroed one. */
void ls_file_view_close(ls_file_view *view);

typedef struct ls_recording_file {
    ls_recording recording;
    ls_file_view file, content;
} ls_recording_file;

/* Reads it as `ls_recording_read` does, and finds the content that a journal only names. The error
 * starts with `path`. Close it even if this fails. */
bool ls_recording_file_open(ls_recording_file *opened, const char *path, ls_error *error);
/* Accepts a zeroed one. */
void ls_recording_file_close(ls_recording_file *opened);

/* Checks the file at `path`, from the folder `at` as for openat, against the hash that the
 * recording names, and makes it the recording's content. The error does not name the file, and
 * errno is EBADMSG for the wrong hash. */
bool ls_recording_file_load_content(ls_recording_file *opened, int at, const char *path,
                                    ls_error *error);
