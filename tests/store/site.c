#include "site.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "log/log.h"
#include "replay/journal.h"

void ls_site_open(ls_site *site)
{
    ls_error error;
    *site = (ls_site){0};
    uv_loop_init(&site->loop);
    ck_assert_msg(ls_folder_open(&site->folder, ls_test_folder(), &error), "%s", error.text);
    site->contents = ls_content_store_open(&site->folder);
    site->log = open(ls_folder_file(&site->folder, "log").text, O_WRONLY | O_CREAT, 0600);
    ls_log_open(site->log, LS_LOG_JSON);
}

void ls_site_close(ls_site *site)
{
    uv_run(&site->loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&site->loop), 0);
    ls_log_close();
    close(site->log);
    ls_content_store_free(site->contents);
    ls_folder_close(&site->folder);
    ls_buffer_free(&site->text);
}

const char *ls_site_read(ls_site *site, const char *name)
{
    ls_error error;
    ls_buffer_clear(&site->text);
    bool read = ls_file_read(ls_folder_file(&site->folder, "%s", name).text, SIZE_MAX - 1,
                             &site->text, &error);
    ck_assert_msg(read, "%s", error.text);
    return ls_buffer_text(&site->text);
}

const char *ls_site_log(ls_site *site)
{
    ls_log_close();
    ls_log_open(site->log, LS_LOG_JSON);
    return ls_site_read(site, "log");
}

bool ls_site_has(const ls_site *site, const char *name)
{
    return access(ls_folder_file(&site->folder, "%s", name).text, F_OK) == 0;
}

void ls_site_write(const ls_site *site, const char *name, ls_bytes contents)
{
    ls_error error;
    ck_assert(
        ls_file_replace(ls_folder_file(&site->folder, "%s", name).text, contents, 0600, &error));
}

void ls_limit_files(size_t size)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = size ? size : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

void ls_sample_opening(ls_buffer *out, const char *room, ls_bytes content)
{
    ls_opening opening = {
        .header = {"sample", 1, 1, 30, 5, "field", ls_digest_of(content),
                   ls_digest_of((ls_bytes){0}), LS_DEFAULT_LIMITS},
        .content_by_hash = content.size > 0,
    };
    ls_text_copy(opening.room, sizeof opening.room, room);
    ls_journal_start(out, &opening);
}

void ls_sample_frame(ls_buffer *out, uint32_t number)
{
    uint8_t storage[LS_MAX_FRAME_BYTES];
    ls_buffer encoded = ls_buffer_over(storage, sizeof storage);
    ls_baseline baseline = {
        .number = number - 1, .seats = 1, LS_DEFAULT_LIMITS, .inputs = {number - 1}};
    ls_frame_write(&encoded, &baseline, &(ls_frame){number, 1, &number, &(bool){false}});
    ls_journal_frame(out, number, ls_buffer_bytes(&encoded));
}

void ls_sample_journal(ls_buffer *out, const char *room, uint32_t frames, bool ended)
{
    ls_sample_opening(out, room, (ls_bytes){0});
    for (uint32_t number = 1; number <= frames; number++)
        ls_sample_frame(out, number);
    ls_journal_checksum(out, frames, 0xabc);
    if (ended)
        ls_journal_end(out, ls_bytes_of_text("{\"winner\":0}"));
}
