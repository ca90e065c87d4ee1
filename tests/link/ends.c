#include "ends.h"

uint64_t now_ms = 1000;

static end ends[400];
static bool frozen[LS_COUNT(ends)];
static size_t end_count;

static void on_connected(void *context, uint32_t peer)
{
    end *which = context;
    which->connects++;
    which->last_peer = peer;
}

static void on_message(void *context, uint32_t peer, uint32_t channel, ls_bytes message)
{
    end *which = context;
    which->messages[channel]++;
    which->last_peer = peer;
    ls_write(&which->received[channel], message.data, message.size);
}

static void on_disconnected(void *context, uint32_t peer)
{
    end *which = context;
    which->disconnects++;
    which->last_peer = peer;
}

static void close_ends(void)
{
    for (size_t i = 0; i < end_count; i++) {
        ls_link_close(ends[i].link);
        for (int channel = 0; channel < LS_LINK_CHANNELS; channel++)
            ls_buffer_free(&ends[i].received[channel]);
    }
}

static end *add_end(ls_link *link, const ls_error *error)
{
    ck_assert_msg(link, "%s", error->text);
    if (end_count == 0)
        atexit(close_ends);
    ends[end_count].link = link;
    return &ends[end_count++];
}

end *start_server(bool batching, uint32_t capacity)
{
    ck_assert(!batching || ls_link_enable_batching());
    ls_error error;
    return add_end(ls_link_listen((ls_address){LS_ADDRESS_LOOPBACK, 0}, capacity, &error), &error);
}

end *start_client(const end *server, const ls_impairment *impairment)
{
    ls_error error;
    ls_address address = ls_link_bound_address(server->link);
    return add_end(ls_link_connect(address, impairment, now_ms, &error), &error);
}

end *connect_client(end *server)
{
    end *client = start_client(server, NULL);
    run_for(30);
    ck_assert_uint_eq(client->connects, 1);
    return client;
}

void freeze(end *which)
{
    frozen[which - ends] = true;
}

void receive(end *which)
{
    ls_link_events events = {on_connected, on_message, on_disconnected, which};
    ls_link_receive(which->link, now_ms, &events);
}

void run_for(uint32_t duration_ms)
{
    for (uint64_t until_ms = now_ms + duration_ms; now_ms < until_ms; now_ms += 5)
        for (size_t i = 0; i < end_count; i++)
            if (ends[i].link && !frozen[i])
                receive(&ends[i]);
}

bool send_text(end *from, uint32_t peer, uint32_t channel, const char *text)
{
    return ls_link_send(from->link, peer, channel, ls_bytes_of_text(text));
}
