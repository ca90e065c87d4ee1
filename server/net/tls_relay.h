/* Turns a TLS connection into a plain one, on the caller's loop.
 *
 * libmicrohttpd has this for the connections that it upgrades, but 0.9.75 moves them four bytes at
 * a time, each in a TLS record of its own, and does not pass on a close. */
#pragma once

#include <uv.h>

#include "net/certificate.h"

/* Takes over an accepted socket, and gives a plain one in its place, or -1. The relay ends by
 * itself, within two seconds of that one being closed or shut down. Retains the certificate. */
int ls_tls_relay_start(uv_loop_t *loop, int descriptor, ls_certificate *certificate);
