#include "worker/protocol.h"

enum { SIZE_BYTES = 4, MAX_MESSAGE_BYTES = LS_MAX_RESPONSE_BYTES + 2 * LS_MAX_OPTIONS_BYTES };

size_t ls_message_begin(ls_buffer *out)
{
    ls_buffer_extend(out, SIZE_BYTES);
    return out->size;
}

void ls_message_end(ls_buffer *out, size_t start)
{
    ls_store_u32(out->data + start - SIZE_BYTES, (uint32_t)(out->size - start));
}

ls_framing ls_message_take(ls_reader *arrived, ls_bytes *message)
{
    if (arrived->left < SIZE_BYTES)
        return LS_FRAMING_PARTIAL;
    uint32_t size = ls_load_u32(arrived->at);
    if (size == 0 || size > MAX_MESSAGE_BYTES)
        return LS_FRAMING_BAD;
    if (size > arrived->left - SIZE_BYTES)
        return LS_FRAMING_PARTIAL;
    ls_read_u32(arrived);
    *message = ls_read_bytes(arrived, size);
    return LS_FRAMING_WHOLE;
}

void ls_request_write(ls_buffer *out, uint32_t match, const ls_request *request)
{
    size_t start = ls_message_begin(out);
    ls_write_varint(out, match);
    ls_write_u8(out, (uint8_t)request->hook);
    ls_write_varint(out, request->number);
    if (request->hook == LS_HOOK_CREATE)
        ls_header_write(out, request->header);
    if (request->hook == LS_HOOK_LOAD) {
        ls_write_varint(out, request->baseline->seats);
        ls_limits_write(out, request->baseline->limits);
        ls_baseline_write(out, request->baseline);
    }
    ls_write(out, request->data.data, request->data.size);
    ls_message_end(out, start);
}

bool ls_request_read(ls_bytes message, ls_received_request *received)
{
    ls_reader in = ls_reader_of(message);
    ls_request *request = &received->request;
    received->match = ls_read_upto(&in, UINT32_MAX);
    *request = (ls_request){.header = &received->header, .baseline = &received->baseline};
    request->hook = (ls_hook)ls_read_upto(&in, LS_HOOK_COUNT - 1);
    request->number = ls_read_upto(&in, UINT32_MAX);
    if (request->hook == LS_HOOK_CREATE)
        ls_header_read(&in, &received->header, &(ls_error){0});
    if (request->hook == LS_HOOK_LOAD) {
        received->baseline.seats = ls_read_upto(&in, LS_MAX_SEATS);
        received->baseline.limits = ls_limits_read(&in);
        ls_baseline_read(&in, &received->baseline);
    }
    request->data = ls_read_bytes(&in, in.left);
    return !in.failed;
}

void ls_response_write(ls_buffer *out, uint32_t match, const ls_response *response)
{
    size_t start = ls_message_begin(out);
    ls_write_varint(out, match);
    ls_write_u8(out, (uint8_t)(response->ok | response->over << 1));
    ls_write_varint(out, response->checkpoints);
    ls_write_u64(out, response->checksum);
    ls_write(out, response->data.data, response->data.size);
    ls_message_end(out, start);
}

bool ls_response_read(ls_bytes message, uint32_t *match, ls_response *response)
{
    ls_reader in = ls_reader_of(message);
    *match = ls_read_upto(&in, UINT32_MAX);
    uint32_t flags = ls_read_upto(&in, 3);
    response->ok = flags & 1;
    response->over = flags & 2;
    response->checkpoints = ls_read_upto(&in, UINT32_MAX);
    response->checksum = ls_read_u64(&in);
    if (in.failed || in.left > LS_MAX_RESPONSE_BYTES)
        return false;
    ls_buffer_clear(&response->data);
    ls_write(&response->data, in.at, in.left);
    return true;
}
