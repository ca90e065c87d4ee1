#include "builtin/sim/view.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "builtin/sim/brain/brain.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/world/world.h"

enum { CUES_IN_VIEW = 16 };

static const char *const kinds[] = {"creature", "gadget", "interactable", "drop", "projectile"};
static const char *const actions[] = {"free",     "guarding", "moving", "stunned",
                                      "launched", "down",     "rising", "dead"};

static void look_at_creature(const ls_sim *sim, const ls_entity *entity,
                             const ls_creature *creature, ls_look *look)
{
    int32_t seat = ls_seat_of(sim, entity), frame = 0;
    ls_name using =
        seat >= 0 ? ls_use_animation(sim, seat, &frame) : ls_brain_animation(sim, entity, &frame);
    look->animation = ls_text(sim->pack, using ? using : ls_animation_of(sim, entity, creature));
    look->animation_frame = using ? frame : creature->clock / 100;
}

static void look_at_thing(const ls_sim *sim, int32_t seat, const ls_entity *entity,
                          const ls_interactable *thing, ls_look *look)
{
    const ls_pack *pack = sim->pack;
    const ls_interactable_def *def = &pack->interactable[thing->interactable];
    bool used = seat >= 0 && ls_used_by(thing, seat);
    look->id = def->id;
    look->name = ls_text(pack, def->name);
    look->model = ls_text(pack, def->model);
    look->icon = ls_text(pack, def->icon);
    look->animation = ls_text(pack, used ? def->used_animation : def->idle_animation);
    look->effect = ls_text(pack, used ? def->used_effect : def->hint_effect);
    const ls_interaction *interaction = seat >= 0 ? &sim->interaction[seat] : NULL;
    if (interaction && interaction->phase == LS_USE_PLAY && interaction->thing == entity->id &&
        def->animation && ls_now(sim) - interaction->since >= def->animation_delay) {
        look->animation = ls_text(pack, def->animation);
        look->animation_frame = ls_now(sim) - interaction->since - def->animation_delay;
    }
}

ls_look ls_look_of(const ls_sim *sim, int32_t seat, const ls_entity *entity)
{
    const ls_pack *pack = sim->pack;
    const ls_template_def *def = ls_template_of(sim, entity);
    ls_look look = {kinds[entity->kind],
                    ls_text(pack, def->title),
                    ls_text(pack, def->model),
                    "",
                    "",
                    "",
                    def->id,
                    0};
    const ls_creature *creature = LS_PART(sim, creature, entity);
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    const ls_loot *loot = LS_PART(sim, loot, entity);
    const ls_projectile *shot = LS_PART(sim, projectile, entity);
    if (creature && entity->kind == LS_CREATURE) {
        look_at_creature(sim, entity, creature, &look);
    } else if (thing) {
        look_at_thing(sim, seat, entity, thing, &look);
    } else if (loot) {
        look.id = pack->item[loot->item].id;
        look.name = ls_text(pack, pack->item[loot->item].name);
        look.icon = ls_text(pack, LS_NAME_item);
    } else if (shot) {
        look.name = ls_text(pack, pack->move[shot->move].name);
        look.model = ls_text(pack, pack->move[shot->move].model);
    }
    return look;
}

static void write_if_named(ls_buffer *json, const char *key, const char *text)
{
    if (*text)
        ls_json_string(json, key, text);
}

void ls_write_point(ls_buffer *json, const char *key, ls_vec point)
{
    ls_json_array(json, key);
    ls_json_fixed(json, NULL, point.x);
    ls_json_fixed(json, NULL, point.y);
    ls_json_end_array(json);
}

void ls_write_segment(ls_buffer *json, const char *key, ls_vec from, ls_vec to)
{
    ls_json_array(json, key);
    ls_json_fixed(json, NULL, from.x);
    ls_json_fixed(json, NULL, from.y);
    ls_json_fixed(json, NULL, to.x);
    ls_json_fixed(json, NULL, to.y);
    ls_json_end_array(json);
}

static void write_creature(const ls_sim *sim, const ls_entity *entity, const ls_creature *creature,
                           ls_buffer *json)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    const ls_entity *target = ls_entity_of(sim, creature->target);
    ls_json_integer(json, "health", creature->health);
    ls_json_integer(json, "max_health", def->max_health);
    ls_json_integer(json, "shield", creature->shield);
    ls_json_integer(json, "level", creature->level);
    ls_json_bool(json, "in_combat", ls_in_combat(sim, entity));
    ls_json_string(json, "action", actions[creature->action]);
    write_if_named(json, "faction", ls_text(sim->pack, sim->pack->faction[def->faction].name));
    write_if_named(json, "move", ls_text(sim->pack, sim->pack->move[creature->move].name));
    if (target)
        ls_json_integer(json, "target", target->guid);
    const ls_move_def *move = &sim->pack->move[creature->move];
    if (creature->action != LS_MOVING ||
        (move->shape != LS_SHAPE_ARC && move->shape != LS_SHAPE_BOX) ||
        creature->move_frame >= move->startup + move->active)
        return;
    ls_json_object(json, "strike");
    ls_json_bool(json, "active", ls_is_striking(sim->pack, creature));
    ls_json_fixed(json, "range", move->range);
    ls_json_fixed(json, move->shape == LS_SHAPE_ARC ? "arc" : "width",
                  move->shape == LS_SHAPE_ARC ? move->arc : move->width);
    ls_json_end_object(json);
}

static void write_parts(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json)
{
    const ls_creature *creature = LS_PART(sim, creature, entity);
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    const ls_loot *loot = LS_PART(sim, loot, entity);
    const ls_barrier *barrier = LS_PART(sim, barrier, entity);
    if (creature && (entity->kind != LS_GADGET || ls_template_of(sim, entity)->max_health))
        write_creature(sim, entity, creature, json);
    if (thing && seat >= 0)
        ls_json_bool(json, "used", ls_used_by(thing, seat));
    if (loot)
        ls_json_integer(json, "count", loot->count);
    if (barrier)
        ls_write_segment(json, "barrier", barrier->from, barrier->to);
}

void ls_write_entity(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json)
{
    const ls_template_def *def = ls_template_of(sim, entity);
    ls_look look = ls_look_of(sim, seat, entity);
    const ls_offer *offer = LS_PART(sim, offer, entity);
    int32_t driver = ls_seat_of(sim, entity);
    ls_json_integer(json, "guid", entity->guid);
    ls_json_string(json, "kind", driver >= 0 ? "player" : look.kind);
    ls_json_string(json, "name", driver >= 0 ? ls_name_of_player(sim, driver).text : look.name);
    ls_json_fixed(json, "x", entity->at.x);
    ls_json_fixed(json, "y", entity->at.y);
    ls_json_fixed(json, "z", entity->z);
    ls_json_fixed(json, "facing", entity->facing);
    if (driver >= 0)
        ls_json_integer(json, "seat", driver);
    if (entity->only_for)
        ls_json_integer(json, "only_for", entity->only_for - 1);
    if (look.id)
        ls_json_integer(json, "id", look.id);
    if (entity->template) {
        ls_json_string(json, "template", ls_text(sim->pack, def->name));
        ls_json_fixed(json, "radius", def->radius);
    }
    write_if_named(json, "model", look.model);
    write_if_named(json, "effect", look.effect);
    write_if_named(json, "icon", offer ? ls_text(sim->pack, offer->icon) : look.icon);
    if (*look.animation) {
        ls_json_string(json, "animation", look.animation);
        ls_json_integer(json, "animation_frame", look.animation_frame);
    }
    write_parts(sim, seat, entity, json);
    ls_brain_view(sim, seat, entity, json);
    ls_world_view_entity(sim, seat, entity, json);
}

void ls_write_belongings(const ls_sim *sim, const ls_entity *holder, ls_buffer *json)
{
    ls_json_object(json, "bag");
    LS_EACH(sim, stack, stack) {
        if (stack->holder != holder->id)
            continue;
        char id[12];
        snprintf(id, sizeof id, "%d", (int)sim->pack->item[stack->item].id);
        ls_json_integer(json, id, stack->count);
    }
    ls_json_end_object(json);
    ls_write_quests(sim, holder, json);
}

ls_look ls_look_of_row(const ls_sim *sim, int32_t seat, const ls_entity *entity)
{
    ls_look look = ls_look_of(sim, seat, entity);
    const ls_offer *offer = LS_PART(sim, offer, entity);
    if (entity->kind == LS_CREATURE)
        look.kind = "npc";
    if (offer && offer->name)
        look.name = ls_text(sim->pack, offer->name);
    if (offer)
        look.icon = ls_text(sim->pack, offer->icon);
    if (!look.id)
        look.id = entity->guid;
    return look;
}

void ls_write_list(const ls_sim *sim, int32_t seat, const char *key, ls_buffer *json)
{
    ls_list list;
    ls_list_of(sim, seat, &list);
    ls_json_array(json, key);
    for (int32_t row = 0; row < list.count; row++) {
        ls_look look = ls_look_of_row(sim, seat, list.rows[row]);
        ls_json_object(json, NULL);
        ls_json_integer(json, "id", look.id);
        ls_json_string(json, "name", look.name);
        ls_json_string(json, "kind", look.kind);
        ls_json_bool(json, "shown", ls_row_is_shown(&list, row));
        ls_json_bool(json, "selected", row == list.selected);
        ls_json_integer(json, "guid", list.rows[row]->guid);
        ls_json_string(json, "icon", look.icon);
        ls_json_fixed(json, "distance", ls_distance(sim->entity[seat].at, list.rows[row]->at));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static const ls_phrase_def *phrase_under(const ls_pack *pack, const char *key)
{
    ls_span all = {1, pack->count[LS_PACK_phrase] - 1};
    return &pack->phrase[ls_pack_sorted(pack, LS_PACK_phrase, all, key, ls_name_order)];
}

ls_name ls_translated(const ls_pack *pack, ls_name text, bool chinese)
{
    const ls_phrase_def *phrase = phrase_under(pack, ls_text(pack, text));
    return chinese && phrase->zh ? phrase->zh : phrase->en ? phrase->en : text;
}

/* The strings table is asked for "KIND.VALUE", then for an item's hint itself, then for "KIND". */
static const ls_phrase_def *find_phrase(const ls_pack *pack, const ls_cue_note *cue,
                                        const char *value)
{
    char key[128];
    snprintf(key, sizeof key, "%.60s.%.60s", ls_text(pack, cue->kind), value);
    const ls_phrase_def *phrase = phrase_under(pack, key);
    if (!phrase->name && cue->text && cue->kind == LS_NAME_item_missing)
        phrase = phrase_under(pack, value);
    return phrase->name ? phrase : phrase_under(pack, ls_text(pack, cue->kind));
}

/* The name of the item or the quest whose id is the cue's value; else 0. */
static ls_name name_of_value(const ls_sim *sim, const ls_cue_note *cue)
{
    const ls_pack *pack = sim->pack;
    if (cue->kind == LS_NAME_item || cue->kind == LS_ADDED_NAME(sim, item_taken))
        return pack->item[ls_pack_numbered(pack, LS_PACK_item, cue->number)].name;
    if (cue->kind == LS_NAME_quest || cue->kind == LS_ADDED_NAME(sim, quest_completed))
        return pack->quest[ls_pack_numbered(pack, LS_PACK_quest, cue->number)].name;
    return 0;
}

void ls_print_phrase(const ls_sim *sim, const ls_cue_note *cue, bool chinese, ls_buffer *text)
{
    const ls_pack *pack = sim->pack;
    char number[12];
    snprintf(number, sizeof number, "%d", (int)cue->number);
    const char *value = cue->text ? ls_text(pack, cue->text) : number;
    const ls_phrase_def *phrase = find_phrase(pack, cue, value);
    if (name_of_value(sim, cue))
        value = ls_text(pack, ls_translated(pack, name_of_value(sim, cue), chinese));
    const char *rest =
        ls_text(pack, (chinese && phrase->zh) || !phrase->en ? phrase->zh : phrase->en);
    for (const char *gap; (gap = strstr(rest, "XX")); rest = gap + 2)
        ls_print(text, "%.*s%s", (int)(gap - rest), rest, value);
    ls_write(text, rest, strlen(rest));
}

static void write_cue(const ls_sim *sim, const ls_cue_note *cue, ls_buffer *json)
{
    ls_json_object(json, NULL);
    ls_json_integer(json, "frame", cue->frame);
    ls_json_string(json, "kind", ls_text(sim->pack, cue->kind));
    if (cue->text)
        ls_json_string(json, "value", ls_text(sim->pack, cue->text));
    else
        ls_json_integer(json, "value", cue->number);
    if (cue->subject)
        ls_json_integer(json, "subject", cue->subject);
    ls_buffer text = {0};
    for (int chinese = 0; chinese < 2; chinese++) {
        ls_buffer_clear(&text);
        ls_print_phrase(sim, cue, chinese, &text);
        write_if_named(json, chinese ? "text_zh" : "text", ls_buffer_text(&text));
    }
    ls_buffer_free(&text);
    ls_json_end_object(json);
}

void ls_write_cues(const ls_sim *sim, int32_t seat, int32_t most, ls_buffer *json)
{
    ls_cue_note cues[LS_REMEMBERED_CUES];
    int32_t count = ls_recent_cues(sim, seat, cues);
    ls_json_array(json, "cues");
    for (int32_t i = LS_MAX(count - most, 0); i < count; i++)
        write_cue(sim, &cues[i], json);
    ls_json_end_array(json);
}

void ls_write_map(const ls_sim *sim, ls_buffer *json)
{
    ls_json_object(json, NULL);
    ls_json_string(json, "world", ls_text(sim->pack, sim->world->name));
    ls_write_segment(json, "bounds", sim->world->low, sim->world->high);
    ls_json_array(json, "walls");
    LS_EACH_IN(sim->pack, wall, sim->world->walls, wall) {
        ls_write_segment(json, NULL, wall->from, wall->to);
    }
    ls_json_end_array(json);
    ls_world_map(sim, json);
    ls_json_end_object(json);
}

static void write_players(const ls_sim *sim, ls_buffer *json)
{
    ls_json_array(json, "players");
    for (int32_t seat = 0; seat < sim->seats; seat++) {
        const ls_player_state *player = &sim->player_state[seat];
        if (!LS_ROW(sim, entity, seat))
            continue;
        ls_json_object(json, NULL);
        ls_json_integer(json, "seat", seat);
        ls_json_string(json, "name", ls_name_of_player(sim, seat).text);
        ls_json_bool(json, "present", player->present);
        ls_json_integer(json, "score", player->score);
        ls_json_integer(json, "kills", player->kills);
        ls_json_integer(json, "deaths", player->deaths);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_progress(const ls_sim *sim, ls_buffer *json)
{
    ls_json_integer(json, "frame", ls_now(sim));
    write_if_named(json, "outcome", ls_text(sim->pack, sim->status->outcome));
    write_players(sim, json);
}

void ls_write_result(const ls_sim *sim, ls_buffer *json)
{
    ls_json_object(json, NULL);
    ls_json_string(json, "world", ls_text(sim->pack, sim->world->name));
    write_progress(sim, json);
    ls_json_end_object(json);
}

static void write_moves(const ls_sim *sim, const ls_entity *player, ls_buffer *json)
{
    const ls_template_def *def = ls_template_of(sim, player);
    ls_json_array(json, "skills");
    for (int32_t slot = LS_SLOT_SKILL; slot < LS_SLOTS; slot++) {
        const ls_move_def *move = &sim->pack->move[def->moves[slot]];
        ls_json_object(json, NULL);
        ls_json_string(json, "name", ls_text(sim->pack, move->name));
        ls_json_integer(json, "cooldown_frames", move->cooldown);
        ls_json_integer(json, "wait_frames",
                        LS_MAX(LS_PART(sim, creature, player)->ready[slot] - ls_now(sim), 0));
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void write_own(const ls_sim *sim, int32_t seat, const ls_entity *player, ls_buffer *json)
{
    ls_json_object(json, "you");
    ls_json_integer(json, "seat", seat);
    ls_json_integer(json, "guid", player->guid);
    ls_write_belongings(sim, player, json);
    ls_json_array(json, "items");
    LS_EACH(sim, stack, stack) {
        if (stack->holder != player->id)
            continue;
        ls_json_object(json, NULL);
        ls_json_integer(json, "id", sim->pack->item[stack->item].id);
        ls_json_string(json, "name", ls_text(sim->pack, sim->pack->item[stack->item].name));
        ls_json_integer(json, "count", stack->count);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    write_moves(sim, player, json);
    ls_write_list(sim, seat, "list", json);
    ls_write_conversation(sim, seat, json);
    ls_write_cues(sim, seat, CUES_IN_VIEW, json);
    ls_json_end_object(json);
}

static bool is_seen(const ls_sim *sim, int32_t seat, const ls_entity *entity)
{
    int32_t driver = ls_seat_of(sim, entity);
    if (driver >= 0 || seat < 0)
        return driver < 0 || sim->player_state[driver].present;
    const ls_interactable *thing = LS_PART(sim, interactable, entity);
    if (!thing)
        return ls_exists_for(entity, seat);
    ls_fixed range = sim->pack->interactable[thing->interactable].visible_range;
    return ls_within(sim->entity[seat].at, entity->at, range) &&
           ls_interactable_exists_for(sim, entity, seat);
}

void ls_write_view(const ls_sim *sim, int32_t seat, ls_buffer *json)
{
    const ls_entity *player = ls_seated(sim, seat);
    seat = player ? seat : -1;
    ls_json_object(json, NULL);
    write_progress(sim, json);
    if (sim->world->time_limit)
        ls_json_integer(json, "frames_left", LS_MAX(sim->world->time_limit - ls_now(sim), 0));
    ls_json_integer(json, "refused", sim->status->refused);
    ls_json_array(json, "entities");
    LS_EACH(sim, entity, entity) {
        if (!is_seen(sim, seat, entity))
            continue;
        ls_json_object(json, NULL);
        ls_write_entity(sim, seat, entity, json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    if (player)
        write_own(sim, seat, player, json);
    ls_world_view(sim, json);
    ls_json_end_object(json);
}
