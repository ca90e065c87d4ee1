#include "store/prune.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct replay {
    char room[32];
    int64_t written_s;
    uint64_t size;
} replay;

typedef struct listing {
    const ls_folder *folder;
    replay *at;
    size_t count, capacity;
} listing;

static void list(void *context, const char *room)
{
    listing *replays = context;
    struct stat status;
    ls_file_name name = ls_folder_file(replays->folder, "replays/%s.lsr", room);
    if (!ls_folder_stat(replays->folder, name.text, &status))
        return;
    replays->at = ls_grow(replays->at, &replays->capacity, replays->count + 1, sizeof(replay));
    replay *found = &replays->at[replays->count++];
    *found = (replay){.written_s = status.st_mtime, .size = (uint64_t)status.st_size};
    ls_text_copy(found->room, sizeof found->room, room);
}

static int newest_first(const void *left, const void *right)
{
    const replay *a = left, *b = right;
    if (a->written_s != b->written_s)
        return a->written_s > b->written_s ? -1 : 1;
    return strcmp(b->room, a->room);
}

size_t ls_prune_replays(const ls_folder *folder, int64_t oldest_s, uint64_t max_bytes)
{
    listing replays = {folder};
    ls_folder_each_room(folder, "replays", ".lsr", list, &replays);
    if (replays.count > 0)
        qsort(replays.at, replays.count, sizeof(replay), newest_first);

    size_t removed = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < replays.count; i++) {
        const replay *each = &replays.at[i];
        total += each->size;
        if (total <= max_bytes && each->written_s >= oldest_s)
            continue;
        ls_folder_remove(folder,
                         ls_folder_file(folder, "replays/%s.desync.jsonl", each->room).text);
        removed +=
            ls_folder_remove(folder, ls_folder_file(folder, "replays/%s.lsr", each->room).text);
    }
    free(replays.at);
    return removed;
}
