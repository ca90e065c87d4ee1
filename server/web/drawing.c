/* The requests that run a game, to ask it what to draw. */
#include <string.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "web/request.h"
#include "worker/remote.h"

enum { MAX_REPLAY_BYTES = 256 << 20, ENOUGH_VIEW_BYTES = 1 << 20 };

static void write_map(ls_buffer *json, const ls_match *match)
{
    ls_buffer map = {0};
    if (ls_match_game(match)->map)
        ls_match_game(match)->map(ls_match_state(match), ls_buffer_sink(&map));
    if (map.size > 0)
        ls_json_raw(json, "map", ls_buffer_bytes(&map));
    ls_buffer_free(&map);
}

static void write_view(ls_buffer *json, const ls_match *match)
{
    ls_buffer view = {0};
    if (ls_match_game(match)->view)
        ls_match_game(match)->view(ls_match_state(match), LS_NO_SEAT, ls_buffer_sink(&view));
    if (view.size > 0)
        ls_json_raw(json, "view", ls_buffer_bytes(&view));
    ls_buffer_free(&view);
}

static bool is_alive(const ls_match *match, ls_error *error)
{
    const ls_game_fault *fault = ls_remote_fault(match);
    return !fault || LS_FAIL(error, "the game failed: %s", ls_game_fault_text(fault).text);
}

bool ls_draw_map(ls_page_request *request)
{
    ls_match *match = ls_match_create(request->content, &request->header,
                                      ls_buffer_bytes(&request->data), &request->error);
    if (!match)
        return false;
    ls_json_string(&request->json, "world", request->header.world);
    ls_json_integer(&request->json, "tick_hz", request->header.tick_hz);
    write_map(&request->json, match);
    bool alive = is_alive(match, &request->error);
    ls_match_destroy(match);
    return alive;
}

void ls_replay_cursor_close(ls_replay_cursor *cursor)
{
    if (cursor->room[0]) {
        ls_playback_close(&cursor->playback);
        ls_recording_free(&cursor->recording);
    }
    ls_buffer_free(&cursor->file);
    cursor->room[0] = '\0';
}

static bool start_playback(ls_replay_cursor *cursor, const ls_builds *builds, ls_error *error)
{
    const ls_opening *opening = &cursor->recording.opening;
    ls_content *content = ls_builds_open_content(builds, &opening->header, opening->content, error);
    bool started =
        content && ls_playback_open(&cursor->playback, &cursor->recording, content, error);
    ls_content_release(content);
    return started;
}

static bool open_cursor(ls_page_request *request)
{
    ls_replay_cursor *cursor = request->cursor;
    ls_error *error = &request->error;
    ls_file_name name = ls_folder_file(request->folder, "replays/%s.lsr", request->room);
    if (strcmp(cursor->room, request->room) == 0 && !ls_remote_fault(cursor->playback.match))
        return true;
    ls_replay_cursor_close(cursor);
    if (ls_file_read(name.text, MAX_REPLAY_BYTES, &cursor->file, error) &&
        ls_recording_read(&cursor->recording, ls_buffer_bytes(&cursor->file), error)) {
        if (start_playback(cursor, &request->builds, error)) {
            ls_text_copy(cursor->room, sizeof cursor->room, request->room);
            return true;
        }
        ls_recording_free(&cursor->recording);
    }
    ls_buffer_free(&cursor->file);
    return LS_FAIL(error, "the replay of room %s cannot be played: %s", request->room, error->text);
}

bool ls_draw_replay_map(ls_page_request *request)
{
    if (!open_cursor(request))
        return false;
    const ls_recording *recording = &request->cursor->recording;
    ls_error damage;
    ls_json_string(&request->json, "world", recording->opening.header.world);
    ls_json_integer(&request->json, "tick_hz", recording->opening.header.tick_hz);
    ls_json_integer(&request->json, "frames", recording->frame_count);
    if (!ls_recording_is_whole(recording, &damage))
        ls_json_string(&request->json, "damage", damage.text);
    write_map(&request->json, request->cursor->playback.match);
    return is_alive(request->cursor->playback.match, &request->error);
}

bool ls_draw_replay_views(ls_page_request *request)
{
    if (!open_cursor(request))
        return false;
    ls_playback *playback = &request->cursor->playback;
    uint32_t last = playback->recording->frame_count, frame = request->frame;
    if (frame > last) {
        request->status = 400;
        return LS_FAIL(&request->error, "frame is %u, but the replay ends at %u", frame, last);
    }
    ls_buffer *json = &request->json;
    ls_json_array(json, "views");
    for (uint32_t i = 0; i < request->count && json->size < ENOUGH_VIEW_BYTES; i++) {
        if (!ls_playback_seek(playback, frame, &request->error)) {
            ls_replay_cursor_close(request->cursor);
            return false;
        }
        ls_json_object(json, NULL);
        ls_json_integer(json, "frame", frame);
        write_view(json, playback->match);
        ls_json_end_object(json);
        if (frame == last)
            break;
        frame = last - frame > request->step ? frame + request->step : last;
    }
    ls_json_end_array(json);
    return is_alive(playback->match, &request->error);
}
