/* Custom properties, as keys of our own JSON. */
#include <string.h>

#include "builtin/content/world/tiled/tiled.h"
#include "builtin/sim/state/entity.h"

/* What a document costs however short it is, in values. */
enum { MOST_PROPERTIES = 256, DOCUMENT_VALUES = 100 };

/* Text that only begins like JSON, as another game's "[Sign] Keep out" does, stays text. */
static ls_node read_json(ls_tiled_map *map, const ls_node *text)
{
    if (!ls_tiled_inherit(map, text, DOCUMENT_VALUES + strlen(text->text) / 2))
        return *text;
    ls_faults found = {0};
    ls_buffer place = {0};
    ls_print(&place, "%s:%u: in this property", text->document->path, (unsigned)text->line);
    ls_document *json =
        ls_document_parse(ls_buffer_text(&place), ls_bytes_of_text(text->text), &found);
    for (size_t i = 0; i < found.count; i++)
        (json ? ls_fault : ls_warn)(text, "in this property%s: %s",
                                    json ? "" : ", which is taken as text", found.at[i].text);
    ls_buffer_free(&place);
    ls_faults_free(&found);
    if (!json)
        return *text;
    json->faults = map->compiler->faults;
    ls_node root = *ls_keep(map->compiler, json);
    root.document = text->document;
    root.line = text->line;
    return root;
}

static ls_node typed_value(ls_tiled_map *map, const ls_node *property);

/* A list's items have types, as properties do. A class's members do not. */
static ls_node plain_value(ls_tiled_map *map, const ls_node *value)
{
    if (value->kind == LS_NODE_STRING && (*value->text == '[' || *value->text == '{'))
        return read_json(map, value);
    if (value->count == 0 || !ls_tiled_inherit(map, value, value->count))
        return *value;
    ls_node made = ls_node_from(value, value->kind, "");
    for (const ls_node *item = value->items; item < value->items + value->count; item++) {
        if (value->kind == LS_NODE_OBJECT)
            ls_node_add(&made, item->key, plain_value(map, item));
        else
            ls_node_add(&made, NULL, ls_member(item, "value") ? typed_value(map, item) : *item);
    }
    return made;
}

/* Null for a reference to no object. */
static ls_node typed_value(ls_tiled_map *map, const ls_node *property)
{
    const ls_node *value = ls_member(property, "value");
    if (!value)
        return ls_node_from(property, LS_NODE_NULL, "");
    if (!ls_text_same(ls_as_text(ls_member(property, "type"), ""), "object"))
        return plain_value(map, value);
    int32_t id = ls_as_int(value, 0, LS_PLAYER_GUID, 0);
    return id ? ls_node_of_integer(value, (int64_t)map->guid_base + id)
              : ls_node_from(value, LS_NODE_NULL, "");
}

/* {"a": {"b": value}} for the path "a.b", given as its one member. */
static ls_node nested(const char *path, ls_node value, int depth)
{
    size_t length = depth < LS_MAX_NESTING ? strcspn(path, ".") : strlen(path);
    ls_node member = value;
    if (path[length]) {
        ls_node inner = nested(path + length + 1, value, depth + 1);
        member = ls_node_from(&value, LS_NODE_OBJECT, "");
        ls_node_add(&member, inner.key, inner);
    }
    member.key =
        ls_document_text((ls_document *)value.document, (ls_bytes){(const uint8_t *)path, length});
    return member;
}

static void put(ls_tiled_map *map, ls_node *object, const char *path, ls_node value)
{
    ls_node member = nested(path, value, 0), *earlier = (ls_node *)ls_member(object, member.key);
    if (!ls_tiled_inherit(map, &value, 1 + strlen(path) / 4 + (earlier ? earlier->count : 0)))
        return;
    if (earlier)
        *earlier = *ls_merge(earlier, &member);
    else
        ls_node_add(object, member.key, member);
}

/* The key that one of the interactables table's Chinese headers stands for, or NULL. */
static const char *key_of_header(const ls_columns *columns, const char *name)
{
    int column = (uint8_t)*name < 0x80 ? LS_NO_COLUMN : ls_columns_find(columns, name);
    return column == LS_NO_COLUMN ? NULL : column ? columns->at[column].key : "interactable";
}

static const char *key_in_entity(const ls_tiled_map *map, const char *name)
{
    const char *key = key_of_header(&map->headers, name);
    return key ? key : strcmp(name, "patrol") == 0 ? "brain.patrol" : name;
}

static void put_in_entity(ls_tiled_map *map, ls_node *entity, const char *name, ls_node value)
{
    if (key_of_header(&map->headers, name) && value.kind == LS_NODE_STRING)
        value.kind = LS_NODE_CELL; /* so that it reads as it would in the table: 是, 5 */
    name = key_in_entity(map, name);
    if (ls_find_word("template|interactable|facing|z|set|respawn_seconds|note", name, false) >= 0)
        put(map, entity, name, value);
    else
        put(map, ls_node_inside(entity, "with", LS_NODE_OBJECT, &value), name, value);
}

/* Before Tiled 1.2, properties were an object of plain values. */
#define EACH_PROPERTY(property, all)                                                    \
    LS_EACH_OF(property, all,                                                           \
               (all) && (all)->kind == LS_NODE_OBJECT ? ls_as_map(all, MOST_PROPERTIES) \
                                                      : ls_as_array(all, MOST_PROPERTIES))

static const char *name_of(const ls_node *all, const ls_node *property)
{
    return all->kind == LS_NODE_OBJECT ? property->key
                                       : ls_as_text(ls_member(property, "name"), "");
}

/* An error about the node or about a part of it, or NULL. A whole file may be one line, so the
 * error must also name the key. */
static const ls_fault_line *error_about(const ls_faults *faults, const ls_node *node)
{
    for (const ls_fault_line *at = faults->at; at < faults->at + faults->count; at++)
        if (at->severity == LS_ERROR && at->line == node->line &&
            strcmp(at->path, node->document->path) == 0 && strstr(at->text, node->key))
            return at;
    const ls_fault_line *found = NULL;
    for (uint32_t i = 0; i < node->count && !found; i++)
        found = error_about(faults, &node->items[i]);
    return found;
}

static bool take_from_tile(const ls_tiled_map *map, const char *name, ls_node value)
{
    ls_compiler *compiler = map->compiler;
    compiler->took_tile_properties = true;
    if (!compiler->first_try)
        return true;
    ls_node member = nested(key_in_entity(map, name), value, 0);
    const ls_fault_line *error = error_about(compiler->first_try, &member);
    if (error)
        ls_warn(&value, "the tile's property '%.80s' is ignored: %s", name, error->text);
    return !error;
}

static void put_all(ls_tiled_map *map, const ls_node *owner, bool of_tile, bool entity,
                    ls_node *made)
{
    const ls_node *all = ls_member(owner, "properties");
    EACH_PROPERTY(property, all)
    {
        if (!ls_tiled_inherit(map, property, 1))
            return;
        ls_node value =
            all->kind == LS_NODE_OBJECT ? plain_value(map, property) : typed_value(map, property);
        const char *name = name_of(all, property);
        if (value.kind != LS_NODE_NULL && (!of_tile || take_from_tile(map, name, value)))
            (entity ? put_in_entity : put)(map, made, name, value);
    }
}

void ls_tiled_layer_properties(ls_tiled_map *map, const ls_node *layer, ls_node *made)
{
    put_all(map, layer, false, false, made);
}

void ls_tiled_object_properties(ls_tiled_map *map, const ls_tiled_object *object, bool entity,
                                ls_node *made)
{
    put_all(map, object->tile.node, true, entity, made);
    for (size_t i = object->part_count; i-- > 0;)
        put_all(map, object->parts[i], false, entity, made);
}

/* Another game may well have a yes or no that is called "interactable". */
static bool names_entity(const ls_tiled_map *map, const ls_node *owner, bool of_tile)
{
    const ls_node *all = ls_member(owner, "properties");
    EACH_PROPERTY(property, all)
    {
        const ls_node *value =
            all->kind == LS_NODE_OBJECT ? property : ls_member(property, "value");
        const char *name = name_of(all, property);
        if (ls_find_word("template|interactable|交互物ID", name, false) >= 0 && value &&
            value->kind != LS_NODE_BOOL && (!of_tile || take_from_tile(map, name, *value)))
            return true;
    }
    return false;
}

bool ls_tiled_properties_name_entity(const ls_tiled_map *map, const ls_tiled_object *object)
{
    bool named = names_entity(map, object->tile.node, true);
    for (size_t i = 0; i < object->part_count && !named; i++)
        named = names_entity(map, object->parts[i], false);
    return named;
}
