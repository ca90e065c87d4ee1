#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A sanitizer guards only the heap. */
#if defined(__linux__) && !defined(LS_SANITIZED)
#include <sys/mman.h>
#define MAPS_PAGES 1
#else
#define MAPS_PAGES 0
#endif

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

#if MAPS_PAGES

enum { PAGE_BYTES = 4096 };

/* calloc writes its zeros into whatever it takes from the heap. */
void *ls_alloc_sparse(size_t size)
{
    if (size < PAGE_BYTES)
        return ls_alloc(size, 1);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return or_die(pages == MAP_FAILED ? NULL : pages);
}

void ls_free_sparse(void *bytes, size_t size)
{
    if (size < PAGE_BYTES)
        free(bytes);
    else
        munmap(bytes, size);
}

#else

void *ls_alloc_sparse(size_t size)
{
    return ls_alloc(size, 1);
}

void ls_free_sparse(void *bytes, size_t size)
{
    (void)size;
    free(bytes);
}

#endif
