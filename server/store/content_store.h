/* The content that journals name by its hash, stored once for all rooms: journal-content/HASH.
 *
 * A content stays for as long as someone holds it, or a journal in journals/ or set-aside/ names
 * it. Any thread may make any of these calls. */
#pragma once

#include "base/hash.h"
#include "store/folder.h"

typedef struct ls_content_store ls_content_store;

/* `folder` must outlive it. */
ls_content_store *ls_content_store_open(const ls_folder *folder);
/* Accepts NULL. */
void ls_content_store_free(ls_content_store *store);

ls_file_name ls_content_file_name(const ls_folder *folder, const ls_digest *digest);

/* Blocks until the content is on the disk, as it must be before a journal names it, and holds it
 * for the caller. Empty content needs no file. */
bool ls_content_store_put(ls_content_store *store, const ls_digest *digest, ls_bytes content,
                          ls_error *error);

/* These never wait for the disk. */
void ls_content_store_hold(ls_content_store *store, const ls_digest *digest);
void ls_content_store_release(ls_content_store *store, const ls_digest *digest);
/* Whether a content has lost its last holder since unused ones were last removed. */
bool ls_content_store_has_released(ls_content_store *store);

/* Blocks. */
void ls_content_store_remove_unused(ls_content_store *store);
