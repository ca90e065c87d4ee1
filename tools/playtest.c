#include "playtest.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "games.h"

static ls_match *create_match(ls_playtest *playtest, ls_content *content, ls_error *error)
{
    ls_bytes progress = ls_buffer_bytes(&playtest->progress);
    ls_header header = ls_match_header_for(content, progress);
    header.seats = playtest->seats;
    header.seed = playtest->seed;
    header.options = ls_bytes_of_text(playtest->options ? playtest->options : "");
    ls_text_copy(header.world, sizeof header.world, playtest->world);
    ls_match *match = ls_match_create(content, &header, progress, error);
    if (match)
        playtest->digest = content->digest;
    return match;
}

static ls_content *read_content(ls_playtest *playtest)
{
    ls_content_request request = {playtest->content_paths, !playtest->has_guests, playtest->world,
                                  &playtest->sources};
    return ls_game_content(playtest->game, &request, &playtest->report);
}

static bool read_save(ls_playtest *playtest, ls_error *error)
{
    const char *path = playtest->save_path;
    if (path && !playtest->game->persist)
        return LS_FAIL(error, "--save: the game '%s' keeps no progress; leave the option out",
                       playtest->game->name);
    if (!path || (access(path, F_OK) != 0 && errno == ENOENT))
        return true;
    return ls_file_read(path, LS_MAX_PROGRESS_BYTES, &playtest->progress, error);
}

ls_match *ls_playtest_start(ls_playtest *playtest, ls_error *error)
{
    if (!read_save(playtest, error))
        return NULL;
    error->text[0] = '\0';
    ls_content *content = read_content(playtest);
    fputs(ls_buffer_text(&playtest->report), stderr);
    ls_match *match = content ? create_match(playtest, content, error) : NULL;
    if (content && !match && playtest->progress.size > 0)
        ls_error_set(error, "%s (with the save %s)", error->text, playtest->save_path);
    ls_content_release(content);
    return match;
}

static void take_progress(ls_playtest *playtest, const ls_match *running)
{
    ls_buffer now = {0};
    if (running && ls_match_persist(running, &now) &&
        !ls_bytes_equal(ls_buffer_bytes(&now), ls_buffer_bytes(&playtest->progress))) {
        ls_buffer_clear(&playtest->progress);
        ls_write(&playtest->progress, now.data, now.size);
        playtest->unsaved = true;
    }
    ls_buffer_free(&now);
}

/* The first line of the report that is no warning. */
static void note_first_error(ls_playtest *playtest)
{
    char *lines = ls_strdup(ls_buffer_text(&playtest->report)), *rest = NULL;
    const char *line = strtok_r(lines, "\n", &rest);
    while (line && strstr(line, ": warning: "))
        line = strtok_r(NULL, "\n", &rest);
    ls_text_copy(playtest->problem, sizeof playtest->problem,
                 line ? line : "the content is faulty");
    free(lines);
}

ls_match *ls_playtest_next(ls_playtest *playtest, const ls_match *running)
{
    const ls_game *game = playtest->game;
    if (!game->persist || game->uses_globals || !ls_sources_changed(&playtest->sources))
        return NULL;
    ls_sources_free(&playtest->sources);
    ls_buffer before = playtest->report, *report = &playtest->report;
    *report = (ls_buffer){0};
    ls_content *content = read_content(playtest);
    bool is_new = content && !ls_digest_equal(&content->digest, &playtest->digest);
    ls_match *match = NULL;
    if (is_new) {
        ls_error error;
        take_progress(playtest, running);
        if (!(match = create_match(playtest, content, &error))) {
            ls_print_plain(report, ls_bytes_of_text(error.text), false);
            ls_print(report, "\n");
        }
    }
    bool broken = !content || (is_new && !match), was_broken = playtest->problem[0];
    /* Any file in a content folder may have changed, the save too, so old news is not told again.
     */
    if (match || !ls_bytes_equal(ls_buffer_bytes(report), ls_buffer_bytes(&before))) {
        fputs(ls_buffer_text(report), stderr);
        if (match || broken || was_broken)
            fputs(broken ? "The edit is not taken up; the old content plays on.\n"
                         : "The edit is taken up.\n",
                  stderr);
    }
    playtest->problem[0] = '\0';
    if (broken)
        note_first_error(playtest);
    ls_buffer_free(&before);
    ls_content_release(content);
    return match;
}

static bool write_whole(const char *path, ls_bytes bytes)
{
    FILE *file = fopen(path, "wb");
    bool written = file && (bytes.size == 0 || fwrite(bytes.data, bytes.size, 1, file) == 1) &&
                   fflush(file) == 0 && fsync(fileno(file)) == 0;
    return file && fclose(file) == 0 && written;
}

bool ls_playtest_save(ls_playtest *playtest, const ls_match *running, ls_error *error)
{
    if (!playtest->save_path)
        return true;
    take_progress(playtest, running);
    if (!playtest->unsaved)
        return true;
    ls_buffer name = {0};
    ls_print(&name, "%s.%ld~", playtest->save_path, (long)getpid());
    const char *partial = ls_buffer_text(&name);
    playtest->unsaved = !write_whole(partial, ls_buffer_bytes(&playtest->progress)) ||
                        rename(partial, playtest->save_path) != 0;
    if (playtest->unsaved) {
        ls_error_set(error, "cannot write the save %s: %s", playtest->save_path, strerror(errno));
        unlink(partial);
    }
    ls_buffer_free(&name);
    return !playtest->unsaved;
}

void ls_playtest_free(ls_playtest *playtest)
{
    ls_buffer_free(&playtest->progress);
    ls_buffer_free(&playtest->report);
    ls_sources_free(&playtest->sources);
}
