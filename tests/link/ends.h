/* Links on loopback and a clock of the test's own, to which ENet's is set. Loopback delivers a
 * datagram as it is sent. */
#pragma once

#include "base/memory.h"
#include "link/link.h"
#include "support/test.h"

typedef struct end {
    ls_link *link;
    ls_transport transport;
    ls_identity identity;
    uint32_t connects, disconnects;
    uint32_t last_connection;
    ls_remote remote;
    ls_error refusal;
    uint32_t messages[LS_CHANNELS], overtaken;
    ls_buffer received[LS_CHANNELS];
} end;

extern uint64_t now_us;

ls_address address_of(const char *text);

/* The ends are closed when the test's process exits. A server always has the same key. */
end *start_server_at(ls_address address, uint32_t capacity);
end *start_server(uint32_t capacity);
end *start_client_to(ls_addresses server, const ls_impairment *impairment);
end *start_client(const end *server, const ls_impairment *impairment);
end *connect_client(end *server);
void stop(end *which);
/* As if its machine had lost power. */
void freeze(end *which);

void receive(end *which);
/* Lets every end run each 5 ms. */
void run_for(uint32_t duration_ms);
void send_bytes(end *from, uint32_t connection, uint32_t channel, ls_bytes message);
void send_text(end *from, uint32_t connection, uint32_t channel, const char *text);
uint32_t unacknowledged(const end *from, uint32_t connection);
ls_link_totals totals(const end *which);

/* A bare socket on loopback. */
ls_socket *open_raw(void);
void send_raw(ls_socket *from, ls_address to, ls_bytes datagram);
/* The last datagram that waits, or none; good until the next call. */
ls_bytes read_raw(ls_socket *socket);
