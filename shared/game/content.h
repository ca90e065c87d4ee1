/* A game's content: immutable bytes, opened once and shared by the matches that use them.
 * Any thread may retain and release it. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "base/hash.h"

/* A game's code that is unloaded once nothing needs it. */
typedef struct ls_game_code {
    const ls_game *game;
    void (*unload)(struct ls_game_code *code);
    atomic_size_t references;
    ls_digest digest; /* of its file; zero if that is not all of it */
} ls_game_code;

/* Both accept NULL. */
ls_game_code *ls_game_code_retain(ls_game_code *code);
void ls_game_code_release(ls_game_code *code);

/* Read-only, but that whoever opens it may give it a reference to `code`, and lower `rules`. */
typedef struct ls_content {
    const ls_game *game;
    ls_bytes bytes;
    ls_digest digest;
    void *opened;       /* what the game's `open_content` made of the bytes, or NULL */
    ls_game_code *code; /* that `game` is part of, or NULL */
    atomic_size_t references;
    uint32_t rules; /* the version that new matches play by; at first the game's newest */
    bool borrowed;  /* the bytes are not its own */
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
