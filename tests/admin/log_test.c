#include <signal.h>
#include <unistd.h>

#include "log/log.h"
#include "log/outlet.h"
#include "support/test.h"

static const char *line_in(ls_log_format format)
{
    static char line[512];
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ls_log_open(ends[1], format);
    ls_json_string(ls_log_fields(), "player", "a\"\n");
    ls_log(LS_LOG_WARNING, "desync", "%s did it", "a\n\033[2J\xff");
    ls_log_close();
    ssize_t size = read(ends[0], line, sizeof line - 1);
    ck_assert_int_gt(size, 0);
    line[size] = '\0';
    ck_assert_ptr_eq(strchr(line, '\n'), line + size - 1);
    ck_assert_ptr_null(strpbrk(line, "\033\xff"));
    return line;
}

TEST(an_event_is_one_safe_line_in_either_format)
{
    ck_assert_contains(line_in(LS_LOG_TEXT), "Z warning: a\\x0a\\x1b[2J\\xff did it\n");
    ck_assert_contains(line_in(LS_LOG_JSON),
                       "\"level\":\"warning\",\"event\":\"desync\",\"player\":\"a\\\"");
}

TEST(a_reader_that_stops_costs_lines_and_never_the_writers_time)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    signal(SIGPIPE, SIG_IGN);
    ls_log_open(ends[1], LS_LOG_TEXT);
    for (int i = 0; i < 3 * LS_OUTLET_MAX_WAITING_BYTES / 4000; i++)
        ls_log(LS_LOG_INFO, "filler", "%4000s", "");
    ck_assert_uint_gt(ls_log_dropped(), 0);
    close(ends[0]);
    ls_log_close();
}
