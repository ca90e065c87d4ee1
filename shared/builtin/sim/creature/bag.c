/* What entities carry: stacks of items. */
#include "base/memory.h"
#include "builtin/sim/creature/systems.h"

static ls_stack *find_stack(const ls_sim *sim, const ls_entity *holder, int32_t item)
{
    LS_EACH(sim, stack, stack) {
        if (stack->holder == holder->id && stack->item == item)
            return stack;
    }
    return NULL;
}

int32_t ls_bag_count(const ls_sim *sim, const ls_entity *holder, int32_t item)
{
    const ls_stack *stack = find_stack(sim, holder, item);
    return stack ? stack->count : 0;
}

bool ls_bag_add(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count)
{
    if (!item || count <= 0)
        return true;
    ls_stack *stack = find_stack(sim, holder, item);
    if (!stack && !(stack = LS_ADD(sim, stack)))
        return false;
    *stack =
        (ls_stack){holder->id, item, stack->count + LS_MIN(count, LS_MAX_STACK - stack->count)};
    return true;
}

bool ls_bag_take(ls_sim *sim, const ls_entity *holder, int32_t item, int32_t count)
{
    if (!item || count <= 0)
        return true;
    ls_stack *stack = find_stack(sim, holder, item);
    if (!stack || stack->count < count)
        return false;
    stack->count -= count;
    if (stack->count == 0)
        LS_DROP(sim, stack, stack);
    return true;
}

void ls_creature_removed(ls_sim *sim, const ls_entity *entity)
{
    LS_EACH(sim, stack, stack) {
        if (stack->holder == entity->id)
            LS_DROP(sim, stack, stack);
    }
}
