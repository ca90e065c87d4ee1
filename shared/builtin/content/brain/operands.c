#include "builtin/content/brain/operands.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/content/brain/brains.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/world/environment.h"

static const struct fact {
    const char *name;
    ls_source source;
    ls_key_type type;
} facts[] = {
#define FACT(name, TYPE) {#name, LS_FROM_##name, LS_KEY_##TYPE},
    LS_FACTS(FACT)};

static const char *const type_names[] = {"a number",  "a flag",  "text",      "a point",
                                         "an entity", "an item", "a template"};

static const struct fact *fact_named(const char *name)
{
    for (size_t i = 0; i < LS_COUNT(facts); i++)
        if (strcmp(facts[i].name, name) == 0)
            return &facts[i];
    return NULL;
}

void ls_compile_keys(ls_compiler *compiler)
{
    int32_t counts[LS_KEY_SCOPE_COUNT] = {0};
    LS_EACH_DEFINITION(compiler, key, definition) {
        ls_object from = ls_object_of(definition->node);
        ls_key_def key = {.name = ls_intern(compiler, definition->name)};
        key.type = ls_as_choice(ls_require(&from, "type"), LS_KEY_TYPES, LS_KEY_NUMBER);
        key.scope = ls_as_choice(ls_get(&from, "scope"), LS_KEY_SCOPES, LS_OF_CREATURE);
        key.temporary = ls_as_bool(ls_get(&from, "temporary"), false);
        key.index = counts[key.scope]++;
        ls_object_done(&from);
        if (key.index == LS_MAX_KEYS)
            ls_fault(definition->node, "this scope has too many keys; use at most %d", LS_MAX_KEYS);
        if (fact_named(definition->name))
            ls_fault(definition->node, "the game keeps the key '%s' itself; choose another name",
                     definition->name);
        compiler->pack.key[definition->row] = key;
    }
}

int32_t ls_as_minute(const ls_node *node)
{
    int32_t minute = 0;
    if (node && !ls_parse_minute(node->text, &minute))
        ls_fault(node, "%s is no time of day; use \"HH:MM\", such as \"06:30\"", node->key);
    return minute;
}

/* Points the operand at the key or the fact, and gives its type; -1 after a fault. */
static int32_t find_key(ls_compiler *compiler, const ls_node *node, ls_operand_def *operand)
{
    const char *name = ls_as_text(node, "self");
    name += *name == '$';
    const struct fact *fact = fact_named(name);
    const ls_definition *key = ls_defined(compiler, LS_PACK_key, name);
    if (fact || key) {
        operand->source = fact ? (int32_t)fact->source : LS_FROM_KEY;
        operand->key = fact ? 0 : key->row;
        return fact ? (int32_t)fact->type : compiler->pack.key[key->row].type;
    }
    ls_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < LS_COUNT(facts); i++)
        ls_nearest_offer(&nearest, facts[i].name);
    LS_EACH_DEFINITION(compiler, key, definition) {
        ls_nearest_offer(&nearest, definition->name);
    }
    ls_fault_unknown(node, "blackboard key", &nearest);
    return -1;
}

static ls_fixed read_number(const ls_node *node, ls_parameter_type type)
{
    switch (type) {
    case LS_TAKES_FLAG:
        return LS_FIXED(ls_as_bool(node, false));
    case LS_TAKES_METRES:
        return ls_as_fixed(node, 0, 1000, 0);
    case LS_TAKES_SECONDS:
        return ls_as_fixed(node, 0, INT16_MAX, 0);
    case LS_TAKES_PERCENT:
        return ls_as_fixed(node, 0, 100, 0);
    case LS_TAKES_COUNT:
        return LS_FIXED(ls_as_int(node, 1, 100, 1));
    case LS_TAKES_DEGREES:
        return ls_as_fixed(node, -360, 360, 0);
    case LS_TAKES_SPEED:
        return ls_as_fixed(node, 0.1, 5, LS_ONE);
    case LS_TAKES_CLOCK:
        return LS_FIXED(ls_as_minute(node));
    case LS_TAKES_ALERT:
        return LS_FIXED(ls_as_choice(node, LS_ALERT_LEVELS, 0));
    case LS_TAKES_TASK:
        return LS_FIXED(ls_as_choice(node, LS_TASK_KINDS, 0));
    default:
        return ls_as_fixed(node, -INT16_MAX, INT16_MAX, 0);
    }
}

static bool is_text(ls_parameter_type type)
{
    return type == LS_TAKES_TEXT || (type >= LS_TAKES_MOVE && type <= LS_TAKES_GROUP);
}

static ls_operand_def read_constant(ls_compiler *compiler, const ls_node *node,
                                    ls_parameter_type type)
{
    ls_operand_def constant = {LS_FROM_CONSTANT};
    if ((type == LS_TAKES_ENTITY || type == LS_TAKES_PLACE) && fact_named(node->text))
        ls_fault(node, "%s is \"%s\"; write \"$%s\" to name the key", node->key, node->text,
                 node->text);
    else if (type == LS_TAKES_ENTITY)
        ls_fault(node, "%s is no entity; name a key that holds one, such as \"$target\"",
                 node->key);
    else if (type == LS_TAKES_PLACE)
        constant.point = ls_as_vec(node);
    else if (type == LS_TAKES_ITEM)
        constant.row = ls_as_ref(compiler, node, LS_PACK_item);
    else if (type == LS_TAKES_TEMPLATE)
        constant.row = ls_as_template(compiler, node);
    else if (type == LS_TAKES_MOVE)
        constant.text = compiler->pack.move[ls_as_ref(compiler, node, LS_PACK_move)].name;
    else if (type == LS_TAKES_QUEST)
        constant.row = ls_as_quest(compiler, node, LS_NAMES_QUEST, false);
    else if (is_text(type))
        constant.text = ls_as_interned(compiler, node, "");
    else
        constant.number = read_number(node, type);
    return constant;
}

static ls_key_type key_type_for(ls_parameter_type type)
{
    return type <= LS_TAKES_TEMPLATE ? (ls_key_type)type
           : is_text(type)           ? LS_KEY_TEXT
                                     : LS_KEY_NUMBER;
}

static void check_name_later(ls_compiler *compiler, const ls_node *node, ls_parameter_type type,
                             ls_name name)
{
    const ls_scope scope = {compiler};
    if (type == LS_TAKES_WEATHER)
        ls_check_later(&scope, (ls_reference){LS_REFERS_TO_WEATHER, node, name});
    else if (type == LS_TAKES_VARIABLE)
        ls_check_later(&scope, (ls_reference){LS_REFERS_TO_VARIABLE, node, name});
    else if (type == LS_TAKES_GROUP)
        ls_check_later(&scope, (ls_reference){LS_REFERS_TO_GROUP, node, name});
}

/* A key is laid over the default, which stands in while the key is not set. "$$" is a dollar. */
static void read_operand(ls_compiler *compiler, const ls_node *node, ls_parameter_type type,
                         ls_operand_def *operand)
{
    ls_node constant = *node;
    constant.text += node->text[0] == '$' && node->text[1] == '$';
    if (node->text[0] != '$' || constant.text != node->text) {
        *operand = read_constant(compiler, constant.text == node->text ? node : &constant, type);
        check_name_later(compiler, node, type, operand->text);
        return;
    }
    int32_t found = find_key(compiler, node, operand), wanted = (int32_t)key_type_for(type);
    if (found >= 0 && found != wanted && !(wanted == LS_KEY_POINT && found == LS_KEY_ENTITY))
        ls_fault(node, "%s is %.80s, which holds %s; name a key that holds %s", node->key,
                 node->text, type_names[found], type_names[wanted]);
}

static int32_t read_key(ls_compiler *compiler, const ls_node *node,
                        const ls_leaf_parameter *parameter, ls_operand_def *operand)
{
    int32_t type = find_key(compiler, node, operand), source = operand->source;
    bool writable = source == LS_FROM_KEY || source == LS_FROM_target ||
                    source == LS_FROM_visitor || source == LS_FROM_home || source == LS_FROM_clue;
    if (type >= 0 && parameter->type == LS_TAKES_OWN_KEY && !writable)
        ls_fault(node, "the game keeps '%.80s' itself; declare a key of your own in keys.json",
                 node->text);
    if (type >= 0 && type != LS_KEY_NUMBER && parameter[1].name &&
        parameter[1].type == LS_TAKES_NUMBER)
        ls_fault(node, "'%.80s' holds %s; name a key that holds a number", node->text,
                 type_names[type]);
    return type;
}

int32_t ls_read_operands(ls_compiler *compiler, ls_object *from, const ls_leaf *leaf)
{
    int32_t first = compiler->pack.count[LS_PACK_operand], key_type = -1;
    for (const ls_leaf_parameter *parameter = leaf->parameters; parameter->name; parameter++) {
        const char *otherwise = parameter->otherwise;
        const ls_node *given =
            otherwise ? ls_get(from, parameter->name) : ls_require(from, parameter->name);
        ls_operand_def operand = {0};
        if (otherwise && *otherwise) {
            ls_node standard = {from->node->document, parameter->name, otherwise,
                                .kind = LS_NODE_CELL};
            read_operand(compiler, &standard, parameter->type, &operand);
        }
        bool is_key = parameter->type == LS_TAKES_KEY || parameter->type == LS_TAKES_OWN_KEY;
        if (given && is_key)
            key_type = read_key(compiler, given, parameter, &operand);
        else if (given && parameter->type != LS_TAKES_VALUE)
            read_operand(compiler, given, parameter->type, &operand);
        else if (given && key_type >= 0)
            read_operand(compiler, given, (ls_parameter_type)key_type, &operand);
        LS_APPEND(compiler, operand, &operand);
    }
    return leaf->parameters[0].name ? first : 0;
}
