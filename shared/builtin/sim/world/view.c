/* What the world adds to the JSON of the map and of the view. docs/worlds.md lists the members. */
#include "builtin/sim/view.h"
#include "builtin/sim/world/environment.h"
#include "builtin/sim/world/gadgets.h"
#include "builtin/sim/world/groups.h"
#include "builtin/sim/world/world.h"

static void write_name(const ls_pack *pack, const char *key, ls_name name, ls_buffer *json)
{
    if (name)
        ls_json_string(json, key, ls_text(pack, name));
}

/* Leaves its object open. */
static void begin_shape(const ls_pack *pack, const char *key, int32_t region, ls_buffer *json)
{
    ls_json_object(json, key);
    ls_json_array(json, "points");
    LS_EACH_IN(pack, corner, pack->region[region].corners, corner) {
        ls_write_point(json, NULL, corner->at);
    }
    ls_json_end_array(json);
    ls_json_fixed(json, "radius", pack->region[region].radius);
}

static void write_shape(const ls_pack *pack, const char *key, int32_t region, ls_buffer *json)
{
    begin_shape(pack, key, region, json);
    ls_json_end_object(json);
}

/* What is the world's own names no group. */
static void write_owner(const ls_sim *sim, int32_t group, ls_buffer *json)
{
    if (group != ls_root_group(sim))
        write_name(sim->pack, "group", sim->pack->group[group].name, json);
}

static void map_blocks(const ls_sim *sim, ls_buffer *json)
{
    ls_json_array(json, "blocks");
    LS_EACH_IN(sim->pack, block, sim->world->blocks, block) {
        if (!block->name)
            continue;
        ls_json_object(json, NULL);
        write_name(sim->pack, "name", block->name, json);
        write_shape(sim->pack, "area", block->area, json);
        write_shape(sim->pack, "active", block->active, json);
        write_shape(sim->pack, "visible", block->visible, json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void map_groups(const ls_sim *sim, ls_buffer *json)
{
    ls_json_array(json, "groups");
    LS_EACH_ROW(sim->world->groups, row) {
        const ls_group_def *group = &sim->pack->group[row];
        if (row == ls_root_group(sim))
            continue;
        ls_json_object(json, NULL);
        write_name(sim->pack, "name", group->name, json);
        ls_json_bool(json, "active", group->active);
        write_name(sim->pack, "area", sim->pack->region[group->area].name, json);
        write_name(sim->pack, "resource", group->resource, json);
        if (group->resource)
            ls_json_integer(json, "priority", group->priority);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_array(json, "regions");
    LS_EACH_ROW(sim->world->regions, row) {
        begin_shape(sim->pack, NULL, row, json);
        write_name(sim->pack, "name", sim->pack->region[row].name, json);
        write_owner(sim, sim->pack->region[row].group, json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

static void map_placement(const ls_sim *sim, const ls_placement_def *def, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    const ls_template_def *template = &pack->template[def->template];
    const ls_interactable_def *thing =
        def->interactable ? &pack->interactable[def->interactable] : NULL;
    ls_json_object(json, NULL);
    ls_json_integer(json, "guid", def->guid);
    ls_json_string(json, "kind",
                   thing                         ? "interactable"
                   : template->kind == LS_GADGET ? "gadget"
                                                 : "creature");
    write_name(pack, "name", thing ? thing->name : template->title, json);
    write_name(pack, "model", thing ? thing->model : template->model, json);
    write_name(pack, "template", template->name, json);
    if (thing)
        ls_json_integer(json, "id", thing->id);
    ls_json_fixed(json, "x", def->at.x);
    ls_json_fixed(json, "y", def->at.y);
    ls_json_fixed(json, "z", def->z);
    ls_json_fixed(json, "facing", def->facing);
    write_owner(sim, def->group, json);
    write_name(pack, "block", pack->block[def->block].name, json);
    write_name(pack, "tag", def->tag, json);
    if (def->set)
        ls_json_string(json, "set", ls_variable_name(pack, def->set));
    ls_json_end_object(json);
}

static void map_names(const ls_sim *sim, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    ls_json_array(json, "worlds");
    LS_EACH_DEF(pack, world, world) {
        write_name(pack, NULL, world->name, json);
    }
    ls_json_end_array(json);
    ls_json_array(json, "templates");
    LS_EACH_DEF(pack, template, def) {
        /* After them come the variants that `with` makes, under the same names. */
        if (ls_pack_named(pack, LS_PACK_template, ls_text(pack, def->name)) != def - pack->template)
            break;
        write_name(pack, NULL, def->name, json);
    }
    ls_json_end_array(json);
    ls_json_array(json, "weathers");
    LS_EACH_IN(pack, weather, sim->world->weathers, weather) {
        write_name(pack, NULL, weather->name, json);
    }
    ls_json_end_array(json);
}

void ls_world_map(const ls_sim *sim, ls_buffer *json)
{
    map_names(sim, json);
    ls_json_array(json, "starts");
    LS_EACH_IN(sim->pack, start, sim->world->starts, start) {
        ls_write_point(json, NULL, start->at);
    }
    ls_json_end_array(json);
    map_blocks(sim, json);
    map_groups(sim, json);
    ls_json_array(json, "entities");
    LS_EACH_IN(sim->pack, placement, sim->world->placements, placement) {
        map_placement(sim, placement, json);
    }
    ls_json_end_array(json);
}

void ls_world_view(const ls_sim *sim, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    ls_json_integer(json, "minute", ls_minute_of_day(sim));
    ls_json_bool(json, "night", ls_is_night(sim));
    write_name(pack, "weather", ls_weather_now(sim), json);
    ls_json_object(json, "blocks");
    LS_EACH(sim, block_state, block_state) {
        ls_name name =
            pack->block[sim->world->blocks.first + LS_SLOT_OF(sim, block_state, block_state)].name;
        if (name && block_state->tier != LS_UNLOADED)
            ls_json_string(json, ls_text(pack, name),
                           block_state->tier == LS_ACTIVE ? "active" : "visible");
    }
    ls_json_end_object(json);
    ls_json_object(json, "groups");
    LS_EACH_ROW(sim->world->groups, group) {
        ls_group_state state = ls_group_state_of(sim, group);
        if (group != ls_root_group(sim) && (state.status != LS_GROUP_INACTIVE || state.finished))
            ls_json_string(json, ls_text(pack, pack->group[group].name),
                           ls_group_status_name(sim, group));
    }
    ls_json_end_object(json);
}

/* How many of the profile's distances the viewer is beyond. */
static void view_detail(const ls_detail_def *detail, ls_vec viewer, ls_vec at, ls_buffer *json)
{
    int32_t levels = 0, beyond = 0;
    for (; levels < LS_DETAIL_LEVELS && detail->metres[levels]; levels++)
        beyond += !ls_within(viewer, at, LS_FIXED(detail->metres[levels]));
    ls_json_integer(json, "detail", beyond);
    if (levels > 0 && beyond == levels)
        ls_json_bool(json, "hidden", true);
}

/* Where a gadget that does not block the way now would do so. */
static void view_opening(const ls_sim *sim, const ls_entity *entity, ls_buffer *json)
{
    LS_EACH_IN(sim->pack, plugin, ls_template_of(sim, entity)->plugins, plugin) {
        if (plugin->kind != LS_PLUGIN_blocker)
            continue;
        ls_barrier line = ls_barrier_across(entity, plugin->radius);
        ls_write_segment(json, "opening", line.from, line.to);
        return;
    }
}

void ls_world_view_entity(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    const ls_template_def *def = ls_template_of(sim, entity);
    const ls_gadget *gadget = LS_PART(sim, gadget, entity);
    write_owner(sim, ls_group_of(sim, entity), json);
    if (!gadget)
        return;
    write_name(pack, "state", ls_gadget_state_name(pack, def, gadget->state_index), json);
    if (!LS_PART(sim, barrier, entity))
        view_opening(sim, entity, json);
    if (ls_gadget_progress(pack, def, gadget->memory) >= 0)
        ls_json_integer(json, "progress", ls_gadget_progress(pack, def, gadget->memory));
    if (ls_entity_of(sim, gadget->worker))
        ls_json_integer(json, "worker", ls_entity_of(sim, gadget->worker)->guid);
    if (def->detail && ls_seated(sim, seat))
        view_detail(&pack->detail[def->detail], sim->entity[seat].at, entity->at, json);
}
