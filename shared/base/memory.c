#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void *or_die(void *memory)
{
    if (!memory) {
        fputs("lockstep: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *ls_alloc(size_t count, size_t item_size)
{
    return or_die(calloc(LS_MAX(count, 1), LS_MAX(item_size, 1)));
}

void *ls_realloc(void *items, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        return or_die(NULL);
    return or_die(realloc(items, LS_MAX(size, 1)));
}

char *ls_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(ls_alloc(size, 1), text, size);
}

void *ls_grow(void *items, size_t *capacity, size_t count, size_t item_size)
{
    if (items && count <= *capacity)
        return items;
    *capacity = LS_MAX(LS_MAX(count, *capacity * 2), 8);
    return ls_realloc(items, *capacity, item_size);
}
