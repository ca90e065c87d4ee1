/* Bytes that several may hold, and none may change. References are counted without locks. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

typedef struct ls_blob {
    ls_bytes bytes;
    size_t references;
} ls_blob;

/* Takes over a growing buffer, and gives the first reference. */
static inline ls_blob *ls_blob_take(ls_buffer *buffer)
{
    ls_blob *blob = ls_alloc(1, sizeof *blob);
    *blob = (ls_blob){ls_buffer_bytes(buffer), 1};
    *buffer = (ls_buffer){0};
    return blob;
}

static inline ls_blob *ls_blob_retain(ls_blob *blob)
{
    blob->references++;
    return blob;
}

/* Accepts NULL. */
static inline void ls_blob_release(ls_blob *blob)
{
    if (!blob || --blob->references > 0)
        return;
    free((void *)blob->bytes.data);
    free(blob);
}
