/* What a worker asks of the system, and WASI does not have. */
#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "boundary.h"
#include "worker/protocol.h"

/* Reads the file into that memory. If it is shared, JavaScript also writes it back whenever the
 * worker may be about to hang, crash or wait. */
IMPORT(system, map) void js_map_file(int descriptor, void *memory, size_t size, bool shared);

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void *mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    (void)address, (void)access, (void)offset;
    void *memory = ls_alloc(size, 1);
    js_map_file(descriptor, memory, size, flags & MAP_SHARED);
    return memory;
}

/* JavaScript has looked already. */
char *getenv(const char *name)
{
    static char version[] = "1";
    return strcmp(name, LS_WORKER_VARIABLE) == 0 ? version : NULL;
}
