/* IPv4 and IPv6 addresses. */
#pragma once

#include "base/error.h"

/* In the network's byte order. An IPv4 address is held as IPv6 maps it: ::ffff:127.0.0.1. */
typedef struct ls_ip {
    uint8_t bytes[16];
} ls_ip;

typedef struct ls_address {
    ls_ip host;
    uint16_t port;
    uint32_t scope; /* the interface, for a link-local address */
} ls_address;

static inline ls_ip ls_ipv4(uint8_t a, uint8_t b, uint8_t c, uint8_t d)
{
    return (ls_ip){{[10] = 0xff, 0xff, a, b, c, d}};
}

/* What a name stands for, best first. */
typedef struct ls_addresses {
    ls_address at[8];
    uint32_t count;
} ls_addresses;

/* Reads "HOST:PORT" or "[IPV6]:PORT"; with no port, `default_port`. A host that is a name is looked
 * up, which blocks. */
bool ls_addresses_resolve(const char *text, uint16_t default_port, ls_addresses *addresses,
                          ls_error *error);
/* The same, for one address to listen on. Of a name's, it takes IPv4 if it can: every client has
 * that. */
bool ls_address_resolve(const char *text, uint16_t default_port, ls_address *address,
                        ls_error *error);

bool ls_address_equal(const ls_address *a, const ls_address *b);
bool ls_address_is_ipv4(ls_address address);
bool ls_address_is_loopback(ls_address address);
/* 0.0.0.0 or [::]. */
bool ls_address_is_wildcard(ls_address address);
/* Where to reach a server of this machine that listens on `address`. */
ls_address ls_address_reachable(ls_address address);
/* What limits go by: an IPv4 address, or the /64 of an IPv6 one. 0 for loopback, which has none. */
uint64_t ls_address_source(ls_address address);

/* Returned by value, so that it can be used in place. */
typedef struct ls_address_name {
    char text[80];
} ls_address_name;

/* "127.0.0.1:7777" or "[::1]:7777". */
ls_address_name ls_address_text(ls_address address);
/* "127.0.0.1" or "::1". */
ls_address_name ls_address_host_text(ls_address address);
