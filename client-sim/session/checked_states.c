#include "session/checks.h"

#include <string.h>

#include "base/memory.h"

void ls_checks_reset(ls_checks *checks, uint32_t agreed)
{
    for (size_t i = 0; i < checks->count; i++)
        ls_buffer_free(&checks->at[i].state);
    free(checks->at);
    *checks = (ls_checks){.agreed = agreed};
}

void ls_checks_add(ls_checks *checks, const ls_match *match, uint64_t checksum)
{
    checks->at = ls_grow(checks->at, &checks->capacity, checks->count + 1, sizeof *checks->at);
    ls_check *check = &checks->at[checks->count++];
    *check = (ls_check){ls_match_frame(match), checksum};
    ls_match_save(match, &check->state);
}

void ls_checks_agree(ls_checks *checks, uint32_t agreed, uint32_t keep_frames)
{
    checks->agreed = LS_MAX(checks->agreed, agreed);
    size_t gone = 0;
    while (gone < checks->count && checks->at[gone].frame + keep_frames <= checks->agreed)
        ls_buffer_free(&checks->at[gone++].state);
    if (gone == 0)
        return;
    checks->count -= gone;
    memmove(checks->at, checks->at + gone, checks->count * sizeof *checks->at);
}

uint32_t ls_checks_report(const ls_checks *checks, ls_reports *reports)
{
    uint32_t last = checks->agreed;
    reports->first = reports->count = 0;
    for (size_t i = 0; i < checks->count && reports->count < LS_MAX_REPORTS; i++) {
        if (checks->at[i].frame <= checks->agreed)
            continue;
        last = checks->at[i].frame;
        if (reports->count == 0)
            reports->first = last;
        reports->checksums[reports->count++] = checks->at[i].checksum;
    }
    return last;
}

const ls_check *ls_checks_find(const ls_checks *checks, uint32_t frame)
{
    for (size_t i = 0; i < checks->count; i++)
        if (checks->at[i].frame == frame)
            return &checks->at[i];
    return NULL;
}
