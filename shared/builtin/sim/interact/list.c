/* Each player's list of what they can use, and its selection. */
#include "base/memory.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/creature/sight.h"
#include "builtin/sim/interact/systems.h"

#define LOOT_RADIUS LS_FIXED(3)

static bool comes_before(ls_vec from, const ls_entity *a, const ls_entity *b)
{
    int64_t to_a = ls_distance_squared(from, a->at), to_b = ls_distance_squared(from, b->at);
    return to_a != to_b ? to_a < to_b : a->guid < b->guid;
}

static void insert(ls_list *list, ls_vec from, const ls_entity *entity)
{
    if (list->count == LS_LIST_ROWS && !comes_before(from, entity, list->rows[LS_LIST_ROWS - 1]))
        return;
    list->count = LS_MIN(list->count + 1, LS_LIST_ROWS);
    int32_t at = list->count - 1;
    for (; at > 0 && comes_before(from, entity, list->rows[at - 1]); at--)
        list->rows[at] = list->rows[at - 1];
    list->rows[at] = entity;
}

/* One player, looking round. */
typedef struct search {
    const ls_sim *sim;
    ls_list *list;
    ls_vec at;
    ls_fixed reach;
    int32_t seat;
    bool in_combat;
} search;

static inline bool in_reach(const search *look, const ls_entity *entity)
{
    return ls_within(look->at, entity->at, look->reach) && !entity->asleep &&
           ls_exists_for(entity, look->seat);
}

static void consider(const search *look, const ls_entity *entity, ls_fixed radius, ls_angle angle,
                     bool in_combat)
{
    if ((in_combat || !look->in_combat) && ls_within(look->at, entity->at, radius) &&
        ls_in_arc(entity->at, entity->facing, angle ? angle : LS_FULL_TURN, look->at) &&
        (look->sim->rules < 2 || ls_is_in_sight(look->sim, look->at, entity)))
        insert(look->list, look->at, entity);
}

static void gather(const ls_sim *sim, const ls_entity *player, ls_list *list)
{
    const search look = {sim,
                         list,
                         player->at,
                         ls_template_of(sim, player)->reach,
                         ls_seat_of(sim, player),
                         ls_in_combat(sim, player)};
    LS_EACH(sim, interactable, thing) {
        const ls_entity *entity = LS_ENTITY_OF(sim, interactable, thing);
        const ls_interactable_def *def = &sim->pack->interactable[thing->interactable];
        if (in_reach(&look, entity) && !ls_used_by(thing, look.seat))
            consider(&look, entity, def->radius, def->angle, def->in_combat);
    }
    LS_EACH(sim, offer, offer) {
        const ls_entity *entity = LS_ENTITY_OF(sim, offer, offer);
        if (in_reach(&look, entity) && entity != player &&
            (entity->kind != LS_CREATURE || ls_living(sim, entity)))
            consider(&look, entity, offer->radius, offer->angle, offer->in_combat);
    }
    LS_EACH(sim, loot, loot) {
        const ls_entity *entity = LS_ENTITY_OF(sim, loot, loot);
        if (in_reach(&look, entity))
            consider(&look, entity, LOOT_RADIUS, LS_FULL_TURN, true);
    }
}

static int32_t find_row(const ls_list *list, ls_id id)
{
    for (int32_t row = 0; row < list->count; row++)
        if (list->rows[row]->id == id)
            return row;
    return -1;
}

/* Scrolls as little as will show the selection. */
static void select_row(ls_list *list, int32_t row, int32_t scroll)
{
    list->selected = row;
    scroll = LS_CLAMP(scroll, row - LS_SHOWN_ROWS + 1, row);
    list->first_shown = LS_CLAMP(scroll, 0, LS_MAX(list->count - LS_SHOWN_ROWS, 0));
}

static int32_t earliest_shown(const ls_list *list, const ls_interaction *interaction)
{
    for (int32_t i = 0; i < LS_LIST_ROWS && interaction->arrivals[i]; i++) {
        int32_t row = find_row(list, interaction->arrivals[i]);
        if (row >= 0 && row < LS_SHOWN_ROWS)
            return row;
    }
    return 0;
}

void ls_list_of(const ls_sim *sim, int32_t seat, ls_list *list)
{
    list->count = list->first_shown = 0;
    list->selected = -1;
    const ls_entity *player = ls_seated(sim, seat);
    if (ls_living(sim, player) && !LS_ROW(sim, conversation, seat))
        gather(sim, player, list);
    if (list->count == 0)
        return;
    const ls_interaction *interaction = &sim->interaction[seat];
    int32_t chosen = find_row(list, interaction->selected);
    if (chosen >= 0)
        select_row(list, chosen, interaction->scroll);
    else
        list->selected = earliest_shown(list, interaction);
}

void ls_move_selection(ls_interaction *interaction, ls_list *list, int32_t rows)
{
    if (list->count == 0)
        return;
    select_row(list, LS_CLAMP(list->selected + rows, 0, list->count - 1), list->first_shown);
    interaction->selected = list->rows[list->selected]->id;
    interaction->scroll = list->first_shown;
}

/* Those that stay keep their order, and newcomers join behind them, nearest first. */
static void note_arrivals(ls_interaction *interaction, const ls_list *list)
{
    bool known[LS_LIST_ROWS] = {false};
    int32_t count = 0, before = 0;
    for (; before < LS_LIST_ROWS && interaction->arrivals[before]; before++) {
        int32_t row = find_row(list, interaction->arrivals[before]);
        if (row >= 0 && !known[row]) {
            known[row] = true;
            interaction->arrivals[count++] = interaction->arrivals[before];
        }
    }
    for (int32_t row = 0; row < list->count; row++)
        if (!known[row])
            interaction->arrivals[count++] = list->rows[row]->id;
    while (count < before)
        interaction->arrivals[count++] = 0;
}

void ls_lists_follow(ls_sim *sim)
{
    bool any =
        LS_LIVE_ROWS(sim, interactable) || LS_LIVE_ROWS(sim, offer) || LS_LIVE_ROWS(sim, loot);
    for (int32_t seat = 0; seat < sim->seats; seat++) {
        ls_interaction *interaction = &sim->interaction[seat];
        if (!any && !interaction->arrivals[0])
            continue;
        ls_list list;
        ls_list_of(sim, seat, &list);
        note_arrivals(interaction, &list);
        if (find_row(&list, interaction->selected) < 0)
            interaction->selected = 0;
        interaction->scroll = list.first_shown;
    }
}
