/* Allocation that cannot fail: out of memory ends the process. That is safe because every size
 * that a peer or a file can choose is bounded before it gets here. Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define LS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define LS_CLAMP(value, low, high) LS_MIN(LS_MAX(value, low), high)

/* The struct that holds `pointer` as its `member`. */
#define LS_OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

enum { LS_CACHE_LINE_BYTES = 64 };

/* Starts loading those bytes into the cache, and does not wait for them. */
static inline void ls_prefetch(const void *start, size_t size)
{
    for (size_t at = 0; at < size; at += LS_CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + size - 1);
}

/* `count` zeroed items; never NULL, even for none. */
__attribute__((returns_nonnull)) void *ls_alloc(size_t count, size_t item_size);
__attribute__((returns_nonnull)) void *ls_realloc(void *items, size_t count, size_t item_size);
__attribute__((returns_nonnull)) char *ls_strdup(const char *text);

/* Gives `items` with room for at least `count`, doubling `*capacity` as needed. */
__attribute__((returns_nonnull)) void *ls_grow(void *items, size_t *capacity, size_t count,
                                               size_t item_size);

/* Zeroed bytes of which most may never be written, as in a table with room for the worst case.
 * Only the pages that are take up memory. Release them with the same size. */
__attribute__((returns_nonnull)) void *ls_alloc_sparse(size_t size);
void ls_free_sparse(void *bytes, size_t size);
