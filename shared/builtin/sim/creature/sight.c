#include "builtin/sim/creature/sight.h"

#include "builtin/sim/creature/walls.h"

/* How far short of an entity the line to it stops, so as not to touch a wall that it lies on. */
#define STANDOFF LS_MILLI(100)

static ls_vec just_before(ls_vec from, ls_vec to)
{
    ls_fixed distance = ls_distance(from, to);
    return distance <= STANDOFF
               ? from
               : ls_vec_add(to, ls_vec_scale(ls_vec_sub(from, to), STANDOFF, distance));
}

bool ls_is_in_sight(const ls_sim *sim, ls_vec from, const ls_entity *entity)
{
    const ls_barrier *own = LS_PART(sim, barrier, entity);
    ls_vec to = just_before(from, entity->at);
    /* A door that is seen edge on is in the way of its own middle. */
    if (own && ls_segments_meet(from, to, own->from, own->to))
        to = just_before(from, ls_nearest_on_segment(own->from, own->to, from));
    return ls_within(from, to, 0) || ls_line_is_clear(sim, from, to);
}
