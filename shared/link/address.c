#include "link/address.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "link/private.h"

bool ls_address_resolve(const char *text, uint16_t default_port, ls_address *address,
                        ls_error *error)
{
    char host[256];
    const char *colon = strchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : strlen(text);
    int64_t port = default_port;
    if (colon && strchr(colon + 1, ':'))
        return LS_FAIL(error, "'%s' looks like IPv6; use an IPv4 address or a name", text);
    if (length == 0 || length >= sizeof host ||
        (colon && !ls_parse_integer(colon + 1, 0, UINT16_MAX, &port)))
        return LS_FAIL(error, "'%s' is not an address; write HOST:PORT, with a port up to 65535",
                       text);
    memcpy(host, text, length);
    host[length] = '\0';

    ENetAddress found = {.port = (uint16_t)port};
    bool known = false;
    if (enet_initialize() == 0) {
        known = enet_address_set_host(&found, host) == 0;
        enet_deinitialize();
    }
    if (!known)
        return LS_FAIL(error, "cannot find an IPv4 address for '%s'; check the name", host);
    *address = ls_address_from_enet(found);
    return true;
}

ls_address_name ls_address_text(ls_address address)
{
    ls_address_name name;
    unsigned host = address.host;
    snprintf(name.text, sizeof name.text, "%u.%u.%u.%u:%u", host >> 24, host >> 16 & 255,
             host >> 8 & 255, host & 255, (unsigned)address.port);
    return name;
}
