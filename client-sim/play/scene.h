/* What there is to draw: a game's map and latest view, with everything in it moving smoothly
 * between frames, and the cues that are still on show. Knows no SDL and reads no clock.
 *
 * Others are shown a little over a frame in the past, between the places that the last few views
 * gave them. The player's own character is shown where the client predicts it. */
#pragma once

#include <lockstep/game.h>

#include "play/member.h"

enum { LS_TRAIL = 4, LS_MAX_SPARKS = 64, LS_MAX_REMARKS = 8 };

/* Metres, and degrees counter-clockwise. */
typedef struct ls_spot {
    float x, y, z, facing;
} ls_spot;

typedef struct ls_figure {
    const cJSON *json; /* its entity in the view */
    int guid;
    ls_spot trail[LS_TRAIL]; /* at the scene's `frames` */
    ls_spot shown;
    char animation[32];
    double hurt_s;
} ls_figure;

/* A number that rises from whoever was hit, guarded or healed. */
typedef struct ls_spark {
    char kind[16], value[16];
    ls_spot at;
    double born_s;
} ls_spark;

/* A cue with words: a hint, a gain, a passing word or a line of dialogue. */
typedef struct ls_remark {
    char kind[24], text[512], speaker[96];
    int subject;
    double born_s;
} ls_remark;

/* Start from zero, but for `chinese`. Read-only. */
typedef struct ls_scene {
    bool chinese;
    cJSON *map, *view;
    ls_figure *figures; /* by rising GUID */
    size_t figure_count;

    uint32_t frames[LS_TRAIL]; /* of the last views, newest first */
    double playhead;           /* the frame that is on show */
    double time_s;

    ls_spark sparks[LS_MAX_SPARKS];    /* in no order; unused ones have no kind */
    ls_remark remarks[LS_MAX_REMARKS]; /* newest first; the same */
    size_t next_spark;
} ls_scene;

void ls_scene_free(ls_scene *scene);

/* JSON that does not parse leaves nothing to draw. */
void ls_scene_set_map(ls_scene *scene, ls_bytes json);
/* With `cut`, or after a jump in `frame`, nothing glides from where it was. */
void ls_scene_add_view(ls_scene *scene, uint32_t frame, ls_bytes json, bool cut);
void ls_scene_add_cue(ls_scene *scene, const ls_cue *cue);

/* Moves everything on. `frames_per_s` is the pace at which views come, and `own` may be NULL. */
void ls_scene_advance(ls_scene *scene, double elapsed_s, double frames_per_s, const ls_pose *own);

/* Each gives NULL if there is none. */
const ls_figure *ls_scene_find(const ls_scene *scene, int guid);
const ls_figure *ls_scene_own(const ls_scene *scene);
/* The first player in the view whose seat is `seat` or later. */
const ls_figure *ls_scene_player_from(const ls_scene *scene, uint32_t seat);
