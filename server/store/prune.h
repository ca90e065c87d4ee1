/* Removes old replays, each with its desync reports. It blocks. */
#pragma once

#include "store/folder.h"

/* Keeps the newest replays that were written since `oldest_s` and fit in `max_bytes`. Gives how
 * many it removed. */
size_t ls_prune_replays(const ls_folder *folder, int64_t oldest_s, uint64_t max_bytes);
