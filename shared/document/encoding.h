/* Bytes to text. An encoding is stated, never guessed: no detector gets short files right.
 *
 * Both decoders append UTF-8 to `text`, with no BOM and no NUL, its lines ended by line feeds.
 * They fail after reporting where the bytes stop being text. */
#pragma once

#include "document/faults.h"

/* Takes only UTF-8, with or without a BOM. */
bool ls_decode_utf8(const char *path, ls_bytes bytes, ls_buffer *text, ls_faults *faults);

/* Takes the encoding that a BOM states, or else `encoding`, or if that is NULL, UTF-8. In that last
 * case a file that is not UTF-8 is read as GB18030, with a warning. */
bool ls_decode_file(const char *path, ls_bytes bytes, const char *encoding, ls_buffer *text,
                    ls_faults *faults);

/* True for a name that ls_decode_file can take, such as "windows-1252". */
bool ls_encoding_is_known(const char *encoding);
