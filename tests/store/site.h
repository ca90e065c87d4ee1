/* A loop, a data folder and a log to read, for the store's tests. */
#pragma once

#include <uv.h>

#include "store/content_store.h"
#include "support/test.h"

typedef struct ls_site {
    uv_loop_t loop;
    ls_folder folder;
    ls_content_store *contents;
    int log;
    ls_buffer text;
} ls_site;

void ls_site_open(ls_site *site);
/* The loop must have nothing left that is open. */
void ls_site_close(ls_site *site);

#define RUN_UNTIL(site, condition) \
    while (!(condition))           \
    uv_run(&(site)->loop, UV_RUN_ONCE)

/* These two give text that is good until either is called again. */
const char *ls_site_read(ls_site *site, const char *name);
const char *ls_site_log(ls_site *site);

bool ls_site_has(const ls_site *site, const char *name);
void ls_site_write(const ls_site *site, const char *name, ls_bytes contents);

/* Makes every file of this process refuse to grow past `size`, as on a full disk; 0 lifts that. */
void ls_limit_files(size_t size);

/* These append parts of a one-seat match's journal. Content that is not empty is named by hash. */
void ls_sample_opening(ls_buffer *out, const char *room, ls_bytes content);
void ls_sample_frame(ls_buffer *out, uint32_t number);

/* Appends the journal of a short match in `room`. */
void ls_sample_journal(ls_buffer *out, const char *room, uint32_t frames, bool ended);
