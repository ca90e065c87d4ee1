/* The bots' own record of one room, so that a desync can be studied whatever the server keeps.
 *
 * Each frame, and its checksum, is from the first honest bot to run it. If every bot skips some
 * frames by loading a snapshot, the record ends there. */
#pragma once

#include "bot/bot.h"

typedef struct ls_bot_recorder ls_bot_recorder;

/* Of the match that `bot` is in. */
ls_bot_recorder *ls_bot_recorder_new(const ls_bot *bot);
void ls_bot_recorder_free(ls_bot_recorder *recorder);

void ls_bot_recorder_frame(ls_bot_recorder *recorder, const ls_bot *bot, const ls_frame *frame);
/* The referee has repaired `bot`, which had run up to `frame`. */
void ls_bot_recorder_desync(ls_bot_recorder *recorder, const ls_bot *bot, uint32_t frame);
bool ls_bot_recorder_has_desync(const ls_bot_recorder *recorder);

/* "desync-ROOM". */
const char *ls_bot_recorder_name(const ls_bot_recorder *recorder);
/* Writes the replay, NAME.lsr, and the report, NAME.jsonl, in the working folder. */
bool ls_bot_recorder_write(const ls_bot_recorder *recorder, ls_error *error);
