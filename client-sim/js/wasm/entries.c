/* The public calls that take a struct. The Makefile exports the others as they are. */
#include <lockstep/client.h>
#include <lockstep/replay.h>
#include <lockstep/worker.h>

#include "base/error.h"
#include "boundary.h"

IMPORT(callbacks, frame) void js_on_frame(void *context, const ls_frame *frame);
IMPORT(callbacks, cue) void js_on_cue(void *context, const ls_cue *cue);
IMPORT(callbacks, predicted_cue)
void js_on_predicted_cue(void *context, const ls_cue *cue, uint32_t id, uint32_t stage);

static ls_error error;

/* Why the last open gave NULL. */
EXPORT(const char *, open_error, void)
{
    return error.text;
}

EXPORT(ls_client *, client_open, const char *ticket, const char *server, const char *server_key,
       const char *name, const char *watch, const ls_bytes *content, int32_t buffer_frames,
       uint32_t rollback_frames, uint32_t input_delay_frames, bool frames, bool cues,
       bool predicted_cues)
{
    ls_client_config config = {
        .size = sizeof config,
        .game = &ls_js_game,
        .ticket = ticket,
        .server = server,
        .server_key = server_key,
        .name = name,
        .watch = watch,
        .content = *content,
        .buffer_frames = buffer_frames,
        .rollback_frames = rollback_frames,
        .input_delay_frames = input_delay_frames,
        .on_frame = frames ? js_on_frame : NULL,
        .on_cue = cues ? js_on_cue : NULL,
        .on_predicted_cue = predicted_cues ? js_on_predicted_cue : NULL,
    };
    return ls_client_open(&config, ls_error_sink(&error));
}

EXPORT(const ls_client_status *, client_status, const ls_client *client)
{
    static ls_client_status status = {sizeof status};
    ls_client_get_status(client, &status);
    return &status;
}

/* NULL if there is none. */
EXPORT(const ls_pose *, client_pose, const ls_client *client)
{
    static ls_pose pose;
    return ls_client_pose(client, &pose) ? &pose : NULL;
}

EXPORT(ls_replay *, replay_open, const ls_bytes *file, const ls_bytes *content, bool frames,
       bool cues)
{
    ls_replay_config config = {
        .size = sizeof config,
        .game = &ls_js_game,
        .file = *file,
        .content = *content,
        .on_frame = frames ? js_on_frame : NULL,
        .on_cue = cues ? js_on_cue : NULL,
    };
    return ls_replay_open(&config, ls_error_sink(&error));
}

EXPORT(const ls_replay_status *, replay_status, const ls_replay *replay)
{
    static ls_replay_status status = {sizeof status};
    ls_replay_get_status(replay, &status);
    return &status;
}

EXPORT(int, worker_main, void)
{
    return ls_worker_main(&ls_js_game);
}
