/* A* over the outer corners of walls, with both the corners and the lines between them found
 * lazily. It assumes that the most promising line is clear, and only then tests it. A wall is noted
 * when it blocks a line or adjoins another, and gives its corners once a way by it could be the
 * shortest. */
#include "builtin/sim/brain/path.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/creature/walls.h"
#include "builtin/sim/state/entity.h"

enum {
    MOST_CORNERS = LS_MAX_PATH_CORNERS,
    MOST_WALLS = LS_MAX_PATH_WALLS,
    MOST_SHADES = LS_MAX_PATH_SHADES,
    WALL_BUCKET_BITS = 10,
    GLANCES_PER_TEST = 16, /* at a pair of corners, for the same cost */
};

/* Effort is roughly in instructions, so that a frame's share costs about the same anywhere. */
enum {
    TO_COMPARE = 12, /* a corner or a wall with the best so far */
    TO_SEE_A_WALL = 40,
    TO_TEST_A_WALL = 300,
    TO_START_A_TEST = 200,
    TO_OFFER_A_PARENT = 55,
    TO_GLANCE = 200,
    TO_CARRY_OVER = 120, /* a corner or a wall, from one frame to the next */
    TO_NOTE = 500,       /* one of either */
    UNIT_OF_SHARE = 2200,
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
    int64_t effort, most_effort; /* in this frame */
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
    for (int round = 0; round < 3; round++) {
        ls_way_test test = ls_test_way(sim, goal, goal, radius);
        if (!test.blocked)
            break;
        ls_vec nearest = ls_nearest_on_segment(test.wall.from, test.wall.to, goal);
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

/* The bucket that has this wall, or the empty one that it would take. */
static uint16_t *bucket_of(search *in, ls_wall_def wall)
{
    uint32_t hash = (uint32_t)wall.from.x * 0x9E3779B1U + (uint32_t)wall.from.y * 0x85EBCA6BU +
                    (uint32_t)wall.to.x * 0xC2B2AE35U + (uint32_t)wall.to.y * 0x27D4EB2FU;
    uint32_t at = hash >> (32 - WALL_BUCKET_BITS);
    while (in->buckets[at] && memcmp(&in->walls[in->buckets[at] - 1], &wall, sizeof wall) != 0)
        at = (at + 1) % LS_COUNT(in->buckets);
    return &in->buckets[at];
}

/* Gives its index, or -1 if there is no room for it. */
static int32_t note_wall(search *in, ls_wall_def wall)
{
    uint16_t *bucket = bucket_of(in, wall);
    if (*bucket || in->wall_count == MOST_WALLS)
        return *bucket - 1;
    in->effort += TO_NOTE;
    int64_t by_from = cost_by(in, wall.from), by_to = cost_by(in, wall.to);
    in->leads[in->lead_count++] = (lead){LS_MIN(by_from, by_to), in->wall_count};
    in->walls[in->wall_count] = wall;
    *bucket = (uint16_t)++in->wall_count;
    return in->wall_count - 1;
}

/* Notes the wall that is in the way, and adds it to the shades of `viewer` unless that is NULL. */
static bool is_blocked(search *in, ls_vec from, ls_vec to, ls_fixed radius, corner *viewer)
{
    ls_way_test test = ls_test_way(in->sim, from, to, radius);
    in->glances += GLANCES_PER_TEST;
    in->effort += TO_START_A_TEST + (int64_t)test.seen * TO_SEE_A_WALL +
                  (int64_t)test.tested * TO_TEST_A_WALL;
    if (!test.blocked)
        return false;
    int32_t known = note_wall(in, test.wall);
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
    in->effort += TO_OFFER_A_PARENT;
    if (slack <= 0 || ls_distance_squared(parent->at, to->at) >= slack * slack)
        return;
    in->glances++;
    in->effort += TO_GLANCE;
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
    in->effort += TO_COMPARE * in->corner_count;
    for (const corner *known = in->corners; known < in->corners + in->corner_count; known++)
        if (ls_within(known->at, at, MARGIN / 2) && known->to_goal > 0)
            return;
    if (is_blocked(in, at, at, in->radius, NULL))
        return;
    in->effort += TO_NOTE;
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

/* On success, `*end` is the goal's corner. */
static ls_tick run(search *in, const corner **end)
{
    while (in->glances < LS_PATH_TESTS_PER_SEARCH * GLANCES_PER_TEST) {
        in->effort += TO_COMPARE * (in->corner_count - in->settled_count + in->lead_count);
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
            *end = next;
            return ls_succeed_if(next);
        }
        if (in->effort >= in->most_effort)
            return LS_TICK_RUNNING;
    }
    return LS_TICK_FAILURE;
}

/* A search is large, and mostly unused, so it is never zeroed whole. */
static void prepare(search *in, const ls_sim *sim, const ls_entity *walker, int64_t most_effort)
{
    in->sim = sim;
    in->radius = ls_template_of(sim, walker)->radius;
    in->effort = 0;
    in->most_effort = most_effort;
}

static void clear(search *in)
{
    in->glances = in->settled_count = in->corner_count = in->wall_count = in->lead_count = 0;
    memset(in->buckets, 0, sizeof in->buckets);
}

static void begin(search *in, ls_vec from, ls_vec goal)
{
    clear(in);
    in->start = from;
    in->goal = standing_room(in->sim, goal, in->radius);
    in->corners[in->corner_count++] = (corner){from, .to_goal = ls_distance(from, in->goal)};
    in->corners[in->corner_count++] = (corner){in->goal, ls_distance(from, in->goal)};
    in->settled_count = 1;
}

void ls_paths_plan(ls_sim *sim)
{
    LS_CAPACITY(sim, path_debt) = 1;
    if (sim->rules < 2 || sim->world->walls.count == 0)
        return;
    LS_CAPACITY(sim, path_search) = 1;
    LS_CAPACITY(sim, path_corner) = MOST_CORNERS;
    LS_CAPACITY(sim, path_wall) = MOST_WALLS;
}

void ls_drop_search(ls_sim *sim)
{
    ls_table_clear(sim, LS_STATE_path_search);
    ls_table_clear(sim, LS_STATE_path_corner);
    ls_table_clear(sim, LS_STATE_path_wall);
}

static ls_path_corner row_of(const search *in, const corner *it)
{
    uint32_t shade_count = LS_MIN(it->shade_count, MOST_SHADES + it->shade_count % MOST_SHADES);
    ls_path_corner row = {it->at, .to_goal = it->to_goal, .shade_count = (int32_t)shade_count};
    if (it->cost != UNREACHED) {
        row.parent = it->parent + 1;
        row.from_parent = (int32_t)(it->cost - in->corners[it->parent].cost);
    }
    memcpy(row.hidden, it->hidden, sizeof row.hidden);
    for (int i = 0; i < MOST_SHADES; i++)
        row.shades[i] = it->shades[i];
    return row;
}

static void suspend(const search *in, ls_sim *sim, ls_id walker)
{
    *LS_PUT(sim, path_search, 0) =
        (ls_path_search){walker, in->goal, in->glances, in->settled_count};
    for (int32_t i = 0; i < in->corner_count; i++)
        *LS_PUT(sim, path_corner, i) = row_of(in, &in->corners[i]);
    for (int32_t i = 0; i < in->wall_count; i++)
        *LS_PUT(sim, path_wall, i) = (ls_path_wall){in->walls[i].from, in->walls[i].to};
    for (const lead *it = in->leads; it < in->leads + in->lead_count; it++) {
        sim->path_wall[it->wall].is_lead = true;
        sim->path_wall[it->wall].least_cost = (uint32_t)it->least_cost;
    }
}

/* False for rows that no search would have left, which only a forged snapshot has. */
static bool resume_corner(search *in, const ls_path_corner *row)
{
    int32_t index = in->corner_count++, parent = row->parent - 1;
    corner *it = &in->corners[index];
    *it = (corner){row->at, index ? UNREACHED : 0, row->to_goal,
                   .shade_count = (uint32_t)row->shade_count};
    if (parent >= 0 && parent < LS_MIN(index, in->settled_count)) {
        it->parent = parent;
        it->cost = in->corners[parent].cost + row->from_parent;
    }
    memcpy(it->hidden, row->hidden, sizeof it->hidden);
    bool sound = it->cost != UNREACHED || index >= in->settled_count;
    for (int i = 0; i < LS_MIN(row->shade_count, MOST_SHADES); i++) {
        it->shades[i] = (uint16_t)row->shades[i];
        sound &= row->shades[i] < in->wall_count;
    }
    return sound;
}

/* A goal that has moved a little meanwhile mostly has the same first corner. */
static bool resume(search *in, ls_id walker, ls_vec goal)
{
    const ls_path_search *left = LS_ROW(in->sim, path_search, 0);
    if (!left || left->walker != walker || !ls_within(left->goal, goal, 2 * NEARBY))
        return false;
    clear(in);
    in->goal = left->goal;
    in->glances = left->glances;
    in->settled_count = left->settled;
    LS_EACH(in->sim, path_wall, row) {
        if (row->is_lead)
            in->leads[in->lead_count++] = (lead){row->least_cost, in->wall_count};
        ls_wall_def wall = in->walls[in->wall_count++] = (ls_wall_def){row->from, row->to};
        *bucket_of(in, wall) = (uint16_t)in->wall_count;
    }
    LS_EACH(in->sim, path_corner, row) {
        if (!resume_corner(in, row))
            return false;
    }
    in->effort += TO_CARRY_OVER * (in->corner_count + in->wall_count);
    if (in->settled_count == 0 || in->settled_count > in->corner_count)
        return false;
    in->start = in->corners[0].at;
    return true;
}

static ls_vec first_corner(const search *in, const corner *end, ls_vec goal)
{
    while (end->parent > 0)
        end = &in->corners[end->parent];
    return end->to_goal > 0 ? end->at : goal;
}

bool ls_find_way_at_once(const ls_sim *sim, const ls_entity *walker, ls_vec goal, ls_vec *via)
{
    search in;
    prepare(&in, sim, walker, INT64_MAX);
    begin(&in, walker->at, goal);
    const corner *end = NULL;
    if (run(&in, &end) == LS_TICK_SUCCESS)
        *via = first_corner(&in, end, goal);
    return end;
}

ls_tick ls_find_way(ls_sim *sim, const ls_entity *walker, ls_vec goal, ls_vec *via, int32_t *spent)
{
    bool can_wait = LS_CAPACITY(sim, path_search) > 0;
    search in;
    prepare(&in, sim, walker,
            can_wait ? (LS_PATH_SHARE_PER_FRAME - *spent) * UNIT_OF_SHARE : INT64_MAX);
    if (!resume(&in, walker->id, goal))
        begin(&in, walker->at, goal);
    ls_drop_search(sim);

    const corner *end = NULL;
    ls_tick status = run(&in, &end);
    *spent += can_wait ? (int32_t)LS_MIN(1 + in.effort / UNIT_OF_SHARE, LS_PATH_TESTS_PER_SEARCH)
                       : in.glances / GLANCES_PER_TEST;
    if (status == LS_TICK_RUNNING)
        suspend(&in, sim, walker->id);
    else if (status == LS_TICK_SUCCESS)
        *via = first_corner(&in, end, goal);
    return status;
}
