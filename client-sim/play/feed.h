/* Keeps a scene up to date, from a live match or from a replay. */
#pragma once

#include "play/scene.h"
#include "replay/playback.h"
#include "session/driver.h"

/* Zero it, and call one of the two that start it. It must not move. */
typedef struct ls_feed {
    ls_client *client;
    ls_playback *playback;
    ls_scene scene;
    /* For a replay too: it is PLAYING, or FAILED if the game refused a snapshot. */
    ls_client_status status;

    uint32_t view_seat; /* the seat whose view is on show; LS_NO_SEAT sees everything */
    bool view_seat_set; /* `view_seat` is not to be picked any more */
    bool stale;         /* the view on show is not that of `view_seat` */

    bool paused;
    double speed;
    double owed_frames;
    ls_buffer json;

    /* Called before each update, unless it is NULL. It may have the feed leave and join again. */
    void (*before_update)(void *context);
    void *context;
} ls_feed;

/* Takes over the config's callbacks. */
bool ls_feed_join(ls_feed *feed, ls_client_config config, ls_client_extras extras, ls_error *error);
/* `playback` stays the caller's. */
void ls_feed_replay(ls_feed *feed, ls_playback *playback);
/* Leaves the match and forgets it, so that the feed can be started again. */
void ls_feed_leave(ls_feed *feed);
void ls_feed_close(ls_feed *feed);

/* Once for each frame that is drawn. */
void ls_feed_update(ls_feed *feed, uint32_t buttons, double elapsed_s);

bool ls_feed_has_seat(const ls_feed *feed);
/* For those who have none: show the next player's view, or everything. */
void ls_feed_follow_next(ls_feed *feed);
void ls_feed_follow_none(ls_feed *feed);

/* For replays. A frame beyond either end means that end. */
uint32_t ls_feed_length(const ls_feed *feed);
void ls_feed_seek(ls_feed *feed, int64_t frame);
