#include "link/address.h"

#include <enet/enet.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "link/system.h"

enum { IPV4_AT = 12, MAX_HOST = 256 };

static const ls_ip ipv6_loopback = {{[15] = 1}};

static bool is_same_ip(ls_ip a, ls_ip b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

bool ls_address_equal(const ls_address *a, const ls_address *b)
{
    return a->port == b->port && is_same_ip(a->host, b->host) && a->scope == b->scope;
}

bool ls_address_is_ipv4(ls_address address)
{
    return memcmp(address.host.bytes, ls_ipv4(0, 0, 0, 0).bytes, IPV4_AT) == 0;
}

bool ls_address_is_loopback(ls_address address)
{
    return ls_address_is_ipv4(address) ? address.host.bytes[IPV4_AT] == 127
                                       : is_same_ip(address.host, ipv6_loopback);
}

bool ls_address_is_wildcard(ls_address address)
{
    return is_same_ip(address.host, ls_ipv4(0, 0, 0, 0)) || is_same_ip(address.host, (ls_ip){0});
}

ls_address ls_address_reachable(ls_address address)
{
    if (ls_address_is_wildcard(address))
        address.host = ls_address_is_ipv4(address) ? ls_ipv4(127, 0, 0, 1) : ipv6_loopback;
    return address;
}

uint64_t ls_address_source(ls_address address)
{
    if (ls_address_is_loopback(address))
        return 0;
    /* An IPv4 address keeps its 0:ffff in front, with which no IPv6 network starts. */
    uint64_t source;
    memcpy(&source, address.host.bytes + (ls_address_is_ipv4(address) ? 8 : 0), sizeof source);
    return LS_MAX(source, 1);
}

socklen_t ls_sockaddr_of(const ls_address *address, int family, ls_sockaddr *out)
{
    if (family == AF_INET) {
        out->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(address->port)};
        memcpy(&out->v4.sin_addr, address->host.bytes + IPV4_AT, sizeof out->v4.sin_addr);
        return sizeof out->v4;
    }
    out->v6 = (struct sockaddr_in6){
        .sin6_family = AF_INET6,
        .sin6_port = htons(address->port),
        .sin6_scope_id = address->scope,
    };
    memcpy(&out->v6.sin6_addr, address->host.bytes, sizeof out->v6.sin6_addr);
    return sizeof out->v6;
}

ls_address ls_address_of_sockaddr(const ls_sockaddr *from)
{
    if (from->any.sa_family == AF_INET) {
        ls_address address = {ls_ipv4(0, 0, 0, 0), ntohs(from->v4.sin_port)};
        memcpy(address.host.bytes + IPV4_AT, &from->v4.sin_addr, sizeof from->v4.sin_addr);
        return address;
    }
    ls_address address = {.port = ntohs(from->v6.sin6_port), .scope = from->v6.sin6_scope_id};
    memcpy(address.host.bytes, &from->v6.sin6_addr, sizeof address.host.bytes);
    return address;
}

/* Leaves `port` as it is if the text has none. */
static bool split(const char *text, char host[MAX_HOST], int64_t *port)
{
    bool bracketed = text[0] == '[';
    const char *start = text + bracketed, *end = start + strcspn(start, bracketed ? "]" : ":");
    if (end == start || end - start >= MAX_HOST || (bracketed && *end != ']'))
        return false;
    memcpy(host, start, (size_t)(end - start));
    host[end - start] = '\0';
    const char *rest = end + bracketed;
    return *rest == '\0' || (*rest == ':' && ls_parse_integer(rest + 1, 0, UINT16_MAX, port));
}

bool ls_addresses_resolve(const char *text, uint16_t default_port, ls_addresses *addresses,
                          ls_error *error)
{
    char host[MAX_HOST];
    int64_t port = default_port;
    if (!split(text, host, &port))
        return LS_FAIL(error,
                       "'%s' is not an address; write HOST:PORT or [IPV6]:PORT, with a port up to "
                       "65535",
                       text);
    if (enet_initialize() != 0)
        return LS_FAIL(error, "cannot start the system's networking");
    addresses->count = 0;
    struct addrinfo *found;
    if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &found) == 0) {
        for (const struct addrinfo *item = found;
             item && addresses->count < LS_COUNT(addresses->at); item = item->ai_next) {
            ls_sockaddr system = {0};
            memcpy(&system, item->ai_addr, LS_MIN(item->ai_addrlen, sizeof system));
            addresses->at[addresses->count] = ls_address_of_sockaddr(&system);
            addresses->at[addresses->count++].port = (uint16_t)port;
        }
        freeaddrinfo(found);
    }
    enet_deinitialize();
    return addresses->count > 0 ||
           LS_FAIL(error, "cannot find an address for '%s'; check the name", host);
}

bool ls_address_resolve(const char *text, uint16_t default_port, ls_address *address,
                        ls_error *error)
{
    ls_addresses all;
    if (!ls_addresses_resolve(text, default_port, &all, error))
        return false;
    *address = all.at[0];
    for (uint32_t i = 1; i < all.count && !ls_address_is_ipv4(*address); i++)
        if (ls_address_is_ipv4(all.at[i]))
            *address = all.at[i];
    return true;
}

ls_address_name ls_address_host_text(ls_address address)
{
    ls_address_name name = {""};
    ls_sockaddr system;
    socklen_t size =
        ls_sockaddr_of(&address, ls_address_is_ipv4(address) ? AF_INET : AF_INET6, &system);
    getnameinfo(&system.any, size, name.text, sizeof name.text, NULL, 0, NI_NUMERICHOST);
    return name;
}

ls_address_name ls_address_text(ls_address address)
{
    ls_address_name name;
    snprintf(name.text, sizeof name.text, ls_address_is_ipv4(address) ? "%.70s:%u" : "[%.70s]:%u",
             ls_address_host_text(address).text, (unsigned)address.port);
    return name;
}
