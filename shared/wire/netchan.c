#include "wire/netchan.h"

#include "base/memory.h"
#include "wire/messages.h"

enum {
    /* A step of packing takes about 0.3 ms. So it has a sixth of the thread, 6 ms at a time. */
    PACKING_STEPS_PER_SECOND = 500,
    PACKING_BURST = 20,
    /* A body this small costs next to nothing, and does not wait behind those that do. */
    FREE_BYTES = 8 * 1024,
    LEAST_BYTES_TO_PACK = 256,
};

typedef struct ls_transfer {
    struct ls_transfer *next;
    ls_blob *blob;
    bool packed;
    ls_packer packer;
    /* The message that is being cut into pieces: the whole transfer, or the packer's latest. */
    ls_buffer head;
    ls_bytes body;
    size_t sent;
} ls_transfer;

static void drop_first_transfer(ls_netchan *netchan)
{
    ls_transfer *transfer = netchan->transfers;
    netchan->transfers = transfer->next;
    ls_packer_free(&transfer->packer);
    ls_blob_release(transfer->blob);
    ls_buffer_free(&transfer->head);
    free(transfer);
}

static void drop_unpacker(ls_netchan *netchan)
{
    if (netchan->unpacker)
        ls_unpacker_free(netchan->unpacker);
    free(netchan->unpacker);
    netchan->unpacker = NULL;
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
    drop_unpacker(netchan);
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

static ls_transfer *add_transfer(ls_netchan *netchan, ls_buffer *head, ls_bytes body)
{
    ls_transfer **last = &netchan->transfers;
    while (*last)
        last = &(*last)->next;
    ls_transfer *transfer = *last = ls_alloc(1, sizeof *transfer);
    transfer->packed = (netchan->features & LS_FEATURE_PACKED) &&
                       body.size >= LEAST_BYTES_TO_PACK && body.size <= LS_MAX_CONTENT_BYTES;
    if (transfer->packed) {
        /* Only a client may have some of what it is sent. */
        ls_packer_start(&transfer->packer, head, body, !netchan->transport->connect);
    } else {
        transfer->head = *head;
        transfer->body = body;
        *head = (ls_buffer){0};
    }
    return transfer;
}

void ls_netchan_post(ls_netchan *netchan, ls_buffer *head, ls_bytes body)
{
    add_transfer(netchan, head, body);
}

void ls_netchan_post_blob(ls_netchan *netchan, ls_buffer *head, ls_blob *body)
{
    add_transfer(netchan, head, body->bytes)->blob = ls_blob_retain(body);
}

size_t ls_netchan_transfers(const ls_netchan *netchan)
{
    size_t count = 0;
    for (const ls_transfer *transfer = netchan->transfers; transfer; transfer = transfer->next)
        count++;
    return count;
}

static bool has_pieces(const ls_transfer *transfer)
{
    return transfer->sent < transfer->head.size + transfer->body.size;
}

bool ls_netchan_is_sending(const ls_netchan *netchan)
{
    const ls_transfer *transfer = netchan->transfers;
    return transfer && (has_pieces(transfer) || transfer->packer.state != LS_PACKER_OFFERED);
}

static void drop_if_done(ls_netchan *netchan)
{
    const ls_transfer *transfer = netchan->transfers;
    if (!has_pieces(transfer) && (!transfer->packed || transfer->packer.state == LS_PACKER_DONE))
        drop_first_transfer(netchan);
}

static void send_piece(ls_netchan *netchan, uint64_t now_us)
{
    ls_transfer *transfer = netchan->transfers;
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer piece = ls_buffer_over(storage, sizeof storage);
    if (transfer->sent == 0)
        ls_write_varint(&piece, transfer->head.size + transfer->body.size);
    while (has_pieces(transfer) && piece.size < piece.capacity) {
        bool in_head = transfer->sent < transfer->head.size;
        ls_bytes part = in_head ? ls_buffer_bytes(&transfer->head) : transfer->body;
        size_t at = in_head ? transfer->sent : transfer->sent - transfer->head.size;
        size_t count = LS_MIN(part.size - at, piece.capacity - piece.size);
        ls_write(&piece, part.data + at, count);
        transfer->sent += count;
    }
    ls_netchan_send(netchan, LS_CHANNEL_BULK, ls_buffer_bytes(&piece));
    ls_pacer_count(&netchan->pacer, (uint32_t)piece.size, now_us);
    drop_if_done(netchan);
}

void ls_netchan_pump(ls_netchan *netchan, ls_rate *packing, uint64_t now_us)
{
    if (!netchan->transfers && netchan->pacer.timed == 0)
        return;
    const ls_transport *transport = netchan->transport;
    ls_pacer_update(&netchan->pacer,
                    transport->unacknowledged(transport->context, netchan->connection), now_us);
    while (ls_netchan_is_sending(netchan) && ls_pacer_allows(&netchan->pacer)) {
        ls_transfer *transfer = netchan->transfers;
        if (has_pieces(transfer)) {
            send_piece(netchan, now_us);
            continue;
        }
        if (transfer->packer.body.size > FREE_BYTES &&
            !ls_rate_take(packing, now_us, PACKING_STEPS_PER_SECOND, PACKING_BURST))
            return;
        ls_buffer_clear(&transfer->head);
        transfer->sent = 0;
        ls_packer_step(&transfer->packer, &transfer->head);
    }
}

static ls_arrival assemble(ls_netchan *netchan, ls_inbox *inbox)
{
    ls_reader in = ls_reader_of(inbox->message);
    netchan->bulk_received += in.left;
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

static ls_arrival give_if_whole(ls_netchan *netchan, ls_inbox *inbox)
{
    if (netchan->unpacker->missing > 0)
        return LS_ARRIVAL_NOTHING;
    ls_buffer_free(&inbox->whole);
    inbox->whole = netchan->unpacker->whole;
    inbox->message = ls_buffer_bytes(&inbox->whole);
    netchan->unpacker->whole = (ls_buffer){0};
    drop_unpacker(netchan);
    return LS_ARRIVAL_MESSAGE;
}

/* Takes a whole message of the bulk channel. */
static ls_arrival unpack(ls_netchan *netchan, ls_inbox *inbox)
{
    ls_reader in = ls_reader_of(inbox->message);
    uint8_t kind = ls_read_u8(&in);
    if (netchan->unpacker)
        return kind == LS_MESSAGE_BLOCK && ls_unpacker_take_block(netchan->unpacker, &in)
                   ? give_if_whole(netchan, inbox)
                   : LS_ARRIVAL_MALFORMED;
    if (kind != LS_MESSAGE_OFFER)
        return LS_ARRIVAL_MESSAGE;
    netchan->unpacker = ls_alloc(1, sizeof *netchan->unpacker);
    if (!ls_unpacker_take_offer(netchan->unpacker, &in, netchan->bulk_limit))
        return LS_ARRIVAL_MALFORMED;
    inbox->message = ls_unpacker_head(netchan->unpacker);
    return netchan->unpacker->hashes.size > 0 ? LS_ARRIVAL_OFFER : LS_ARRIVAL_NOTHING;
}

static ls_arrival take_want(ls_netchan *netchan, ls_bytes message)
{
    ls_reader in = ls_reader_of(message);
    ls_read_u8(&in);
    if (!netchan->transfers || !ls_packer_take_want(&netchan->transfers->packer, &in))
        return LS_ARRIVAL_MALFORMED;
    drop_if_done(netchan);
    return LS_ARRIVAL_NOTHING;
}

ls_arrival ls_netchan_receive(ls_netchan *netchan, const ls_message *message, ls_inbox *inbox)
{
    *inbox = (ls_inbox){message->bytes};
    if (message->channel == LS_CHANNEL_FRAMES) {
        netchan->missed = message->missed;
        return LS_ARRIVAL_MESSAGE;
    }
    if (message->channel == LS_CHANNEL_CONTROL)
        return message->bytes.data[0] == LS_MESSAGE_WANT ? take_want(netchan, message->bytes)
                                                         : LS_ARRIVAL_MESSAGE;
    ls_arrival arrival = assemble(netchan, inbox);
    bool packs = netchan->features & LS_FEATURE_PACKED;
    return arrival == LS_ARRIVAL_MESSAGE && packs ? unpack(netchan, inbox) : arrival;
}

ls_arrival ls_netchan_accept(ls_netchan *netchan, const ls_bytes *bases, size_t count,
                             ls_inbox *inbox)
{
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer want = ls_buffer_over(storage, sizeof storage);
    ls_unpacker_answer(netchan->unpacker, bases, count, &want);
    ls_netchan_send(netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&want));
    return give_if_whole(netchan, inbox);
}

ls_progress ls_netchan_progress(const ls_netchan *netchan)
{
    const ls_unpacker *unpacker = netchan->unpacker;
    if (!unpacker)
        return (ls_progress){0};
    /* A block that is on its way holds at least about as much as has come of it. */
    size_t missing = unpacker->missing - LS_MIN(netchan->arriving.size, unpacker->missing);
    return (ls_progress){unpacker->pages.size - missing, unpacker->pages.size};
}
