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

static void close_cue(ls_cue_log *log, ls_open_cue *open, ls_cue_stage stage)
{
    tell(log, open, stage);
    ls_open_cue spare = *open;
    memmove(open, open + 1, (size_t)(log->open + --log->count - open) * sizeof *open);
    log->open[log->count] = spare;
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
    tell(log, open, LS_CUE_PREDICTED);
    return open;
}

/* The nearest that says the same and is missing, or else a new one. */
static ls_open_cue *take(ls_cue_log *log, const ls_cue *cue, uint32_t frame)
{
    ls_buffer_clear(&log->text);
    ls_write_terminated(&log->text, cue->kind);
    ls_write_terminated(&log->text, cue->value);
    ls_write_terminated(&log->text, cue->subject);

    ls_open_cue *found = NULL;
    uint32_t nearest = NEAR_FRAMES + 1;
    for (size_t i = 0; i < log->count; i++) {
        ls_open_cue *open = &log->open[i];
        uint32_t distance = LS_MAX(open->frame, frame) - LS_MIN(open->frame, frame);
        if (open->missing && distance < nearest && open->seat == cue->seat &&
            ls_bytes_equal(ls_buffer_bytes(&open->text), ls_buffer_bytes(&log->text))) {
            found = open;
            nearest = distance;
        }
    }
    if (!found)
        return open_cue(log, frame, cue->seat);
    found->frame = frame;
    found->missing = false;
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

void ls_cue_log_predict(ls_cue_log *log, const ls_match *match)
{
    ls_cue cue = {0};
    for (uint32_t index = 0; next_cue(log, match, &index, &cue);)
        take(log, &cue, ls_match_frame(match));
}

void ls_cue_log_confirm(ls_cue_log *log, const ls_match *match)
{
    uint32_t frame = ls_match_frame(match);
    for (size_t i = 0; i < log->count; i++)
        log->open[i].missing |= log->open[i].frame <= frame;
    ls_cue cue = {0};
    for (uint32_t index = 0; next_cue(log, match, &index, &cue);)
        close_cue(log, take(log, &cue, frame), LS_CUE_CONFIRMED);
    log->given = LS_MAX(log->given, frame);
}

void ls_cue_log_confirm_guess(ls_cue_log *log, uint32_t frame)
{
    for (size_t i = 0; i < log->count;)
        if (log->open[i].frame == frame && !log->open[i].missing)
            close_cue(log, &log->open[i], LS_CUE_CONFIRMED);
        else
            i++;
    log->given = LS_MAX(log->given, frame);
}

void ls_cue_log_rewind(ls_cue_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        log->open[i].missing = true;
}

void ls_cue_log_cancel(ls_cue_log *log, uint32_t frame)
{
    for (size_t i = 0; i < log->count;)
        if (log->open[i].missing && log->open[i].frame + NEAR_FRAMES <= frame)
            close_cue(log, &log->open[i], LS_CUE_CANCELLED);
        else
            i++;
}
