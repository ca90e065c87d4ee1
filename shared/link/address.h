/* IPv4 addresses, which are all that ENet speaks. */
#pragma once

#include "base/error.h"

/* In the machine's byte order: 127.0.0.1 is 0x7f000001. */
typedef struct ls_address {
    uint32_t host;
    uint16_t port;
} ls_address;

#define LS_ADDRESS_LOOPBACK 0x7f000001u

/* Reads "HOST:PORT", or "HOST" with `default_port`. A host that is a name is looked up, which
 * blocks. */
bool ls_address_resolve(const char *text, uint16_t default_port, ls_address *address,
                        ls_error *error);

static inline bool ls_address_is_loopback(ls_address address)
{
    return address.host >> 24 == 127;
}

/* "127.0.0.1:7777", returned by value so that it can be used in place. */
typedef struct ls_address_name {
    char text[24];
} ls_address_name;

ls_address_name ls_address_text(ls_address address);
