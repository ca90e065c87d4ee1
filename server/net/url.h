/* The parts of an http or https URL. */
#pragma once

#include "base/error.h"

typedef struct ls_url {
    bool secure;
    uint16_t port;
    char host[256];      /* an IPv6 address without its brackets */
    char authority[272]; /* host and port as written, for the Host header */
    char login[256];     /* "USER:PASSWORD", decoded; or empty */
    char path[1024];     /* with its query; may be empty */
} ls_url;

/* The error does not repeat the URL, which may hold a secret. */
bool ls_url_parse(const char *text, ls_url *url, ls_error *error);
