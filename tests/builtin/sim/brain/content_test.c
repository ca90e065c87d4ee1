/* What is refused at load. */
#include "brain_fixture.h"

#define TREE(node) "trees.json", "{'t':\n" node "}"
#define BRAIN(members) "templates.json", "{'t': {'extends': 'wolf', 'brain': {\n" members "}}}"
#define LEAF "{'type': 'leaf', 'script': 'S'}"

static const char *const faulty[][3] = {
    {TREE(NODE("sequnce", "", LEAF)),
     "trees.json:2: unknown node type 'sequnce'; did you mean 'sequence'?"},
    {TREE(ACTION("Atack", "")), "trees.json:2: unknown action 'Atack'; did you mean 'Attack'?"},
    {TREE(CONDITION("Flee", "")), "Flee is no condition; give it the type 'action'"},
    {TREE(NODE("selector", "", "")), "trees.json:2: selector has no children"},
    {TREE(NODE("inverter", "", LEAF "," LEAF)), "inverter has 2 children; give it one"},
    {TREE(NODE("wait", ", 'seconds': 1", LEAF)), "wait takes no children"},
    {TREE(NODE("timeout", "", LEAF)), "'seconds' is missing"},
    {TREE(NODE("parallel", ", 'success': 2", LEAF)),
     "success is 2; use a whole number from 1 to 1"},
    {TREE(NODE("random_selector", ", 'weights': [0]", LEAF)), "every weight is 0"},
    {TREE(NODE("random_selector", ", 'weights': [1, 2]", LEAF)), "weights does not match"},
    {TREE("{'type': 'leaf', 'script': 'SX'}"), "script is \"SX\""},
    {TREE("{'type': 'subtree', 'tree': 'serch'}"), "unknown tree 'serch'; did you mean 'search'?"},
    {TREE("{'type': 'subtree', 'tree': 'u'}, 'u': {'type': 'subtree', 'tree': 't'}"),
     "subtree 't' leads back to itself"},
    {TREE(ACTION("Flee", ", 'distanse': 1")), "unknown key 'distanse'; did you mean 'distance'?"},
    {TREE(ACTION("Flee", ", 'from': '$taget'")),
     "unknown blackboard key 'taget'; did you mean 'target'?"},
    {TREE(ACTION("Flee", ", 'distance': '$home'")),
     "which holds a point; name a key that holds a number"},
    {TREE(ACTION("MoveTo", ", 'to': 'home'")), "to is \"home\"; write \"$home\""},
    {TREE(ACTION("Turn", ", 'degrees': 720")), "degrees is 720; use a number from -360 to 360"},
    {TREE(ACTION("SetAttackSpeed", ", 'times': 50")), "times is 50; use a number from 0.1 to 5"},
    {TREE(CONDITION("WeatherIs", ", 'weather': 'rian'")),
     "unknown weather 'rian'; did you mean 'rain'?"},
    {TREE(ACTION("Attack", ", 'target': 7")), "target is no entity"},
    {TREE(ACTION("SetKey", ", 'key': 'health', 'value': 1")), "the game keeps 'health' itself"},
    {TREE(ACTION("SetKey", ", 'key': 'retreat', 'value': 'now'")), "use true or false"},
    {TREE(ACTION("AddToKey", ", 'key': 'retreat'")),
     "holds a flag; name a key that holds a number"},
    {TREE(ACTION("CastSpell", ", 'move': 'firebal'")), "did you mean 'fireball'?"},
    {TREE(CONDITION("TimeBetween", ", 'from': '25:00', 'to': '1:00'")), "from is no time of day"},
    {"keys.json", "{'target': {'type': 'entity'}}", "the game keeps the key 'target' itself"},
    {BRAIN("'tree': 'gaurd'"),
     "templates.json:2: tree: unknown tree 'gaurd'; did you mean 'guard'?"},
    {BRAIN("'phases': [{'below': 30}, {'below': 60}]"),
     "list the phases from the highest health down"},
    {BRAIN("'skills': [{'move': 'quake'}]"), "this creature has no move 'quake'"},
    {BRAIN("'triggers': [{'below': 5, 'do': [{'class': 'HasTarget'}]}]"), "HasTarget is no action"},
    {BRAIN("'routine': [{'from': '9:00', 'at': [0, 0]}, {'from': '8:00', 'at': [0, 0]}]"),
     "from the earliest time on"},
    {"templates.json", "{'t': {'brain': {'tree': 'wolf'}}}", "only a creature can have a brain"},
    {"trees.json", "{'t': [{'id': 'a', 'className': 'Inverter', 'children': ['a']}]}",
     "the node 'a' is used twice"},
    {"trees.json", "{'root': 'a', 'nodes': {}}", "the node 'a' is missing"},
};

TEST_EACH(a_faulty_tree_or_brain_is_refused_with_its_place, LS_COUNT(faulty))
{
    write_file(faulty[_i][0], faulty[_i][1]);
    ck_assert_contains(compile(), faulty[_i][2]);
    ck_assert_uint_eq(compiled_pack().size, 0);
}

static const char *compile_chain(int length, int uses)
{
    ls_buffer text = {0};
    ls_print(&text, "{'t0': " LEAF);
    for (int i = 1; i < length; i++) {
        ls_print(&text, ", 't%d': {'type': 'sequence', 'children': [", i);
        for (int use = 0; use < uses; use++)
            ls_print(&text, "%s{'type': 'subtree', 'tree': 't%d'}", use ? "," : "", i - 1);
        ls_print(&text, "]}");
    }
    ls_print(&text, "}");
    write_file("trees.json", ls_buffer_text(&text));
    ls_buffer_free(&text);
    return compile();
}

TEST(subtrees_count_towards_the_limits_of_depth_and_size)
{
    ck_assert_str_eq(compile_chain(32, 1), "");
    ck_assert_contains(compile_chain(33, 1), "nested deeper than the limit of 64");
    ck_assert_contains(compile_chain(30, 4), "more nodes than the limit of 4096");
}
