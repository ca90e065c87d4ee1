/* A template's `brain` and `senses`. */
#include "builtin/content/brain/brains.h"

#include "builtin/content/brain/operands.h"
#include "builtin/content/brain/trees.h"
#include "builtin/sim/creature/creature.h"

/* By name, or written in place. */
static int32_t read_tree(ls_compiler *compiler, const ls_node *node, const ls_template_def *def)
{
    if (!node || node->kind != LS_NODE_OBJECT)
        return ls_as_ref(compiler, node, LS_PACK_tree);
    ls_tree_def tree = ls_compile_tree(compiler, "", node, LS_TO_PLAY);
    tree.name = def->name;
    return LS_APPEND(compiler, tree, &tree);
}

/* The first phase is the brain's own tree, unless the list begins with one that has no threshold.
 */
static ls_span read_phases(ls_compiler *compiler, ls_object *brain, const ls_template_def *def)
{
    const ls_node *list = ls_get(brain, "phases");
    uint32_t count = ls_as_array(list, LS_MAX_PHASES - 1);
    int32_t first = compiler->pack.count[LS_PACK_phase];
    ls_phase_def phase = {.below = LS_FIXED(100)};
    bool listed_first = count > 0 && !ls_member(&list->items[0], "below");
    phase.tree =
        read_tree(compiler, listed_first ? ls_get(brain, "tree") : ls_require(brain, "tree"), def);
    if (!listed_first)
        LS_APPEND(compiler, phase, &phase);
    for (uint32_t i = 0; i < count; i++) {
        ls_object from = ls_object_of(&list->items[i]);
        const ls_node *below = i == 0 ? ls_get(&from, "below") : ls_require(&from, "below");
        ls_fixed above = phase.below;
        phase.below = ls_as_fixed(below, 0, 100, above);
        if (i > 0 && below && phase.below >= above)
            ls_fault(below, "below is %s; list the phases from the highest health down",
                     below->text);
        const ls_node *tree = phase.tree ? ls_get(&from, "tree") : ls_require(&from, "tree");
        phase.tree = tree ? read_tree(compiler, tree, def) : phase.tree;
        phase.enter = ls_compile_actions(compiler, ls_get(&from, "enter"));
        phase.exit = ls_compile_actions(compiler, ls_get(&from, "exit"));
        ls_object_done(&from);
        LS_APPEND(compiler, phase, &phase);
    }
    return ls_span_since(compiler, LS_PACK_phase, first);
}

static ls_span read_triggers(ls_compiler *compiler, const ls_node *list)
{
    int32_t first = compiler->pack.count[LS_PACK_health_trigger];
    for (uint32_t i = 0, count = ls_as_array(list, LS_MAX_TRIGGERS); i < count; i++) {
        ls_object from = ls_object_of(&list->items[i]);
        ls_health_trigger_def trigger = {.below =
                                             ls_as_fixed(ls_require(&from, "below"), 0, 100, 0)};
        trigger.once = ls_as_bool(ls_get(&from, "once"), true);
        trigger.actions = ls_compile_actions(compiler, ls_require(&from, "do"));
        ls_object_done(&from);
        int32_t at = LS_APPEND(compiler, health_trigger, &trigger);
        ls_health_trigger_def *rows = compiler->pack.health_trigger;
        for (; at > first && rows[at - 1].below < trigger.below; at--)
            rows[at] = rows[at - 1];
        rows[at] = trigger;
    }
    return ls_span_since(compiler, LS_PACK_health_trigger, first);
}

static ls_span read_skills(ls_compiler *compiler, const ls_node *list, const ls_template_def *def)
{
    int32_t first = compiler->pack.count[LS_PACK_skill];
    for (uint32_t i = 0, count = ls_as_array(list, LS_SLOTS); i < count; i++) {
        ls_object from = ls_object_of(&list->items[i]);
        const ls_node *name = ls_require(&from, "move");
        int32_t move = ls_as_ref(compiler, name, LS_PACK_move);
        ls_skill_def skill = {.locked = ls_as_bool(ls_get(&from, "locked"), false)};
        skill.slot = ls_slot_of_move(def, move);
        if (move && skill.slot < 0)
            ls_fault(name, "this creature has no move '%.80s'; add it to its combat skills",
                     name->text);
        const ls_node *nearest = ls_get(&from, "nearest");
        skill.nearest = ls_as_fixed(nearest, 0, 1000, 0);
        skill.farthest =
            ls_as_fixed(ls_get(&from, "farthest"), 0, 1000, compiler->pack.move[move].range);
        if (move && skill.nearest > skill.farthest)
            ls_fault(nearest, "nearest is %s, beyond farthest; lower it", nearest->text);
        skill.score = ls_as_fixed(ls_get(&from, "score"), -10000, 10000, 0);
        skill.per_metre = ls_as_fixed(ls_get(&from, "per_metre"), -10000, 10000, 0);
        skill.per_missing = ls_as_fixed(ls_get(&from, "per_missing_health"), -10000, 10000, 0);
        ls_object_done(&from);
        LS_APPEND(compiler, skill, &skill);
    }
    return ls_span_since(compiler, LS_PACK_skill, first);
}

static ls_span read_stops(ls_compiler *compiler, const ls_node *list, bool by_the_clock)
{
    int32_t first = compiler->pack.count[LS_PACK_stop], earlier_minute = -1;
    for (uint32_t i = 0, count = ls_as_array(list, LS_MAX_STOPS); i < count; i++) {
        ls_object from = ls_object_of(&list->items[i]);
        const ls_node *offset = ls_get(&from, "offset"), *look = ls_get(&from, "look");
        const ls_node *at = offset ? ls_get(&from, "at") : ls_require(&from, "at");
        if (offset && at)
            ls_fault(at, "this stop has both 'at' and 'offset'; keep one");
        ls_stop_def stop = {ls_as_vec(offset ? offset : at), offset != NULL, look != NULL,
                            ls_as_facing(look)};
        if (by_the_clock) {
            const ls_node *time = ls_require(&from, "from");
            stop.from_minute = ls_as_minute(time);
            if (time && stop.from_minute <= earlier_minute)
                ls_fault(time, "from is %.80s; list the routine from the earliest time on",
                         time->text);
            earlier_minute = stop.from_minute;
        } else {
            stop.wait = ls_as_seconds(ls_get(&from, "wait"), 0);
        }
        ls_object_done(&from);
        LS_APPEND(compiler, stop, &stop);
    }
    return ls_span_since(compiler, LS_PACK_stop, first);
}

/* A squad exists by being named. */
static int32_t read_squad(ls_compiler *compiler, const ls_node *node)
{
    ls_squad_def squad = {ls_as_interned(compiler, node, "")};
    if (!squad.name)
        return 0;
    for (int32_t row = 1; row < compiler->pack.count[LS_PACK_squad]; row++)
        if (compiler->pack.squad[row].name == squad.name)
            return row;
    if (compiler->pack.count[LS_PACK_squad] <= LS_MAX_SQUADS)
        return LS_APPEND(compiler, squad, &squad);
    ls_fault(node, "there are too many squads; use at most %d", LS_MAX_SQUADS);
    return 0;
}

static void read_membership(ls_compiler *compiler, ls_object *from, ls_brain_def *brain)
{
    static const uint32_t suits_by_role[] = {
        [LS_ROLE_LEADER] = 1U << LS_TASK_PATROL,
        [LS_ROLE_TANK] = 1U << LS_TASK_GUARD,
        [LS_ROLE_DAMAGE] = 1U << LS_TASK_ATTACK | 1U << LS_TASK_INVESTIGATE,
        [LS_ROLE_SUPPORT] = 1U << LS_TASK_SUPPORT,
    };
    brain->squad = read_squad(compiler, ls_get(from, "squad"));
    brain->role = ls_as_choice(ls_get(from, "role"), LS_ROLES, LS_ROLE_DAMAGE);
    brain->spacing = ls_as_fixed(ls_get(from, "spacing"), 0, 100, LS_FIXED(2));
    brain->hurt_below = ls_as_fixed(ls_get(from, "hurt_below"), 0, 100, LS_FIXED(60));
    const ls_node *suits = ls_get(from, "suits");
    brain->suits = suits ? 0 : suits_by_role[brain->role];
    LS_EACH_ITEM(kind, suits) {
        brain->suits |= 1U << ls_as_choice(kind, LS_TASK_KINDS, 0);
    }
}

static void read_senses(const ls_node *node, ls_brain_def *brain)
{
    ls_object from = ls_object_of(node);
    brain->sight = ls_as_fixed(ls_get(&from, "sight"), 0, 1000, LS_FIXED(12));
    brain->sight_angle = ls_as_fixed(ls_get(&from, "angle"), 1, 360, LS_DEGREES(140));
    brain->deaf = ls_as_bool(ls_get(&from, "deaf"), false);
    brain->hears_fights = ls_as_fixed(ls_get(&from, "hears_fights"), 0, 1000, 0);
    brain->gain = ls_as_int(ls_get(&from, "gain"), 0, LS_MAX_SUSPICION, 10);
    brain->loss = ls_as_int(ls_get(&from, "loss"), 0, LS_MAX_SUSPICION, 5);
    brain->calm_after = ls_as_seconds(ls_get(&from, "calm_seconds"), LS_SECONDS(5));
    int32_t *levels = brain->levels;
    levels[0] = ls_as_int(ls_get(&from, "suspicious"), 1, LS_MAX_SUSPICION, 20);
    levels[1] = ls_as_int(ls_get(&from, "alert"), 1, LS_MAX_SUSPICION, 60);
    levels[2] = ls_as_int(ls_get(&from, "combat"), 1, LS_MAX_SUSPICION, LS_MAX_SUSPICION);
    if (levels[0] > levels[1] || levels[1] > levels[2])
        ls_fault(node, "suspicious, alert and combat begin at %d, %d and %d; make them rise",
                 (int)levels[0], (int)levels[1], (int)levels[2]);
    ls_object_done(&from);
}

void ls_read_brain(ls_compiler *compiler, ls_object *from, ls_template_def *def)
{
    const ls_node *node = ls_get(from, "brain");
    ls_brain_def brain = {0};
    read_senses(ls_get(from, "senses"), &brain);
    if (!node)
        return;
    if (!ls_member(from->node, "health") && !ls_member(from->node, "locomotion") &&
        !ls_member(from->node, "combat"))
        ls_fault(node, "only a creature can have a brain; add health, locomotion or combat");
    ls_object members = ls_object_of(node);
    brain.phases = read_phases(compiler, &members, def);
    brain.triggers = read_triggers(compiler, ls_get(&members, "triggers"));
    brain.skills = read_skills(compiler, ls_get(&members, "skills"), def);
    brain.patrol = read_stops(compiler, ls_as_route(compiler, ls_get(&members, "patrol")), false);
    brain.routine = read_stops(compiler, ls_get(&members, "routine"), true);
    read_membership(compiler, &members, &brain);
    ls_object_done(&members);
    def->brain = LS_APPEND(compiler, brain, &brain);
}
