/* A game's content: immutable bytes, opened once and shared by the matches that use them.
 * References are counted without locks, so keep each content on one thread. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

/* Read-only. */
typedef struct ls_content {
    const ls_game *game;
    ls_bytes bytes;
    ls_digest digest;
    void *opened; /* what the game's `open_content` made of the bytes, or NULL */
    size_t references;
    bool borrowed; /* the bytes are not its own */
} ls_content;

/* Copies `bytes`, which may be empty, and gives the first reference, or NULL and the game's reason.
 * `game` must outlive the content. */
ls_content *ls_content_open(const ls_game *game, ls_bytes bytes, ls_error *error);
/* The same for bytes that outlive it, and whose digest is known. */
ls_content *ls_content_borrow(const ls_game *game, ls_bytes bytes, const ls_digest *digest,
                              ls_error *error);

ls_content *ls_content_retain(ls_content *content);
/* Accepts NULL. */
void ls_content_release(ls_content *content);
