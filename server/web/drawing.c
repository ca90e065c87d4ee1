/* The errands that run a game, to ask it what to draw. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "web/errand.h"

enum { MAX_REPLAY_BYTES = 256 << 20, ENOUGH_VIEW_BYTES = 1 << 20 };

void ls_write_game_map(ls_buffer *json, const ls_match *match)
{
    ls_buffer map = {0};
    if (ls_match_game(match)->map)
        ls_match_game(match)->map(ls_match_state(match), ls_buffer_sink(&map));
    if (map.size > 0)
        ls_json_raw(json, "map", ls_buffer_bytes(&map));
    ls_buffer_free(&map);
}

void ls_write_game_view(ls_buffer *json, const ls_match *match)
{
    ls_buffer view = {0};
    if (ls_match_game(match)->view)
        ls_match_game(match)->view(ls_match_state(match), LS_NO_SEAT, ls_buffer_sink(&view));
    if (view.size > 0)
        ls_json_raw(json, "view", ls_buffer_bytes(&view));
    ls_buffer_free(&view);
}

bool ls_draw_map(ls_errand *errand)
{
    ls_content *content = ls_content_open(errand->game, errand->content->bytes, &errand->error);
    if (!content)
        return false;
    ls_match *match = ls_match_create(content, &errand->header, ls_buffer_bytes(&errand->progress),
                                      &errand->error);
    ls_content_release(content);
    if (!match)
        return false;
    ls_json_string(&errand->json, "world", errand->header.world);
    ls_json_integer(&errand->json, "tick_hz", errand->header.tick_hz);
    ls_write_game_map(&errand->json, match);
    ls_match_destroy(match);
    return true;
}

/* A fault in the notes is no reason to withhold the map. */
bool ls_draw_map_with_notes(ls_errand *errand)
{
    if (!ls_draw_map(errand))
        return false;
    const ls_web_config *config = errand->config;
    ls_buffer notes = {0};
    ls_error why = {""};
    bool read = config->notes && config->notes(config->context, errand->header.world, &notes, &why);
    ls_json_raw(&errand->json, "notes", read ? ls_buffer_bytes(&notes) : ls_bytes_of_text("[]"));
    if (!read && why.text[0])
        ls_json_string(&errand->json, "notes_error", why.text);
    ls_buffer_free(&notes);
    return true;
}

void ls_reel_close(ls_reel *reel)
{
    if (reel->room[0]) {
        ls_playback_close(&reel->playback);
        ls_recording_free(&reel->recording);
    }
    ls_buffer_free(&reel->file);
    reel->room[0] = '\0';
}

static bool start_playback(ls_reel *reel, const ls_game *game, ls_error *error)
{
    const ls_opening *opening = &reel->recording.opening;
    if (!ls_header_suits(&opening->header, game, error))
        return false;
    ls_content *content = ls_content_open(game, opening->content, error);
    bool started = content && ls_playback_open(&reel->playback, &reel->recording, content, error);
    ls_content_release(content);
    return started;
}

static bool load_reel(ls_errand *errand)
{
    ls_reel *reel = errand->reel;
    ls_error *error = &errand->error;
    ls_file_name name = ls_folder_file(errand->folder, "replays/%s.lsr", errand->room);
    if (access(name.text, F_OK) != 0) {
        errand->status = 404;
        return LS_FAIL(error, "no replay of room %s is stored", errand->room);
    }
    if (strcmp(reel->room, errand->room) == 0)
        return true;
    ls_reel_close(reel);
    if (ls_file_read(name.text, MAX_REPLAY_BYTES, &reel->file, error) &&
        ls_recording_read(&reel->recording, ls_buffer_bytes(&reel->file), error)) {
        if (start_playback(reel, errand->game, error)) {
            ls_text_copy(reel->room, sizeof reel->room, errand->room);
            return true;
        }
        ls_recording_free(&reel->recording);
    }
    ls_buffer_free(&reel->file);
    return LS_FAIL(error, "the replay of room %s cannot be played: %s", errand->room, error->text);
}

bool ls_draw_replay_map(ls_errand *errand)
{
    if (!load_reel(errand))
        return false;
    const ls_recording *recording = &errand->reel->recording;
    ls_error damage;
    ls_json_string(&errand->json, "world", recording->opening.header.world);
    ls_json_integer(&errand->json, "tick_hz", recording->opening.header.tick_hz);
    ls_json_integer(&errand->json, "frames", recording->frame_count);
    if (!ls_recording_is_whole(recording, &damage))
        ls_json_string(&errand->json, "damage", damage.text);
    ls_write_game_map(&errand->json, errand->reel->playback.match);
    return true;
}

bool ls_draw_replay_views(ls_errand *errand)
{
    if (!load_reel(errand))
        return false;
    ls_playback *playback = &errand->reel->playback;
    uint32_t last = playback->recording->frame_count, frame = errand->frame;
    if (frame > last) {
        errand->status = 400;
        return LS_FAIL(&errand->error, "frame is %u, but the replay ends at %u", frame, last);
    }
    ls_buffer *json = &errand->json;
    ls_json_array(json, "views");
    for (uint32_t i = 0; i < errand->count && json->size < ENOUGH_VIEW_BYTES; i++) {
        if (!ls_playback_seek(playback, frame, &errand->error)) {
            ls_reel_close(errand->reel);
            return false;
        }
        ls_json_object(json, NULL);
        ls_json_integer(json, "frame", frame);
        ls_write_game_view(json, playback->match);
        ls_json_end_object(json);
        if (frame == last)
            break;
        frame = last - frame > errand->step ? frame + errand->step : last;
    }
    ls_json_end_array(json);
    return true;
}
