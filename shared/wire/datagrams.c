#include "wire/datagrams.h"

#include "wire/members.h"
#include "wire/transport.h"

enum { SETTLED = 0x80 };
enum { HELD = 1, ENDED = 2, TIMED = 4, JUDGED = 8, MEMBERS = 16, PIECE = 32, ALL_FLAGS = 63 };

/* The tags of members. */
enum { UPLINK_ACK = 1, UPLINK_PIECE = 2, DOWNLINK_ACK = 1 };

/* Far enough from overflow that adding a window or a check's interval is safe. */
enum { MAX_FRAME = INT32_MAX };

static void write_inputs(ls_buffer *out, const ls_uplink *uplink, uint32_t words)
{
    ls_write_varint(out, uplink->first_input);
    if (words > 1)
        ls_write_varint(out, uplink->word_mask);
    for (uint32_t word = 0; word < words; word++) {
        const uint32_t *column = uplink->inputs[word];
        for (uint32_t i = 0; i < uplink->input_count && uplink->word_mask >> word & 1; i++)
            ls_write_varint(out, column[i] ^ (i > 0 ? column[i - 1] : 0));
    }
}

static void read_inputs(ls_reader *in, ls_uplink *uplink, uint32_t words)
{
    uplink->first_input = ls_read_upto(in, MAX_FRAME);
    uplink->word_mask = words > 1 ? ls_read_upto(in, (1u << words) - 1) : 1;
    for (uint32_t word = 0; word < words; word++) {
        uint32_t *column = uplink->inputs[word];
        for (uint32_t i = 0; i < uplink->input_count && uplink->word_mask >> word & 1; i++)
            column[i] = ls_read_upto(in, UINT32_MAX) ^ (i > 0 ? column[i - 1] : 0);
    }
}

void ls_uplink_write(ls_buffer *out, const ls_uplink *uplink, uint32_t words)
{
    ls_write_u8(out, uplink->generation);
    ls_write_u16(out, uplink->stamp_ms);
    ls_write_varint(out, uplink->received);

    ls_write_u8(out, (uint8_t)(uplink->input_count | (uplink->settled ? SETTLED : 0)));
    if (uplink->input_count > 0)
        write_inputs(out, uplink, words);

    const ls_reports *reports = &uplink->reports;
    ls_write_u8(out, (uint8_t)reports->count);
    if (reports->count > 0)
        ls_write_varint(out, reports->first);
    for (uint32_t i = 0; i < reports->count; i++)
        ls_write_u64(out, reports->checksums[i]);

    if (uplink->has_ack) {
        uint8_t storage[LS_MAX_ACK_BYTES];
        ls_buffer value = ls_buffer_over(storage, sizeof storage);
        ls_ack_write(&value, &uplink->ack);
        ls_member_write(out, UPLINK_ACK, ls_buffer_bytes(&value));
    }
}

void ls_uplink_add_piece(ls_buffer *out, const ls_piece *piece)
{
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer value = ls_buffer_over(storage, sizeof storage);
    ls_piece_write(&value, piece);
    ls_member_write(out, UPLINK_PIECE, ls_buffer_bytes(&value));
}

static bool read_uplink_members(ls_reader *in, ls_uplink *uplink)
{
    uplink->has_ack = uplink->has_piece = false;
    for (ls_member member; ls_member_read(in, &member);) {
        if (member.tag == UPLINK_ACK) {
            uplink->has_ack = true;
            uplink->ack = ls_ack_read(&member.value);
        } else if (member.tag == UPLINK_PIECE) {
            uplink->has_piece = true;
            uplink->piece = ls_piece_read(&member.value);
        }
        if (member.value.failed)
            return false;
    }
    return ls_reader_done(in);
}

bool ls_uplink_read(ls_bytes bytes, uint32_t words, ls_uplink *uplink)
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
    uplink->first_input = 0;
    if (uplink->input_count > 0)
        read_inputs(&in, uplink, words);

    ls_reports *reports = &uplink->reports;
    reports->count = ls_read_upto(&in, LS_MAX_REPORTS);
    reports->first = reports->count > 0 ? ls_read_upto(&in, MAX_FRAME) : 0;
    for (uint32_t i = 0; i < reports->count; i++)
        reports->checksums[i] = ls_read_u64(&in);
    return read_uplink_members(&in, uplink);
}

static void write_downlink_members(ls_buffer *out, const ls_downlink *downlink)
{
    uint8_t storage[2][LS_DOWNLINK_ACK_BYTES];
    ls_buffer value = ls_buffer_over(storage[0], sizeof storage[0]);
    ls_buffer members = ls_buffer_over(storage[1], sizeof storage[1]);
    ls_write_varint(&value, downlink->commands_run);
    ls_ack_write(&value, &downlink->ack);
    ls_member_write(&members, DOWNLINK_ACK, ls_buffer_bytes(&value));
    ls_write_blob(out, ls_buffer_bytes(&members));
}

static bool read_downlink_members(ls_reader in, ls_downlink *downlink)
{
    for (ls_member member; ls_member_read(&in, &member);) {
        if (member.tag != DOWNLINK_ACK)
            continue;
        downlink->has_ack = true;
        downlink->commands_run = ls_read_upto(&member.value, UINT32_MAX);
        downlink->ack = ls_ack_read(&member.value);
        if (member.value.failed)
            return false;
    }
    return ls_reader_done(&in);
}

void ls_downlink_write(ls_buffer *out, const ls_downlink *downlink)
{
    ls_write_u8(out,
                (uint8_t)((downlink->held ? HELD : 0) | (downlink->ended ? ENDED : 0) |
                          (downlink->timed ? TIMED : 0) | (downlink->judged ? JUDGED : 0) |
                          (downlink->has_ack ? MEMBERS : 0) | (downlink->has_piece ? PIECE : 0)));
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
    if (downlink->has_ack)
        write_downlink_members(out, downlink);
    if (downlink->has_piece) {
        ls_piece_write(out, &downlink->piece);
        return;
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
        .has_piece = flags & PIECE,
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
    if (flags & MEMBERS && !read_downlink_members(ls_reader_of(ls_read_blob(&in)), downlink))
        return false;
    if (downlink->has_piece) {
        downlink->piece = ls_piece_read(&in);
    } else {
        downlink->first = downlink->head + 1 - ls_read_upto(&in, downlink->head);
        downlink->frames = ls_read_bytes(&in, in.left);
    }
    return ls_reader_done(&in);
}
