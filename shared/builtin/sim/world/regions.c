#include "builtin/sim/world/regions.h"

#include <string.h>

#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/placements.h"

_Static_assert(sizeof(ls_corner_def) == sizeof(ls_vec), "corners are read as an array of points");

bool ls_region_reaches(const ls_pack *pack, int32_t region, ls_vec at, ls_fixed slack)
{
    const ls_region_def *def = &pack->region[region];
    ls_fixed reach = def->radius + slack;
    if (at.x < def->low.x - reach || at.x > def->high.x + reach || at.y < def->low.y - reach ||
        at.y > def->high.y + reach)
        return false;
    const ls_vec *corners = (const ls_vec *)(const void *)(pack->corner + def->corners.first);
    int32_t count = def->corners.count;
    if (count > 2 && ls_in_polygon(corners, count, at))
        return true;
    for (int32_t i = 0, last = count - 1; reach > 0 && i < count; last = i++)
        if (ls_within(ls_nearest_on_segment(corners[last], corners[i], at), at, reach))
            return true;
    return false;
}

int32_t ls_players_in(const ls_sim *sim, int32_t region)
{
    const ls_occupancy *occupancy = LS_ROW(sim, occupancy, LS_SLOT_IN(sim, regions, region));
    int32_t count = 0;
    for (int32_t word = 0; occupancy && word < LS_SEAT_WORDS; word++)
        count += __builtin_popcount(occupancy->seats[word]);
    return count;
}

static ls_span regions_near(const ls_sim *sim, ls_vec at)
{
    const ls_world_def *world = sim->world;
    ls_vec offset = ls_vec_sub(at, world->grid_origin);
    if (!world->cell_metres || offset.x < 0 || offset.y < 0)
        return (ls_span){0};
    int32_t column = offset.x / LS_FIXED(world->cell_metres);
    int32_t cell = offset.y / LS_FIXED(world->cell_metres) * world->grid_columns + column;
    if (column >= world->grid_columns || cell >= world->cells.count)
        return (ls_span){0};
    return sim->pack->cell[world->cells.first + cell].regions;
}

/* A block that has a tier keeps it for a margin beyond its region, so that it does not flicker. */
static void approach_block(ls_sim *sim, int32_t block, ls_vec at)
{
    const ls_block_def *def = &sim->pack->block[block];
    ls_block_state *block_state = LS_ROW(sim, block_state, LS_SLOT_IN(sim, blocks, block));
    for (int32_t tier = LS_ACTIVE; tier > (block_state ? block_state->wanted : LS_UNLOADED);
         tier--) {
        ls_fixed slack = block_state && block_state->tier >= tier ? def->margin : 0;
        if (!ls_region_reaches(sim->pack, tier == LS_ACTIVE ? def->active : def->visible, at,
                               slack))
            continue;
        block_state = LS_PUT(sim, block_state, LS_SLOT_IN(sim, blocks, block));
        if (block_state)
            block_state->wanted = tier;
    }
}

static void locate(ls_sim *sim, int32_t seat, const ls_entity *player)
{
    ls_span near = regions_near(sim, player->at);
    LS_EACH_IN(sim->pack, link, near, link) {
        const ls_region_def *def = &sim->pack->region[link->region];
        if (def->block) {
            approach_block(sim, def->block, player->at);
        } else if (player->z >= def->floor && player->z <= def->ceiling &&
                   ls_group_runs(sim, def->group) &&
                   ls_region_reaches(sim->pack, link->region, player->at, 0)) {
            ls_occupancy *occupancy =
                LS_PUT(sim, occupancy, LS_SLOT_IN(sim, regions, link->region));
            if (occupancy)
                ls_add_seat(occupancy->found, seat);
        }
    }
}

static void update_occupancy(ls_sim *sim, ls_occupancy *occupancy)
{
    int32_t region = sim->world->regions.first + LS_SLOT_OF(sim, occupancy, occupancy);
    const ls_region_def *def = &sim->pack->region[region];
    bool changed = memcmp(occupancy->seats, occupancy->found, sizeof occupancy->seats) != 0;
    for (int32_t seat = 0; changed && seat < sim->seats; seat++) {
        bool inside = ls_seat_is_in(occupancy->found, seat);
        if (inside != ls_seat_is_in(occupancy->seats, seat))
            ls_post(sim, (ls_sim_event){.name = inside ? LS_NAME_entered : LS_NAME_exited,
                                        .source = sim->entity[seat].id,
                                        .at = sim->entity[seat].at,
                                        .group = def->group,
                                        .which = def->name});
    }
    memcpy(occupancy->seats, occupancy->found, sizeof occupancy->seats);
    memset(occupancy->found, 0, sizeof occupancy->found);
    if (!changed)
        return;
    bool occupied = ls_players_in(sim, region) > 0;
    if (!occupied)
        LS_DROP(sim, occupancy, occupancy);
    if (sim->pack->group[def->group].area == region)
        ls_group_set_occupied(sim, def->group, occupied);
}

void ls_regions_update(ls_sim *sim)
{
    for (int32_t seat = 0; sim->world->cells.count && seat < sim->seats; seat++)
        if (ls_seated(sim, seat))
            locate(sim, seat, ls_seated(sim, seat));
    LS_EACH(sim, block_state, block_state) {
        ls_block_set_tier(sim, block_state,
                          block_state == sim->block_state ? LS_ACTIVE
                                                          : (ls_tier)block_state->wanted);
    }
    LS_EACH(sim, occupancy, occupancy) {
        update_occupancy(sim, occupancy);
    }
}
