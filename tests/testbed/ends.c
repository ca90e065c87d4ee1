/* Ties the lobby and each client's session to a real link, on the bed's network. */
#include <enet/enet.h>

#include "session/internal.h"
#include "testbed/internal.h"

static void set_enets_clock(const testbed *bed)
{
    if (bed->real_enet)
        enet_time_set(bed->now_us / 1000);
}

static void server_send(void *context, uint32_t connection, uint32_t channel, ls_bytes message)
{
    ls_link *link = ((testbed *)context)->link;
    ls_link_transport(link).send(link, connection, channel, message);
}

static uint32_t server_unacknowledged(void *context, uint32_t connection)
{
    testbed *bed = context;
    return bed->bulk_is_stuck ? LS_LINK_MAX_UNACKNOWLEDGED
                              : ls_link_transport(bed->link).unacknowledged(bed->link, connection);
}

static void server_disconnect(void *context, uint32_t connection)
{
    ls_link *link = ((testbed *)context)->link;
    ls_link_transport(link).disconnect(link, connection);
}

ls_transport bed_server_transport(testbed *bed)
{
    bed->link = ls_link_listen_on(bed_open_socket(bed, NULL), bed_reliable(bed, BED_CONNECTIONS),
                                  BED_CONNECTIONS, &bed->settings.identity);
    return (ls_transport){NULL, server_send, server_unacknowledged, server_disconnect, bed};
}

void bed_server_receive(testbed *bed)
{
    set_enets_clock(bed);
    ls_transport_events events = ls_lobby_events(bed->lobby);
    ls_link_receive(bed->link, bed->now_us, &events);
}

uint64_t bed_server_flush(testbed *bed)
{
    set_enets_clock(bed);
    ls_link_flush(bed->link, bed->now_us);
    return ls_link_due_us(bed->link);
}

void bed_forget_connections(testbed *bed)
{
    ls_link *link = bed->link;
    bed->link = NULL; /* first, since a dead server says no goodbyes */
    ls_link_close(link);
}

void bed_start_client(bed_client *client)
{
    ls_socket *socket = bed_open_socket(client->bed, client);
    ls_reliable *reliable = bed_reliable(client->bed, 1);
    if (client->speaks_protocol1) {
        client->old_link = bed_old_link_open(client, socket, reliable);
        client->transport = bed_old_link_transport(client->old_link);
    } else {
        client->link = ls_link_dial_on(
            socket, reliable, &(ls_addresses){{bed_machine_address(client->first_machine)}, 1});
        client->transport = ls_link_transport(client->link);
    }
    client->session = ls_client_session_create(&client->config, &client->transport);
}

void bed_restart_client(bed_client *client)
{
    if (client->session)
        ls_client_session_destroy(client->session);
    client->session = NULL;
    ls_link_close(client->link);
    bed_old_link_close(client->old_link);
    client->link = NULL;
    client->old_link = NULL;
    bed_change_address(client);
}

static void on_connected(void *context, uint32_t connection, const ls_remote *remote,
                         uint64_t now_us)
{
    bed_client *client = context;
    client->life_reached = client->life_heard;
    if (!client->mute)
        ls_client_session_events(client->session)
            .connected(client->session, connection, remote, now_us);
}

static void on_message(void *context, uint32_t connection, const ls_message *message,
                       uint64_t now_us)
{
    bed_client *client = context;
    if (!client->mute)
        ls_client_session_events(client->session)
            .message(client->session, connection, message, now_us);
}

static void on_disconnected(void *context, uint32_t connection, const char *refusal,
                            uint64_t now_us)
{
    bed_client *client = context;
    if (!client->mute)
        ls_client_session_events(client->session)
            .disconnected(client->session, connection, refusal, now_us);
}

void bed_update_client(bed_client *client)
{
    set_enets_clock(client->bed);
    uint64_t now_us = bed_client_now_us(client);
    ls_transport_events events = {on_connected, on_message, on_disconnected, client};
    if (client->link)
        ls_link_receive(client->link, now_us, &events);
    else
        bed_old_link_receive(client->old_link, now_us, &events);
    ls_client_session_update(client->session, (uint32_t[LS_MAX_INPUT_WORDS]){client->buttons},
                             now_us);
    if (client->link)
        ls_link_flush(client->link, now_us);
}

uint64_t bed_client_link_due_us(const bed_client *client)
{
    return client->link ? ls_link_due_us(client->link) : bed_old_link_due_us(client->old_link);
}

void bed_sever(bed_client *client)
{
    bed_change_address(client);
    if (!client->session || !ls_netchan_is_open(&client->session->netchan))
        return;
    /* Its link says goodbye, into the void. */
    ls_client_session *session = client->session;
    client->session = NULL;
    client->transport.connect(client->transport.context, &session->config.credentials);
    client->transport.disconnect(client->transport.context, LS_SERVER_CONNECTION);
    client->session = session;
    on_disconnected(client, LS_SERVER_CONNECTION, NULL, bed_client_now_us(client));
}

void bed_inject(bed_client *client, uint32_t channel, ls_bytes message)
{
    client->transport.send(client->transport.context, LS_SERVER_CONNECTION, channel, message);
}
