#include "log/log.h"

#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "log/outlet.h"

static struct {
    ls_outlet *outlet;
    ls_log_format format;
    ls_buffer fields;
    uint64_t dropped;
} the_log;

static const char *const level_names[] = {"info", "warning", "error"};

void ls_log_open(int descriptor, ls_log_format format)
{
    the_log.outlet = ls_outlet_open(descriptor);
    the_log.format = format;
}

void ls_log_close(void)
{
    ls_outlet_close(the_log.outlet);
    the_log.outlet = NULL;
    ls_buffer_free(&the_log.fields);
}

ls_buffer *ls_log_fields(void)
{
    if (the_log.fields.size == 0)
        ls_json_object(&the_log.fields, NULL);
    return &the_log.fields;
}

uint64_t ls_log_dropped(void)
{
    return the_log.dropped;
}

typedef struct timestamp {
    char text[48];
} timestamp;

static timestamp time_now(void)
{
    struct timespec now;
    struct tm utc;
    timestamp stamp;
    clock_gettime(CLOCK_REALTIME, &now);
    size_t size = strftime(stamp.text, sizeof stamp.text, "%FT%T", gmtime_r(&now.tv_sec, &utc));
    snprintf(stamp.text + size, sizeof stamp.text - size, ".%03ldZ", now.tv_nsec / 1000000);
    return stamp;
}

static void write_json(ls_buffer *line, ls_log_level level, const char *event, ls_bytes message)
{
    ls_json_object(line, NULL);
    ls_json_string(line, "time", time_now().text);
    ls_json_string(line, "level", level_names[level]);
    ls_json_string(line, "event", event);
    if (the_log.fields.size > 1) {
        ls_write_u8(line, ',');
        ls_write(line, the_log.fields.data + 1, the_log.fields.size - 1);
    }
    ls_json_text(line, "message", message);
    ls_json_end_object(line);
}

static void write_text(ls_buffer *line, ls_log_level level, ls_bytes message)
{
    ls_print(line, "%s ", time_now().text);
    if (level != LS_LOG_INFO)
        ls_print(line, "%s: ", level_names[level]);
    ls_print_plain(line, message, false);
}

void ls_log(ls_log_level level, const char *event, const char *format, ...)
{
    ls_buffer message = {0}, line = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&message, format, args);
    va_end(args);

    if (the_log.format == LS_LOG_JSON)
        write_json(&line, level, event, ls_buffer_bytes(&message));
    else
        write_text(&line, level, ls_buffer_bytes(&message));
    ls_write_u8(&line, '\n');
    if (the_log.outlet && !ls_outlet_write(the_log.outlet, ls_buffer_bytes(&line)))
        the_log.dropped++;
    ls_buffer_free(&the_log.fields);
    ls_buffer_free(&message);
    ls_buffer_free(&line);
}
