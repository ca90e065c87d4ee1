/* A server's TLS certificate with its private key. Each connection holds the one that it began
 * with, so a new one can be put in use at any time. */
#pragma once

#include "base/error.h"

/* The client chooses the group, and one of finite-field Diffie-Hellman would hold up the loop. */
#define LS_TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1:-GROUP-DH-ALL"

typedef struct ls_certificate ls_certificate;
struct gnutls_session_int;

/* Reads two PEM files, and checks that they belong together. It blocks. */
ls_certificate *ls_certificate_read(const char *chain_path, const char *key_path, ls_error *error);
/* Both take NULL. */
ls_certificate *ls_certificate_retain(ls_certificate *certificate);
void ls_certificate_release(ls_certificate *certificate);

/* Has a GnuTLS session present it in the handshake to come. */
void ls_certificate_present(const ls_certificate *certificate, struct gnutls_session_int *session);
