/* A* over the corners of walls, with both the corners and the lines between them found lazily. It
 * assumes that the most promising line is clear, and only then tests it. A wall that blocks it adds
 * its four corners to those known. */
#include "sim/brain/path.h"

#include "base/memory.h"
#include "sim/creature/walls.h"

enum { MOST_CORNERS = 192, MOST_WALLS = 128, MOST_SHADES = 8, START = 0, GOAL = 1, NO_PARENT = -1 };

#define MARGIN LS_MILLI(150)

typedef struct corner {
    ls_vec at;
    int64_t cost, to_goal;
    int32_t parent; /* the best settled corner whose line to here is not known to be blocked */
    bool settled;
    uint32_t blocked[MOST_CORNERS / 32];
    /* The last walls that blocked a line of its: they mostly block its others too. */
    uint8_t shades[MOST_SHADES];
    uint32_t shade_count;
} corner;

typedef struct search {
    const ls_sim *sim;
    ls_fixed radius;
    int32_t tests;
    int32_t corner_count, wall_count, walls_done;
    corner corners[MOST_CORNERS];
    ls_wall_def walls[MOST_WALLS];
} search;

/* A body that has slid along a wall touches it, and must still find its lines clear. */
static ls_fixed slimmed(ls_fixed radius)
{
    return radius - radius / 4;
}

/* A goal may be nearer to a wall than this body can get. */
static ls_vec standing_room(const ls_sim *sim, ls_vec goal, ls_fixed radius)
{
    ls_wall_def wall;
    for (int round = 0; round < 3 && ls_wall_in_way(sim, goal, goal, radius, &wall); round++) {
        ls_vec nearest = ls_nearest_on_segment(wall.from, wall.to, goal);
        goal = ls_ahead(nearest, ls_bearing(nearest, goal), radius);
    }
    return goal;
}

bool ls_can_walk_straight(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius)
{
    return ls_way_is_clear(sim, from, goal, slimmed(radius));
}

static void shade(corner *at, int32_t wall)
{
    if (wall >= 0)
        at->shades[at->shade_count++ % MOST_SHADES] = (uint8_t)wall;
}

static bool is_shaded(const search *in, const corner *from, ls_vec to)
{
    for (uint32_t i = 0; i < LS_MIN(from->shade_count, MOST_SHADES); i++) {
        const ls_wall_def *wall = &in->walls[from->shades[i]];
        if (ls_segments_meet(from->at, to, wall->from, wall->to))
            return true;
    }
    return false;
}

static void offer_parent(search *in, corner *to, int32_t from)
{
    const corner *parent = &in->corners[from];
    int64_t slack = to->parent == NO_PARENT ? INT32_MAX : to->cost - parent->cost;
    if (slack <= 0 ||
        ls_distance_squared(parent->at, to->at) >= ls_squared((ls_fixed)LS_MIN(slack, INT32_MAX)))
        return;
    if (is_shaded(in, to, parent->at) || is_shaded(in, parent, to->at))
        return;
    to->cost = parent->cost + ls_distance(parent->at, to->at);
    to->parent = from;
}

static void choose_parent(search *in, corner *to)
{
    to->parent = NO_PARENT;
    for (int32_t from = 0; from < in->corner_count; from++)
        if (in->corners[from].settled && !(to->blocked[from / 32] >> from % 32 & 1))
            offer_parent(in, to, from);
}

/* Gives its index, or -1 if there is no room for it. */
static int32_t note_wall(search *in, ls_wall_def wall)
{
    for (const ls_wall_def *known = in->walls; known < in->walls + in->wall_count; known++)
        if (ls_distance_squared(known->from, wall.from) == 0 &&
            ls_distance_squared(known->to, wall.to) == 0)
            return (int32_t)(known - in->walls);
    if (in->wall_count == MOST_WALLS)
        return -1;
    in->walls[in->wall_count] = wall;
    return in->wall_count++;
}

static void add_corner(search *in, ls_vec at)
{
    const ls_world_def *world = in->sim->world;
    if (in->corner_count == MOST_CORNERS || at.x < world->low.x || at.x > world->high.x ||
        at.y < world->low.y || at.y > world->high.y)
        return;
    /* Walls that meet share corners, and the walker may be standing on one. */
    for (int32_t i = 0; i < in->corner_count; i++)
        if (i != GOAL && ls_within(in->corners[i].at, at, MARGIN / 2))
            return;
    ls_wall_def wall;
    in->tests++;
    if (ls_wall_in_way(in->sim, at, at, in->radius, &wall)) {
        note_wall(in, wall);
        return;
    }
    corner *added = &in->corners[in->corner_count++];
    *added = (corner){at, .to_goal = ls_distance(at, in->corners[GOAL].at)};
    choose_parent(in, added);
}

static void add_corners_of_new_walls(search *in)
{
    while (in->walls_done < in->wall_count) {
        ls_wall_def wall = in->walls[in->walls_done++];
        ls_vec along = ls_polar(ls_bearing(wall.from, wall.to), in->radius + MARGIN),
               across = {-along.y, along.x};
        add_corner(in, ls_vec_add(ls_vec_add(wall.to, along), across));
        add_corner(in, ls_vec_sub(ls_vec_add(wall.to, along), across));
        add_corner(in, ls_vec_add(ls_vec_sub(wall.from, along), across));
        add_corner(in, ls_vec_sub(ls_vec_sub(wall.from, along), across));
    }
}

/* Of two as good, the one that was found first. */
static corner *most_promising(search *in)
{
    corner *best = NULL;
    for (corner *at = in->corners; at < in->corners + in->corner_count; at++)
        if (!at->settled && at->parent != NO_PARENT &&
            (!best || at->cost + at->to_goal < best->cost + best->to_goal))
            best = at;
    return best;
}

static void try_line_to(search *in, corner *to)
{
    ls_wall_def wall;
    ls_vec from = in->corners[to->parent].at;
    in->tests++;
    if (ls_wall_in_way(in->sim, from, to->at, slimmed(in->radius), &wall)) {
        to->blocked[to->parent / 32] |= UINT32_C(1) << to->parent % 32;
        int32_t known = note_wall(in, wall);
        shade(to, known);
        shade(&in->corners[to->parent], known);
        choose_parent(in, to);
        add_corners_of_new_walls(in);
        return;
    }
    to->settled = true;
    for (corner *other = in->corners; other < in->corners + in->corner_count; other++)
        if (!other->settled)
            offer_parent(in, other, (int32_t)(to - in->corners));
}

bool ls_find_way(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius, ls_vec *via,
                 int32_t *budget)
{
    search in; /* large, and mostly unused */
    in.sim = sim;
    in.radius = radius;
    in.tests = in.wall_count = in.walls_done = 0;
    in.corner_count = 2;
    in.corners[START] = (corner){from, .settled = true};
    ls_vec beside = standing_room(sim, goal, radius);
    in.corners[GOAL] = (corner){beside, ls_distance(from, beside), .parent = START};

    const corner *end = &in.corners[GOAL];
    for (corner *next;
         !end->settled && in.tests < LS_PATH_TESTS_PER_SEARCH && (next = most_promising(&in));)
        try_line_to(&in, next);
    *budget -= in.tests;
    if (!end->settled)
        return false;
    while (end->parent != START)
        end = &in.corners[end->parent];
    *via = end == &in.corners[GOAL] ? goal : end->at;
    return true;
}
