/* The control messages by which a member of a fleet tells a client where else its match may be.
 * Only a client with LS_FEATURE_FOLLOW is sent them.
 *
 *   OTHERS   = varint count | place... | member...    whom to ask if this server is lost
 *   REDIRECT = place | member...                      who has the match; the session ends with it
 *   place    = string HOST:PORT | string WebSocket URL, or empty
 *
 * A reader is given what follows the kind. */
#pragma once

#include "wire/transport.h"

enum { LS_MESSAGE_OTHERS = 24, LS_MESSAGE_REDIRECT = 25 };

typedef struct ls_places {
    ls_place at[4];
    uint32_t count;
} ls_places;

/* Leaves out those that do not fit in a message. */
void ls_others_write(ls_buffer *out, const ls_places *others);
bool ls_others_read(ls_reader *in, ls_places *others);

void ls_redirect_write(ls_buffer *out, const ls_place *place);
bool ls_redirect_read(ls_reader *in, ls_place *place);
