/* What a brain is doing, for the console and for those who draw the game. */
#include <string.h>

#include "builtin/sim/brain/agent.h"
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/commands.h"
#include "builtin/sim/view.h"

/* A word of "one|two|three". */
static ls_bytes word_of(const char *words, int32_t index)
{
    while (index-- > 0)
        words = strchr(words, '|') + 1;
    return (ls_bytes){(const uint8_t *)words, strcspn(words, "|")};
}

static int32_t guid_of(const ls_sim *sim, ls_id id)
{
    const ls_entity *entity = ls_entity_of(sim, id);
    return entity ? entity->guid : 0;
}

/* With `outline` it writes every node, there too. Without, it writes those that run. */
static void write_branch(const ls_agent *agent, int32_t at, int depth, ls_buffer *json,
                         ls_buffer *outline)
{
    const ls_pack *pack = agent->sim->pack;
    const ls_tree_node_def *nodes = pack->tree_node + ls_tree_of(agent)->nodes.first,
                           *node = &nodes[at];
    bool running = ls_tree_is_running(ls_tree_memory(agent), node);
    if (!running && !outline)
        return;
    bool is_leaf = node->kind == LS_TREE_CONDITION || node->kind == LS_TREE_ACTION;
    const char *type = ls_tree_shapes[node->kind].name,
               *leaf = is_leaf ? ls_leaves[node->value].name : "";
    const char *label =
        strcmp(ls_text(pack, node->label), leaf) != 0 ? ls_text(pack, node->label) : "";
    ls_json_object(json, NULL);
    ls_json_integer(json, "depth", depth);
    ls_json_string(json, "type", type);
    if (*leaf)
        ls_json_string(json, "class", leaf);
    if (*label)
        ls_json_string(json, "name", label);
    if (outline) {
        ls_json_bool(json, "running", running);
        ls_print(outline, "%c %*s%s%s%s%s%s\n", running ? '>' : ' ', 2 * depth, "", type,
                 *leaf ? " " : "", leaf, *label ? " " : "", label);
    }
    ls_json_end_object(json);
    for (int32_t child = at + 1; child < at + node->size; child += nodes[child].size)
        write_branch(agent, child, depth + 1, json, outline);
}

static void write_nodes(const ls_agent *agent, ls_buffer *json, const char *key, ls_buffer *outline)
{
    ls_json_array(json, key);
    if (ls_tree_of(agent)->nodes.count > 0)
        write_branch(agent, 0, 0, json, outline);
    ls_json_end_array(json);
}

void ls_brain_view(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json)
{
    const ls_brain_state *state = LS_PART(sim, brain_state, entity);
    if (!state)
        return;
    ls_agent agent = ls_agent_of(sim, state);
    ls_json_text(json, "alert", word_of(LS_ALERT_LEVELS, (int32_t)ls_alert_of(&agent)));
    if (seat >= 0)
        return;
    ls_json_object(json, "tree");
    ls_json_string(json, "name", ls_text(sim->pack, ls_tree_of(&agent)->name));
    write_nodes(&agent, json, "running", NULL);
    ls_json_end_object(json);
}

static void write_value(const ls_sim *sim, ls_buffer *json, const char *name, int32_t type,
                        const ls_value *value)
{
    const ls_pack *pack = sim->pack;
    if (type == LS_KEY_NUMBER)
        ls_json_fixed(json, name, value->number);
    else if (type == LS_KEY_FLAG)
        ls_json_bool(json, name, value->number);
    else if (type == LS_KEY_TEXT)
        ls_json_string(json, name, ls_text(pack, value->text));
    else if (type == LS_KEY_POINT)
        ls_write_point(json, name, value->point);
    else if (type == LS_KEY_ENTITY)
        ls_json_integer(json, name, guid_of(sim, value->entity));
    else if (type == LS_KEY_ITEM && value->row < pack->count[LS_PACK_item])
        ls_json_integer(json, name, pack->item[value->row].id);
    else if (type == LS_KEY_TEMPLATE && value->row < pack->count[LS_PACK_template])
        ls_json_string(json, name, ls_text(pack, pack->template[value->row].name));
}

static void write_keys(const ls_agent *agent, ls_buffer *json)
{
    const ls_pack *pack = agent->sim->pack;
    ls_value value;
    ls_json_object(json, NULL);
#define FACT(name, TYPE)                                          \
    if (ls_arg(agent, &(ls_operand_def){LS_FROM_##name}, &value)) \
        write_value(agent->sim, json, #name, LS_KEY_##TYPE, &value);
    LS_FACTS(FACT)
    LS_EACH_DEF(pack, key, key) {
        if (ls_arg(agent, &(ls_operand_def){LS_FROM_KEY, (int32_t)(key - pack->key)}, &value))
            write_value(agent->sim, json, ls_text(pack, key->name), key->type, &value);
    }
    ls_json_end_object(json);
}

static void write_tasks(const ls_agent *agent, ls_buffer *json)
{
    const ls_sim *sim = agent->sim;
    ls_json_array(json, NULL);
    LS_EACH(sim, task, task) {
        if (task->squad != agent->brain->squad)
            continue;
        ls_json_object(json, NULL);
        ls_json_text(json, "kind", word_of(LS_TASK_KINDS, task->kind));
        ls_json_integer(json, "priority", task->priority);
        ls_write_point(json, "at", ls_task_place(sim, task));
        ls_json_integer(json, "holder", guid_of(sim, task->holder));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void show_json(ls_console_query *query, const ls_agent *agent, const char *name,
                      void (*write)(const ls_agent *, ls_buffer *))
{
    ls_buffer json = {0};
    write(agent, &json);
    ls_json_raw(&query->json, name, ls_buffer_bytes(&json));
    ls_print(&query->text, "%s: %s\n", name, ls_buffer_text(&json));
    ls_buffer_free(&json);
}

bool ls_show_tree(ls_console_query *query)
{
    const ls_sim *sim = query->sim;
    const ls_entity *entity = ls_query_entity(query, 0);
    if (!entity)
        return false;
    const ls_brain_state *state = LS_PART(sim, brain_state, entity);
    if (!state)
        return ls_query_fail(query, "%d runs no tree; name a creature whose template has a brain",
                             (int)entity->guid);
    ls_agent agent = ls_agent_of(sim, state);
    agent.target = ls_living_entity(sim, agent.creature->target);
    ls_bytes alert = word_of(LS_ALERT_LEVELS, (int32_t)ls_alert_of(&agent));
    ls_print(&query->text, "tree %s, phase %d, %.*s\n",
             ls_text(sim->pack, ls_tree_of(&agent)->name), (int)state->phase, (int)alert.size,
             alert.data);
    ls_json_string(&query->json, "tree", ls_text(sim->pack, ls_tree_of(&agent)->name));
    ls_json_text(&query->json, "alert", alert);
    ls_json_integer(&query->json, "phase", state->phase);
    write_nodes(&agent, &query->json, "running", NULL);
    write_nodes(&agent, &query->json, "nodes", &query->text);
    show_json(query, &agent, "keys", write_keys);
    if (agent.brain->squad)
        show_json(query, &agent, "tasks", write_tasks);
    return true;
}
