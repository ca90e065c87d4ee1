#include "replay/record.h"

#include <assert.h>

size_t ls_record_begin(ls_buffer *out, ls_record_kind kind, size_t size)
{
    assert(!out->fixed);
    size_t start = out->size;
    ls_write_u8(out, (uint8_t)kind);
    ls_write_varint(out, size);
    return start;
}

void ls_record_end(ls_buffer *out, size_t start, uint64_t seed)
{
    ls_write_u32(out, (uint32_t)ls_hash((ls_bytes){out->data + start, out->size - start}, seed));
}

void ls_record_write(ls_buffer *out, ls_record_kind kind, ls_bytes payload, uint64_t seed)
{
    size_t start = ls_record_begin(out, kind, payload.size);
    ls_write(out, payload.data, payload.size);
    ls_record_end(out, start, seed);
}

ls_record ls_record_read(ls_reader *in)
{
    ls_reader before = *in;
    ls_record record;
    record.kind = ls_read_u8(in);
    record.payload = ls_read_blob(in);
    record.checked = (ls_bytes){before.at, before.left - in->left};
    record.check = ls_read_u32(in);
    return in->failed ? (ls_record){LS_RECORD_NONE} : record;
}

bool ls_record_is_sound(const ls_record *record, uint64_t seed)
{
    return record->kind != LS_RECORD_NONE &&
           record->check == (uint32_t)ls_hash(record->checked, seed);
}

void ls_opening_write(ls_buffer *out, const ls_opening *opening)
{
    ls_write_string(out, opening->room);
    ls_write_varint(out, opening->started_unix_s);
    ls_header_write(out, &opening->header);
    for (uint32_t seat = 0; seat < opening->header.seats; seat++)
        ls_write_string(out, opening->roster[seat]);
}

bool ls_opening_read(ls_bytes payload, ls_opening *opening, ls_error *error)
{
    ls_reader in = ls_reader_of(payload);
    ls_read_string(&in, opening->room, sizeof opening->room);
    opening->started_unix_s = ls_read_varint(&in);
    if (!ls_header_read(&in, &opening->header, error))
        return false;
    for (uint32_t seat = 0; seat < opening->header.seats; seat++)
        ls_read_string(&in, opening->roster[seat], sizeof opening->roster[seat]);
    return ls_reader_done(&in);
}
