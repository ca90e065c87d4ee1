/* Factions, moves, and the components that make a template a creature. */
#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"
#include "builtin/sim/creature/creature.h"

enum { MOST_HANDLERS = 32, MOST_SUPPLIES = 64 };

void ls_compile_factions(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, faction, definition) {
        if (definition->row == LS_MAX_FACTIONS + 1)
            ls_fault(definition->node, "there are too many factions; use at most %d",
                     LS_MAX_FACTIONS);
        ls_object from = ls_object_of(definition->node);
        ls_faction_def *def = &compiler->pack.faction[definition->row];
        def->name = ls_intern(compiler, definition->name);
        const ls_node *hurts = ls_get(&from, "hurts");
        LS_EACH_ITEM(other, hurts) {
            def->hurts |= UINT32_C(1) << ls_as_ref(compiler, other, LS_PACK_faction) % 32;
        }
        ls_object_done(&from);
    }
}

static int32_t move_frames(ls_object *from, const char *key, int32_t least, int32_t otherwise)
{
    return ls_as_int(ls_get(from, key), least, LS_MAX_MOVE_FRAMES, otherwise);
}

/* [first, last], counting the move's frames from 1. */
static void read_marked_frames(const ls_node *node, const ls_move_def *def, int32_t frames[2])
{
    if (!node)
        return;
    if (ls_as_array(node, 2) != 2) {
        ls_fault(node, "%s is not a range of frames; use [first, last]", node->key);
        return;
    }
    int32_t length = def->startup + def->active + def->recovery;
    frames[0] = ls_as_int(&node->items[0], 1, length, 1) - 1;
    frames[1] = ls_as_int(&node->items[1], frames[0] + 1, length, length);
}

static void read_hit(ls_compiler *compiler, const ls_node *node, ls_move_def *def)
{
    if (!node)
        return;
    ls_object from = ls_object_of(node);
    def->shape = ls_as_choice(ls_get(&from, "shape"), LS_SHAPES, LS_SHAPE_ARC);
    def->arc = ls_as_fixed(ls_get(&from, "arc"), 1, 360, LS_DEGREES(120));
    def->width = ls_as_fixed(ls_get(&from, "width"), 0, 200, LS_ONE);
    def->reach_up = ls_as_fixed(ls_get(&from, "reach_up"), 0, 200, LS_MILLI(2500));
    def->speed = ls_as_fixed(ls_get(&from, "speed"), 1, 300, LS_FIXED(15));
    def->pierces = ls_as_bool(ls_get(&from, "pierces"), false);
    def->model = ls_as_interned(compiler, ls_get(&from, "model"), "");
    def->height = ls_as_choice(ls_get(&from, "height"), LS_HEIGHTS, LS_MID);
    def->damage = ls_as_int(ls_get(&from, "damage"), 0, LS_MAX_HEALTH, 0);
    def->stun = move_frames(&from, "stun", 0, 10);
    def->launch = ls_as_fixed(ls_get(&from, "launch"), 0, 100, 0);
    def->push = ls_as_fixed(ls_get(&from, "push"), -50, 50, 0);
    def->pursuit = ls_as_bool(ls_get(&from, "pursuit"), false);
    def->throws = ls_as_bool(ls_get(&from, "throw"), false);
    ls_object_done(&from);
    if (def->shape != LS_SHAPE_PROJECTILE)
        ls_warn_of_idle_keys(node, "speed|pierces|model", "unless the shape is a projectile");
    else
        ls_warn_of_idle_keys(node, "reach_up", "on a projectile");
    if (def->shape != LS_SHAPE_ARC)
        ls_warn_of_idle_keys(node, "arc", "unless the shape is an arc");
    else
        ls_warn_of_idle_keys(node, "width", "on an arc");
}

static ls_move_def read_move(ls_compiler *compiler, const ls_definition *definition)
{
    ls_object from = ls_object_of(definition->node);
    ls_move_def def = {.name = ls_intern(compiler, definition->name)};
    def.animation = ls_as_interned(compiler, ls_get(&from, "animation"), definition->name);
    def.startup = move_frames(&from, "startup", 0, 0);
    def.active = move_frames(&from, "active", 1, 1);
    def.recovery = move_frames(&from, "recovery", 0, 0);
    def.cooldown = ls_as_seconds(ls_get(&from, "cooldown"), 0);
    const ls_node *cancels = ls_get(&from, "cancel");
    LS_EACH_ITEM(cancel, cancels) {
        def.cancel |= UINT32_C(1) << ls_as_choice(cancel, LS_CANCELS, 0);
    }
    def.next = ls_as_ref(compiler, ls_get(&from, "next"), LS_PACK_move);
    def.in_air = ls_as_bool(ls_get(&from, "in_air"), false);
    def.roll = ls_as_bool(ls_get(&from, "roll"), false);
    def.dash = ls_as_fixed(ls_get(&from, "dash"), -300, 300, 0);
    read_marked_frames(ls_get(&from, "armour"), &def, def.armour);
    read_marked_frames(ls_get(&from, "invulnerable"), &def, def.invulnerable);
    const ls_node *hit = ls_get(&from, "hit");
    def.range = ls_as_fixed(ls_get(&from, "range"), 0, 200, hit ? LS_MILLI(1500) : 0);
    read_hit(compiler, hit, &def);
    def.heal = ls_as_int(ls_get(&from, "heal"), 0, LS_MAX_HEALTH, 0);
    def.shield = ls_as_int(ls_get(&from, "shield"), 0, LS_MAX_HEALTH, 0);
    def.ammo = ls_as_ref(compiler, ls_get(&from, "ammo"), LS_PACK_item);
    def.event = ls_as_interned(compiler, ls_get(&from, "event"), "");
    ls_object_done(&from);
    return def;
}

void ls_compile_moves(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, move, definition) {
        compiler->pack.move[definition->row] = read_move(compiler, definition);
    }
}

static void read_health(ls_compiler *compiler, const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->max_health = ls_as_int(ls_get(&from, "max"), 1, LS_MAX_HEALTH, node ? 100 : 0);
    def->respawn = ls_as_seconds(ls_get(&from, "respawn_seconds"), LS_SECONDS(5));
    def->linger = ls_as_seconds(ls_get(&from, "linger_seconds"), LS_SECONDS(2));
    def->drop = ls_as_ref(compiler, ls_get(&from, "drop"), LS_PACK_drop);
    def->score = ls_as_int(ls_get(&from, "score"), 0, 1000000, 0);
    def->experience = ls_as_int(ls_get(&from, "experience"), 0, LS_MAX_EXPERIENCE, 0);
    ls_object_done(&from);
}

static void read_body(const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->radius = ls_as_fixed(ls_get(&from, "radius"), 0.05, 10, LS_MILLI(400));
    def->height = ls_as_fixed(ls_get(&from, "height"), 0.1, 50, LS_MILLI(1800));
    ls_object_done(&from);
}

static void read_locomotion(const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->speed = ls_as_fixed(ls_get(&from, "speed"), 0, 300, node ? LS_FIXED(4) : 0);
    def->jump = ls_as_fixed(ls_get(&from, "jump"), 0, 100, 0);
    ls_object_done(&from);
}

static void read_combat(ls_compiler *compiler, const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->faction = ls_as_ref(compiler, ls_get(&from, "faction"), LS_PACK_faction);
    def->moves[LS_SLOT_ATTACK] = ls_as_ref(compiler, ls_get(&from, "attack"), LS_PACK_move);
    def->moves[LS_SLOT_ROLL] = ls_as_ref(compiler, ls_get(&from, "roll"), LS_PACK_move);
    const ls_node *skills = ls_get(&from, "skills");
    for (uint32_t i = 0, count = ls_as_array(skills, LS_SKILLS); i < count; i++)
        def->moves[LS_SLOT_SKILL + i] = ls_as_ref(compiler, &skills->items[i], LS_PACK_move);
    def->down_frames = move_frames(&from, "down_frames", 1, 30);
    def->rise_frames = move_frames(&from, "rise_frames", 1, 12);
    ls_object_done(&from);
}

static void read_starting_item(ls_compiler *compiler, const ls_node *node)
{
    ls_object from = ls_object_of(node);
    ls_starting_item_def def = {.item =
                                    ls_as_ref(compiler, ls_require(&from, "item"), LS_PACK_item)};
    def.count = ls_as_int(ls_get(&from, "count"), 1, LS_MAX_STACK, 1);
    ls_object_done(&from);
    LS_APPEND(compiler, starting_item, &def);
}

static void read_handler(ls_compiler *compiler, const ls_node *node, const ls_template_def *owner)
{
    ls_object from = ls_object_of(node);
    ls_handler_def def = {.event = ls_as_interned(compiler, ls_require(&from, "event"), "")};
    def.reaction = ls_as_choice(ls_require(&from, "do"), LS_REACTIONS, LS_DO_FORGET);
    def.within = ls_as_fixed(ls_get(&from, "within"), 0, 1000, 0);
    if (def.reaction == LS_DO_TARGET)
        def.replace = ls_as_bool(ls_get(&from, "replace"), false);
    else if (def.reaction == LS_DO_MOVE)
        def.move = ls_as_ref(compiler, ls_require(&from, "move"), LS_PACK_move);
    else if (def.reaction == LS_DO_HEAL)
        def.amount = ls_as_int(ls_require(&from, "amount"), 1, LS_MAX_HEALTH, 1);
    else if (def.reaction != LS_DO_FORGET)
        def.name = ls_as_interned(compiler, ls_require(&from, "name"), "");
    if (def.move && ls_slot_of_move(owner, def.move) < 0)
        ls_fault(node, "that is not one of this template's moves; add it to combat.skills");
    ls_object_done(&from);
    LS_APPEND(compiler, handler, &def);
}

static void read_npc(ls_compiler *compiler, const ls_node *node, ls_template_def *def)
{
    ls_object from = ls_object_of(node);
    def->talk_radius = ls_as_fixed(ls_get(&from, "radius"), 0.1, 1000, node ? LS_FIXED(3) : 0);
    const ls_node *dialogue = ls_get(&from, "dialogue");
    def->dialogue = ls_as_dialogue(compiler, dialogue, &def->conversation);
    if (def->dialogue && !def->conversation)
        ls_check_later(&(ls_scope){compiler},
                       (ls_reference){LS_REFERS_TO_STRING, dialogue, LS_NAME_dialogue});
    def->quest = ls_as_quest(compiler, ls_get(&from, "quest"), LS_GIVES_QUEST, true);
    ls_object_done(&from);
}

void ls_read_creature(ls_compiler *compiler, ls_object *from, ls_template_def *def)
{
    read_health(compiler, ls_get(from, "health"), def);
    read_body(ls_get(from, "body"), def);
    read_locomotion(ls_get(from, "locomotion"), def);
    read_combat(compiler, ls_get(from, "combat"), def);
    read_npc(compiler, ls_get(from, "npc"), def);
    def->level = ls_as_int(ls_get(from, "level"), 0, LS_MAX_LEVEL, 1);
    def->reach = ls_as_fixed(ls_get(from, "reach"), 0, 1000, LS_FIXED(5));

    const ls_node *bag = ls_get(from, "bag"), *handlers = ls_get(from, "on");
    int32_t first = compiler->pack.count[LS_PACK_starting_item];
    for (uint32_t i = 0, count = ls_as_array(bag, MOST_SUPPLIES); i < count; i++)
        read_starting_item(compiler, &bag->items[i]);
    def->starting_items = ls_span_since(compiler, LS_PACK_starting_item, first);
    first = compiler->pack.count[LS_PACK_handler];
    for (uint32_t i = 0, count = ls_as_array(handlers, MOST_HANDLERS); i < count; i++)
        read_handler(compiler, &handlers->items[i], def);
    def->handlers = ls_span_since(compiler, LS_PACK_handler, first);
}
