/* A designer's run of matches, in the sandbox or the window. Each starts from the progress of the
 * one before, on the content as it is by then. Faults and news go to stderr. */
#pragma once

#include "base/options.h"
#include "document/sources.h"
#include "game/match.h"

/* How often to look for edits while nothing else is going on. */
enum { LS_PLAYTEST_POLL_MS = 100 };

// clang-format off
#define LS_SAVE_OPTION(at) \
    {"save", "FILE", LS_OPTION_TEXT, (at), NULL, \
     "Start from the progress in this file, if it is there, and keep it up to date"}
// clang-format on

/* Set the first group, and zero the rest. */
typedef struct ls_playtest {
    const ls_game *game;
    const ls_words *content_paths;
    const char *world;
    uint32_t seats;
    uint64_t seed;
    const char *save_path; /* or NULL */
    bool has_guests;       /* whose clients may be an older release's */
    const char *options;   /* as a backend would order them, or NULL */

    ls_buffer progress;
    bool unsaved;
    ls_sources sources;
    ls_digest digest;  /* of the content in play */
    ls_buffer report;  /* the faults and warnings of the last reading */
    char problem[256]; /* why the last edit is not in play; "" if it is */
} ls_playtest;

/* Reads the save and the content, and gives the first match, at frame 0. If it is the content that
 * does not load, this has shown why, and `error` is empty. */
ls_match *ls_playtest_start(ls_playtest *playtest, ls_error *error);

/* Looks for edits. If they are sound and change the content, gives a match at frame 0 to take the
 * place of `running`, with its progress. Else NULL. `running` may be NULL. A game that keeps no
 * progress, or that has its state in globals, never gets a second match. */
ls_match *ls_playtest_next(ls_playtest *playtest, const ls_match *running);

/* Writes the progress of `running`, which may be NULL, to the save file, if there is one. The file
 * is replaced whole or not at all. */
bool ls_playtest_save(ls_playtest *playtest, const ls_match *running, ls_error *error);

void ls_playtest_free(ls_playtest *playtest);
