#include "link/records.h"

#include <assert.h>
#include <sodium.h>
#include <string.h>

enum {
    ACKNOWLEDGEMENT = 128,
    /* Datagrams have 0, so that no one between can pass one off as the other. */
    NONCE_PREFIX = 1,
};

static void write_record(const ls_records *records, const ls_buffer *record)
{
    records->carrier.write(records->carrier.context, record->data, record->size);
}

void ls_records_dial(ls_records *records, const ls_credentials *credentials, ls_sink carrier)
{
    *records = (ls_records){carrier, LS_RECORDS_ANSWER, *credentials};
    uint8_t storage[LS_MAX_RECORD];
    ls_buffer greeting = ls_buffer_over(storage, sizeof storage);
    ls_handshake_greet(&records->noise, &credentials->identity, &greeting);
    write_record(records, &greeting);
}

void ls_records_accept(ls_records *records, const ls_identity *identity, ls_sink carrier)
{
    *records = (ls_records){carrier, LS_RECORDS_GREETING, {*identity}};
}

static ls_received_kind establish(ls_records *records)
{
    records->keys = ls_noise_split(&records->noise);
    memcpy(records->remote.key, records->noise.remote_key, LS_KEY_BYTES);
    sodium_memzero(&records->noise, sizeof records->noise);
    sodium_memzero(&records->credentials, sizeof records->credentials);
    records->stage = LS_RECORDS_OPEN;
    return LS_RECEIVED_CONNECTED;
}

static ls_received_kind take_greeting(ls_records *records, ls_bytes greeting)
{
    ls_terms terms = {0}; /* the carrier tells sessions apart, and says when one is lost */
    uint8_t storage[LS_MAX_RECORD];
    ls_buffer answer = ls_buffer_over(storage, sizeof storage);
    if (!ls_handshake_answer(&records->noise, &records->credentials.identity, greeting, &terms,
                             &answer))
        return LS_RECEIVED_MALFORMED;
    write_record(records, &answer);
    records->remote.features = terms.features;
    records->stage = LS_RECORDS_PROOF;
    return terms.protocol == 0 ? LS_RECEIVED_REFUSED : LS_RECEIVED_NOTHING;
}

static ls_received_kind take_answer(ls_records *records, ls_bytes answer, ls_error *refusal)
{
    ls_terms terms;
    uint8_t storage[LS_MAX_RECORD];
    ls_buffer proof = ls_buffer_over(storage, sizeof storage);
    if (!ls_handshake_hear_answer(&records->noise, answer, &terms))
        return LS_RECEIVED_MALFORMED;
    if (!ls_handshake_prove(&records->noise, &records->credentials, &terms, &proof, refusal))
        return LS_RECEIVED_REFUSED;
    write_record(records, &proof);
    records->remote.features = terms.features;
    return establish(records);
}

static ls_received_kind take_acknowledgement(ls_records *records, ls_reader *in)
{
    uint32_t more = ls_read_u32(in) - records->through;
    if (!ls_reader_done(in) || more == 0 || more > ls_records_unacknowledged(records))
        return LS_RECEIVED_MALFORMED;
    records->through += more;
    return LS_RECEIVED_NOTHING;
}

static ls_received_kind take_sealed(ls_records *records, ls_bytes sealed, ls_received *record)
{
    ls_buffer plain = ls_buffer_over(record->storage, sizeof record->storage);
    if (!ls_unseal(records->keys.cipher, records->keys.receive,
                   (ls_nonce){NONCE_PREFIX, records->unsealed++}, (ls_bytes){0}, sealed, &plain))
        return LS_RECEIVED_MALFORMED;
    ls_reader in = ls_reader_of(ls_buffer_bytes(&plain));
    uint8_t channel = ls_read_u8(&in);
    if (channel == ACKNOWLEDGEMENT)
        return take_acknowledgement(records, &in);
    bool reliable = channel != LS_CHANNEL_FRAMES;
    if (in.failed || channel >= LS_CHANNELS || (reliable && in.left == 0))
        return LS_RECEIVED_MALFORMED;
    if (reliable)
        records->received += (uint32_t)in.left;
    record->message = (ls_message){channel, {in.at, in.left}};
    return LS_RECEIVED_MESSAGE;
}

ls_received_kind ls_records_take(ls_records *records, ls_bytes bytes, ls_received *record)
{
    switch (records->stage) {
    case LS_RECORDS_GREETING:
        return take_greeting(records, bytes);
    case LS_RECORDS_ANSWER:
        return take_answer(records, bytes, &record->refusal);
    case LS_RECORDS_PROOF:
        return ls_handshake_hear_proof(&records->noise, bytes) ? establish(records)
                                                               : LS_RECEIVED_MALFORMED;
    default:
        return take_sealed(records, bytes, record);
    }
}

static void send_sealed(ls_records *records, uint8_t kind, ls_bytes body)
{
    assert(records->stage == LS_RECORDS_OPEN && body.size <= LS_MAX_MESSAGE);
    uint8_t plain_storage[1 + LS_MAX_MESSAGE], storage[LS_MAX_RECORD];
    ls_buffer plain = ls_buffer_over(plain_storage, sizeof plain_storage);
    ls_buffer sealed = ls_buffer_over(storage, sizeof storage);
    ls_write_u8(&plain, kind);
    ls_write(&plain, body.data, body.size);
    ls_seal(records->keys.cipher, records->keys.send, (ls_nonce){NONCE_PREFIX, records->sealed++},
            (ls_bytes){0}, ls_buffer_bytes(&plain), &sealed);
    write_record(records, &sealed);
}

void ls_records_send(ls_records *records, uint32_t channel, ls_bytes message)
{
    if (channel != LS_CHANNEL_FRAMES)
        records->sent += (uint32_t)message.size;
    send_sealed(records, (uint8_t)channel, message);
}

void ls_records_acknowledge(ls_records *records)
{
    if (records->acknowledged == records->received)
        return;
    records->acknowledged = records->received;
    uint8_t count[4];
    ls_store_u32(count, records->received);
    send_sealed(records, ACKNOWLEDGEMENT, (ls_bytes){count, sizeof count});
}
