/* The bots' own record of one room, so that a desync can be studied whatever the server keeps.
 *
 * Each frame, and its checksum, is from the first honest bot to run it. If every bot skips some
 * frames by loading a snapshot, the record ends there. */
#pragma once

#include "bot/bot.h"

typedef struct ls_tape ls_tape;

/* Of the match that `bot` is in. */
ls_tape *ls_tape_new(const ls_bot *bot);
void ls_tape_free(ls_tape *tape);

void ls_tape_frame(ls_tape *tape, const ls_bot *bot, const ls_frame *frame);
/* The referee has repaired `bot`, which had run up to `frame`. */
void ls_tape_desync(ls_tape *tape, const ls_bot *bot, uint32_t frame);
bool ls_tape_has_desync(const ls_tape *tape);

/* "desync-ROOM". */
const char *ls_tape_name(const ls_tape *tape);
/* Writes the replay, NAME.lsr, and the report, NAME.jsonl, in the working folder. */
bool ls_tape_keep(const ls_tape *tape, ls_error *error);
