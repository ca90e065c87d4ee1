#include "session/cues.h"

#include <string.h>

#include "base/memory.h"

enum { NEAR_FRAMES = 3 };

void ls_cue_log_free(ls_cue_log *log)
{
    for (size_t i = 0; i < log->made; i++)
        ls_buffer_free(&log->open[i].text);
    free(log->open);
    ls_buffer_free(&log->text);
}

static ls_cue cue_of(const ls_open_cue *open)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(&open->text));
    ls_cue cue = {open->frame, open->seat};
    cue.kind = ls_read_terminated(&in);
    cue.value = ls_read_terminated(&in);
    cue.subject = ls_read_terminated(&in);
    return cue;
}

static void tell(const ls_cue_log *log, const ls_open_cue *open, ls_cue_stage stage)
{
    ls_cue cue = cue_of(open);
    if (log->on_predicted_cue)
        log->on_predicted_cue(log->context, &cue, open->id, stage);
    if (log->on_cue && stage == LS_CUE_CONFIRMED)
        log->on_cue(log->context, &cue);
}

static void set_missing(ls_cue_log *log, ls_open_cue *open, bool missing)
{
    log->missing = log->missing - open->missing + missing;
    open->missing = missing;
}

static void settle(ls_cue_log *log, ls_open_cue *open, ls_cue_stage stage)
{
    set_missing(log, open, false);
    open->settled = true;
    tell(log, open, stage);
}

static void forget_settled(ls_cue_log *log)
{
    size_t kept = 0;
    for (size_t i = 0; i < log->count; i++) {
        ls_open_cue open = log->open[i];
        if (open.settled)
            continue;
        log->open[i] = log->open[kept];
        log->open[kept++] = open;
    }
    log->count = kept;
}

static ls_open_cue *open_cue(ls_cue_log *log, uint32_t frame, uint32_t seat)
{
    if (log->count == log->made) {
        log->open = ls_grow(log->open, &log->capacity, ++log->made, sizeof *log->open);
        log->open[log->count] = (ls_open_cue){0};
    }
    ls_open_cue *open = &log->open[log->count++];
    *open = (ls_open_cue){++log->last_id, frame, seat, .text = open->text};
    ls_buffer_clear(&open->text);
    ls_write(&open->text, log->text.data, log->text.size);
    return open;
}

/* The nearest that is missing and says what `log->text` does, or NULL. */
static ls_open_cue *find_missing(ls_cue_log *log, uint32_t frame, uint32_t seat)
{
    ls_open_cue *found = NULL;
    uint32_t nearest = NEAR_FRAMES + 1;
    size_t at = log->last_found;
    for (size_t left = log->missing; left > 0 && nearest > 0;) {
        at = at + 1 < log->count ? at + 1 : 0;
        ls_open_cue *open = &log->open[at];
        uint32_t distance = LS_MAX(open->frame, frame) - LS_MIN(open->frame, frame);
        left -= open->missing;
        if (open->missing && distance < nearest && open->seat == seat &&
            ls_bytes_equal(ls_buffer_bytes(&open->text), ls_buffer_bytes(&log->text))) {
            found = open;
            nearest = distance;
            log->last_found = at;
        }
    }
    return found;
}

/* Gives the one that it is taken for, or else a new one. */
static ls_open_cue *take(ls_cue_log *log, const ls_cue *cue, uint32_t frame)
{
    ls_buffer_clear(&log->text);
    ls_write_terminated(&log->text, cue->kind);
    ls_write_terminated(&log->text, cue->value);
    ls_write_terminated(&log->text, cue->subject);
    ls_open_cue *found = find_missing(log, frame, cue->seat);
    if (!found)
        return open_cue(log, frame, cue->seat);
    found->frame = frame;
    set_missing(log, found, false);
    return found;
}

/* The first from `*index` on that is for this player. */
static bool next_cue(const ls_cue_log *log, const ls_match *match, uint32_t *index, ls_cue *cue)
{
    const ls_game *game = ls_match_game(match);
    if (!game->cue || (!log->on_cue && !log->on_predicted_cue) ||
        ls_match_frame(match) <= log->given)
        return false;
    while (game->cue(ls_match_state(match), (*index)++, cue))
        if (cue->seat == LS_NO_SEAT || cue->seat == log->seat)
            return true;
    return false;
}

/* All are taken before any is told, since a callback that asks for the confirmed match of a game
 * with globals has that loaded over this one. */
void ls_cue_log_predict(ls_cue_log *log, const ls_match *match)
{
    size_t known = log->count;
    ls_cue cue = {0};
    for (uint32_t index = 0; next_cue(log, match, &index, &cue);)
        take(log, &cue, ls_match_frame(match));
    for (size_t i = known; i < log->count; i++)
        tell(log, &log->open[i], LS_CUE_PREDICTED);
}

void ls_cue_log_confirm(ls_cue_log *log, const ls_match *match)
{
    uint32_t frame = ls_match_frame(match);
    for (size_t i = 0; i < log->count; i++)
        if (log->open[i].frame <= frame)
            set_missing(log, &log->open[i], true);
    ls_cue cue = {0};
    for (uint32_t index = 0; next_cue(log, match, &index, &cue);) {
        size_t known = log->count;
        ls_open_cue *open = take(log, &cue, frame);
        if (log->count > known)
            tell(log, open, LS_CUE_PREDICTED);
        settle(log, open, LS_CUE_CONFIRMED);
    }
    forget_settled(log);
    log->given = LS_MAX(log->given, frame);
}

void ls_cue_log_confirm_guess(ls_cue_log *log, uint32_t frame)
{
    for (size_t i = 0; i < log->count; i++)
        if (log->open[i].frame == frame && !log->open[i].missing)
            settle(log, &log->open[i], LS_CUE_CONFIRMED);
    forget_settled(log);
    log->given = LS_MAX(log->given, frame);
}

void ls_cue_log_rewind(ls_cue_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        set_missing(log, &log->open[i], true);
}

void ls_cue_log_cancel(ls_cue_log *log, uint32_t frame)
{
    if (log->missing == 0)
        return;
    for (size_t i = 0; i < log->count; i++)
        if (log->open[i].missing && log->open[i].frame + NEAR_FRAMES <= frame)
            settle(log, &log->open[i], LS_CUE_CANCELLED);
    forget_settled(log);
}
