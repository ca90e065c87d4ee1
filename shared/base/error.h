/* A failure that a user or a peer caused, in words: its place, its cause and the way out. */
#pragma once

#include <lockstep/game.h>

/* MinGW has C99's printf, but by that name GCC would check against Microsoft's. */
#if defined(__MINGW32__) && !defined(__clang__)
#define LS_PRINTF_DIALECT __gnu_printf__
#else
#define LS_PRINTF_DIALECT __printf__
#endif
#define LS_PRINTF(format_at) __attribute__((format(LS_PRINTF_DIALECT, format_at, (format_at) + 1)))

/* What the programs exit with. */
enum { LS_EXIT_OK = 0, LS_EXIT_FAILED = 1, LS_EXIT_USAGE = 2 };

typedef struct ls_error {
    char text[512];
} ls_error;

/* Replaces the text. The arguments may include `error->text`, to put a place before a cause. */
LS_PRINTF(2) void ls_error_set(ls_error *error, const char *format, ...);

/* The same, as an expression that is false: `return LS_FAIL(error, "...")`. */
#define LS_FAIL(...) ls_false((ls_error_set(__VA_ARGS__), 0))

static inline bool ls_false(int ignored)
{
    (void)ignored;
    return false;
}

/* Empties `error` and gives a sink that appends to it, for a game to explain itself. */
ls_sink ls_error_sink(ls_error *error);
