#include "wire/datagrams.h"

#include "wire/members.h"

enum { SETTLED = 0x80 };
enum { HELD = 1, ENDED = 2, TIMED = 4, JUDGED = 8, MEMBERS = 16, ALL_FLAGS = 31 };

/* Far enough from overflow that adding a window or a check's interval is safe. */
enum { MAX_FRAME = INT32_MAX };

void ls_uplink_write(ls_buffer *out, const ls_uplink *uplink)
{
    ls_write_u8(out, uplink->generation);
    ls_write_u16(out, uplink->stamp_ms);
    ls_write_varint(out, uplink->received);

    ls_write_u8(out, (uint8_t)(uplink->input_count | (uplink->settled ? SETTLED : 0)));
    if (uplink->input_count > 0)
        ls_write_varint(out, uplink->first_input);
    for (uint32_t i = 0; i < uplink->input_count; i++)
        ls_write_varint(out, uplink->inputs[i] ^ (i > 0 ? uplink->inputs[i - 1] : 0));

    const ls_reports *reports = &uplink->reports;
    ls_write_u8(out, (uint8_t)reports->count);
    if (reports->count > 0)
        ls_write_varint(out, reports->first);
    for (uint32_t i = 0; i < reports->count; i++)
        ls_write_u64(out, reports->checksums[i]);
}

bool ls_uplink_read(ls_bytes bytes, ls_uplink *uplink)
{
    ls_reader in = ls_reader_of(bytes);
    uplink->generation = ls_read_u8(&in);
    uplink->stamp_ms = ls_read_u16(&in);
    uplink->received = ls_read_upto(&in, MAX_FRAME);

    uint32_t count = ls_read_u8(&in);
    uplink->settled = count & SETTLED;
    uplink->input_count = count % SETTLED;
    if (uplink->input_count > LS_INPUT_WINDOW)
        return false;
    uplink->first_input = uplink->input_count > 0 ? ls_read_upto(&in, MAX_FRAME) : 0;
    for (uint32_t i = 0; i < uplink->input_count; i++)
        uplink->inputs[i] = ls_read_upto(&in, UINT32_MAX) ^ (i > 0 ? uplink->inputs[i - 1] : 0);

    ls_reports *reports = &uplink->reports;
    reports->count = ls_read_upto(&in, LS_MAX_REPORTS);
    reports->first = reports->count > 0 ? ls_read_upto(&in, MAX_FRAME) : 0;
    for (uint32_t i = 0; i < reports->count; i++)
        reports->checksums[i] = ls_read_u64(&in);
    return ls_members_skip(&in);
}

void ls_downlink_write(ls_buffer *out, const ls_downlink *downlink)
{
    ls_write_u8(out, (uint8_t)((downlink->held ? HELD : 0) | (downlink->ended ? ENDED : 0) |
                               (downlink->timed ? TIMED : 0) | (downlink->judged ? JUDGED : 0)));
    ls_write_varint(out, downlink->head);
    ls_write_u16(out, downlink->due_ms);
    ls_write_u8(out, downlink->inputs_ahead);
    if (downlink->timed) {
        ls_write_u16(out, downlink->transit_ms);
        ls_write_u8(out, downlink->missed);
    }
    if (downlink->judged) {
        ls_write_varint(out, downlink->agreed);
        ls_write_varint(out, downlink->filled);
    }
    ls_write_varint(out, downlink->head + 1 - downlink->first);
    ls_write(out, downlink->frames.data, downlink->frames.size);
}

bool ls_downlink_read(ls_bytes bytes, ls_downlink *downlink)
{
    ls_reader in = ls_reader_of(bytes);
    uint32_t flags = ls_read_upto(&in, ALL_FLAGS);
    *downlink = (ls_downlink){
        .held = flags & HELD,
        .ended = flags & ENDED,
        .timed = flags & TIMED,
        .judged = flags & JUDGED,
    };
    downlink->head = ls_read_upto(&in, MAX_FRAME);
    downlink->due_ms = ls_read_u16(&in);
    downlink->inputs_ahead = (uint8_t)ls_read_upto(&in, LS_INPUT_WINDOW);
    if (downlink->timed) {
        downlink->transit_ms = ls_read_u16(&in);
        downlink->missed = ls_read_u8(&in);
    }
    if (downlink->judged) {
        downlink->agreed = ls_read_upto(&in, downlink->head);
        downlink->filled = ls_read_upto(&in, UINT32_MAX);
    }
    if (flags & MEMBERS)
        ls_read_blob(&in);
    downlink->first = downlink->head + 1 - ls_read_upto(&in, downlink->head);
    downlink->frames = ls_read_bytes(&in, in.left);
    return ls_reader_done(&in);
}
