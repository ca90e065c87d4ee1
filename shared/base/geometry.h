/* Points and segments on the ground, in Q16.16 metres. With coordinates within twice LS_EXTENT,
 * nothing here overflows. */
#pragma once

#include <stdbool.h>

#include "base/angle.h"
#include "base/memory.h"

/* How far a world reaches from the origin, each way. */
#define LS_EXTENT_METRES 8000
#define LS_EXTENT LS_FIXED(LS_EXTENT_METRES)

typedef struct ls_vec {
    ls_fixed x, y;
} ls_vec;

static inline ls_vec ls_vec_add(ls_vec a, ls_vec b)
{
    return (ls_vec){a.x + b.x, a.y + b.y};
}

static inline ls_vec ls_vec_sub(ls_vec a, ls_vec b)
{
    return (ls_vec){a.x - b.x, a.y - b.y};
}

static inline ls_vec ls_vec_scale(ls_vec v, int32_t times, int32_t over)
{
    return (ls_vec){ls_scale(v.x, times, over), ls_scale(v.y, times, over)};
}

static inline int64_t ls_dot(ls_vec a, ls_vec b)
{
    return (int64_t)a.x * b.x + (int64_t)a.y * b.y;
}

/* Positive if `b` points to the left of `a`. */
static inline int64_t ls_cross(ls_vec a, ls_vec b)
{
    return (int64_t)a.x * b.y - (int64_t)a.y * b.x;
}

static inline int64_t ls_distance_squared(ls_vec a, ls_vec b)
{
    return ls_squared(a.x - b.x) + ls_squared(a.y - b.y);
}

/* The edge counts as inside, even when rounding has moved it by a tenth of a millimetre. */
static inline bool ls_within(ls_vec a, ls_vec b, ls_fixed range)
{
    return ls_distance_squared(a, b) <= ls_squared(range + 6);
}

/* Saturates. */
ls_fixed ls_distance(ls_vec a, ls_vec b);

static inline ls_angle ls_bearing(ls_vec from, ls_vec to)
{
    return ls_atan2(to.y - from.y, to.x - from.x);
}

static inline ls_vec ls_polar(ls_angle direction, ls_fixed length)
{
    ls_sines unit = ls_sin_cos(direction);
    return ls_vec_scale((ls_vec){unit.cos, unit.sin}, length, LS_ONE);
}

/* The point `length` from `from` in that direction, held within LS_EXTENT. */
static inline ls_vec ls_ahead(ls_vec from, ls_angle direction, ls_fixed length)
{
    ls_vec to = ls_vec_add(from, ls_polar(direction, length));
    return (ls_vec){LS_CLAMP(to.x, -LS_EXTENT, LS_EXTENT), LS_CLAMP(to.y, -LS_EXTENT, LS_EXTENT)};
}

/* True if `point` is within half of `arc` either side of `facing`, as seen from `apex`. The edges
 * and the apex itself count as inside. */
bool ls_in_arc(ls_vec apex, ls_angle facing, ls_angle arc, ls_vec point);

/* True if the segments cross or touch. */
bool ls_segments_meet(ls_vec a, ls_vec b, ls_vec c, ls_vec d);

/* The point of the segment from `a` to `b` that is nearest to `point`. */
ls_vec ls_nearest_on_segment(ls_vec a, ls_vec b, ls_vec point);

/* For concave polygons too. Edges count as inside. */
bool ls_in_polygon(const ls_vec *corners, int32_t count, ls_vec point);
