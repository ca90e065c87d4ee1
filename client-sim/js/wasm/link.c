/* A client's link/link.h over JavaScript's WebSocket, in place of the one over UDP. */
#include "link/link.h"

#include <sodium.h>

#include "base/memory.h"
#include "boundary.h"
#include "link/records.h"

enum {
    /* A TCP connection does not outlive a change of address, and nothing says that it has died. */
    SILENCE_US = 4000000,
    /* A page that was frozen this long has yet to be handed what came meanwhile. */
    FROZEN_US = 1000000,
    NOTHING = -1, /* from js_next */
};

/* Whether `server` is a URL or HOST:PORT. NULL goes back to the first. */
IMPORT(socket, aim) bool js_aim(const char *server);
IMPORT(socket, open) void js_open(void);
IMPORT(socket, send) void js_send(void *context, const void *data, size_t size);
/* Gives the size of the next message; NOTHING; or less than that once the socket is no good. */
IMPORT(socket, next) int32_t js_next(uint8_t *to, size_t capacity);
IMPORT(socket, close) void js_close(void);

struct ls_link {
    bool active;
    ls_records records;
    uint64_t now_us, heard_us;
};

static void end(ls_link *link)
{
    js_close();
    link->active = false;
    sodium_memzero(&link->records, sizeof link->records);
}

static void lose(ls_link *link, const char *refusal, const ls_transport_events *events)
{
    end(link);
    events->disconnected(events->context, LS_SERVER_CONNECTION, refusal, link->now_us);
}

static void take(ls_link *link, ls_bytes bytes, const ls_transport_events *events)
{
    ls_received record;
    link->heard_us = link->now_us;
    switch (ls_records_take(&link->records, bytes, &record)) {
    case LS_RECEIVED_NOTHING:
        break;
    case LS_RECEIVED_CONNECTED:
        events->connected(events->context, LS_SERVER_CONNECTION, &link->records.remote,
                          link->now_us);
        break;
    case LS_RECEIVED_MESSAGE:
        events->message(events->context, LS_SERVER_CONNECTION, &record.message, link->now_us);
        break;
    case LS_RECEIVED_REFUSED:
        lose(link, record.refusal.text, events);
        break;
    case LS_RECEIVED_MALFORMED:
        lose(link, NULL, events);
        break;
    }
}

void ls_link_receive(ls_link *link, uint64_t now_us, const ls_transport_events *events)
{
    if (now_us - link->now_us >= FROZEN_US)
        link->heard_us = now_us;
    link->now_us = now_us;
    uint8_t bytes[LS_MAX_RECORD];
    int32_t size = NOTHING;
    while (link->active && (size = js_next(bytes, sizeof bytes)) >= 0)
        take(link, (ls_bytes){bytes, (size_t)size}, events);
    if (link->active && (size != NOTHING || now_us - link->heard_us >= SILENCE_US))
        lose(link, NULL, events);
}

void ls_link_flush(ls_link *link, uint64_t now_us)
{
    (void)now_us;
    ls_records_acknowledge(&link->records);
}

static void transport_connect(void *context, const ls_credentials *credentials)
{
    ls_link *link = context;
    end(link);
    js_open();
    link->active = true;
    link->heard_us = link->now_us;
    ls_records_dial(&link->records, credentials, (ls_sink){js_send});
}

static void transport_send(void *context, uint32_t connection, uint32_t channel, ls_bytes message)
{
    (void)connection;
    ls_records_send(&((ls_link *)context)->records, channel, message);
}

static uint32_t transport_unacknowledged(void *context, uint32_t connection)
{
    (void)connection;
    return ls_records_unacknowledged(&((ls_link *)context)->records);
}

static void transport_disconnect(void *context, uint32_t connection)
{
    (void)connection;
    end(context);
}

static bool transport_aim(void *context, const ls_place *place)
{
    (void)context;
    return js_aim(!place ? NULL : place->websocket[0] ? place->websocket : place->address);
}

ls_transport ls_link_transport(ls_link *link)
{
    return (ls_transport){transport_connect,    transport_send, transport_unacknowledged,
                          transport_disconnect, link,           transport_aim};
}

/* Only the browser can look a name up, so it is the one to keep the address. */
bool ls_addresses_resolve(const char *text, uint16_t default_port, ls_addresses *addresses,
                          ls_error *error)
{
    (void)default_port, (void)addresses;
    return js_aim(text) ||
           LS_FAIL(error, "'%s' is not an address; write HOST:PORT, or a ws:// or wss:// URL",
                   text);
}

ls_link *ls_link_dial(const ls_addresses *server, const ls_impairment *impairment, ls_error *error)
{
    (void)server, (void)impairment, (void)error;
    return ls_alloc(1, sizeof(ls_link));
}

void ls_link_close(ls_link *link)
{
    if (link)
        end(link);
    free(link);
}
