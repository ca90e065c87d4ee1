/* Stands in for ENet, which reads the wall clock and so would make no two runs alike. It writes the
 * same datagrams, and resends by the same rule. */
#include <string.h>

#include "base/memory.h"
#include "link/enet_wire.h"
#include "testbed/internal.h"

enum { FIRST_TIMEOUT_US = 500000, LEAST_MARGIN_US = 20000 };

typedef struct item {
    struct item *next;
    uint32_t connection;
    uint8_t channel;
    uint16_t number;
    uint64_t due_us, timeout_us;
    size_t size;
    uint8_t bytes[];
} item;

typedef struct stream {
    uint16_t sent[LS_CHANNELS], received[LS_CHANNELS];
    uint32_t unacknowledged;
    int64_t round_trip_us, variance_us;
} stream;

typedef struct model {
    ls_reliable reliable;
    const testbed *bed;
    item *outgoing, *waiting, *ready, *given;
    stream streams[];
} model;

static model *model_of(const ls_reliable *reliable)
{
    return LS_OWNER(reliable, model, reliable);
}

static void append(item **list, item *last)
{
    while (*list)
        list = &(*list)->next;
    last->next = NULL;
    *list = last;
}

static item *make_item(uint32_t connection, uint8_t channel, uint16_t number, ls_bytes bytes)
{
    item *made = ls_alloc(1, sizeof *made + bytes.size);
    *made = (item){NULL, connection, channel, number, .size = bytes.size};
    memcpy(made->bytes, bytes.data, bytes.size);
    return made;
}

static item *take_out(item **list, uint32_t connection, uint8_t channel, uint16_t number)
{
    for (item *at; (at = *list); list = &at->next) {
        if (at->connection == connection && at->channel == channel && at->number == number) {
            *list = at->next;
            return at;
        }
    }
    return NULL;
}

static void forget(item **list, uint32_t connection)
{
    for (item *at; (at = *list);) {
        if (at->connection == connection) {
            *list = at->next;
            free(at);
        } else {
            list = &at->next;
        }
    }
}

static void emit(model *self, uint32_t connection, const void *command, size_t size, ls_bytes rest)
{
    uint8_t storage[LS_MAX_DATAGRAM];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_enet_write_header(&out, (ls_enet_header){0, true, self->bed->now_us / 1000});
    ls_write(&out, command, size);
    ls_write(&out, rest.data, rest.size);
    self->reliable.transmit(self->reliable.context, connection, ls_buffer_bytes(&out));
}

static void transmit(model *self, item *message)
{
    ENetProtocolSendReliable command = {
        {ENET_PROTOCOL_COMMAND_SEND_RELIABLE | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE,
         message->channel, htons(message->number)},
        htons(message->size)};
    emit(self, message->connection, &command, sizeof command,
         (ls_bytes){message->bytes, message->size});
    message->due_us = self->bed->now_us + message->timeout_us;
}

static bool model_open(ls_reliable *reliable, uint32_t connection, uint32_t max_datagram)
{
    (void)max_datagram;
    model_of(reliable)->streams[connection] = (stream){0};
    return true;
}

static void model_close(ls_reliable *reliable, uint32_t connection)
{
    model *self = model_of(reliable);
    forget(&self->outgoing, connection);
    forget(&self->waiting, connection);
    forget(&self->ready, connection);
}

static void model_send(ls_reliable *reliable, uint32_t connection, uint32_t channel, ls_bytes bytes)
{
    model *self = model_of(reliable);
    stream *to = &self->streams[connection];
    item *message = make_item(connection, channel, ++to->sent[channel], bytes);
    message->timeout_us = to->round_trip_us == 0
                              ? FIRST_TIMEOUT_US
                              : to->round_trip_us + LS_MAX(4 * to->variance_us, LEAST_MARGIN_US);
    to->unacknowledged += bytes.size;
    append(&self->outgoing, message);
    transmit(self, message);
    reliable->due_us = 0;
}

static uint32_t model_unacknowledged(const ls_reliable *reliable, uint32_t connection)
{
    return model_of(reliable)->streams[connection].unacknowledged;
}

static void take_acknowledgement(model *self, uint32_t connection,
                                 const ENetProtocolAcknowledge *command)
{
    stream *from = &self->streams[connection];
    int64_t sample_us =
        1000 * LS_MAX((uint16_t)(self->bed->now_us / 1000 - ntohs(command->receivedSentTime)), 1);
    int64_t change_us = sample_us - from->round_trip_us;
    bool first = from->round_trip_us == 0;
    from->variance_us += first ? sample_us / 2 : (llabs(change_us) - from->variance_us) / 4;
    from->round_trip_us += first ? change_us : change_us / 8;

    item *done = take_out(&self->outgoing, connection, command->header.channelID,
                          ntohs(command->receivedReliableSequenceNumber));
    from->unacknowledged -= done ? done->size : 0;
    free(done);
}

static void take_message(model *self, uint32_t connection, uint16_t time,
                         const ls_enet_command *command)
{
    ENetProtocolCommandHeader header = command->fields.header;
    ENetProtocolAcknowledge answer = {{ENET_PROTOCOL_COMMAND_ACKNOWLEDGE, header.channelID},
                                      header.reliableSequenceNumber,
                                      htons(time)};
    emit(self, connection, &answer, sizeof answer, (ls_bytes){0});

    uint16_t *received = &self->streams[connection].received[header.channelID];
    uint16_t number = ntohs(header.reliableSequenceNumber);
    if ((int16_t)(number - *received) <= 0)
        return;
    free(take_out(&self->waiting, connection, header.channelID, number));
    append(&self->waiting, make_item(connection, header.channelID, number, command->payload));
    for (item *next; (next = take_out(&self->waiting, connection, header.channelID, *received + 1));
         ++*received)
        append(&self->ready, next);
}

static bool model_take(ls_reliable *reliable, uint32_t connection, ls_bytes datagram)
{
    ls_reader in = ls_reader_of(datagram);
    ls_enet_header header = ls_enet_read_header(&in);
    for (ls_enet_command command; ls_enet_read_command(&in, &command);) {
        uint8_t channel = command.fields.header.channelID;
        if (command.kind == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE)
            take_acknowledgement(model_of(reliable), connection, &command.fields.acknowledge);
        else if (command.kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE && command.payload.size > 0 &&
                 (channel == LS_CHANNEL_CONTROL || channel == LS_CHANNEL_BULK))
            take_message(model_of(reliable), connection, header.time, &command);
    }
    reliable->due_us = 0;
    return !in.failed;
}

/* The time that it is given may be a client's, so it goes by the bed's, and asks to run often. */
static void model_run(ls_reliable *reliable, uint64_t now_us)
{
    model *self = model_of(reliable);
    if (now_us < reliable->due_us)
        return;
    for (item *message = self->outgoing; message; message = message->next) {
        if (message->due_us <= self->bed->now_us) {
            message->timeout_us *= 2;
            transmit(self, message);
        }
    }
    reliable->due_us = self->outgoing || self->ready ? now_us + 10000 : UINT64_MAX;
}

static bool model_next(ls_reliable *reliable, ls_delivery *delivery)
{
    model *self = model_of(reliable);
    free(self->given);
    item *next = self->given = self->ready;
    if (!next)
        return false;
    self->ready = next->next;
    *delivery = (ls_delivery){next->connection, next->channel, {next->bytes, next->size}};
    return true;
}

static void model_destroy(ls_reliable *reliable)
{
    free(model_of(reliable)->given);
    free(model_of(reliable));
}

ls_reliable *bed_reliable(const testbed *bed, uint32_t capacity)
{
    if (bed->real_enet)
        return ls_tunnel_open(capacity, 512, &(ls_error){0});
    model *self = ls_alloc(1, sizeof *self + capacity * sizeof(stream));
    self->reliable = (ls_reliable){model_open,           model_close,   model_send,
                                   model_unacknowledged, model_take,    model_run,
                                   model_next,           model_destroy, UINT64_MAX};
    self->bed = bed;
    return &self->reliable;
}
