/* Notices, off the loop, when the data folder is deleted or replaced under the daemon, and logs
 * `data_folder_lost`; and `data_folder_back` if it is put back. */
#pragma once

#include <uv.h>

#include "store/folder.h"

typedef struct ls_folder_watch ls_folder_watch;

ls_folder_watch *ls_folder_watch_open(uv_loop_t *loop, const ls_folder *folder, uint64_t every_ms);
/* The loop must run on. */
void ls_folder_watch_stop(ls_folder_watch *watch);
/* Once the loop has ended. Accepts NULL. */
void ls_folder_watch_free(ls_folder_watch *watch);

/* What is wrong, in words that hold no path; or NULL. */
const char *ls_folder_watch_fault(const ls_folder_watch *watch);
