/* The checks that must wait until every template and world is compiled. */
#include <stdio.h>
#include <string.h>

#include "builtin/content/story.h"
#include "builtin/content/world/level.h"
#include "builtin/content/world/worlds.h"
#include "builtin/sim/brain/leaves.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/placements.h"

void ls_check_later(const ls_scope *scope, ls_reference reference)
{
    ls_level_index *index = scope->compiler->levels;
    index->references = ls_grow(index->references, &index->reference_capacity,
                                index->reference_count + 1, sizeof reference);
    index->references[index->reference_count++] = reference;
}

static int by_guid(const void *left, const void *right)
{
    const ls_placed_guid *a = left, *b = right;
    return a->guid != b->guid ? a->guid - b->guid : a->placement - b->placement;
}

int32_t ls_unused_guid(const ls_compiler *compiler)
{
    const ls_level_index *index = compiler->levels;
    int32_t highest = index->guid_count > 0 ? index->guids[index->guid_count - 1].guid : 0;
    int64_t next = LS_MAX(highest, index->reserved_guid) + 1;
    return next < LS_PLAYER_GUID ? (int32_t)next : 0;
}

static void make_guid_index(ls_compiler *compiler)
{
    const ls_level_index *index = compiler->levels;
    if (index->guid_count == 0)
        return;
    qsort(index->guids, index->guid_count, sizeof *index->guids, by_guid);
    char example[32] = "";
    if (ls_unused_guid(compiler))
        snprintf(example, sizeof example, ", such as %d", (int)ls_unused_guid(compiler));
    for (const ls_placed_guid *at = index->guids; at < index->guids + index->guid_count; at++) {
        if (at > index->guids && at->guid == at[-1].guid)
            ls_fault(at->node, "GUID %d is already used at %s:%u; give each entity its own%s",
                     (int)at->guid, at[-1].node->document->path, (unsigned)at[-1].node->line,
                     example);
        else
            LS_APPEND(compiler, guid_entry, (&(ls_guid_entry_def){at->guid, at->placement}));
    }
}

/* What has been found among the entities that a reference is about. */
typedef struct finding {
    bool entity, creature, mortal, state, entered;
    ls_nearest tag, nearest_state;
} finding;

static void examine(const ls_pack *pack, const ls_reference *reference, int32_t template,
                    int32_t placement, finding *found)
{
    const ls_template_def *def = &pack->template[template];
    if (reference->tag && !ls_has_tag(pack, template, placement, reference->tag))
        return;
    int32_t state_index = ls_gadget_state_named(pack, def, reference->name);
    found->entity = true;
    found->creature |= template && def->kind == LS_CREATURE;
    found->mortal |= def->max_health > 0;
    found->state |= state_index >= 0;
    found->entered |= state_index >= 0 && ls_state_is_entered(pack, def, state_index);
    for (int32_t i = 0; !found->state && i < def->states.count; i++)
        ls_nearest_offer(&found->nearest_state, ls_text(pack, ls_gadget_state_name(pack, def, i)));
}

static void examine_all(const ls_pack *pack, const ls_reference *reference, finding *found)
{
    ls_span placements = reference->group ? pack->group[reference->group].placements
                                          : (ls_span){1, pack->count[LS_PACK_placement] - 1};
    for (int32_t row = 1; !reference->group && row < pack->count[LS_PACK_template]; row++)
        examine(pack, reference, row, 0, found);
    LS_EACH_ROW(placements, row) {
        examine(pack, reference, pack->placement[row].template, row, found);
    }
    if (found->entity)
        return;
    LS_EACH_ROW(placements, row) {
        if (pack->placement[row].tag)
            ls_nearest_offer(&found->tag, ls_text(pack, pack->placement[row].tag));
        LS_EACH_IN(pack, tag, pack->template[pack->placement[row].template].tags, label) {
            ls_nearest_offer(&found->tag, ls_text(pack, label->name));
        }
    }
}

static void check_entity(const ls_pack *pack, const ls_reference *reference)
{
    finding found = {.tag.wanted = ls_text(pack, reference->tag),
                     .nearest_state.wanted = ls_text(pack, reference->name)};
    int32_t placement =
        pack->guid_entry[ls_pack_numbered(pack, LS_PACK_guid_entry, reference->guid)].placement;
    if (reference->guid &&
        (!placement ||
         (reference->world && !ls_span_has(pack->world[reference->world].placements, placement)))) {
        ls_fault(reference->node, "no entity %shas GUID %d; place one, or correct the number",
                 placement ? "of this world " : "", (int)reference->guid);
        return;
    }
    if (reference->guid)
        examine(pack, reference, pack->placement[placement].template, placement, &found);
    else
        examine_all(pack, reference, &found);
    if (!found.entity && reference->tag)
        ls_fault_unknown(reference->node, reference->group ? "tag in this group" : "tag",
                         &found.tag);
    else if (reference->name && !found.state)
        ls_fault_unknown(reference->node, "state", &found.nearest_state);
    else if (reference->name && reference->kind == LS_REFERS_TO_REACHABLE && !found.entered)
        ls_fault(reference->node,
                 "no transition leads to the state '%.80s'; allow one in the gadget's states",
                 found.nearest_state.wanted);
    else if (reference->kind == LS_REFERS_TO_CREATURE && !found.creature)
        ls_warn(reference->node, "%s has no effect on this target; name a creature",
                reference->node->key);
    else if (reference->kind == LS_REFERS_TO_MORTAL && !found.mortal)
        ls_warn(reference->node, "%s has no effect on this target; name one that has health",
                reference->node->key);
}

/* Offers `name` as what the reference may have meant, and says whether it is. */
static bool meets(const ls_pack *pack, const ls_reference *reference, ls_name name,
                  ls_nearest *nearest)
{
    if (nearest)
        ls_nearest_offer(nearest, ls_text(pack, name));
    return name == reference->name;
}

/* Whether anything has the name that the reference wants. `nearest` may be NULL. */
static bool is_made(const ls_pack *pack, const ls_reference *reference, ls_nearest *nearest)
{
    static const struct {
        int32_t kind, plugin;
    } makers[] = {
        [LS_REFERS_TO_WEATHER] = {-1, -1},
        [LS_REFERS_TO_TIMER] = {LS_ACTION_timer, LS_PLUGIN_timer},
        [LS_REFERS_TO_SOUND] = {LS_ACTION_sound, LS_PLUGIN_sound},
        [LS_REFERS_TO_PLUGIN] = {-1, -1},
    };
    LS_EACH_DEF(pack, plugin, plugin) {
        if ((reference->kind == LS_REFERS_TO_PLUGIN ||
             plugin->kind == makers[reference->kind].plugin) &&
            meets(pack, reference, plugin->name, nearest))
            return true;
    }
    LS_EACH_DEF(pack, action, action) {
        if (action->kind == makers[reference->kind].kind &&
            meets(pack, reference, action->name, nearest))
            return true;
    }
    LS_EACH_DEF(pack, weather, weather) {
        bool here = !reference->world || ls_span_has(pack->world[reference->world].weathers,
                                                     (int32_t)(weather - pack->weather));
        if (reference->kind == LS_REFERS_TO_WEATHER && here &&
            meets(pack, reference, weather->name, nearest))
            return true;
    }
    return false;
}

static void find_events_of_trees(const ls_pack *pack, bool *events)
{
    bool by_key = false;
    LS_EACH_DEF(pack, tree_node, node) {
        if (node->kind != LS_TREE_ACTION || node->value != LS_LEAF_RaiseEvent ||
            !ls_pack_has(pack, LS_PACK_operand, node->operand))
            continue;
        events[pack->operand[node->operand].text] = true;
        by_key |= pack->operand[node->operand].source != LS_FROM_CONSTANT;
    }
    /* Any text in a tree may find its way into a key. */
    LS_EACH_DEF(pack, operand, operand) {
        events[operand->text] |= by_key;
    }
}

/* For each name, whether the game or any content can raise it as an event. */
static bool *find_events(const ls_pack *pack)
{
#define NAME(word) LS_NAME_##word,
    static const ls_name built_in[] = {LS_WORLD_EVENTS(NAME) LS_OTHER_EVENTS(NAME)};
#undef NAME
    bool *events = ls_alloc((size_t)pack->name_count, sizeof *events);
    for (size_t i = 0; i < LS_COUNT(built_in); i++)
        events[built_in[i]] = true;
    LS_EACH_DEF(pack, action, action) {
        events[action->name] |= action->kind == LS_ACTION_send;
    }
    LS_EACH_DEF(pack, handler, handler) {
        events[handler->name] |= handler->reaction == LS_DO_SEND;
    }
    LS_EACH_DEF(pack, move, move) {
        events[move->event] = true;
    }
    LS_EACH_DEF(pack, choice, choice) {
        events[choice->event] = true;
    }
    for (ls_name name = LS_KNOWN_NAMES; name < pack->name_count; name++)
        events[name] |= ls_find_word(LS_CHOICES(LS_ADDED_EVENTS), ls_text(pack, name), false) >= 0;
    find_events_of_trees(pack, events);
    return events;
}

static void check_event(const ls_pack *pack, const ls_reference *reference, const bool *events)
{
    if (!reference->name || events[reference->name])
        return;
    ls_nearest nearest = {.wanted = ls_text(pack, reference->name)};
    for (ls_name name = 1; name < pack->name_count; name++)
        if (events[name])
            ls_nearest_offer(&nearest, ls_text(pack, name));
    ls_fault_unknown(reference->node, "event", &nearest);
}

static void check_name(const ls_pack *pack, const ls_reference *reference)
{
    static const char *const kinds[] = {[LS_REFERS_TO_WEATHER] = "weather",
                                        [LS_REFERS_TO_TIMER] = "timer",
                                        [LS_REFERS_TO_SOUND] = "sound",
                                        [LS_REFERS_TO_PLUGIN] = "plugin"};
    ls_nearest nearest = {.wanted = ls_text(pack, reference->name)};
    if (!reference->name || is_made(pack, reference, NULL))
        return;
    is_made(pack, reference, &nearest);
    ls_fault_unknown(reference->node, kinds[reference->kind], &nearest);
}

/* For the tables whose first field is a name: groups and variables. */
static void check_row(const ls_pack *pack, const ls_reference *reference, ls_pack_table table)
{
    ls_nearest nearest = {.wanted = ls_text(pack, reference->name)};
    bool is_marked = *nearest.wanted == LS_SET_MARK || *nearest.wanted == LS_ONCE_MARK;
    if (!is_marked && ls_pack_named(pack, table, nearest.wanted))
        return;
    for (int32_t row = 1; !is_marked && row < pack->count[table]; row++)
        ls_nearest_offer(&nearest, ls_row_name(pack, table, row));
    ls_fault_unknown(reference->node, ls_pack_layouts[table].name, &nearest);
}

/* A kind of cue that the strings table has no words for at all is taken to need none. */
static bool has_words(const ls_compiler *compiler, ls_name kind)
{
    const char *text = ls_text(&compiler->pack, kind);
    size_t length = strlen(text);
    LS_EACH_DEFINITION(compiler, phrase, phrase) {
        if (strncmp(phrase->name, text, length) == 0 && phrase->name[length] == '.')
            return true;
    }
    return kind == LS_NAME_dialogue;
}

static void check_string(const ls_compiler *compiler, const ls_reference *reference)
{
    const char *kind = ls_text(&compiler->pack, reference->name);
    ls_buffer key = {0};
    ls_print(&key, "%.60s.%.60s", kind, ls_as_name(reference->node, ""));
    if (!ls_defined(compiler, LS_PACK_phrase, ls_buffer_text(&key)) &&
        !ls_defined(compiler, LS_PACK_phrase, kind) && has_words(compiler, reference->name))
        ls_warn(reference->node,
                "there is no string '%s', so nothing is shown; add it to the strings table",
                ls_buffer_text(&key));
    ls_buffer_free(&key);
}

static void check_reference(const ls_compiler *compiler, const ls_reference *reference,
                            const bool *events, uint32_t rules)
{
    const ls_pack *pack = &compiler->pack;
    switch (reference->kind) {
    case LS_REFERS_TO_ENTITY:
    case LS_REFERS_TO_REACHABLE:
    case LS_REFERS_TO_CREATURE:
    case LS_REFERS_TO_MORTAL:
        check_entity(pack, reference);
        break;
    case LS_REFERS_TO_EVENT:
        check_event(pack, reference, events);
        break;
    case LS_REFERS_TO_WEATHER:
    case LS_REFERS_TO_TIMER:
    case LS_REFERS_TO_SOUND:
    case LS_REFERS_TO_PLUGIN:
        check_name(pack, reference);
        break;
    case LS_REFERS_TO_VARIABLE:
        check_row(pack, reference, LS_PACK_variable);
        break;
    case LS_REFERS_TO_GROUP:
        check_row(pack, reference, LS_PACK_group);
        break;
    case LS_REFERS_TO_STRING:
        check_string(compiler, reference);
        break;
    case LS_REFERS_TO_REGROWTH:
        if (rules < 2)
            ls_warn(reference->node, "respawn_seconds does not renew a used interactable on a "
                                     "server of rules 1; add \"rules\": 2 to settings.json");
        break;
    }
}

void ls_check_references(ls_compiler *compiler)
{
    const ls_level_index *index = compiler->levels;
    make_guid_index(compiler);
    bool *events = find_events(&compiler->pack);
    uint32_t rules = ls_pack_version(&compiler->pack);
    for (size_t i = 0; i < index->reference_count; i++)
        check_reference(compiler, &index->references[i], events, rules);
    ls_check_quests(compiler);
    free(events);
}
