/* Links on loopback and a clock of the test's own. Loopback delivers a datagram as it is sent. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"
#include "link/link.h"
#include "support/test.h"

/* Every test runs without batching and then with it. */
#define TEST_BOTH_WAYS(name) TEST_EACH(name, 2)

typedef struct end {
    ls_link *link;
    uint32_t connects, disconnects;
    uint32_t last_peer;
    uint32_t messages[LS_LINK_CHANNELS];
    ls_buffer received[LS_LINK_CHANNELS];
} end;

extern uint64_t now_ms;

/* The ends are closed when the test's process exits. */
end *start_server(bool batching, uint32_t capacity);
end *start_client(const end *server, const ls_impairment *impairment);
end *connect_client(end *server);
/* As if its machine had lost power. */
void freeze(end *which);

void receive(end *which);
/* Lets every end run each 5 ms. */
void run_for(uint32_t duration_ms);
bool send_text(end *from, uint32_t peer, uint32_t channel, const char *text);
