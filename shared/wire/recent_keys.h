/* The latest few clients' keys, one after another in a buffer. */
#pragma once

#include <string.h>

#include "wire/cipher.h"

static inline bool ls_recent_keys_has(const ls_buffer *keys, const uint8_t key[LS_KEY_BYTES])
{
    for (size_t at = 0; at < keys->size; at += LS_KEY_BYTES)
        if (memcmp(keys->data + at, key, LS_KEY_BYTES) == 0)
            return true;
    return false;
}

/* Beyond `limit` keys, the oldest is forgotten. */
static inline void ls_recent_keys_add(ls_buffer *keys, const uint8_t key[LS_KEY_BYTES],
                                      size_t limit)
{
    if (!ls_recent_keys_has(keys, key))
        ls_write(keys, key, LS_KEY_BYTES);
    if (keys->size > limit * LS_KEY_BYTES)
        ls_buffer_consume(keys, LS_KEY_BYTES);
}
