#include "fault.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "document/lenient.h"

/* How worker/process.c begins these two causes, each up to its limit. */
static const char too_slow[] = "did not answer within ", too_large[] = "passed the limit of ";

enum { MAX_LIMIT = 86400000 }; /* in milliseconds or megabytes */

static ls_hook hook_named(const char *name)
{
    for (int hook = 0; hook < LS_HOOK_COUNT; hook++)
        if (strcmp(name, ls_hook_name((ls_hook)hook)) == 0)
            return (ls_hook)hook;
    return LS_HOOK_NONE;
}

bool ls_recorded_fault(const ls_recording *recording, ls_game_fault *fault)
{
    cJSON *ending =
        cJSON_ParseWithLength((const char *)recording->ending.data, recording->ending.size);
    const cJSON *told = ls_get_item(ending, "fault");
    const char *cause = cJSON_GetStringValue(ls_get_item(told, "cause"));
    double frame = cJSON_GetNumberValue(ls_get_item(told, "frame"));
    bool found = cause && frame >= 0 && frame <= UINT32_MAX;
    if (found) {
        *fault = (ls_game_fault){hook_named(ls_get_string(told, "hook")), (uint32_t)frame};
        ls_text_copy(fault->cause, sizeof fault->cause, cause);
    }
    cJSON_Delete(ending);
    return found;
}

void ls_fault_json(ls_buffer *out, const char *key, const ls_game_fault *fault)
{
    ls_json_object(out, key);
    ls_json_string(out, "hook", ls_hook_name(fault->hook));
    ls_json_integer(out, "frame", fault->frame);
    ls_json_string(out, "cause", fault->cause);
    ls_json_end_object(out);
}

/* The number after `start`, times `scale`; or 0 if the cause is another. */
static uint32_t limit_in(const ls_game_fault *fault, const char *start, double scale)
{
    if (strncmp(fault->cause, start, strlen(start)) != 0)
        return 0;
    double limit = strtod(fault->cause + strlen(start), NULL) * scale;
    return limit >= 1 && limit <= MAX_LIMIT ? (uint32_t)(limit + 0.5) : 0;
}

void ls_fault_adopt_limit(const ls_game_fault *fault, ls_worker_limits *limits)
{
    limits->megabytes = limit_in(fault, too_large, 1);
    uint32_t ms = limit_in(fault, too_slow, 1000);
    if (ms == 0 || limits->step_ms == 0)
        return;
    if (fault->hook == LS_HOOK_OPEN_CONTENT || fault->hook == LS_HOOK_CREATE ||
        fault->hook == LS_HOOK_LOAD) {
        limits->load_ms = ms;
    } else {
        limits->load_ms = LS_LOAD_LIMIT_STEPS * limits->step_ms;
        limits->step_ms = ms;
    }
}

/* Opening the match and running its frames has called the hooks that are missing here, but for a
 * console command, which no replay holds. */
static void call_hook(ls_hook hook, ls_match *match, ls_buffer *out)
{
    const ls_game *game = ls_match_game(match);
    const void *state = ls_match_state(match);
    if (hook == LS_HOOK_SAVE || hook == LS_HOOK_LOAD)
        ls_match_save(match, out);
    if (hook == LS_HOOK_LOAD)
        ls_match_load(match, ls_match_frame(match), ls_buffer_bytes(out));
    if (hook == LS_HOOK_CHECKSUM)
        ls_match_checksum(match);
    if (hook == LS_HOOK_OVER)
        ls_match_over(match);
    if (hook == LS_HOOK_CHECKPOINTS)
        ls_match_checkpoints(match);
    if (hook == LS_HOOK_RESULT)
        ls_match_result(match, out);
    if (hook == LS_HOOK_PERSIST)
        ls_match_persist(match, out);
    if (hook == LS_HOOK_MAP && game->map)
        game->map(state, ls_buffer_sink(out));
    if (hook == LS_HOOK_VIEW && game->view)
        game->view(state, LS_NO_SEAT, ls_buffer_sink(out));
    for (uint32_t i = 0; hook == LS_HOOK_CUE && game->cue && game->cue(state, i, &(ls_cue){0}); i++)
        continue;
}

void ls_fault_provoke(const ls_game_fault *fault, ls_match *match, ls_chosen_game *chosen)
{
    ls_buffer ignored = {0};
    call_hook(fault->hook, match, &ignored);
    ls_buffer_free(&ignored);

    /* A worker's memory is otherwise looked at only while a hook is slow. */
    if (!chosen->remote || chosen->failed)
        return;
    ls_error cause;
    const ls_process limited = {&chosen->remote->program};
    chosen->failed = !ls_process_check_memory(&limited, ls_remote_usage(match).bytes, &cause);
    if (chosen->failed)
        chosen->fault = ls_game_fault_of((ls_activity){.frame = ls_match_frame(match)}, cause.text);
}

/* Memory runs out wherever it happens to be looked at. */
bool ls_fault_is_repeat(const ls_game_fault *recorded, const ls_game_fault *fault)
{
    return strcmp(recorded->cause, fault->cause) == 0 &&
           (limit_in(fault, too_large, 1) ||
            (recorded->hook == fault->hook && recorded->frame == fault->frame));
}
