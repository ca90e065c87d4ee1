#include "play/scene.h"

#include "base/memory.h"
#include "base/text.h"

/* How far the playhead keeps behind the newest view, on average. Frames are run only when one is
 * drawn, so they come unevenly, and it must not catch up with them. */
static const double LAG_FRAMES = 1.1;
static const double STEERING_PER_S = 2;
static const float TELEPORT_M = 8;
enum { JUMP_FRAMES = 64 };

void ls_scene_free(ls_scene *scene)
{
    cJSON_Delete(scene->map);
    cJSON_Delete(scene->view);
    free(scene->figures);
}

void ls_scene_set_map(ls_scene *scene, ls_bytes json)
{
    cJSON_Delete(scene->map);
    scene->map = cJSON_ParseWithLength((const char *)json.data, json.size);
}

static int by_guid(const void *left, const void *right)
{
    const ls_figure *a = left, *b = right;
    return (a->guid > b->guid) - (a->guid < b->guid);
}

static ls_figure *find(const ls_scene *scene, int guid)
{
    if (scene->figure_count == 0)
        return NULL;
    return bsearch(&(ls_figure){.guid = guid}, scene->figures, scene->figure_count,
                   sizeof(ls_figure), by_guid);
}

const ls_figure *ls_scene_find(const ls_scene *scene, int guid)
{
    return find(scene, guid);
}

static ls_figure *find_own(const ls_scene *scene)
{
    const cJSON *you = ls_member_of(scene->view, "you");
    return you ? find(scene, ls_int_of(you, "guid", 0)) : NULL;
}

const ls_figure *ls_scene_own(const ls_scene *scene)
{
    return find_own(scene);
}

const ls_figure *ls_scene_player_from(const ls_scene *scene, uint32_t seat)
{
    const ls_figure *first = NULL;
    int lowest = LS_MAX_SEATS;
    for (size_t i = 0; i < scene->figure_count; i++) {
        int its = ls_int_of(scene->figures[i].json, "seat", -1);
        if (its >= 0 && (uint32_t)its >= seat && its < lowest) {
            first = &scene->figures[i];
            lowest = its;
        }
    }
    return first;
}

static ls_figure figure_of(const cJSON *entity, int guid, const ls_figure *before)
{
    ls_spot at = {ls_float_of(entity, "x", 0), ls_float_of(entity, "y", 0),
                  ls_float_of(entity, "z", 0), ls_float_of(entity, "facing", 0)};
    bool glides =
        before && hypotf(at.x - before->trail[0].x, at.y - before->trail[0].y) < TELEPORT_M;
    ls_figure figure = {entity, guid, .shown = glides ? before->shown : at,
                        .hurt_s = before ? before->hurt_s : -1};
    for (int i = 0; i < LS_TRAIL; i++)
        figure.trail[i] = glides && i > 0 ? before->trail[i - 1] : at;
    ls_text_copy(figure.animation, sizeof figure.animation, ls_string_of(entity, "animation"));
    return figure;
}

static void take_figures(ls_scene *scene, const cJSON *view, bool cut)
{
    size_t count = 0, capacity = 0;
    ls_figure *figures = NULL;
    for (const cJSON *entity = ls_first_of(view, "entities"); entity; entity = entity->next) {
        int guid = ls_int_of(entity, "guid", -1 - (int)count);
        figures = ls_grow(figures, &capacity, count + 1, sizeof *figures);
        figures[count++] = figure_of(entity, guid, cut ? NULL : find(scene, guid));
    }
    if (figures)
        qsort(figures, count, sizeof *figures, by_guid);
    free(scene->figures);
    scene->figures = figures;
    scene->figure_count = count;
}

static void take_remark(ls_scene *scene, const cJSON *cue)
{
    const char *text = ls_string_of(cue, scene->chinese ? "text_zh" : "text");
    if (!*text)
        text = ls_string_of(cue, "text");
    if (!*text && ls_says(cue, "kind", "say"))
        text = ls_string_of(cue, "value");
    if (!*text)
        return;
    ls_remark *remark = &scene->remarks[0];
    memmove(remark + 1, remark, (LS_MAX_REMARKS - 1) * sizeof *remark);
    *remark = (ls_remark){.subject = ls_int_of(cue, "subject", 0), .born_s = scene->time_s};
    const ls_figure *speaker = find(scene, remark->subject);
    ls_text_copy(remark->kind, sizeof remark->kind, ls_string_of(cue, "kind"));
    ls_text_copy(remark->text, sizeof remark->text, text);
    if (speaker && speaker != find_own(scene))
        ls_text_copy(remark->speaker, sizeof remark->speaker, ls_string_of(speaker->json, "name"));
}

void ls_scene_add_view(ls_scene *scene, uint32_t frame, ls_bytes json, bool cut)
{
    uint32_t last = scene->frames[0];
    cut = cut || !scene->view || frame <= last || frame - last > JUMP_FRAMES;
    cJSON *view = cJSON_ParseWithLength((const char *)json.data, json.size);
    take_figures(scene, view, cut);
    cJSON_Delete(scene->view);
    scene->view = view;

    for (int i = LS_TRAIL - 1; i >= 0; i--)
        scene->frames[i] = cut || i == 0 ? frame : scene->frames[i - 1];
    if (cut) {
        scene->playhead = frame;
        memset(scene->sparks, 0, sizeof scene->sparks);
        memset(scene->remarks, 0, sizeof scene->remarks);
        return;
    }
    for (const cJSON *cue = ls_first_of(ls_member_of(view, "you"), "cues"); cue; cue = cue->next)
        if (ls_int_of(cue, "frame", 0) > (int64_t)last)
            take_remark(scene, cue);
}

void ls_scene_add_cue(ls_scene *scene, const ls_cue *cue)
{
    int64_t guid;
    bool hit = strcmp(cue->kind, "hit") == 0;
    if ((!hit && strcmp(cue->kind, "healed") != 0 && strcmp(cue->kind, "guarded") != 0) ||
        !ls_parse_integer(cue->subject, INT32_MIN, INT32_MAX, &guid))
        return;
    ls_figure *subject = find(scene, (int)guid);
    if (!subject)
        return;
    if (hit)
        subject->hurt_s = scene->time_s;
    ls_spark *spark = &scene->sparks[scene->next_spark++ % LS_MAX_SPARKS];
    *spark = (ls_spark){.at = subject->shown, .born_s = scene->time_s};
    ls_text_copy(spark->kind, sizeof spark->kind, cue->kind);
    ls_text_copy(spark->value, sizeof spark->value, cue->value);
}

/* By the shorter way round. */
static float turned(float from, float to, float share)
{
    return from + remainderf(to - from, 360) * share;
}

static ls_spot between(ls_spot from, ls_spot to, float share)
{
    return (ls_spot){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share,
                     from.z + (to.z - from.z) * share, turned(from.facing, to.facing, share)};
}

static void move_playhead(ls_scene *scene, double elapsed_s, double frames_per_s)
{
    double newest = scene->frames[0], oldest = scene->frames[LS_TRAIL - 1];
    double stride = fmax(newest - scene->frames[1], 1);
    double head = scene->playhead + elapsed_s * frames_per_s;
    head += (newest - LAG_FRAMES * stride - head) * fmin(elapsed_s * STEERING_PER_S, 1);
    scene->playhead = LS_CLAMP(fmax(head, scene->playhead), oldest, newest);
}

static void show_own(ls_figure *figure, const ls_pose *pose, float facing_before, double elapsed_s)
{
    const float one = 65536;
    float facing = turned(facing_before, (float)pose->facing / one, (float)fmin(elapsed_s * 30, 1));
    figure->shown =
        (ls_spot){(float)pose->x / one, (float)pose->y / one, (float)pose->z / one, facing};
    ls_text_copy(figure->animation, sizeof figure->animation,
                 pose->animation ? pose->animation : "");
}

void ls_scene_advance(ls_scene *scene, double elapsed_s, double frames_per_s, const ls_pose *own)
{
    scene->time_s += elapsed_s;
    move_playhead(scene, elapsed_s, frames_per_s);
    int older = 1;
    while (older < LS_TRAIL - 1 && scene->frames[older] > scene->playhead)
        older++;
    double from = scene->frames[older], span = scene->frames[older - 1] - from;
    float share = span > 0 ? (float)((scene->playhead - from) / span) : 1;

    ls_figure *predicted = own ? find_own(scene) : NULL;
    for (size_t i = 0; i < scene->figure_count; i++) {
        ls_figure *figure = &scene->figures[i];
        if (predicted && figure == predicted)
            show_own(figure, own, figure->shown.facing, elapsed_s);
        else
            figure->shown = between(figure->trail[older], figure->trail[older - 1], share);
    }
}
