/* Keys and tokens in files that only their owner can read. These calls block, and no error of
 * theirs shows a secret.
 *
 * A key file is one line: "lockstep-key", the format's version, and a 32-byte seed in hex. */
#pragma once

#include "wire/ticket.h"

enum { LS_KEY_FILE_FORMAT = 1, LS_MAX_TOKEN_BYTES = 256 };

bool ls_key_file_read(const char *path, uint8_t seed[LS_TICKET_KEY_BYTES], ls_error *error);
/* The same, but first makes the file if there is none. */
bool ls_key_file_ensure(const char *path, uint8_t seed[LS_TICKET_KEY_BYTES], ls_error *error);

/* Reads a public key: 64 hex digits. */
bool ls_key_parse(const char *text, uint8_t key[LS_TICKET_KEY_BYTES], ls_error *error);

/* Adds the public keys in a file: one a line, where # starts a comment. */
bool ls_key_ring_read(ls_key_ring *ring, const char *path, ls_error *error);

typedef struct ls_token_text {
    char text[LS_MAX_TOKEN_BYTES + 1];
} ls_token_text;

/* Takes a token from the environment `variable`, which may be NULL, or else from the file. */
bool ls_token_read(const char *variable, const char *path, ls_token_text *token, ls_error *error);

/* Only a token's hash is kept. Zeroed, it matches nothing. */
typedef struct ls_token {
    uint8_t hash[32];
    bool set;
} ls_token;

/* Reads it as ls_token_read does. If there is none, `make` says whether to put a new one in the
 * file, or to leave the token unset. */
bool ls_token_load(ls_token *token, const char *variable, const char *path, bool make,
                   ls_error *error);
/* Its time tells nothing about the token. */
bool ls_token_matches(const ls_token *token, ls_bytes offered);
