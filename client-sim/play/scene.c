#include "play/scene.h"

#include "base/memory.h"
#include "base/text.h"

/* How far the playhead keeps behind the newest view, on average. Frames are run only when one is
 * drawn, so they come unevenly, and it must not catch up with them. */
static const double LAG_FRAMES = 1.1;
static const double STEERING_PER_S = 2;
static const double ERROR_HALF_LIFE_S = 0.07;
static const double SAME_CAPTION_S = 0.5;
static const float TELEPORT_M = 8;
enum { JUMP_FRAMES = 64, WALLS_A_RUN = 32 };

void ls_scene_free(ls_scene *scene)
{
    cJSON_Delete(scene->map);
    cJSON_Delete(scene->view);
    free(scene->sprites);
    free(scene->wall_runs);
}

static ls_area area_of(const cJSON *wall)
{
    float x0 = ls_get_float_at(wall, 0), y0 = ls_get_float_at(wall, 1),
          x1 = ls_get_float_at(wall, 2), y1 = ls_get_float_at(wall, 3);
    return (ls_area){fminf(x0, x1), fminf(y0, y1), fmaxf(x0, x1), fmaxf(y0, y1)};
}

static bool overlap(ls_area a, ls_area b)
{
    return a.low_x <= b.high_x && b.low_x <= a.high_x && a.low_y <= b.high_y && b.low_y <= a.high_y;
}

static void gather_wall_runs(ls_scene *scene)
{
    size_t count = 0, capacity = 0;
    scene->wall_run_count = 0;
    for (const cJSON *wall = ls_get_first(scene->map, "walls"); wall; wall = wall->next) {
        ls_area own = area_of(wall);
        if (count++ % WALLS_A_RUN == 0) {
            scene->wall_runs = ls_grow(scene->wall_runs, &capacity, scene->wall_run_count + 1,
                                       sizeof(ls_wall_run));
            scene->wall_runs[scene->wall_run_count++] = (ls_wall_run){own, wall};
        }
        ls_area *all = &scene->wall_runs[scene->wall_run_count - 1].area;
        *all = (ls_area){fminf(all->low_x, own.low_x), fminf(all->low_y, own.low_y),
                         fmaxf(all->high_x, own.high_x), fmaxf(all->high_y, own.high_y)};
    }
}

const cJSON *ls_next_wall(ls_wall_cursor *cursor)
{
    const ls_wall_run *runs = cursor->scene->wall_runs;
    for (size_t count = cursor->scene->wall_run_count;; cursor->run++) {
        while (cursor->next != cursor->end) {
            const cJSON *wall = cursor->next;
            cursor->next = wall->next;
            if (overlap(area_of(wall), cursor->area))
                return wall;
        }
        if (cursor->run == count)
            return NULL;
        if (overlap(runs[cursor->run].area, cursor->area)) {
            cursor->next = runs[cursor->run].first;
            cursor->end = cursor->run + 1 < count ? runs[cursor->run + 1].first : NULL;
        }
    }
}

void ls_scene_set_map(ls_scene *scene, ls_bytes json)
{
    cJSON_Delete(scene->map);
    scene->map = cJSON_ParseWithLength((const char *)json.data, json.size);
    gather_wall_runs(scene);
}

static int by_guid(const void *left, const void *right)
{
    const ls_sprite *a = left, *b = right;
    return (a->guid > b->guid) - (a->guid < b->guid);
}

static ls_sprite *find(const ls_scene *scene, int guid)
{
    if (scene->sprite_count == 0)
        return NULL;
    return bsearch(&(ls_sprite){.guid = guid}, scene->sprites, scene->sprite_count,
                   sizeof(ls_sprite), by_guid);
}

const ls_sprite *ls_scene_find(const ls_scene *scene, int guid)
{
    return find(scene, guid);
}

static ls_sprite *find_own(const ls_scene *scene)
{
    const cJSON *you = ls_get_item(scene->view, "you");
    return you ? find(scene, ls_get_int(you, "guid", 0)) : NULL;
}

const ls_sprite *ls_scene_own(const ls_scene *scene)
{
    return find_own(scene);
}

const ls_sprite *ls_scene_player_from(const ls_scene *scene, uint32_t seat)
{
    const ls_sprite *first = NULL;
    int lowest = LS_MAX_SEATS;
    for (size_t i = 0; i < scene->sprite_count; i++) {
        int its = ls_get_int(scene->sprites[i].json, "seat", -1);
        if (its >= 0 && (uint32_t)its >= seat && its < lowest) {
            first = &scene->sprites[i];
            lowest = its;
        }
    }
    return first;
}

static ls_sprite sprite_of(const cJSON *entity, int guid, const ls_sprite *before)
{
    ls_transform at = {ls_get_float(entity, "x", 0), ls_get_float(entity, "y", 0),
                       ls_get_float(entity, "z", 0), ls_get_float(entity, "facing", 0)};
    bool interpolated =
        before && hypotf(at.x - before->history[0].x, at.y - before->history[0].y) < TELEPORT_M;
    ls_sprite sprite = {entity, guid, .shown = interpolated ? before->shown : at,
                        .hurt_s = before ? before->hurt_s : -1};
    if (interpolated)
        sprite.error = before->error;
    for (int i = 0; i < LS_HISTORY; i++)
        sprite.history[i] = interpolated && i > 0 ? before->history[i - 1] : at;
    ls_text_copy(sprite.animation, sizeof sprite.animation, ls_get_string(entity, "animation"));
    return sprite;
}

static void shift(ls_transform *at, float x, float y)
{
    at->x += x;
    at->y += y;
}

/* Whatever is not where its last stride would have led is put down to the rollback. Its past is
 * moved to suit, so that the gap is closed apart from its motion. `strides` is how many have
 * passed. */
static void absorb_rollback(ls_sprite *sprite, float strides)
{
    ls_transform *past = sprite->history;
    float x = past[0].x - past[1].x - (past[1].x - past[2].x) * strides;
    float y = past[0].y - past[1].y - (past[1].y - past[2].y) * strides;
    for (int i = 1; i < LS_HISTORY; i++)
        shift(&past[i], x, y);
    shift(&sprite->error, -x, -y);
}

static void update_sprites(ls_scene *scene, const cJSON *view, bool cut)
{
    size_t count = 0, capacity = 0;
    ls_sprite *sprites = NULL;
    for (const cJSON *entity = ls_get_first(view, "entities"); entity; entity = entity->next) {
        int guid = ls_get_int(entity, "guid", -1 - (int)count);
        sprites = ls_grow(sprites, &capacity, count + 1, sizeof *sprites);
        sprites[count++] = sprite_of(entity, guid, cut ? NULL : find(scene, guid));
    }
    if (sprites)
        qsort(sprites, count, sizeof *sprites, by_guid);
    free(scene->sprites);
    scene->sprites = sprites;
    scene->sprite_count = count;
}

static void add_caption(ls_scene *scene, const cJSON *cue)
{
    const char *text = ls_get_string(cue, scene->chinese ? "text_zh" : "text");
    if (!*text)
        text = ls_get_string(cue, "text");
    if (!*text && ls_string_is(cue, "kind", "say"))
        text = ls_get_string(cue, "value");
    if (!*text)
        return;
    ls_caption *caption = &scene->captions[0];
    /* A rollback may give the same again, a frame or two later. */
    if (scene->rolled_back && strcmp(caption->text, text) == 0 &&
        scene->time_s - caption->born_s < SAME_CAPTION_S)
        return;
    memmove(caption + 1, caption, (LS_MAX_CAPTIONS - 1) * sizeof *caption);
    *caption = (ls_caption){.subject = ls_get_int(cue, "subject", 0), .born_s = scene->time_s};
    const ls_sprite *speaker = find(scene, caption->subject);
    ls_text_copy(caption->kind, sizeof caption->kind, ls_get_string(cue, "kind"));
    ls_text_copy(caption->text, sizeof caption->text, text);
    if (speaker && speaker != find_own(scene))
        ls_text_copy(caption->speaker, sizeof caption->speaker,
                     ls_get_string(speaker->json, "name"));
}

static void add_captions(ls_scene *scene)
{
    int64_t shown = scene->captioned;
    const cJSON *you = ls_get_item(scene->view, "you");
    for (const cJSON *cue = ls_get_first(you, "cues"); cue; cue = cue->next) {
        int frame = ls_get_int(cue, "frame", 0);
        if (frame <= shown)
            continue;
        add_caption(scene, cue);
        scene->captioned = (uint32_t)frame;
    }
}

void ls_scene_warn(ls_scene *scene, const char *text)
{
    ls_caption *caption = scene->captions, *last = caption + LS_MAX_CAPTIONS - 1;
    while (caption < last && caption->text[0] && strcmp(caption->text, text) != 0)
        caption++;
    *caption = (ls_caption){"warning", .born_s = scene->time_s};
    ls_text_copy(caption->text, sizeof caption->text, text);
}

void ls_scene_add_view(ls_scene *scene, uint32_t frame, ls_bytes json, bool cut)
{
    uint32_t last = scene->frames[0];
    cut = cut || !scene->view || frame <= last || frame - last > JUMP_FRAMES;
    cJSON *view = cJSON_ParseWithLength((const char *)json.data, json.size);
    update_sprites(scene, view, cut);
    cJSON_Delete(scene->view);
    scene->view = view;

    for (int i = LS_HISTORY - 1; i >= 0; i--)
        scene->frames[i] = cut || i == 0 ? frame : scene->frames[i - 1];
    if (cut) {
        scene->playhead = scene->captioned = frame;
        scene->rolled_back = false;
        memset(scene->popups, 0, sizeof scene->popups);
        memset(scene->captions, 0, sizeof scene->captions);
        return;
    }
    float strides = (float)(frame - last) / (float)LS_MAX(last - scene->frames[2], 1);
    for (size_t i = 0; scene->rolled_back && i < scene->sprite_count; i++)
        absorb_rollback(&scene->sprites[i], strides);
    add_captions(scene);
    scene->rolled_back = false;
}

void ls_scene_cancel_cue(ls_scene *scene, uint32_t id)
{
    for (size_t i = 0; i < LS_MAX_POPUPS; i++)
        if (scene->popups[i].id == id)
            scene->popups[i] = (ls_popup){0};
}

void ls_scene_add_cue(ls_scene *scene, const ls_cue *cue, uint32_t id)
{
    int64_t guid;
    bool hit = strcmp(cue->kind, "hit") == 0;
    if ((!hit && strcmp(cue->kind, "healed") != 0 && strcmp(cue->kind, "guarded") != 0) ||
        !ls_parse_integer(cue->subject, INT32_MIN, INT32_MAX, &guid))
        return;
    ls_sprite *subject = find(scene, (int)guid);
    if (!subject)
        return;
    if (hit)
        subject->hurt_s = scene->time_s;
    ls_popup *popup = &scene->popups[scene->next_popup++ % LS_MAX_POPUPS];
    *popup = (ls_popup){.id = id, .at = subject->shown, .born_s = scene->time_s};
    ls_text_copy(popup->kind, sizeof popup->kind, cue->kind);
    ls_text_copy(popup->value, sizeof popup->value, cue->value);
}

/* By the shorter way round. */
static float lerp_angle(float from, float to, float share)
{
    return from + remainderf(to - from, 360) * share;
}

static ls_transform lerp_transform(ls_transform from, ls_transform to, float share)
{
    return (ls_transform){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share,
                          from.z + (to.z - from.z) * share,
                          lerp_angle(from.facing, to.facing, share)};
}

static void move_playhead(ls_scene *scene, double elapsed_s, double frames_per_s)
{
    double newest = scene->frames[0], oldest = scene->frames[LS_HISTORY - 1];
    double stride = fmax(newest - scene->frames[1], 1);
    double head = scene->playhead + elapsed_s * frames_per_s;
    head += (newest - LAG_FRAMES * stride - head) * fmin(elapsed_s * STEERING_PER_S, 1);
    scene->playhead = LS_CLAMP(fmax(head, scene->playhead), oldest, newest);
}

static void show_own(ls_sprite *sprite, const ls_pose *pose, float facing_before, double elapsed_s)
{
    const float one = 65536;
    float facing =
        lerp_angle(facing_before, (float)pose->facing / one, (float)fmin(elapsed_s * 30, 1));
    sprite->shown =
        (ls_transform){(float)pose->x / one, (float)pose->y / one, (float)pose->z / one, facing};
    ls_text_copy(sprite->animation, sizeof sprite->animation,
                 pose->animation ? pose->animation : "");
}

void ls_scene_advance(ls_scene *scene, double elapsed_s, double frames_per_s, const ls_pose *own)
{
    scene->time_s += elapsed_s;
    move_playhead(scene, elapsed_s, frames_per_s);
    int older = 1;
    while (older < LS_HISTORY - 1 && scene->frames[older] > scene->playhead)
        older++;
    double from = scene->frames[older], span = scene->frames[older - 1] - from;
    float share = span > 0 ? (float)((scene->playhead - from) / span) : 1;

    float left = (float)exp2(-elapsed_s / ERROR_HALF_LIFE_S);
    ls_sprite *predicted = own ? find_own(scene) : NULL;
    for (size_t i = 0; i < scene->sprite_count; i++) {
        ls_sprite *sprite = &scene->sprites[i];
        sprite->error = (ls_transform){sprite->error.x * left, sprite->error.y * left};
        if (predicted && sprite == predicted) {
            show_own(sprite, own, sprite->shown.facing, elapsed_s);
            continue;
        }
        sprite->shown = lerp_transform(sprite->history[older], sprite->history[older - 1], share);
        shift(&sprite->shown, sprite->error.x, sprite->error.y);
    }
}
