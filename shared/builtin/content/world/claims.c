/* The checks that must wait until every template and world is compiled. */
#include <string.h>

#include "builtin/content/world/level.h"
#include "builtin/sim/brain/leaves.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/placements.h"

void ls_claim_later(const ls_scope *scope, ls_claim claim)
{
    ls_level_index *index = scope->compiler->levels;
    index->claims =
        ls_grow(index->claims, &index->claim_capacity, index->claim_count + 1, sizeof claim);
    index->claims[index->claim_count++] = claim;
}

static int by_guid(const void *left, const void *right)
{
    const ls_placed_guid *a = left, *b = right;
    return a->guid != b->guid ? a->guid - b->guid : a->placement - b->placement;
}

static void make_addresses(ls_compiler *compiler)
{
    const ls_level_index *index = compiler->levels;
    if (index->guid_count == 0)
        return;
    qsort(index->guids, index->guid_count, sizeof *index->guids, by_guid);
    for (const ls_placed_guid *at = index->guids; at < index->guids + index->guid_count; at++) {
        if (at > index->guids && at->guid == at[-1].guid)
            ls_fault(at->node,
                     "GUID %d is already used at %s:%u; give each entity its own, such as %d",
                     (int)at->guid, at[-1].node->document->path, (unsigned)at[-1].node->line,
                     (int)index->guids[index->guid_count - 1].guid + 1);
        else
            LS_APPEND(compiler, address, (&(ls_address_def){at->guid, at->placement}));
    }
}

/* What has been found among the entities that a claim is about. */
typedef struct finding {
    bool entity, state, entered;
    ls_nearest tag, stance;
} finding;

static void examine(const ls_pack *pack, const ls_claim *claim, int32_t template, int32_t placement,
                    finding *found)
{
    const ls_template_def *def = &pack->template[template];
    if (claim->tag && !ls_has_tag(pack, template, placement, claim->tag))
        return;
    int32_t stance = ls_stance_named(pack, def, claim->name);
    found->entity = true;
    found->state |= stance >= 0;
    found->entered |= stance >= 0 && ls_state_is_entered(pack, def, stance);
    for (int32_t i = 0; !found->state && i < def->stances.count; i++)
        ls_nearest_offer(&found->stance, ls_text(pack, ls_stance_name(pack, def, i)));
}

static void examine_all(const ls_pack *pack, const ls_claim *claim, finding *found)
{
    ls_span placements = claim->group ? pack->group[claim->group].placements
                                      : (ls_span){1, pack->count[LS_PACK_placement] - 1};
    for (int32_t row = 1; !claim->group && row < pack->count[LS_PACK_template]; row++)
        examine(pack, claim, row, 0, found);
    LS_EACH_ROW(placements, row) {
        examine(pack, claim, pack->placement[row].template, row, found);
    }
    if (found->entity)
        return;
    LS_EACH_ROW(placements, row) {
        if (pack->placement[row].tag)
            ls_nearest_offer(&found->tag, ls_text(pack, pack->placement[row].tag));
        LS_EACH_IN(pack, label, pack->template[pack->placement[row].template].tags, label) {
            ls_nearest_offer(&found->tag, ls_text(pack, label->name));
        }
    }
}

static void check_entity(const ls_pack *pack, const ls_claim *claim)
{
    finding found = {.tag.wanted = ls_text(pack, claim->tag),
                     .stance.wanted = ls_text(pack, claim->name)};
    int32_t placement =
        pack->address[ls_pack_numbered(pack, LS_PACK_address, claim->guid)].placement;
    if (claim->guid &&
        (!placement ||
         (claim->world && !ls_span_has(pack->world[claim->world].placements, placement)))) {
        ls_fault(claim->node, "no entity %shas GUID %d; place one, or correct the number",
                 placement ? "of this world " : "", (int)claim->guid);
        return;
    }
    if (claim->guid)
        examine(pack, claim, pack->placement[placement].template, placement, &found);
    else
        examine_all(pack, claim, &found);
    if (!found.entity && claim->tag)
        ls_fault_unknown(claim->node, claim->group ? "tag in this group" : "tag", &found.tag);
    else if (claim->name && !found.state)
        ls_fault_unknown(claim->node, "state", &found.stance);
    else if (claim->name && claim->kind == LS_CLAIM_REACHABLE && !found.entered)
        ls_fault(claim->node,
                 "no transition leads to the state '%.80s'; allow one in the gadget's states",
                 found.stance.wanted);
}

/* Offers `name` as what the claim may have meant, and says whether it is. */
static bool meets(const ls_pack *pack, const ls_claim *claim, ls_name name, ls_nearest *nearest)
{
    if (nearest)
        ls_nearest_offer(nearest, ls_text(pack, name));
    return name == claim->name;
}

/* Whether anything has the name that the claim wants. `nearest` may be NULL. */
static bool is_made(const ls_pack *pack, const ls_claim *claim, ls_nearest *nearest)
{
    static const struct {
        int32_t verb, plugin;
    } makers[] = {
        [LS_CLAIM_WEATHER] = {-1, -1},
        [LS_CLAIM_TIMER] = {LS_VERB_timer, LS_PLUGIN_timer},
        [LS_CLAIM_SOUND] = {LS_VERB_sound, LS_PLUGIN_sound},
        [LS_CLAIM_PLUGIN] = {-1, -1},
    };
    LS_EACH_DEF(pack, plugin, plugin) {
        if ((claim->kind == LS_CLAIM_PLUGIN || plugin->kind == makers[claim->kind].plugin) &&
            meets(pack, claim, plugin->name, nearest))
            return true;
    }
    LS_EACH_DEF(pack, deed, deed) {
        if (deed->verb == makers[claim->kind].verb && meets(pack, claim, deed->name, nearest))
            return true;
    }
    LS_EACH_DEF(pack, climate, climate) {
        bool here = !claim->world || ls_span_has(pack->world[claim->world].climates,
                                                 (int32_t)(climate - pack->climate));
        if (claim->kind == LS_CLAIM_WEATHER && here && meets(pack, claim, climate->name, nearest))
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
    LS_EACH_DEF(pack, deed, deed) {
        events[deed->name] |= deed->verb == LS_VERB_send;
    }
    LS_EACH_DEF(pack, handler, handler) {
        events[handler->name] |= handler->reaction == LS_DO_SEND;
    }
    LS_EACH_DEF(pack, move, move) {
        events[move->event] = true;
    }
    find_events_of_trees(pack, events);
    return events;
}

static void check_event(const ls_pack *pack, const ls_claim *claim, const bool *events)
{
    if (!claim->name || events[claim->name])
        return;
    ls_nearest nearest = {.wanted = ls_text(pack, claim->name)};
    for (ls_name name = 1; name < pack->name_count; name++)
        if (events[name])
            ls_nearest_offer(&nearest, ls_text(pack, name));
    ls_fault_unknown(claim->node, "event", &nearest);
}

static void check_name(const ls_pack *pack, const ls_claim *claim)
{
    static const char *const kinds[] = {[LS_CLAIM_WEATHER] = "weather",
                                        [LS_CLAIM_TIMER] = "timer",
                                        [LS_CLAIM_SOUND] = "sound",
                                        [LS_CLAIM_PLUGIN] = "plugin"};
    ls_nearest nearest = {.wanted = ls_text(pack, claim->name)};
    if (!claim->name || is_made(pack, claim, NULL))
        return;
    is_made(pack, claim, &nearest);
    ls_fault_unknown(claim->node, kinds[claim->kind], &nearest);
}

void ls_settle_claims(ls_compiler *compiler)
{
    const ls_level_index *index = compiler->levels;
    make_addresses(compiler);
    bool *events = find_events(&compiler->pack);
    for (size_t i = 0; i < index->claim_count; i++) {
        const ls_claim *claim = &index->claims[i];
        if (claim->kind == LS_CLAIM_ENTITY || claim->kind == LS_CLAIM_REACHABLE)
            check_entity(&compiler->pack, claim);
        else if (claim->kind == LS_CLAIM_EVENT)
            check_event(&compiler->pack, claim, events);
        else
            check_name(&compiler->pack, claim);
    }
    free(events);
}
