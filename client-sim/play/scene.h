/* What there is to draw: a game's map and latest view, with everything in it moving smoothly
 * between frames, and the cues that are still on show. Knows no SDL and reads no clock.
 *
 * Others are shown a little over a frame in the past, between the places that the last few views
 * gave them. The player's own character is shown where the client predicts it. When a rollback
 * moves someone, they go on from where they were shown, and close the gap in a few tenths of a
 * second. */
#pragma once

#include <lockstep/game.h>

#include "document/lenient.h"

enum { LS_HISTORY = 4, LS_MAX_POPUPS = 64, LS_MAX_CAPTIONS = 8 };

/* Metres, and degrees counter-clockwise. */
typedef struct ls_transform {
    float x, y, z, facing;
} ls_transform;

/* An entity of the view, with what is needed to draw it between frames. */
typedef struct ls_sprite {
    const cJSON *json; /* its entity in the view */
    int guid;
    ls_transform history[LS_HISTORY]; /* at the scene's `frames` */
    ls_transform error;               /* of the last rollbacks, that is still on show */
    ls_transform shown;
    char animation[32];
    double hurt_s;
} ls_sprite;

/* A number that rises from whoever was hit, guarded or healed. */
typedef struct ls_popup {
    char kind[16], value[16];
    uint32_t id; /* of its cue */
    ls_transform at;
    double born_s;
} ls_popup;

/* A cue with words: a hint, a gain, a passing word or a line of dialogue. */
typedef struct ls_caption {
    char kind[24], text[512], speaker[96];
    int subject;
    double born_s;
} ls_caption;

/* An upright rectangle on the ground, in metres. */
typedef struct ls_area {
    float low_x, low_y, high_x, high_y;
} ls_area;

/* Walls that follow one another in the map. They mostly lie together, so one test skips them all.
 */
typedef struct ls_wall_run {
    ls_area area;
    const cJSON *first;
} ls_wall_run;

/* Start from zero, but for `chinese`. Read-only, but for `rolled_back`. */
typedef struct ls_scene {
    bool chinese;
    cJSON *map, *view;
    ls_sprite *sprites; /* by rising GUID */
    size_t sprite_count;
    ls_wall_run *wall_runs;
    size_t wall_run_count;

    uint32_t frames[LS_HISTORY]; /* of the last views, newest first */
    double playhead;             /* the frame that is on show */
    double time_s;
    bool rolled_back;   /* since the last view */
    uint32_t captioned; /* the frame of the last cue that a view gave */

    ls_popup popups[LS_MAX_POPUPS];       /* in no order; unused ones have no kind */
    ls_caption captions[LS_MAX_CAPTIONS]; /* newest first; the same */
    size_t next_popup;
} ls_scene;

void ls_scene_free(ls_scene *scene);

/* JSON that does not parse leaves nothing to draw. */
void ls_scene_set_map(ls_scene *scene, ls_bytes json);
/* With `cut`, or after a jump in `frame`, nothing glides from where it was. */
void ls_scene_add_view(ls_scene *scene, uint32_t frame, ls_bytes json, bool cut);
void ls_scene_add_cue(ls_scene *scene, const ls_cue *cue, uint32_t id);
void ls_scene_cancel_cue(ls_scene *scene, uint32_t id);
/* Words of the program's own, which stay on show for as long as they are given again. */
void ls_scene_warn(ls_scene *scene, const char *text);

/* Moves everything on. `frames_per_s` is the pace at which views come, and `own` may be NULL. */
void ls_scene_advance(ls_scene *scene, double elapsed_s, double frames_per_s, const ls_pose *own);

/* Goes through the map's walls that may reach into an area, in order. Set the first two. */
typedef struct ls_wall_cursor {
    const ls_scene *scene;
    ls_area area;
    size_t run;
    const cJSON *next, *end;
} ls_wall_cursor;

/* NULL after the last. */
const cJSON *ls_next_wall(ls_wall_cursor *cursor);

/* Each gives NULL if there is none. */
const ls_sprite *ls_scene_find(const ls_scene *scene, int guid);
const ls_sprite *ls_scene_own(const ls_scene *scene);
/* The first player in the view whose seat is `seat` or later. */
const ls_sprite *ls_scene_player_from(const ls_scene *scene, uint32_t seat);
