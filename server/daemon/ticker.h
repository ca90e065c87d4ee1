/* Moves messages between a link and a lobby, and ticks the lobby at its deadlines. These are
 * absolute, on a timerfd, so they do not drift.
 *
 * A quiet socket is waited on. A busy one is read at each tick and at least every 2 ms, in batches:
 * waking for each datagram would cost more than handling it. */
#pragma once

#include <uv.h>

#include "daemon/histogram.h"
#include "link/link.h"
#include "lobby/lobby.h"

/* Set the first four, and zero the rest. It must not move. */
typedef struct ls_ticker {
    ls_link *link;
    ls_lobby *lobby;
    ls_histogram *lateness, *duration;

    bool open;
    int timer_descriptor;
    uv_poll_t timer, socket;
    uint64_t now_us;   /* of the turn under way */
    uint64_t armed_us; /* when the timer goes off */
    uint64_t read_us;  /* when something last arrived */
    uint64_t ticked_us;
    uint64_t datagrams;
} ls_ticker;

uint64_t ls_now_us(void);

bool ls_ticker_open(ls_ticker *ticker, uv_loop_t *loop, ls_error *error);
/* Takes a turn soon. The first starts the ticker. */
void ls_ticker_wake(ls_ticker *ticker);
/* Sends what the rooms have said between two turns. */
void ls_ticker_flush(ls_ticker *ticker);
/* The ticker must last until the loop has run again. Does nothing to one that is not open. */
void ls_ticker_close(ls_ticker *ticker);
