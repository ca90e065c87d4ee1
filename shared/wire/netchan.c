#include "wire/line.h"

#include <sodium.h>

#include "base/memory.h"

/* Bulk shares a path with the frames, so it goes a little at a time, and stays well short of
 * filling the link's window, behind which control messages would wait. */
enum { PIECES_PER_PUMP = 16, MAX_UNACKNOWLEDGED_BYTES = 40 * 1024 };

typedef struct ls_parcel {
    struct ls_parcel *next;
    ls_buffer head;
    ls_bytes body;
    size_t sent;
} ls_parcel;

static void drop_first_parcel(ls_line *line)
{
    ls_parcel *parcel = line->parcels;
    line->parcels = parcel->next;
    ls_buffer_free(&parcel->head);
    free(parcel);
}

void ls_line_open(ls_line *line, const ls_transport *transport, uint32_t peer)
{
    *line = (ls_line){.transport = transport, .peer = peer};
}

void ls_line_forget(ls_line *line)
{
    while (line->parcels)
        drop_first_parcel(line);
    ls_buffer_free(&line->arriving);
    sodium_memzero(&line->cipher, sizeof line->cipher);
    *line = (ls_line){0};
}

void ls_line_close(ls_line *line)
{
    if (ls_line_is_open(line))
        line->transport->disconnect(line->transport->context, line->peer);
    ls_line_forget(line);
}

void ls_line_send(ls_line *line, uint32_t channel, ls_bytes message)
{
    uint8_t sealed[LS_LINK_MAX_MESSAGE];
    if (line->encrypted) {
        ls_cipher_seal(&line->cipher, channel, message, sealed);
        message = (ls_bytes){sealed, message.size + LS_SEAL_BYTES};
    }
    line->transport->send(line->transport->context, line->peer, channel, message);
}

void ls_line_post(ls_line *line, ls_buffer *head, ls_bytes body)
{
    ls_parcel **last = &line->parcels;
    while (*last)
        last = &(*last)->next;
    *last = ls_alloc(1, sizeof **last);
    **last = (ls_parcel){.head = *head, .body = body};
    *head = (ls_buffer){0};
}

size_t ls_line_parcels(const ls_line *line)
{
    size_t count = 0;
    for (const ls_parcel *parcel = line->parcels; parcel; parcel = parcel->next)
        count++;
    return count;
}

/* Gives true after the parcel's last piece. */
static bool cut_piece(ls_parcel *parcel, ls_buffer *piece)
{
    size_t size = parcel->head.size + parcel->body.size;
    if (parcel->sent == 0)
        ls_write_varint(piece, size);
    while (parcel->sent < size && piece->size < piece->capacity) {
        bool in_head = parcel->sent < parcel->head.size;
        ls_bytes part = in_head ? ls_buffer_bytes(&parcel->head) : parcel->body;
        size_t at = in_head ? parcel->sent : parcel->sent - parcel->head.size;
        size_t count = LS_MIN(part.size - at, piece->capacity - piece->size);
        ls_write(piece, part.data + at, count);
        parcel->sent += count;
    }
    return parcel->sent == size;
}

void ls_line_pump(ls_line *line)
{
    const ls_transport *transport = line->transport;
    for (int count = 0; line->parcels && count < PIECES_PER_PUMP; count++) {
        if (transport->unacknowledged(transport->context, line->peer) > MAX_UNACKNOWLEDGED_BYTES)
            return;
        uint8_t storage[LS_MAX_MESSAGE];
        ls_buffer piece = ls_buffer_over(storage, sizeof storage);
        if (cut_piece(line->parcels, &piece))
            drop_first_parcel(line);
        ls_line_send(line, LS_LINK_BULK, ls_buffer_bytes(&piece));
    }
}

static ls_arrival assemble(ls_line *line, ls_inbox *inbox)
{
    ls_reader in = ls_reader_of(inbox->message);
    if (line->arriving_size == 0) {
        uint64_t size = ls_read_varint(&in);
        if (size == 0 || size > line->bulk_limit)
            return LS_ARRIVAL_MALFORMED;
        line->arriving_size = (size_t)size;
    }
    if (in.left == 0 || in.left > line->arriving_size - line->arriving.size)
        return LS_ARRIVAL_MALFORMED;
    ls_write(&line->arriving, in.at, in.left);
    if (line->arriving.size < line->arriving_size)
        return LS_ARRIVAL_NOTHING;

    inbox->whole = line->arriving;
    inbox->message = ls_buffer_bytes(&inbox->whole);
    line->arriving = (ls_buffer){0};
    line->arriving_size = 0;
    return LS_ARRIVAL_MESSAGE;
}

ls_arrival ls_line_receive(ls_line *line, uint32_t channel, ls_bytes sealed, ls_inbox *inbox)
{
    inbox->whole = (ls_buffer){0};
    inbox->message = sealed;
    if (channel >= LS_LINK_CHANNELS || sealed.size > LS_LINK_MAX_MESSAGE)
        return LS_ARRIVAL_MALFORMED;
    if (!line->encrypted)
        return channel == LS_LINK_CONTROL ? LS_ARRIVAL_MESSAGE : LS_ARRIVAL_MALFORMED;

    ls_opened opened = ls_cipher_open(&line->cipher, channel, sealed, inbox->plain);
    /* A network repeats and reorders only datagrams; on another channel that is someone's work. */
    if (opened == LS_OPENED_FORGED || (opened != LS_OPENED_NEWEST && channel != LS_LINK_FRAMES))
        return LS_ARRIVAL_TAMPERED;
    if (opened == LS_OPENED_REPEAT)
        return LS_ARRIVAL_NOTHING;

    inbox->message = (ls_bytes){inbox->plain, sealed.size - LS_SEAL_BYTES};
    if (channel == LS_LINK_BULK)
        return assemble(line, inbox);
    return opened == LS_OPENED_NEWEST ? LS_ARRIVAL_MESSAGE : LS_ARRIVAL_OVERTAKEN;
}
