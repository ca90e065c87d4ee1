/* A* over the outer corners of walls, with both the corners and the lines between them found
 * lazily. It assumes that the most promising line is clear, and only then tests it. A wall is noted
 * when it blocks a line or adjoins another, and gives its corners once a way by it could be the
 * shortest. */
#include "builtin/sim/brain/path.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/creature/walls.h"

enum {
    MOST_CORNERS = 256,
    MOST_WALLS = 384,
    WALL_BUCKET_BITS = 10,
    MOST_SHADES = 8,
    GLANCES_PER_TEST = 16, /* at a pair of corners, for the same cost */
};

#define MARGIN LS_MILLI(150)
#define NEARBY LS_FIXED(3)
#define UNREACHED INT64_MAX

typedef struct corner {
    ls_vec at;
    int64_t cost;
    ls_fixed to_goal;
    int32_t parent; /* the best settled corner that is not known to be hidden from here */
    uint32_t hidden[MOST_CORNERS / 32];
    /* The last walls that blocked a line from here: they mostly block the others too. */
    uint32_t shade_count;
    uint16_t shades[MOST_SHADES];
} corner;

typedef struct lead {
    int64_t least_cost; /* of any way by this wall's corners */
    int32_t wall;
} lead;

typedef struct search {
    const ls_sim *sim;
    ls_vec start, goal;
    ls_fixed radius;
    int32_t glances;
    int32_t settled_count, corner_count, wall_count, lead_count;
    corner corners[MOST_CORNERS]; /* the settled ones first, from the start on */
    ls_wall_def walls[MOST_WALLS];
    lead leads[MOST_WALLS];                  /* the walls that have not given their corners yet */
    uint16_t buckets[1 << WALL_BUCKET_BITS]; /* one more than a wall's index, by its hash */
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

static int64_t cost_by(const search *in, ls_vec place)
{
    return (int64_t)ls_distance(in->start, place) + ls_distance(place, in->goal);
}

/* Gives its index, or -1 if there is no room for it. */
static int32_t note_wall(search *in, ls_wall_def wall)
{
    uint32_t hash = (uint32_t)wall.from.x * 0x9E3779B1U + (uint32_t)wall.from.y * 0x85EBCA6BU +
                    (uint32_t)wall.to.x * 0xC2B2AE35U + (uint32_t)wall.to.y * 0x27D4EB2FU;
    uint32_t bucket = hash >> (32 - WALL_BUCKET_BITS);
    for (; in->buckets[bucket]; bucket = (bucket + 1) % LS_COUNT(in->buckets))
        if (memcmp(&in->walls[in->buckets[bucket] - 1], &wall, sizeof wall) == 0)
            return in->buckets[bucket] - 1;
    if (in->wall_count == MOST_WALLS)
        return -1;
    int64_t by_from = cost_by(in, wall.from), by_to = cost_by(in, wall.to);
    in->leads[in->lead_count++] = (lead){LS_MIN(by_from, by_to), in->wall_count};
    in->walls[in->wall_count] = wall;
    in->buckets[bucket] = (uint16_t)++in->wall_count;
    return in->wall_count - 1;
}

/* Notes the wall that is in the way, and adds it to the shades of `viewer` unless that is NULL. */
static bool is_blocked(search *in, ls_vec from, ls_vec to, ls_fixed radius, corner *viewer)
{
    ls_wall_def wall;
    in->glances += GLANCES_PER_TEST;
    if (!ls_wall_in_way(in->sim, from, to, radius, &wall))
        return false;
    int32_t known = note_wall(in, wall);
    if (viewer && known >= 0)
        viewer->shades[viewer->shade_count++ % MOST_SHADES] = (uint16_t)known;
    return true;
}

/* True if one of its shades has an end on each side of the line, and lies between the line's ends.
 */
static bool is_shaded(const search *in, const corner *from, ls_vec to)
{
    ls_vec line = ls_vec_sub(to, from->at);
    for (uint32_t i = 0; i < LS_MIN(from->shade_count, MOST_SHADES); i++) {
        const ls_wall_def *wall = &in->walls[from->shades[i]];
        ls_vec a = ls_vec_sub(wall->from, from->at), b = ls_vec_sub(wall->to, from->at);
        bool a_is_left = ls_cross(line, a) > 0;
        if (a_is_left != (ls_cross(line, b) > 0) &&
            a_is_left == (ls_cross(ls_vec_sub(a, line), ls_vec_sub(b, line)) > 0) &&
            a_is_left == (ls_cross(a, b) < 0))
            return true;
    }
    return false;
}

static void hide(corner *to, int32_t from)
{
    to->hidden[from / 32] |= UINT32_C(1) << from % 32;
}

static void offer_parent(search *in, corner *to, int32_t from)
{
    const corner *parent = &in->corners[from];
    int64_t slack = LS_MIN(to->cost - parent->cost, INT32_MAX);
    if (slack <= 0 || ls_distance_squared(parent->at, to->at) >= slack * slack)
        return;
    in->glances++;
    if (is_shaded(in, to, parent->at) || is_shaded(in, parent, to->at)) {
        hide(to, from);
        return;
    }
    to->cost = parent->cost + ls_distance(parent->at, to->at);
    to->parent = from;
}

static void choose_parent(search *in, corner *to)
{
    to->cost = UNREACHED;
    for (int32_t word = 0; word * 32 < in->settled_count; word++)
        for (uint32_t rest = ~to->hidden[word]; rest; rest &= rest - 1) {
            int32_t from = word * 32 + __builtin_ctz(rest);
            if (from >= in->settled_count)
                return;
            offer_parent(in, to, from);
        }
}

/* It lies `along` and `across` from a wall's end. With another wall in that quarter, it is no outer
 * corner, and no shortest way bends there. */
static void add_corner(search *in, ls_vec end, ls_vec along, ls_vec across)
{
    const ls_world_def *world = in->sim->world;
    ls_vec at = ls_vec_add(end, ls_vec_add(along, across));
    if (in->corner_count == MOST_CORNERS || at.x < world->low.x || at.x > world->high.x ||
        at.y < world->low.y || at.y > world->high.y ||
        is_blocked(in, ls_vec_add(end, along), ls_vec_add(end, across), 0, NULL))
        return;
    /* Walls that meet share corners, and the walker may be standing on one. */
    for (const corner *known = in->corners; known < in->corners + in->corner_count; known++)
        if (ls_within(known->at, at, MARGIN / 2) && known->to_goal > 0)
            return;
    if (is_blocked(in, at, at, in->radius, NULL))
        return;
    corner *added = &in->corners[in->corner_count++];
    *added = (corner){at, .to_goal = ls_distance(at, in->goal)};
    choose_parent(in, added);
}

static void follow_lead(search *in, lead *taken)
{
    ls_wall_def wall = in->walls[taken->wall];
    *taken = in->leads[--in->lead_count];
    ls_vec ahead = ls_polar(ls_bearing(wall.from, wall.to), in->radius + MARGIN),
           back = {-ahead.x, -ahead.y}, left = {-ahead.y, ahead.x}, right = {ahead.y, -ahead.x};
    add_corner(in, wall.to, ahead, left);
    add_corner(in, wall.to, ahead, right);
    add_corner(in, wall.from, back, left);
    add_corner(in, wall.from, back, right);
}

/* A long line is tried near its end first: that is cheap, and a near wall casts a wide shade. */
static bool is_reached(search *in, corner *to)
{
    const corner *from = &in->corners[to->parent];
    ls_fixed length = (ls_fixed)(to->cost - from->cost), radius = slimmed(in->radius);
    if (length > 2 * NEARBY) {
        ls_vec back = ls_vec_scale(ls_vec_sub(from->at, to->at), NEARBY, length);
        if (is_blocked(in, to->at, ls_vec_add(to->at, back), radius, to))
            return false;
    }
    return !is_blocked(in, from->at, to->at, radius, to);
}

static void settle(search *in, corner *next)
{
    corner *first = &in->corners[in->settled_count++], taken = *next;
    *next = *first;
    *first = taken;
    for (corner *to = first + 1; to < in->corners + in->corner_count; to++)
        offer_parent(in, to, in->settled_count - 1);
}

static corner *best_corner(search *in)
{
    corner *best = NULL;
    for (corner *at = in->corners + in->settled_count; at < in->corners + in->corner_count; at++)
        if (at->cost != UNREACHED && (!best || at->cost + at->to_goal < best->cost + best->to_goal))
            best = at;
    return best;
}

static lead *best_lead(search *in)
{
    lead *best = NULL;
    for (lead *at = in->leads; at < in->leads + in->lead_count; at++)
        if (!best || at->least_cost < best->least_cost)
            best = at;
    return best;
}

/* Gives the goal's corner, or NULL. */
static const corner *run(search *in)
{
    while (in->glances < LS_PATH_TESTS_PER_SEARCH * GLANCES_PER_TEST) {
        corner *next = best_corner(in);
        lead *wall = best_lead(in);
        if (wall && (!next || wall->least_cost < next->cost + next->to_goal)) {
            follow_lead(in, wall);
        } else if (next && !is_reached(in, next)) {
            hide(next, next->parent);
            choose_parent(in, next);
        } else if (next && next->to_goal > 0) {
            settle(in, next);
        } else {
            return next;
        }
    }
    return NULL;
}

bool ls_find_way(const ls_sim *sim, ls_vec from, ls_vec goal, ls_fixed radius, ls_vec *via,
                 int32_t *budget)
{
    search in; /* large, and mostly unused */
    memset(&in, 0, offsetof(search, corners));
    memset(in.buckets, 0, sizeof in.buckets);
    in.sim = sim;
    in.start = from;
    in.goal = standing_room(sim, goal, radius);
    in.radius = radius;
    in.corners[in.corner_count++] = (corner){from, .to_goal = ls_distance(from, in.goal)};
    in.corners[in.corner_count++] = (corner){in.goal, ls_distance(from, in.goal)};
    in.settled_count = 1;

    const corner *end = run(&in);
    *budget -= in.glances / GLANCES_PER_TEST;
    while (end && end->parent > 0)
        end = &in.corners[end->parent];
    if (end)
        *via = end->to_goal > 0 ? end->at : goal;
    return end;
}
