/* Connections, as the lobby and the client's session see them. A transport has already proved who
 * is at the other end, and seals what passes; whether it does so over UDP, in which protocol, or in
 * a test's made-up network is its own affair.
 *
 * A connection is a number below the transport's capacity. It is the core's from `connected` until
 * `disconnected`, or until the core ends it, and may then be given to someone else. */
#pragma once

#include "wire/cipher.h"

enum {
    LS_CHANNEL_FRAMES,  /* unreliable: a message may be lost or overtaken, but comes at most once */
    LS_CHANNEL_CONTROL, /* reliable and in order */
    LS_CHANNEL_BULK,    /* the same, in an order of its own */
    LS_CHANNELS,
};

enum {
    LS_MAX_MESSAGE = 1144,    /* on any channel */
    LS_SERVER_CONNECTION = 0, /* the only one that a client has */
};

/* What the two ends may agree on, beyond the messages that every client knows. */
enum {
    LS_FEATURE_PACKED = 1, /* transfers are compressed, and skip what the receiver has */
    LS_FEATURE_RESUME = 2, /* a client that has its state can come back without a snapshot */
    LS_FEATURE_PIECES =
        4, /* commands and large frames go as resend.h has it, so any match will do */
    LS_FEATURE_FOLLOW = 32, /* a client can go to another member of a fleet: see places.h */
    LS_ALL_FEATURES = 7 | LS_FEATURE_FOLLOW,
};

/* The other end of a new connection. */
typedef struct ls_remote {
    uint8_t key[LS_KEY_BYTES]; /* its public key, which it has proved */
    uint32_t features;         /* those that both ends have */
    uint64_t source; /* the same for all who share an address; 0 for one that needs no limit */
} ls_remote;

typedef struct ls_message {
    uint32_t channel;
    ls_bytes bytes; /* good until the handler returns; empty only on LS_CHANNEL_FRAMES */
    /* On LS_CHANNEL_FRAMES: */
    bool overtaken; /* a later one came first */
    uint8_t missed; /* the low bits of a count of those that have not come */
} ls_message;

/* What a core is told. The handlers may use the transport. */
typedef struct ls_transport_events {
    void (*connected)(void *context, uint32_t connection, const ls_remote *remote, uint64_t now_us);
    void (*message)(void *context, uint32_t connection, const ls_message *message, uint64_t now_us);
    /* `refusal` is for a client that never got `connected`: it says what is wrong with the server,
     * as far as one that has proved nothing can be believed. Otherwise it is NULL. */
    void (*disconnected)(void *context, uint32_t connection, const char *refusal, uint64_t now_us);
    void *context;
    /* May be NULL. A hint, which nothing has proved, that messages from these are about to come. */
    void (*prefetch)(void *context, const uint32_t *connections, uint32_t count);
} ls_transport_events;

/* Who a client is, and whom it will talk to. */
typedef struct ls_credentials {
    ls_identity identity;
    bool knows_server;
    uint8_t server_key[LS_KEY_BYTES];
} ls_credentials;

/* Where players reach a member of a fleet. */
typedef struct ls_place {
    char address[262];   /* HOST:PORT */
    char websocket[262]; /* a URL, or empty */
} ls_place;

/* What a core may do. None of these calls back into it. */
typedef struct ls_transport {
    /* A client's: gives up any connection, and tries for another until it is ended. */
    void (*connect)(void *context, const ls_credentials *credentials);
    void (*send)(void *context, uint32_t connection, uint32_t channel, ls_bytes message);
    /* Bytes of reliable messages that have not yet got through. Control waits behind bulk once
     * there are 64 KB, so stay under that. */
    uint32_t (*unacknowledged)(void *context, uint32_t connection);
    /* Ends it after the reliable messages already sent. No event of it follows. */
    void (*disconnect)(void *context, uint32_t connection);
    void *context;
    /* A client's, and may be NULL: its next tries go to that place or, for NULL, to where its first
     * went. False, with no change, if it cannot reach the place. */
    bool (*aim)(void *context, const ls_place *place);
} ls_transport;
