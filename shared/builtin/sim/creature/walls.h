/* What blocks movement and sight: the world's walls, and barriers such as closed doors.
 * All are segments of unlimited height. The world's bounds stop movement too, but are no wall.
 * A query's cost follows the walls near it. */
#pragma once

#include "builtin/sim/state/state.h"

/* True if no wall or barrier touches the line. */
bool ls_line_is_clear(const ls_sim *sim, ls_vec from, ls_vec to);
/* True if a body of that radius can go straight from one to the other, touching nothing. */
bool ls_way_is_clear(const ls_sim *sim, ls_vec from, ls_vec to, ls_fixed radius);

typedef struct ls_way_test {
    bool blocked;
    ls_wall_def wall;     /* one of the walls or barriers that are in the way */
    int32_t seen, tested; /* how many it looked at, and how many of those closely: its cost */
} ls_way_test;

/* The same question, with a fuller answer. */
ls_way_test ls_test_way(const ls_sim *sim, ls_vec from, ls_vec to, ls_fixed radius);

/* The nearest point within the world's bounds. */
ls_vec ls_on_ground(const ls_sim *sim, ls_vec point);

/* Where a body ends up that tries to go by `step`: it slides along walls, and never crosses one. */
ls_vec ls_slide(const ls_sim *sim, ls_vec from, ls_vec step, ls_fixed radius);

/* A random spot within `range` of `centre` and in sight of it, clear of walls and, if it can be, of
 * creatures and interactables; `centre` itself if none is found. */
ls_vec ls_free_spot(ls_sim *sim, ls_vec centre, ls_fixed range, ls_fixed radius);

bool ls_walls_open(ls_pack *pack, ls_error *error);
void ls_walls_close(ls_pack *pack);
