#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void ls_error_set(ls_error *error, const char *format, ...)
{
    ls_error fresh;
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    va_end(args);
    *error = fresh;
}

static void append(void *context, const void *data, size_t size)
{
    ls_error *error = context;
    size_t used = strlen(error->text);
    size = LS_MIN(size, sizeof error->text - 1 - used);
    if (size > 0)
        memcpy(error->text + used, data, size);
    error->text[used + size] = '\0';
}

ls_sink ls_error_sink(ls_error *error)
{
    error->text[0] = '\0';
    return (ls_sink){append, error};
}
