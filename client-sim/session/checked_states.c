#include "session/checked_states.h"

#include <string.h>

#include "base/memory.h"

void ls_checked_states_reset(ls_checked_states *checked, uint32_t agreed)
{
    for (size_t i = 0; i < checked->count; i++)
        ls_blob_release(checked->at[i].state);
    free(checked->at);
    *checked = (ls_checked_states){.agreed = agreed};
}

void ls_checked_states_add(ls_checked_states *checked, const ls_match *match, uint64_t checksum)
{
    checked->at = ls_grow(checked->at, &checked->capacity, checked->count + 1, sizeof *checked->at);
    ls_buffer state = {0};
    ls_match_save(match, &state);
    checked->at[checked->count++] =
        (ls_checked_state){ls_match_frame(match), checksum, ls_blob_take(&state)};
}

void ls_checked_states_agree(ls_checked_states *checked, uint32_t agreed, uint32_t keep_frames)
{
    checked->agreed = LS_MAX(checked->agreed, agreed);
    size_t gone = 0;
    while (gone < checked->count && checked->at[gone].frame + keep_frames <= checked->agreed)
        ls_blob_release(checked->at[gone++].state);
    if (gone == 0)
        return;
    checked->count -= gone;
    memmove(checked->at, checked->at + gone, checked->count * sizeof *checked->at);
}

uint32_t ls_checked_states_report(const ls_checked_states *checked, ls_reports *reports)
{
    uint32_t last = checked->agreed;
    reports->first = reports->count = 0;
    for (size_t i = 0; i < checked->count && reports->count < LS_MAX_REPORTS; i++) {
        if (checked->at[i].frame <= checked->agreed)
            continue;
        last = checked->at[i].frame;
        if (reports->count == 0)
            reports->first = last;
        reports->checksums[reports->count++] = checked->at[i].checksum;
    }
    return last;
}

const ls_checked_state *ls_checked_states_find(const ls_checked_states *checked, uint32_t frame)
{
    for (size_t i = 0; i < checked->count; i++)
        if (checked->at[i].frame == frame)
            return &checked->at[i];
    return NULL;
}
