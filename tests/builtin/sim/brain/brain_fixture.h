/* What the tests of brains share, on top of the fixture. */
#pragma once

#include <math.h>

#include "builtin/sim/fixture.h"

#define ACTION(leaf, rest) "{'type': 'action', 'class': '" leaf "'" rest "}"
#define CONDITION(leaf, rest) "{'type': 'condition', 'class': '" leaf "'" rest "}"
#define NODE(type, rest, children) "{'type': '" type "'" rest ", 'children': [" children "]}"

/* Starts a world with these walls, in which the one player has 100,000 health. `templates` are
 * more of them, each after a comma. */
void start_field_with(const char *templates, const char *walls);
#define start_field(walls) start_field_with("", walls)

/* A field with the template 'subject', whose only sense is sight and whose tree runs once. The key
 * 'result' is then "success" or "failure". `rest` is more of the template, after a comma. */
void start_with_tree(const char *tree, const char *rest, const char *walls);
/* Steps until then, for at most 20 s. */
const char *result_of(const ls_entity *subject);

/* Moves it, with no frame played. */
void put(ls_entity *entity, double x, double y);
void set_health(ls_entity *entity, int32_t health);
void make_noise(int x, int y, int earshot);
/* Sets a field of one of the table's rows to an end of its range, or to an entity's id. */
void forge_a_field(ls_state_table table, ls_random *dice);

static inline ls_entity *player(void)
{
    return &sim->entity[0];
}

static inline ls_brain_state *brain_state_of(const ls_entity *entity)
{
    return LS_PART(sim, brain_state, entity);
}

static inline double distance_to(const ls_entity *entity, double x, double y)
{
    return hypot(metres(entity->at.x) - x, metres(entity->at.y) - y);
}

static inline double between(const ls_entity *a, const ls_entity *b)
{
    return distance_to(a, metres(b->at.x), metres(b->at.y));
}

const cJSON *tree_of(const ls_entity *entity);
/* True if a running node has that class or name. */
bool is_running(const ls_entity *entity, const char *label);
/* The move that it plays, or "". */
const char *move_of(const ls_entity *entity);
int count_of(const char *template);

/* Steps until it holds, and fails the test if that takes longer. */
#define STEP_UNTIL(condition, seconds)                                                 \
    for (int deadline = ls_now(sim) + (int)LS_SECONDS(seconds); !(condition); step(1)) \
    ck_assert_msg(ls_now(sim) < deadline, "never came true: %s", #condition)
