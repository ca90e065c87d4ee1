#include "play/feed.h"

#include "base/memory.h"
#include "base/text.h"

static void on_cue(void *feed, const ls_cue *cue, uint32_t id, uint32_t stage)
{
    ls_scene *scene = &((ls_feed *)feed)->scene;
    if (stage == LS_CUE_PREDICTED)
        ls_scene_add_cue(scene, cue, id);
    else if (stage == LS_CUE_CANCELLED)
        ls_scene_cancel_cue(scene, id);
}

bool ls_feed_join(ls_feed *feed, ls_client_config config, ls_client_extras extras, ls_error *error)
{
    config.on_frame = NULL;
    config.on_predicted_cue = on_cue;
    config.context = feed;
    feed->view_seat = LS_NO_SEAT;
    feed->speed = 1;
    feed->status = (ls_client_status){.size = sizeof feed->status, .seat = LS_NO_SEAT};
    feed->client = ls_client_open_with(&config, &extras, error);
    return feed->client != NULL;
}

void ls_feed_replay(ls_feed *feed, ls_playback *playback)
{
    const ls_opening *opening = &playback->recording->opening;
    feed->playback = playback;
    feed->view_seat = LS_NO_SEAT;
    feed->speed = 1;
    feed->status = (ls_client_status){.state = LS_CLIENT_PLAYING,
                                      .seat = LS_NO_SEAT,
                                      .seats = opening->header.seats,
                                      .tick_hz = opening->header.tick_hz};
    ls_text_copy(feed->status.room, sizeof feed->status.room, opening->room);
}

void ls_feed_close(ls_feed *feed)
{
    ls_client_close(feed->client);
    ls_scene_free(&feed->scene);
    ls_buffer_free(&feed->json);
}

void ls_feed_leave(ls_feed *feed)
{
    ls_feed fresh = {.scene.chinese = feed->scene.chinese,
                     .before_update = feed->before_update,
                     .context = feed->context};
    ls_feed_close(feed);
    *feed = fresh;
}

bool ls_feed_has_seat(const ls_feed *feed)
{
    return feed->status.seat != LS_NO_SEAT;
}

static void set_view_seat(ls_feed *feed, uint32_t seat)
{
    feed->stale |= seat != feed->view_seat;
    feed->view_seat = seat;
    feed->view_seat_set = true;
}

void ls_feed_follow_next(ls_feed *feed)
{
    const ls_sprite *next = ls_scene_player_from(&feed->scene, feed->view_seat + 1);
    if (!next)
        next = ls_scene_player_from(&feed->scene, 0);
    uint32_t seat = next ? (uint32_t)ls_get_int(next->json, "seat", 0) : LS_NO_SEAT;
    if (seat < feed->status.seats)
        set_view_seat(feed, seat);
}

void ls_feed_follow_none(ls_feed *feed)
{
    set_view_seat(feed, LS_NO_SEAT);
}

uint32_t ls_feed_length(const ls_feed *feed)
{
    return feed->playback->recording->frame_count;
}

static bool can_play(const ls_feed *feed)
{
    return feed->playback && feed->status.state == LS_CLIENT_PLAYING;
}

void ls_feed_seek(ls_feed *feed, int64_t frame)
{
    if (!can_play(feed))
        return;
    ls_error error;
    feed->status.frame = (uint32_t)LS_CLAMP(frame, 0, (int64_t)ls_feed_length(feed));
    feed->stale = true;
    if (!ls_playback_seek(feed->playback, feed->status.frame, &error)) {
        feed->status.state = LS_CLIENT_FAILED;
        ls_text_copy(feed->status.message, sizeof feed->status.message, error.text);
    }
}

static void run_replay(ls_feed *feed, double elapsed_s)
{
    const ls_match *match = feed->playback->match;
    const ls_game *game = ls_match_game(match);
    if (!feed->paused)
        feed->owed_frames += elapsed_s * feed->speed * feed->status.tick_hz;
    while (feed->owed_frames >= 1 && ls_playback_step(feed->playback)) {
        feed->owed_frames--;
        ls_cue cue;
        for (uint32_t i = 0; game->cue && game->cue(ls_match_state(match), i, &cue); i++)
            ls_scene_add_cue(&feed->scene, &cue, 0);
    }
    feed->status.frame = ls_match_frame(match);
    if (feed->status.frame == ls_feed_length(feed)) {
        feed->paused = true;
        feed->owed_frames = 0;
    }
}

static void update_scene(ls_feed *feed, const ls_match *match)
{
    const ls_game *game = ls_match_game(match);
    ls_scene *scene = &feed->scene;
    if (!scene->map && game->map) {
        ls_buffer_clear(&feed->json);
        game->map(ls_match_state(match), ls_buffer_sink(&feed->json));
        ls_scene_set_map(scene, ls_buffer_bytes(&feed->json));
    }
    uint32_t frame = ls_match_frame(match);
    if (!game->view || (scene->view && frame == scene->frames[0] && !feed->stale))
        return;
    ls_buffer_clear(&feed->json);
    game->view(ls_match_state(match), feed->view_seat, ls_buffer_sink(&feed->json));
    ls_scene_add_view(scene, frame, ls_buffer_bytes(&feed->json), feed->stale);
    feed->stale = false;
}

void ls_feed_update(ls_feed *feed, uint32_t buttons, double elapsed_s)
{
    if (feed->before_update)
        feed->before_update(feed->context);
    const ls_match *match = NULL;
    if (feed->client) {
        uint32_t rollbacks = feed->status.rollbacks;
        ls_client_update(feed->client, buttons);
        ls_client_get_status(feed->client, &feed->status);
        feed->scene.rolled_back |= feed->status.rollbacks != rollbacks;
        match = ls_client_predicted(feed->client);
    } else if (can_play(feed)) {
        run_replay(feed, elapsed_s);
        match = feed->playback->match;
    }
    if (ls_feed_has_seat(feed))
        set_view_seat(feed, feed->status.seat);
    else if (!feed->view_seat_set)
        ls_feed_follow_next(feed);
    if (match)
        update_scene(feed, match);

    ls_pose pose;
    bool predicted = feed->client && ls_client_pose(feed->client, &pose);
    ls_scene_advance(&feed->scene, elapsed_s, feed->speed * feed->status.tick_hz,
                     predicted ? &pose : NULL);
}
