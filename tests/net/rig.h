/* A loop whose clock can be put forward, plain TCP clients, and a scripted HTTP server. */
#pragma once

#include <uv.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "support/test.h"

uv_loop_t *test_loop(void);
void turn(void);
/* Runs the loop to its end, and checks that nothing is left open on it. */
void finish_loop(void);
/* Only this moves what uv_now says to the code under test, so that no deadline passes because the
 * machine is busy. Timers keep real time. */
void skip_ms(uint64_t duration_ms);

#define RUN_UNTIL(condition) \
    while (!(condition))     \
    turn()

typedef struct wire {
    int socket;
    bool ended;
    ls_buffer in;
} wire;

wire dial(uint16_t port);
/* False if the other end closed before it had taken all. */
bool say(wire *to, ls_bytes bytes);
/* Takes what has come, and gives how much there is. */
size_t hear(wire *from);
/* All that comes until the other end closes. */
const char *hear_out(wire *from);
void hang_up(wire *which);

typedef struct stub_call {
    wire wire;
    char method[8], path[128];
    const char *head, *body;
    bool handled;
} stub_call;

/* The handler answers with stub_reply or say, or leaves the client waiting. */
typedef void stub_handler(stub_call *call);

/* Listens on loopback, and is served by turn(). Gives the port. */
uint16_t stub_start(uint16_t port, stub_handler *handler);
void stub_reply(stub_call *call, int status, const char *body);
/* Hangs up on everyone. */
void stub_stop(void);
