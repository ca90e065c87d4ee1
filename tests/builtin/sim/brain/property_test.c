/* Random trees of every kind of node and leaf. */
#include <stdio.h>

#include "brain_fixture.h"
#include "builtin/sim/brain/leaves.h"

static ls_random dice;

static int roll(int sides)
{
    return (int)ls_random_below(&dice, sides);
}

static void write_leaf(ls_buffer *out, const ls_leaf *leaf)
{
    static const char *const values[] = {
        [LS_TAKES_NUMBER] = "'$tally'",
        [LS_TAKES_TEXT] = "'sound'",
        [LS_TAKES_PLACE] = "'$enemy'",
        [LS_TAKES_ENTITY] = "'$seen'",
        [LS_TAKES_ITEM] = "2",
        [LS_TAKES_TEMPLATE] = "'minion'",
        [LS_TAKES_MOVE] = "'fireball'",
        [LS_TAKES_WEATHER] = "'rain'",
        [LS_TAKES_DEGREES] = "'$tally'",
        [LS_TAKES_SPEED] = "'$tally'",
        [LS_TAKES_KEY] = "'scrap'",
        [LS_TAKES_OWN_KEY] = "'tally'",
        [LS_TAKES_VALUE] = "-32767",
        [LS_TAKES_METRES] = "4",
        [LS_TAKES_SECONDS] = "0.3",
        [LS_TAKES_PERCENT] = "'$health'",
        [LS_TAKES_COUNT] = "1",
        [LS_TAKES_CLOCK] = "'12:00'",
        [LS_TAKES_ALERT] = "'alert'",
        [LS_TAKES_TASK] = "'guard'",
        [LS_TAKES_VARIABLE] = "'$result'",
        [LS_TAKES_GROUP] = "'world'",
        [LS_TAKES_QUEST] = "1",
    };
    ls_print(out, "{'type': '%s', 'class': '%s'", ls_tree_shapes[leaf->kind].name, leaf->name);
    for (const ls_leaf_parameter *parameter = leaf->parameters; parameter->name; parameter++)
        if (!parameter->otherwise || roll(2))
            ls_print(out, ", '%s': %s", parameter->name, values[parameter->type]);
    ls_print(out, "}");
}

static void write_node(ls_buffer *out, int depth, bool real_leaves)
{
    int kind = depth == 0 ? LS_TREE_LEAF
               : roll(2)  ? roll(LS_TREE_INVERTER)
                          : roll(LS_TREE_CONDITION);
    if (kind == LS_TREE_LEAF && real_leaves) {
        write_leaf(out, &ls_leaves[roll(LS_LEAF_COUNT)]);
        return;
    }
    const ls_tree_shape *shape = &ls_tree_shapes[kind];
    int children = shape->children == LS_TREE_MANY ? 1 + roll(4) : (int)shape->children;
    ls_print(out, "{'type': '%s'", shape->name);
    if (kind == LS_TREE_LEAF)
        ls_print(out, ", 'script': '%.3s'", &"RRSRFSSRRRFFSRS"[roll(13)]);
    else if (kind == LS_TREE_SUBTREE)
        ls_print(out, ", 'tree': 'branch'");
    else if (kind == LS_TREE_PARALLEL)
        ls_print(out, ", 'success': %d", 1 + roll(children));
    else if (kind >= LS_TREE_REPEAT && kind <= LS_TREE_LIMIT)
        ls_print(out, ", 'times': %d", 1 + roll(9));
    else if (kind >= LS_TREE_TIMEOUT)
        ls_print(out, ", 'seconds': 0.%d", roll(4));
    ls_print(out, ", 'children': [");
    for (int i = 0; i < children && kind != LS_TREE_SUBTREE; i++) {
        ls_print(out, i ? "," : " ");
        write_node(out, depth - 1, real_leaves);
    }
    ls_print(out, "]}");
}

enum { TREES = 40 };

/* Makes the trees r0, r1 ... and a template of each name. */
static void start_with_random_trees(uint64_t seed, bool real_leaves)
{
    dice = ls_random_seeded(seed);
    ls_buffer trees = {0}, templates = {0};
    ls_print(&trees,
             "{'branch': " NODE("repeat", ", 'times': 2", "{'type': 'leaf', 'script': 'RS'}"));
    for (int i = 0; i < TREES; i++) {
        ls_print(&trees, ", 'r%d': ", i);
        write_node(&trees, 4, real_leaves);
        ls_print(&templates,
                 ", 'r%d': {'extends': 'boss', 'bag': [{'item': 2}], 'brain': {'phases': [{'tree': "
                 "'r%d'},"
                 "{'below': 95, 'tree': 'r%d'}], 'squad': 's%d'}}",
                 i, i, (i + 1) % TREES, i % 3);
    }
    ls_print(&trees, "}");
    write_file("trees.json", ls_buffer_text(&trees));
    start_field_with(ls_buffer_text(&templates), "[[3, -3], [3, 3], [-3, 3]]");
    ls_buffer_free(&trees);
    ls_buffer_free(&templates);
}

static bool open_nodes[LS_MAX_TREE_NODES];
static int halts;

static void check_step(ls_tree_run *run, const ls_tree_node_def *node, ls_tree_step step)
{
    unsigned at = node - run->root;
    bool exits = step == LS_TREE_FINISHED || step == LS_TREE_HALTED;
    if (open_nodes[at] == (step == LS_TREE_ENTERED))
        ck_abort_msg("node %u is entered twice, or was not entered", at);
    open_nodes[at] = !exits;
    if (exits && memchr(&open_nodes[at], true, node->size))
        ck_abort_msg("node %u exits while one below it runs", at);
    halts += step == LS_TREE_HALTED;
}

TEST_EACH(each_node_that_is_entered_exits_exactly_once, 10)
{
    start_with_random_trees(_i, false);
    LS_EACH_DEF(sim->pack, tree, tree) {
        if (ls_text(sim->pack, tree->name)[0] != 'r')
            continue;
        uint32_t memory[LS_MAX_TREE_WORDS] = {0};
        ls_tree_run run = {sim->pack->tree_node + tree->nodes.first, sim->pack->operand,
                           .memory = memory, .random = &dice, .watch = check_step};
        for (; run.frame < 100; run.frame++) {
            bool running = ls_tree_tick(&run) == LS_TICK_RUNNING;
            for (int32_t at = 0; at < tree->nodes.count; at++)
                if (open_nodes[at] != ls_tree_is_running(memory, run.root + at) ||
                    open_nodes[0] != running)
                    ck_abort_msg("node %d is remembered wrongly", at);
        }
        ls_tree_halt(&run);
        ck_assert_ptr_null(memchr(open_nodes, true, sizeof open_nodes));
    }
    ck_assert_int_gt(halts, 100);
}

static void place_everyone(void)
{
    static const char *const shipped[] = {"guard",         "villager",      "boss",
                                          "wolf",          "bandit_leader", "bandit_tank",
                                          "bandit_archer", "bandit_healer"};
    for (int i = 0; i < TREES + (int)LS_COUNT(shipped); i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", i);
        place(i < TREES ? name : shipped[i - TREES], i % 7 * 2 - 6.5, floor(i / 7.0) * 2 - 6.5,
              i * 50);
    }
}

TEST_EACH(a_snapshot_taken_at_any_tick_resumes_the_same, 4)
{
    const ls_game *game = ls_builtin_game();
    start_with_random_trees(100 + _i, true);
    place_everyone();
    ls_sim *twin = create_match("field", 1, 99);
    ls_buffer snapshot = {0};
    for (int frame = 0; frame < 300; frame++) {
        ls_entity *victim = LS_ROW(sim, entity, 1 + frame % 60);
        if (victim)
            ls_damage(sim, victim, player(), roll(30) * roll(30));
        ls_buffer_clear(&snapshot);
        game->save(sim, ls_buffer_sink(&snapshot));
        ck_assert_msg(game->load(twin, ls_buffer_bytes(&snapshot)), "frame %d does not load",
                      frame);
        held[0] = ls_random_u32(&dice) & (LS_INPUT_DIRECTION | LS_INPUT_WALK | LS_INPUT_ATTACK);
        game->step(twin, &(ls_frame){ls_now(sim) + 1, 1, held, filled});
        step(1);
        ck_assert_uint_eq(game->checksum(twin), game->checksum(sim));
    }
    game->destroy(twin);
    ls_buffer_free(&snapshot);
}

/* The sanitizers are the judge of "harmless", and so is the next snapshot, which must load. */
TEST_EACH(whatever_a_snapshot_may_say_of_minds_is_harmless, 2)
{
    static const ls_state_table tables[] = {
        LS_STATE_brain_state, LS_STATE_tree_page,    LS_STATE_key_value, LS_STATE_squad,
        LS_STATE_task,        LS_STATE_attack_turns, LS_STATE_path_debt};
    const ls_game *game = ls_builtin_game();
    start_with_random_trees(200 + _i, true);
    place_everyone();
    ls_buffer snapshot = {0};
    for (int frame = 0; frame < 200; frame++) {
        for (int edit = 0; edit < 30; edit++)
            forge_a_field(tables[roll(LS_COUNT(tables))], &dice);
        step(1);
        view_of(LS_NO_SEAT);
        ls_buffer_clear(&snapshot);
        game->save(sim, ls_buffer_sink(&snapshot));
        ck_assert_msg(game->load(sim, ls_buffer_bytes(&snapshot)), "frame %d does not load", frame);
    }
    ls_buffer_free(&snapshot);
}
