#include "play/paint.h"

#include <math.h>

#include "base/memory.h"

/* Clipping to each of four edges can add half as many corners again. */
enum { MAX_OUTLINE = 6 * LS_MAX_CORNERS, MAX_ARC_STEPS = 64, GUARD_PX = 512 };

/* In pixels. */
typedef struct outline {
    ls_point at[MAX_OUTLINE];
    int count;
} outline;

void ls_canvas_begin(ls_canvas *canvas, SDL_Color color)
{
    int width = 1, height = 1;
    SDL_GetRendererOutputSize(canvas->renderer, &width, &height);
    canvas->scale = fmaxf(fminf((float)height / 720, (float)width / 1100), 0.25f);
    canvas->width = (float)width / canvas->scale;
    canvas->height = (float)height / canvas->scale;
    SDL_SetRenderDrawBlendMode(canvas->renderer, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(canvas->renderer, color.r, color.g, color.b, 255);
    SDL_RenderClear(canvas->renderer);
}

static Uint8 blend(Uint8 from, Uint8 to, float share)
{
    return (Uint8)lroundf((float)from + (float)(to - from) * LS_CLAMP(share, 0.0f, 1.0f));
}

SDL_Color ls_faded(SDL_Color color, float share)
{
    color.a = blend(0, color.a, share);
    return color;
}

SDL_Color ls_mixed(SDL_Color from, SDL_Color to, float share)
{
    return (SDL_Color){blend(from.r, to.r, share), blend(from.g, to.g, share),
                       blend(from.b, to.b, share), blend(from.a, to.a, share)};
}

ls_point ls_shifted(ls_point at, float right, float down)
{
    return (ls_point){at.x + right, at.y + down};
}

ls_point ls_point_toward(ls_point at, float angle, float distance)
{
    return ls_shifted(at, cosf(angle) * distance, sinf(angle) * distance);
}

bool ls_box_holds(SDL_FRect box, ls_point at)
{
    return at.x >= box.x && at.x < box.x + box.w && at.y >= box.y && at.y < box.y + box.h;
}

static ls_point lerp_point(ls_point from, ls_point to, float share)
{
    return ls_shifted(from, (to.x - from.x) * share, (to.y - from.y) * share);
}

static void add_corner(outline *shape, ls_point at)
{
    if (shape->count < MAX_OUTLINE)
        shape->at[shape->count++] = at;
}

/* Keeps the part where `side` · point <= `limit`. */
static void clip(outline *shape, ls_point side, float limit)
{
    outline kept;
    kept.count = 0;
    for (int i = 0; i < shape->count; i++) {
        ls_point a = shape->at[i], b = shape->at[(i + 1) % shape->count];
        float over_a = a.x * side.x + a.y * side.y - limit;
        float over_b = b.x * side.x + b.y * side.y - limit;
        if (over_a <= 0)
            add_corner(&kept, a);
        if ((over_a <= 0) != (over_b <= 0))
            add_corner(&kept, lerp_point(a, b, over_a / (over_a - over_b)));
    }
    SDL_memcpy(shape->at, kept.at, (size_t)kept.count * sizeof *kept.at);
    shape->count = kept.count;
}

/* Corners that nearly meet would cross when they are moved in, and be painted twice. */
static void merge_corners(outline *shape)
{
    int kept = 0;
    for (int i = 0; i < shape->count; i++) {
        ls_point at = shape->at[i], next = shape->at[i + 1 < shape->count ? i + 1 : 0];
        if (fabsf(at.x - next.x) + fabsf(at.y - next.y) > 0.2f)
            shape->at[kept++] = at;
    }
    shape->count = kept;
}

/* Turns points into pixels, and cuts off what would overflow a renderer's integers. */
static bool fit(const ls_canvas *canvas, outline *shape)
{
    ls_point low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int i = 0; i < shape->count; i++) {
        ls_point at = {shape->at[i].x * canvas->scale, shape->at[i].y * canvas->scale};
        shape->at[i] = at;
        low = (ls_point){LS_MIN(low.x, at.x), LS_MIN(low.y, at.y)};
        high = (ls_point){LS_MAX(high.x, at.x), LS_MAX(high.y, at.y)};
    }
    float width = canvas->width * canvas->scale, height = canvas->height * canvas->scale;
    if (!(high.x >= 0 && high.y >= 0 && low.x <= width && low.y <= height))
        return false;
    if (low.x < -GUARD_PX || low.y < -GUARD_PX || high.x > width + GUARD_PX ||
        high.y > height + GUARD_PX) {
        clip(shape, (ls_point){-1, 0}, 4);
        clip(shape, (ls_point){0, -1}, 4);
        clip(shape, (ls_point){1, 0}, width + 4);
        clip(shape, (ls_point){0, 1}, height + 4);
    }
    merge_corners(shape);
    return shape->count >= 3;
}

static void draw_quad(const ls_canvas *canvas, const SDL_Vertex corners[4])
{
    static const int halves[] = {0, 1, 2, 0, 2, 3};
    SDL_RenderGeometry(canvas->renderer, NULL, corners, 4, halves, 6);
}

static ls_point normal_of(ls_point from, ls_point to)
{
    float x = to.x - from.x, y = to.y - from.y, length = sqrtf(x * x + y * y);
    return length > 1e-4f ? (ls_point){y / length, -x / length} : (ls_point){0, 0};
}

/* Draws a band one pixel wide that fades out across the outline, and moves the outline in to its
 * inner edge. */
static void feather(const ls_canvas *canvas, outline *shape, SDL_Color color)
{
    SDL_Vertex band[2 * MAX_OUTLINE];
    int order[6 * MAX_OUTLINE], count = shape->count;
    if (count < 3)
        return;
    float area = 0;
    for (int i = 0; i < count; i++) {
        ls_point a = shape->at[i], b = shape->at[(i + 1) % count], origin = shape->at[0];
        area += (a.x - origin.x) * (b.y - origin.y) - (b.x - origin.x) * (a.y - origin.y);
    }
    for (int i = 0; i < count; i++) {
        int next = (i + 1) % count;
        ls_point at = shape->at[i];
        ls_point in = normal_of(shape->at[(i + count - 1) % count], at);
        ls_point out = normal_of(at, shape->at[next]);
        ls_point mitre = lerp_point(in, out, 0.5f);
        float reach = copysignf(0.5f, area) / LS_MAX(mitre.x * mitre.x + mitre.y * mitre.y, 0.25f);
        band[2 * i] = (SDL_Vertex){ls_shifted(at, -mitre.x * reach, -mitre.y * reach), color};
        band[2 * i + 1] =
            (SDL_Vertex){ls_shifted(at, mitre.x * reach, mitre.y * reach), ls_faded(color, 0)};
        const int quad[] = {2 * i, 2 * i + 1, 2 * next + 1, 2 * i, 2 * next + 1, 2 * next};
        SDL_memcpy(&order[6 * i], quad, sizeof quad);
    }
    SDL_RenderGeometry(canvas->renderer, NULL, band, 2 * count, order, 6 * count);
    for (int i = 0; i < count; i++)
        shape->at[i] = band[2 * i].position;
}

static void fill_fan(const ls_canvas *canvas, const outline *shape, SDL_Color hub, SDL_Color rim)
{
    SDL_Vertex corners[MAX_OUTLINE];
    int order[3 * MAX_OUTLINE], used = 0;
    for (int i = 0; i < shape->count; i++) {
        corners[i] = (SDL_Vertex){shape->at[i], i == 0 ? hub : rim};
        if (i >= 2) {
            order[used++] = 0;
            order[used++] = i - 1;
            order[used++] = i;
        }
    }
    SDL_RenderGeometry(canvas->renderer, NULL, corners, shape->count, order, used);
}

static int by_first_float(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Between the heights of two corners, the inside is the trapezoids between pairs of edges. */
static void fill_slab(const ls_canvas *canvas, const outline *shape, float top, float bottom,
                      SDL_Color color)
{
    struct {
        float middle, top, bottom;
    } edges[MAX_OUTLINE];
    size_t count = 0;
    for (int i = 0; i < shape->count; i++) {
        ls_point a = shape->at[i], b = shape->at[(i + 1) % shape->count];
        if (LS_MIN(a.y, b.y) > top || LS_MAX(a.y, b.y) < bottom)
            continue;
        edges[count].top = lerp_point(a, b, (top - a.y) / (b.y - a.y)).x;
        edges[count].bottom = lerp_point(a, b, (bottom - a.y) / (b.y - a.y)).x;
        edges[count].middle = edges[count].top + edges[count].bottom;
        count++;
    }
    qsort(edges, count, sizeof *edges, by_first_float);
    for (size_t i = 0; i + 1 < count; i += 2)
        draw_quad(canvas, (SDL_Vertex[]){{{edges[i].top, top}, color},
                                         {{edges[i + 1].top, top}, color},
                                         {{edges[i + 1].bottom, bottom}, color},
                                         {{edges[i].bottom, bottom}, color}});
}

static void fill_concave(const ls_canvas *canvas, outline *shape, SDL_Color color)
{
    if (!fit(canvas, shape))
        return;
    feather(canvas, shape, color);
    float heights[MAX_OUTLINE];
    for (int i = 0; i < shape->count; i++)
        heights[i] = shape->at[i].y;
    qsort(heights, (size_t)shape->count, sizeof *heights, by_first_float);
    for (int i = 1; i < shape->count; i++)
        if (heights[i] > heights[i - 1])
            fill_slab(canvas, shape, heights[i - 1], heights[i], color);
}

static void fill_convex(const ls_canvas *canvas, outline *shape, SDL_Color color)
{
    if (!fit(canvas, shape))
        return;
    feather(canvas, shape, color);
    fill_fan(canvas, shape, color, color);
}

static int steps_for(const ls_canvas *canvas, float radius, float sweep)
{
    float steps = sqrtf(fabsf(radius) * canvas->scale) * fabsf(sweep) * 0.9f + 2;
    return (int)LS_MIN(steps, (float)MAX_ARC_STEPS);
}

/* Both of its ends are corners. */
static void add_arc(const ls_canvas *canvas, outline *shape, ls_point centre, float radius,
                    float from, float sweep)
{
    int steps = steps_for(canvas, radius, sweep);
    for (int i = 0; i <= steps; i++)
        add_corner(shape, ls_point_toward(centre, from + sweep * (float)i / (float)steps, radius));
}

void ls_paint_polygon(const ls_canvas *canvas, const ls_point *corners, int count, SDL_Color color)
{
    outline shape;
    shape.count = LS_MIN(count, LS_MAX_CORNERS);
    SDL_memcpy(shape.at, corners, (size_t)shape.count * sizeof *corners);
    fill_concave(canvas, &shape, color);
}

void ls_paint_box(const ls_canvas *canvas, SDL_FRect box, float rounding, SDL_Color color)
{
    if (box.w <= 0 || box.h <= 0)
        return;
    float r = LS_MIN(rounding, LS_MIN(box.w, box.h) / 2 - 0.01f);
    r = LS_MAX(r, 0);
    const ls_point centres[] = {{box.x + box.w - r, box.y + box.h - r},
                                {box.x + r, box.y + box.h - r},
                                {box.x + r, box.y + r},
                                {box.x + box.w - r, box.y + r}};
    outline shape;
    shape.count = 0;
    for (int i = 0; i < 4; i++) {
        if (r > 0)
            add_arc(canvas, &shape, centres[i], r, (float)i * LS_TAU / 4, LS_TAU / 4);
        else
            add_corner(&shape, centres[i]);
    }
    fill_convex(canvas, &shape, color);
}

void ls_paint_oval(const ls_canvas *canvas, ls_point centre, float across, float down,
                   SDL_Color color)
{
    outline shape;
    shape.count = steps_for(canvas, LS_MAX(across, down), LS_TAU);
    for (int i = 0; i < shape.count; i++) {
        float angle = LS_TAU * (float)i / (float)shape.count;
        shape.at[i] = ls_shifted(centre, cosf(angle) * across, sinf(angle) * down);
    }
    fill_convex(canvas, &shape, color);
}

void ls_paint_disc(const ls_canvas *canvas, ls_point centre, float radius, SDL_Color color)
{
    ls_paint_oval(canvas, centre, radius, radius, color);
}

void ls_paint_sector(const ls_canvas *canvas, ls_point centre, float radius, float from,
                     float sweep, SDL_Color color)
{
    if (sweep >= LS_TAU) {
        ls_paint_disc(canvas, centre, radius, color);
        return;
    }
    outline shape;
    shape.count = 0;
    add_corner(&shape, centre);
    add_arc(canvas, &shape, centre, radius, from, sweep);
    fill_concave(canvas, &shape, color);
}

void ls_paint_arc(const ls_canvas *canvas, ls_point centre, float radius, float width, float from,
                  float sweep, SDL_Color color)
{
    outline shape;
    shape.count = 0;
    add_arc(canvas, &shape, centre, radius + width / 2, from, sweep);
    add_arc(canvas, &shape, centre, radius - width / 2, from + sweep, -sweep);
    fill_concave(canvas, &shape, color);
}

void ls_paint_line(const ls_canvas *canvas, ls_point from, ls_point to, float width,
                   SDL_Color color)
{
    float angle = atan2f(to.y - from.y, to.x - from.x);
    outline shape;
    shape.count = 0;
    add_arc(canvas, &shape, to, width / 2, angle - LS_TAU / 4, LS_TAU / 2);
    add_arc(canvas, &shape, from, width / 2, angle + LS_TAU / 4, LS_TAU / 2);
    fill_convex(canvas, &shape, color);
}

void ls_paint_glow(const ls_canvas *canvas, ls_point centre, float radius, SDL_Color color)
{
    ls_point hub = {centre.x * canvas->scale, centre.y * canvas->scale};
    float reach = LS_MIN(radius, canvas->height);
    SDL_FRect near = {-reach, -reach, canvas->width + 2 * reach, canvas->height + 2 * reach};
    if (!ls_box_holds(near, centre))
        return;
    outline shape;
    shape.count = 0;
    add_corner(&shape, hub);
    add_arc(canvas, &shape, hub, reach * canvas->scale, 0, LS_TAU);
    fill_fan(canvas, &shape, color, ls_faded(color, 0));
}

void ls_paint_bar(const ls_canvas *canvas, SDL_FRect box, float share, SDL_Color color)
{
    ls_paint_box(canvas, (SDL_FRect){box.x - 1, box.y - 1, box.w + 2, box.h + 2}, box.h,
                 ls_faded(LS_RGB(0x0b0f14), 0.75f));
    box.w *= LS_CLAMP(share, 0.0f, 1.0f);
    ls_paint_box(canvas, box, box.h, color);
}

void ls_paint_shade(const ls_canvas *canvas, SDL_Color (*shade)(const void *context, ls_point at),
                    const void *context)
{
    enum { COLUMNS = 48, ROWS = 27 };
    SDL_Vertex lines[2][COLUMNS + 1];
    for (int row = 0; row <= ROWS; row++) {
        SDL_Vertex *line = lines[row % 2];
        const SDL_Vertex *above = lines[(row + 1) % 2];
        for (int column = 0; column <= COLUMNS; column++) {
            ls_point at = {canvas->width * (float)column / COLUMNS,
                           canvas->height * (float)row / ROWS};
            line[column] =
                (SDL_Vertex){{at.x * canvas->scale, at.y * canvas->scale}, shade(context, at)};
            if (row > 0 && column > 0)
                draw_quad(canvas, (SDL_Vertex[]){above[column - 1], above[column], line[column],
                                                 line[column - 1]});
        }
    }
}
