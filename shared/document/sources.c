#include "document/sources.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"

/* Zero for a file that is not there. */
typedef struct stamp {
    int64_t inode, size, changed_s, changed_ns;
} stamp;

typedef struct ls_source_file {
    char *path;
    stamp stamp;
} ls_source_file;

/* The time of the inode's change, which moves even when a tool sets the file's own time back. */
static stamp stamp_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return (stamp){0};
    return (stamp){(int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

/* The list is kept in order of path. */
void ls_sources_add(ls_sources *sources, const char *path)
{
    if (!sources)
        return;
    size_t low = 0;
    for (size_t high = sources->count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(sources->at[middle].path, path);
        if (order == 0)
            return;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    sources->at = ls_grow(sources->at, &sources->capacity, sources->count + 1, sizeof *sources->at);
    memmove(&sources->at[low + 1], &sources->at[low],
            (sources->count++ - low) * sizeof *sources->at);
    sources->at[low] = (ls_source_file){ls_strdup(path), stamp_of(path)};
}

bool ls_sources_changed(const ls_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        stamp now = stamp_of(sources->at[i].path);
        if (memcmp(&now, &sources->at[i].stamp, sizeof now) != 0)
            return true;
    }
    return false;
}

void ls_sources_free(ls_sources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        free(sources->at[i].path);
    free(sources->at);
    *sources = (ls_sources){0};
}
