/* Passes what a worker prints on to the log, line by line and at a limited rate. */
#pragma once

#include "base/bytes.h"
#include "base/rate.h"

/* Set `pid` and `room`, and zero the rest. */
typedef struct ls_worker_output {
    int pid;
    char room[32]; /* empty if the worker has had several */
    ls_rate rate;
    ls_buffer line;  /* so far */
    ls_buffer held;  /* the last line that was over the rate */
    uint64_t missed; /* the lines before it */
} ls_worker_output;

/* False once it is over the rate, when the caller should stop reading for a while. */
bool ls_worker_output_take(ls_worker_output *output, ls_bytes printed, uint64_t now_us);
/* Logs the last line, whatever the rate, since it may tell why the worker ended. Frees the rest. */
void ls_worker_output_end(ls_worker_output *output);
