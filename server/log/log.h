/* The daemon's log: one line an event, as text or as JSON. It belongs to the loop's thread, and
 * never waits for its reader. Any bytes are safe in a message or a field.
 *
 *     ls_json_string(ls_log_fields(), "room", id);
 *     ls_log(LS_LOG_INFO, "room_started", "room %s started", id);
 *
 * A JSON line has `time`, `level`, `event`, the fields and `message`. A text line has only the
 * time, the level and the message, so the message must say it all. */
#pragma once

#include "base/json.h"

typedef enum ls_log_format { LS_LOG_TEXT, LS_LOG_JSON } ls_log_format;
typedef enum ls_log_level { LS_LOG_INFO, LS_LOG_WARNING, LS_LOG_ERROR } ls_log_level;

/* Events are discarded while the log is not open. */
void ls_log_open(int descriptor, ls_log_format format);
void ls_log_close(void);

/* The next event's open JSON object, to add members to. */
ls_buffer *ls_log_fields(void);

LS_PRINTF(3) void ls_log(ls_log_level level, const char *event, const char *format, ...);

/* How many lines were lost because the reader fell too far behind. */
uint64_t ls_log_dropped(void);
