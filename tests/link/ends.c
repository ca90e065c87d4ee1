#include "ends.h"

#include <enet/enet.h>

uint64_t now_us = 1000000;

static end ends[400];
static bool frozen[LS_COUNT(ends)];
static size_t end_count;
static ls_socket *raws[8];
static size_t raw_count;

static void on_connected(void *context, uint32_t connection, const ls_remote *remote, uint64_t now)
{
    (void)now;
    end *which = context;
    which->connects++;
    which->last_connection = connection;
    which->remote = *remote;
}

static void on_message(void *context, uint32_t connection, const ls_message *message, uint64_t now)
{
    (void)now;
    end *which = context;
    which->messages[message->channel]++;
    which->overtaken += message->overtaken;
    which->last_connection = connection;
    ls_write(&which->received[message->channel], message->bytes.data, message->bytes.size);
}

static void on_disconnected(void *context, uint32_t connection, const char *refusal, uint64_t now)
{
    (void)now;
    end *which = context;
    which->disconnects++;
    which->last_connection = connection;
    ls_error_set(&which->refusal, "%s", refusal ? refusal : "");
}

__attribute__((destructor)) static void close_all(void)
{
    for (size_t i = 0; i < end_count; i++) {
        stop(&ends[i]);
        for (int channel = 0; channel < LS_CHANNELS; channel++)
            ls_buffer_free(&ends[i].received[channel]);
    }
    for (size_t i = 0; i < raw_count; i++)
        raws[i]->close(raws[i]);
}

static end *add_end(ls_link *link, ls_identity identity, const ls_error *error)
{
    ck_assert_msg(link, "%s", error->text);
    ends[end_count] = (end){link, ls_link_transport(link), identity};
    return &ends[end_count++];
}

ls_address address_of(const char *text)
{
    ls_address address;
    ls_error error;
    ck_assert_msg(ls_address_resolve(text, 0, &address, &error), "%s", error.text);
    return address;
}

end *start_server_at(ls_address address, uint32_t capacity)
{
    ls_error error;
    ls_identity identity = ls_identity_of_secret((uint8_t[LS_KEY_BYTES]){8, 1});
    return add_end(ls_link_listen(address, capacity, &identity, &error), identity, &error);
}

end *start_server(uint32_t capacity)
{
    return start_server_at(address_of("127.0.0.1"), capacity);
}

end *start_client_to(ls_addresses server, const ls_impairment *impairment)
{
    ls_error error;
    end *client = add_end(ls_link_dial(&server, impairment, &error), ls_identity_random(), &error);
    client->transport.connect(client->link, &(ls_credentials){client->identity});
    ls_link_flush(client->link, now_us);
    return client;
}

end *start_client(const end *server, const ls_impairment *impairment)
{
    return start_client_to((ls_addresses){{ls_link_bound_address(server->link)}, 1}, impairment);
}

end *connect_client(end *server)
{
    end *client = start_client(server, NULL);
    run_for(30);
    ck_assert_uint_eq(client->connects, 1);
    return client;
}

void stop(end *which)
{
    ls_link_close(which->link);
    which->link = NULL;
}

void freeze(end *which)
{
    frozen[which - ends] = true;
}

void receive(end *which)
{
    ls_transport_events events = {on_connected, on_message, on_disconnected, which};
    enet_time_set(now_us / 1000);
    ls_link_receive(which->link, now_us, &events);
    ls_link_flush(which->link, now_us);
}

void run_for(uint32_t duration_ms)
{
    for (uint64_t until_us = now_us + duration_ms * 1000; now_us < until_us; now_us += 5000)
        for (size_t i = 0; i < end_count; i++)
            if (ends[i].link && !frozen[i])
                receive(&ends[i]);
}

void send_bytes(end *from, uint32_t connection, uint32_t channel, ls_bytes message)
{
    from->transport.send(from->link, connection, channel, message);
}

void send_text(end *from, uint32_t connection, uint32_t channel, const char *text)
{
    send_bytes(from, connection, channel, ls_bytes_of_text(text));
}

uint32_t unacknowledged(const end *from, uint32_t connection)
{
    return from->transport.unacknowledged(from->link, connection);
}

ls_link_totals totals(const end *which)
{
    return ls_link_totals_of(which->link);
}

ls_socket *open_raw(void)
{
    ls_error error;
    raws[raw_count] = ls_udp_open(address_of("127.0.0.1"), 8, &error);
    ck_assert_msg(raws[raw_count], "%s", error.text);
    return raws[raw_count++];
}

void send_raw(ls_socket *from, ls_address to, ls_bytes datagram)
{
    from->send(from, &(ls_udp_path){to}, datagram);
    from->flush(from, now_us);
}

static void keep(void *last, const ls_udp_path *path, ls_bytes datagram)
{
    (void)path;
    ls_buffer_clear(last);
    ls_write(last, datagram.data, datagram.size);
}

ls_bytes read_raw(ls_socket *socket)
{
    static uint8_t storage[LS_MAX_DATAGRAM + 1];
    ls_buffer last = ls_buffer_over(storage, sizeof storage);
    socket->receive(socket, now_us, UINT16_MAX, keep, &last);
    return ls_buffer_bytes(&last);
}
