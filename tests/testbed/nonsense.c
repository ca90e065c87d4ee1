#include "testbed/testbed.h"
#include "wire/datagrams.h"

static uint32_t below(testbed *bed, uint32_t bound)
{
    return ls_random_below(&bed->random, bound);
}

/* Mostly near the match's newest frame, where the checks are, and sometimes at an extreme. */
static uint32_t some_frame(testbed *bed)
{
    uint32_t frame = ls_room_info_of(ls_lobby_room_at(bed->lobby, 0))->frame;
    uint32_t choices[] = {0,         frame / 15 * 15, frame, frame + 70 - below(bed, 140),
                          INT32_MAX, UINT32_MAX};
    return choices[below(bed, 6)];
}

static uint64_t some_offset(testbed *bed)
{
    return below(bed, 2) ? below(bed, 40) : some_frame(bed);
}

static ls_ack some_ack(testbed *bed)
{
    ls_ack ack = {some_offset(bed), below(bed, 2)};
    ack.gaps[0].start = ack.received + below(bed, 9);
    ack.gaps[0].end = ack.gaps[0].start + below(bed, LS_RESEND_WINDOW_BYTES);
    return ack;
}

static ls_piece some_piece(testbed *bed)
{
    static const uint8_t bytes[40] = {0, 3, 1, 2, 3, 0xff, 0xff, 0xff, 0xff};
    ls_piece piece = {some_offset(bed)};
    piece.offset = some_offset(bed);
    piece.bytes = (ls_bytes){bytes, below(bed, sizeof bytes)};
    return piece;
}

static void write_uplink(testbed *bed, ls_buffer *out)
{
    ls_uplink uplink = {.generation = below(bed, 4), .settled = true};
    uplink.received = some_frame(bed);
    uplink.first_input = some_frame(bed);
    uplink.input_count = below(bed, 2) * below(bed, LS_INPUT_WINDOW + 1);
    uplink.reports.first = some_frame(bed);
    uplink.reports.count = below(bed, 2) ? below(bed, 2) : LS_MAX_REPORTS;
    uplink.word_mask = 1;
    uplink.has_ack = below(bed, 2);
    uplink.ack = some_ack(bed);
    ls_uplink_write(out, &uplink, 1);
    if (below(bed, 2)) {
        ls_piece piece = some_piece(bed);
        ls_uplink_add_piece(out, &piece);
    }
}

static void write_downlink(testbed *bed, ls_buffer *out)
{
    static const uint8_t idle_frames[40];
    ls_downlink downlink = {.timed = true, .judged = true};
    downlink.ended = below(bed, 16) == 0;
    downlink.head = some_frame(bed);
    downlink.due_ms = below(bed, 65536);
    downlink.transit_ms = below(bed, 65536);
    downlink.missed = below(bed, 256);
    downlink.inputs_ahead = below(bed, 66);
    downlink.agreed = below(bed, 2) * downlink.head;
    downlink.frames = (ls_bytes){idle_frames, below(bed, sizeof idle_frames)};
    downlink.first = downlink.head + 1 - downlink.frames.size;
    downlink.has_ack = below(bed, 4) == 0;
    downlink.ack = some_ack(bed);
    downlink.has_piece = below(bed, 4) == 0;
    downlink.piece = some_piece(bed);
    ls_downlink_write(out, &downlink);
}

void bed_send_nonsense(testbed *bed, ls_netchan *netchan, bool from_client)
{
    if (!ls_netchan_is_open(netchan))
        return;
    ls_buffer out = {0};
    uint32_t channel = below(bed, 2) ? LS_CHANNEL_FRAMES : below(bed, LS_CHANNELS);
    if (channel == LS_CHANNEL_FRAMES) {
        (from_client ? write_uplink : write_downlink)(bed, &out);
    } else {
        uint8_t kind = below(bed, LS_MESSAGE_OPTIONS + 1);
        ls_write_u8(&out, kind == LS_MESSAGE_GOODBYE ? 0 : kind); /* that would end the test */
        ls_write_varint(&out, below(bed, 2) ? below(bed, 4) : some_frame(bed));
        for (uint32_t count = below(bed, 2) * below(bed, 200); count > 0; count--)
            ls_write_u8(&out, below(bed, 2) * below(bed, 256));
    }
    if (below(bed, 4) == 0)
        out.data[1 + below(bed, out.size - 1)] ^= 1 << below(bed, 8);

    if (channel == LS_CHANNEL_BULK && below(bed, 2))
        ls_netchan_post(netchan, &out, (ls_bytes){0});
    else
        ls_netchan_send(netchan, channel, ls_buffer_bytes(&out));
    ls_buffer_free(&out);
}
