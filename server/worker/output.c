#include "worker/output.h"

#include <inttypes.h>

#include "log/log.h"

enum { LINES_PER_SECOND = 10, LINE_BURST = 100, MAX_LINE_BYTES = 1000 };

static void log_line(ls_worker_output *output, ls_buffer *line)
{
    ls_error missed = {""};
    if (output->missed > 0)
        ls_error_set(&missed, " (after %" PRIu64 " lines too many)", output->missed);
    ls_buffer *fields = ls_log_fields();
    if (output->room[0])
        ls_json_string(fields, "room", output->room);
    ls_json_integer(fields, "pid", output->pid);
    ls_json_text(fields, "text", ls_buffer_bytes(line));
    ls_json_integer(fields, "skipped", (int64_t)output->missed);
    ls_log(LS_LOG_INFO, "worker_output", "worker %d%s%s%s: %s", output->pid,
           output->room[0] ? " of room " : "", output->room, missed.text, ls_buffer_text(line));
    output->missed = 0;
    ls_buffer_clear(line);
}

static void hold_line(ls_worker_output *output)
{
    ls_buffer spare = output->held;
    output->missed += spare.size > 0;
    output->held = output->line;
    output->line = spare;
    ls_buffer_clear(&output->line);
}

bool ls_worker_output_take(ls_worker_output *output, ls_bytes printed, uint64_t now_us)
{
    for (size_t i = 0; i < printed.size; i++) {
        bool ends = printed.data[i] == '\n';
        if (!ends && output->line.size < MAX_LINE_BYTES)
            ls_write_u8(&output->line, printed.data[i]);
        if (!ends || output->line.size == 0)
            continue;
        hold_line(output);
        if (ls_rate_take(&output->rate, now_us, LINES_PER_SECOND, LINE_BURST))
            log_line(output, &output->held);
    }
    return output->held.size == 0 && output->line.size < MAX_LINE_BYTES;
}

void ls_worker_output_end(ls_worker_output *output)
{
    if (output->line.size > 0)
        hold_line(output);
    if (output->held.size > 0)
        log_line(output, &output->held);
    ls_buffer_free(&output->line);
    ls_buffer_free(&output->held);
}
