/* What a template says of its part in a world: tags, ranges, a gadget, and logic of its own. */
#include "builtin/sim/world/gadgets.h"

#include "builtin/content/parts.h"
#include "builtin/content/world/level.h"
#include "builtin/content/world/worlds.h"

enum {
    MOST_TAGS = 32,
    MOST_PLUGINS = 256,
    MOST_OWN_BLUEPRINTS = 256,
    MOST_PLUGIN_SECONDS = LS_MAX_TRAVEL / LS_HZ
};

bool ls_state_is_entered(const ls_pack *pack, const ls_template_def *def, int32_t state_index)
{
    LS_EACH_IN(pack, gadget_state, def->states, other) {
        if (other->next >> state_index & 1)
            return true;
    }
    return false;
}

/* -1 if the node is absent, or after a fault. */
static int32_t as_state(ls_compiler *compiler, const ls_node *node, const ls_template_def *def)
{
    ls_nearest nearest = {.wanted = ls_as_name(node, NULL)};
    if (!nearest.wanted)
        return -1;
    int32_t state_index =
        ls_gadget_state_named(&compiler->pack, def, ls_as_interned(compiler, node, ""));
    if (state_index >= 0)
        return state_index;
    LS_EACH_IN(&compiler->pack, gadget_state, def->states, other) {
        ls_nearest_offer(&nearest, ls_text(&compiler->pack, other->name));
    }
    ls_fault_unknown(node, "state", &nearest);
    return -1;
}

void ls_check_own_state(const ls_scope *scope, const ls_node *node, bool entered)
{
    int32_t state_index = as_state(scope->compiler, node, scope->entity);
    if (state_index >= 0 && entered &&
        !ls_state_is_entered(&scope->compiler->pack, scope->entity, state_index))
        ls_fault(node, "no transition leads to the state '%.80s'; allow one in the gadget's states",
                 node->text);
}

/* A state, or a list of them, as bits. */
static uint32_t as_states(ls_compiler *compiler, const ls_node *node, const ls_template_def *def)
{
    bool list = node->kind == LS_NODE_ARRAY;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < (list ? node->count : 1); i++) {
        int32_t state_index = as_state(compiler, list ? &node->items[i] : node, def);
        bits |= state_index < 0 ? 0 : UINT32_C(1) << state_index;
    }
    return bits;
}

static void read_states(ls_compiler *compiler, const ls_node *states, ls_template_def *def)
{
    uint32_t listed = ls_as_map(states, LS_MAX_GADGET_STATES);
    int32_t row = ls_rows_of(compiler, LS_PACK_gadget_state);
    LS_EACH_OF(state, states, listed) {
        if (ls_is_own_name(state))
            LS_APPEND(compiler, gadget_state,
                      &(ls_gadget_state_def){ls_intern(compiler, state->key)});
    }
    def->states = ls_span_since(compiler, LS_PACK_gadget_state, row);
    LS_EACH_OF(state, states, listed) {
        if (ls_is_own_name(state))
            compiler->pack.gadget_state[row++].next = as_states(compiler, state, def);
    }
}

typedef struct reading {
    ls_compiler *compiler;
    ls_template_def *gadget;
    ls_object from;
    ls_plugin_def def;
} reading;

static void read_outcome(reading *it)
{
    const ls_pack *pack = &it->compiler->pack;
    const ls_node *to = ls_get(&it->from, "to");
    int32_t state_index = as_state(it->compiler, to, it->gadget);
    it->def.destroys = ls_as_bool(ls_get(&it->from, "destroy"), false);
    if (state_index < 0)
        return;
    it->def.to = ls_gadget_state_name(pack, it->gadget, state_index);
    /* With "in", it must be allowed from each of those states; without, from any one. */
    for (int32_t from = 0; ls_member(it->from.node, "in") && from < it->gadget->states.count;
         from++)
        if ((it->def.states >> from & 1) &&
            !(pack->gadget_state[it->gadget->states.first + from].next >> state_index & 1))
            ls_fault(to,
                     "the state '%.80s' cannot be followed by '%.80s'; allow that in the gadget's "
                     "states",
                     ls_text(pack, ls_gadget_state_name(pack, it->gadget, from)), to->text);
    if (!ls_member(it->from.node, "in"))
        ls_check_own_state(&(ls_scope){it->compiler, .entity = it->gadget}, to, true);
}

static void read_sector(reading *it, int32_t metres)
{
    it->def.radius = ls_as_fixed(ls_get(&it->from, "radius"), 0.1, 1000, LS_FIXED(metres));
    it->def.angle = ls_as_fixed(ls_get(&it->from, "angle"), 1, 360, LS_FULL_TURN);
}

static void read_seconds(reading *it)
{
    it->def.frames = ls_as_frames(ls_require(&it->from, "seconds"), LS_HZ, MOST_PLUGIN_SECONDS, 1);
    it->def.frames = LS_MAX(it->def.frames, 1);
}

static void read_sensor(reading *it)
{
    read_sector(it, 5);
    read_outcome(it);
}

static void read_option(reading *it)
{
    ls_compiler *compiler = it->compiler;
    const ls_node *text = ls_get(&it->from, "text");
    it->def.text = text ? ls_as_interned(compiler, text, "") : it->gadget->title;
    it->def.icon = ls_as_interned(compiler, ls_get(&it->from, "icon"), "");
    it->def.in_combat = ls_as_bool(ls_get(&it->from, "in_combat"), false);
    it->def.item = ls_as_ref(compiler, ls_get(&it->from, "item"), LS_PACK_item);
    it->def.count = ls_as_int(ls_get(&it->from, "item_count"), 1, LS_MAX_STACK, 1);
    it->def.hint = ls_as_interned(compiler, ls_get(&it->from, "item_hint"),
                                  "You do not have the items that this needs.");
    if (!ls_member(it->from.node, "item"))
        ls_warn_of_idle_keys(it->from.node, "item_count|item_hint", "without an item");
    read_sector(it, 2);
    read_outcome(it);
}

static void read_timer(reading *it)
{
    read_seconds(it);
    it->def.repeats = ls_as_bool(ls_get(&it->from, "repeat"), false);
    read_outcome(it);
}

static void read_progress(reading *it)
{
    read_seconds(it);
    read_option(it);
}

static void read_health(reading *it)
{
    it->gadget->max_health = ls_as_int(ls_get(&it->from, "max"), 1, LS_MAX_HEALTH, 100);
    read_outcome(it);
}

static void read_drop(reading *it)
{
    if (!ls_member(it->from.node, "in"))
        ls_fault(it->from.node, "a drop falls on entering a state; name that as 'in'");
    it->def.drop = ls_as_ref(it->compiler, ls_require(&it->from, "drop"), LS_PACK_drop);
    it->def.to_ground = ls_as_bool(ls_get(&it->from, "ground"), false);
}

static void read_blocker(reading *it)
{
    it->def.radius = ls_as_fixed(ls_get(&it->from, "width"), 0.1, 200, LS_FIXED(2)) / 2;
}

static void read_mover(reading *it)
{
    if (it->gadget->push)
        ls_fault(it->from.node,
                 "a gadget that is pushed cannot move by itself; drop 'push', or this mover");
    it->def.offset = ls_as_vec(ls_require(&it->from, "offset"));
    read_timer(it);
}

static void read_sound(reading *it)
{
    const ls_node *on = ls_require(&it->from, "on");
    it->def.text = ls_as_interned(it->compiler, on, "");
    it->def.radius = ls_as_fixed(ls_get(&it->from, "radius"), 0.1, 1000, LS_FIXED(15));
    ls_check_later(&(ls_scope){it->compiler}, (ls_reference){LS_REFERS_TO_EVENT, on, it->def.text});
}

/* A plugin is of the type that it is named for, unless it says. */
static int32_t kind_of(reading *it)
{
    const ls_node *type = ls_get(&it->from, "type");
    ls_node name = *it->from.node;
    name.kind = LS_NODE_STRING;
    name.text = name.key;
    name.key = "the plugin has no 'type', and its name";
    return ls_as_choice(type ? type : &name, LS_CHOICES(LS_PLUGINS), -1);
}

static void read_plugin(ls_compiler *compiler, const ls_node *node, ls_template_def *gadget,
                        int32_t *memory)
{
#define ROW(word) read_##word,
    static void (*const readers[])(reading *) = {LS_PLUGINS(ROW)};
#undef ROW
    reading it = {compiler, gadget, ls_object_of(node), {.name = ls_intern(compiler, node->key)}};
    if (!it.from.node || (it.def.kind = kind_of(&it)) < 0)
        return;
    const ls_node *in = it.def.kind == LS_PLUGIN_health ? NULL : ls_get(&it.from, "in");
    it.def.states = in ? as_states(compiler, in, gadget) : UINT32_MAX;
    readers[it.def.kind](&it);
    ls_object_done(&it.from);
    if (ls_plugin_has_memory(&it.def)) {
        if (*memory == LS_GADGET_MEMORY)
            ls_fault(node,
                     "a gadget has at most %d sensors, timers, jobs and movers; split it in two",
                     LS_GADGET_MEMORY);
        it.def.memory_slot = (*memory)++ % LS_GADGET_MEMORY;
        gadget->ticks = true;
    }
    LS_APPEND(compiler, plugin, &it.def);
}

static void read_gadget(ls_compiler *compiler, const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    if (!from.node)
        return;
    if (def->speed)
        ls_fault(node, "a gadget does not walk; drop 'locomotion', and use a mover");
    def->kind = LS_GADGET;
    def->detail = ls_as_ref(compiler, ls_get(&from, "detail"), LS_PACK_detail);
    def->push = ls_as_fixed(ls_get(&from, "push"), 0, 50, 0);
    read_states(compiler, ls_get(&from, "states"), def);
    int32_t first_state = as_state(compiler, ls_get(&from, "state"), def);
    def->first_state = LS_MAX(first_state, 0);
    const ls_node *plugins = ls_get(&from, "plugins");
    int32_t first = ls_rows_of(compiler, LS_PACK_plugin), memory = 0;
    LS_EACH_OF(plugin, plugins, ls_as_map(plugins, MOST_PLUGINS)) {
        if (ls_is_own_name(plugin))
            read_plugin(compiler, plugin, def, &memory);
    }
    def->plugins = ls_span_since(compiler, LS_PACK_plugin, first);
    ls_object_done(&from);
}

static void read_ranges(const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->active_range = ls_as_fixed(ls_require(&from, "active"), 1, 8000, 0);
    def->visible_range =
        ls_as_fixed(ls_get(&from, "visible"), def->active_range / 65536.0, 8000, def->active_range);
    ls_object_done(&from);
}

void ls_read_world_components(ls_compiler *compiler, ls_object *from, ls_template_def *def)
{
    const ls_node *tags = ls_get(from, "tags"), *logic = ls_get(from, "logic");
    int32_t first = ls_rows_of(compiler, LS_PACK_tag);
    LS_EACH_OF(tag, tags, ls_as_array(tags, MOST_TAGS)) {
        LS_APPEND(compiler, tag, &(ls_tag_def){ls_as_interned(compiler, tag, "")});
    }
    def->tags = ls_span_since(compiler, LS_PACK_tag, first);
    read_ranges(ls_get(from, "streaming"), def);
    read_gadget(compiler, ls_get(from, "gadget"), def);

    ls_scope scope = {compiler, .entity = def};
    ls_get(from, "variables");
    def->variables = ls_declare_variables(&scope, from->node);
    if (def->variables.count > LS_OWN_VARIABLES)
        ls_fault(
            from->node,
            "an entity has at most %d variables and once-only blueprints; move some to its group",
            LS_OWN_VARIABLES);
    first = ls_rows_of(compiler, LS_PACK_blueprint);
    if (ls_as_array(logic, MOST_OWN_BLUEPRINTS))
        ls_read_logic(&scope, logic);
    def->blueprints = ls_span_since(compiler, LS_PACK_blueprint, first);
}

void ls_compile_details(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, detail, definition) {
        ls_detail_def *def = &compiler->pack.detail[definition->row];
        def->name = ls_intern(compiler, definition->name);
        for (uint32_t i = 0, count = ls_as_array(definition->node, LS_DETAIL_LEVELS); i < count;
             i++)
            def->metres[i] =
                ls_as_int(&definition->node->items[i], i ? def->metres[i - 1] + 1 : 1, 10000, 1);
    }
}
