/* XML files in a zip archive, read as a stream. Memory stays small whatever they unpack to. */
#pragma once

#include <zip.h>

#include "base/bytes.h"

enum { LS_MAX_UNPACKED_BYTES = 512 << 20 };

/* Names come without their namespace prefix. A handler stops the reading by giving false. */
typedef struct ls_xml_handlers {
    bool (*start)(void *context, const char *name, const char **attributes);
    bool (*end)(void *context, const char *name); /* or NULL */
    bool (*text)(void *context, ls_bytes text);   /* or NULL */
} ls_xml_handlers;

/* Refuses, before unpacking anything, an archive that would unpack to too much. `bytes` must
 * outlast the result, which zip_discard releases. */
zip_t *ls_zip_open(ls_bytes bytes, ls_error *error);

/* Fails with no text in `error` if a handler stopped it. */
bool ls_zip_read_xml(zip_t *zip, const char *name, const ls_xml_handlers *handlers, void *context,
                     ls_error *error);

/* "" if it is absent. */
const char *ls_xml_attribute(const char **attributes, const char *name);
