/* How a message grows. After its fixed part come any number of members, and a reader skips those
 * whose tag it does not know.
 *
 *   member = varint tag | varint size | bytes */
#pragma once

#include "base/bytes.h"

typedef struct ls_member {
    uint64_t tag;
    ls_reader value; /* may hold more than this release reads */
} ls_member;

static inline void ls_member_write(ls_buffer *out, uint32_t tag, ls_bytes value)
{
    ls_write_varint(out, tag);
    ls_write_blob(out, value);
}

/* False at the end of the message, or after failing `in`. */
static inline bool ls_member_read(ls_reader *in, ls_member *member)
{
    if (in->left == 0)
        return false;
    member->tag = ls_read_varint(in);
    member->value = ls_reader_of(ls_read_blob(in));
    return !in->failed;
}

/* In place of ls_reader_done, for a message that has no members in this release. */
static inline bool ls_members_skip(ls_reader *in)
{
    for (ls_member member; ls_member_read(in, &member);)
        continue;
    return ls_reader_done(in);
}
