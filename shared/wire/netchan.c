#include "wire/netchan.h"

#include "base/memory.h"

/* Bulk shares a path with the frames, so it goes a little at a time, and stays well short of
 * filling the link's window, behind which control messages would wait. */
enum { PIECES_PER_PUMP = 16, MAX_UNACKNOWLEDGED_BYTES = 40 * 1024 };

typedef struct ls_transfer {
    struct ls_transfer *next;
    ls_buffer head;
    ls_bytes body;
    size_t sent;
} ls_transfer;

static void drop_first_transfer(ls_netchan *netchan)
{
    ls_transfer *transfer = netchan->transfers;
    netchan->transfers = transfer->next;
    ls_buffer_free(&transfer->head);
    free(transfer);
}

void ls_netchan_open(ls_netchan *netchan, const ls_transport *transport, uint32_t connection,
                     uint32_t features)
{
    *netchan = (ls_netchan){transport, connection, features};
}

void ls_netchan_forget(ls_netchan *netchan)
{
    while (netchan->transfers)
        drop_first_transfer(netchan);
    ls_buffer_free(&netchan->arriving);
    *netchan = (ls_netchan){0};
}

void ls_netchan_close(ls_netchan *netchan)
{
    if (ls_netchan_is_open(netchan))
        netchan->transport->disconnect(netchan->transport->context, netchan->connection);
    ls_netchan_forget(netchan);
}

void ls_netchan_send(ls_netchan *netchan, uint32_t channel, ls_bytes message)
{
    netchan->transport->send(netchan->transport->context, netchan->connection, channel, message);
}

void ls_netchan_post(ls_netchan *netchan, ls_buffer *head, ls_bytes body)
{
    ls_transfer **last = &netchan->transfers;
    while (*last)
        last = &(*last)->next;
    *last = ls_alloc(1, sizeof **last);
    **last = (ls_transfer){.head = *head, .body = body};
    *head = (ls_buffer){0};
}

size_t ls_netchan_transfers(const ls_netchan *netchan)
{
    size_t count = 0;
    for (const ls_transfer *transfer = netchan->transfers; transfer; transfer = transfer->next)
        count++;
    return count;
}

/* Gives true after the transfer's last piece. */
static bool cut_piece(ls_transfer *transfer, ls_buffer *piece)
{
    size_t size = transfer->head.size + transfer->body.size;
    if (transfer->sent == 0)
        ls_write_varint(piece, size);
    while (transfer->sent < size && piece->size < piece->capacity) {
        bool in_head = transfer->sent < transfer->head.size;
        ls_bytes part = in_head ? ls_buffer_bytes(&transfer->head) : transfer->body;
        size_t at = in_head ? transfer->sent : transfer->sent - transfer->head.size;
        size_t count = LS_MIN(part.size - at, piece->capacity - piece->size);
        ls_write(piece, part.data + at, count);
        transfer->sent += count;
    }
    return transfer->sent == size;
}

void ls_netchan_pump(ls_netchan *netchan)
{
    const ls_transport *transport = netchan->transport;
    for (int count = 0; netchan->transfers && count < PIECES_PER_PUMP; count++) {
        if (transport->unacknowledged(transport->context, netchan->connection) >
            MAX_UNACKNOWLEDGED_BYTES)
            return;
        uint8_t storage[LS_MAX_MESSAGE];
        ls_buffer piece = ls_buffer_over(storage, sizeof storage);
        if (cut_piece(netchan->transfers, &piece))
            drop_first_transfer(netchan);
        ls_netchan_send(netchan, LS_LINK_BULK, ls_buffer_bytes(&piece));
    }
}

static ls_arrival assemble(ls_netchan *netchan, ls_inbox *inbox)
{
    ls_reader in = ls_reader_of(inbox->message);
    if (netchan->arriving_size == 0) {
        uint64_t size = ls_read_varint(&in);
        if (size == 0 || size > netchan->bulk_limit)
            return LS_ARRIVAL_MALFORMED;
        netchan->arriving_size = (size_t)size;
    }
    if (in.left == 0 || in.left > netchan->arriving_size - netchan->arriving.size)
        return LS_ARRIVAL_MALFORMED;
    ls_write(&netchan->arriving, in.at, in.left);
    if (netchan->arriving.size < netchan->arriving_size)
        return LS_ARRIVAL_NOTHING;

    inbox->whole = netchan->arriving;
    inbox->message = ls_buffer_bytes(&inbox->whole);
    netchan->arriving = (ls_buffer){0};
    netchan->arriving_size = 0;
    return LS_ARRIVAL_MESSAGE;
}

ls_arrival ls_netchan_receive(ls_netchan *netchan, const ls_message *message, ls_inbox *inbox)
{
    *inbox = (ls_inbox){message->bytes};
    if (message->channel == LS_LINK_FRAMES)
        netchan->missed = message->missed;
    return message->channel == LS_LINK_BULK ? assemble(netchan, inbox) : LS_ARRIVAL_MESSAGE;
}
