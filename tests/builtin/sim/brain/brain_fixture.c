#include "brain_fixture.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

void start_field_with(const char *templates, const char *walls)
{
    char text[16384];
    snprintf(text, sizeof text,
             "{'field': {'player': 'sturdy', 'bounds': [[-500, -500], [500, 500]], 'walls': [%s]}}",
             walls);
    write_file("worlds.json", text);
    write_file(
        "keys.json",
        "{'result': {'type': 'text'}, 'tally': {'type': 'number'}, 'spot': {'type': 'point'},"
        " 'flare': {'type': 'number', 'scope': 'world', 'temporary': true},"
        " 'friend': {'type': 'entity'}, 'scrap': {'type': 'number', 'temporary': true},"
        " 'ours': {'type': 'number', 'scope': 'squad'}, 'everyones': {'type': 'number', 'scope': "
        "'world'}}");
    snprintf(text, sizeof text, "{'sturdy': {'extends': 'hero', 'health': {'max': 100000}} %s}",
             templates);
    write_file("templates.json", text);
    start("field", 1);
}

void start_with_tree(const char *tree, const char *rest, const char *walls)
{
    ls_buffer text = {0};
    ls_print(
        &text,
        "{'once': " NODE(
            "limit", ", 'times': 1",
            NODE("selector", "",
                 NODE("sequence", "",
                      "%s," ACTION(
                          "SetKey",
                          ", 'key': 'result', 'value': 'success'")) "," ACTION("SetKey",
                                                                               ", 'key': 'result', "
                                                                               "'value': "
                                                                               "'failure'"))) "}",
        tree);
    write_file("trees.json", ls_buffer_text(&text));
    ls_buffer_clear(&text);
    ls_print(
        &text,
        ", 'plain': {'health': {}, 'locomotion': {'speed': 3}, 'brain': {'tree': 'once'},"
        " 'senses': {'deaf': true, 'gain': 0}, 'combat': {'faction': 'monsters', 'attack': 'jab',"
        " 'roll': 'tumble', 'skills': ['fireball', 'drink']}}, 'subject': {'extends': 'plain' %s}",
        rest);
    start_field_with(ls_buffer_text(&text), walls);
    ls_buffer_free(&text);
}

const char *result_of(const ls_entity *subject)
{
    STEP_UNTIL(*text_at(tree_of(subject), "keys.result"), 20);
    return text_at(tree_of(subject), "keys.result");
}

void put(ls_entity *entity, double x, double y)
{
    entity->at = (ls_vec){(ls_fixed)lround(x * LS_ONE), (ls_fixed)lround(y * LS_ONE)};
}

void set_health(ls_entity *entity, int32_t health)
{
    creature_of(entity)->health = health;
    step(1);
}

void make_noise(int x, int y, int earshot)
{
    ls_post(sim, (ls_sim_event){LS_NAME_sound, .value = LS_FIXED(earshot),
                                .at = {x * LS_ONE, y * LS_ONE}});
}

const cJSON *tree_of(const ls_entity *entity)
{
    return run("show tree %d", entity->guid);
}

bool is_running(const ls_entity *entity, const char *label)
{
    for (const cJSON *node = json_at(tree_of(entity), "running")->child; node; node = node->next)
        if (strcmp(text_at(node, "class"), label) == 0 || strcmp(text_at(node, "name"), label) == 0)
            return true;
    return false;
}

const char *move_of(const ls_entity *entity)
{
    return ls_text(sim->pack, sim->pack->move[creature_of(entity)->move].name);
}

int count_of(const char *template)
{
    int count = 0;
    LS_EACH(sim, entity, entity) {
        count += strcmp(ls_text(sim->pack, ls_template_of(sim, entity)->name), template) == 0;
    }
    return count;
}

void forge_a_field(ls_state_table table, ls_random *dice)
{
    const ls_layout *layout = &ls_state_layouts[table];
    int32_t slot = (int32_t)ls_random_below(dice, sim->slots[table].end + 1);
    int32_t *word = ls_row_from(sim, table, slot, 4 * layout->words);
    const ls_field_spec *spec = layout->specs,
                        *chosen = spec + ls_random_below(dice, layout->field_count);
    for (; word && spec < chosen; spec++)
        word += spec->words;
    if (!word || spec->check != LS_CHECK_RANGE || strcmp(spec->name, "phase") == 0)
        return;
    int32_t id = (int32_t)sim->entity[ls_random_below(dice, 9)].id;
    const int32_t values[] = {spec->min, spec->max, LS_CLAMP(id, spec->min, spec->max)};
    word += ls_random_below(dice, spec->words);
    *word = values[ls_random_below(dice, LS_COUNT(values))];
}
