#include "base/geometry.h"

/* What rounding may add to the bearing of a point that is meant to lie on an arc's edge. */
#define ARC_SLACK LS_MILLI(10)

ls_fixed ls_distance(ls_vec a, ls_vec b)
{
    uint32_t root = ls_root((uint64_t)ls_distance_squared(a, b));
    return root > INT32_MAX ? INT32_MAX : (ls_fixed)root;
}

bool ls_in_arc(ls_vec apex, ls_angle facing, ls_angle arc, ls_vec point)
{
    if (arc >= LS_FULL_TURN || ls_within(apex, point, 0))
        return true;
    return abs(ls_angle_turn(facing, ls_bearing(apex, point))) <= arc / 2 + ARC_SLACK;
}

static int side_of(ls_vec a, ls_vec b, ls_vec point)
{
    int64_t cross = ls_cross(ls_vec_sub(b, a), ls_vec_sub(point, a));
    return (cross > 0) - (cross < 0);
}

static bool ranges_meet(ls_fixed a, ls_fixed b, ls_fixed c, ls_fixed d)
{
    return LS_MAX(a, b) >= LS_MIN(c, d) && LS_MAX(c, d) >= LS_MIN(a, b);
}

bool ls_segments_meet(ls_vec a, ls_vec b, ls_vec c, ls_vec d)
{
    return ranges_meet(a.x, b.x, c.x, d.x) && ranges_meet(a.y, b.y, c.y, d.y) &&
           side_of(a, b, c) * side_of(a, b, d) <= 0 && side_of(c, d, a) * side_of(c, d, b) <= 0;
}

ls_vec ls_nearest_on_segment(ls_vec a, ls_vec b, ls_vec point)
{
    ls_vec along = ls_vec_sub(b, a);
    int64_t part = ls_dot(ls_vec_sub(point, a), along), whole = ls_dot(along, along);
    if (part <= 0)
        return a;
    if (part >= whole)
        return b;
    int excess = LS_MAX(0, 33 - __builtin_clzll((uint64_t)whole));
    return ls_vec_add(a,
                      ls_vec_scale(along, (int32_t)(part >> excess), (int32_t)(whole >> excess)));
}

bool ls_in_polygon(const ls_vec *corners, int32_t count, ls_vec point)
{
    bool inside = false;
    for (int32_t i = 0, last = count - 1; i < count; last = i++) {
        ls_vec a = corners[last], b = corners[i];
        if (ls_segments_meet(a, b, point, point))
            return true;
        if ((a.y > point.y) != (b.y > point.y) && (side_of(a, b, point) > 0) == (b.y > a.y))
            inside = !inside;
    }
    return inside;
}
