/* Tiled's XML. Each element becomes an object of its attributes, and once it ends it is put where
 * Tiled's JSON has it. Elements that mean nothing here are dropped. */
#include <expat.h>
#include <string.h>

#include "builtin/content/world/tiled/tiled.h"

enum { MOST_MEMBERS = 64 };

typedef struct element {
    const char *name;
    ls_node node;
} element;

typedef struct reading {
    XML_Parser parser;
    ls_document *document;
    element open[LS_MAX_NESTING];
    int depth;
    ls_buffer text; /* since the last tag; in a layer's data, all of it */
    size_t values;
    bool stopped;
} reading;

/* Where an element goes in its parent. The first row that fits decides. */
static const struct place {
    const char *element, *parent, *key; /* any parent for NULL */
    const char *type;                   /* that a layer has */
    bool listed;
} places[] = {
    {"object", "template", "object"},
    {"object", NULL, "objects", .listed = true},
    {"tile", "tileset", "tiles", .listed = true},
    {"property", NULL, "list", .listed = true},
    {"item", NULL, "items", .listed = true},
    {"chunk", NULL, "chunks", .listed = true},
    {"tileset", "template", "tileset"},
    {"tileset", NULL, "tilesets", .listed = true},
    {"tileoffset", NULL, "tileoffset"},
    {"objectgroup", "tile", "objectgroup"},
    {"objectgroup", NULL, "layers", "objectgroup", true},
    {"layer", NULL, "layers", "tilelayer", true},
    {"imagelayer", NULL, "layers", "imagelayer", true},
    {"group", NULL, "layers", "group", true},
};

static bool is(const char *name, const char *names)
{
    return ls_find_word(names, name, false) >= 0;
}

static ls_node here(const reading *in)
{
    return (ls_node){in->document, "the element", "",
                     .line = (uint32_t)XML_GetCurrentLineNumber(in->parser)};
}

static void refuse(reading *in, const char *why, int limit)
{
    ls_node place = here(in);
    if (!in->stopped)
        ls_fault(&place, "%s than the limit of %d; split the map", why, limit);
    in->stopped = true;
    XML_StopParser(in->parser, XML_FALSE);
}

static const char *keep(const reading *in, const char *text)
{
    return ls_document_text(in->document, ls_bytes_of_text(text));
}

/* Old maps have an element for each cell. They are gathered as if they were CSV. */
static bool in_cells(const reading *in)
{
    return in->depth > 0 && is(in->open[in->depth - 1].name, "data|chunk");
}

static void add_cell(reading *in, const char **attributes)
{
    while (*attributes && strcmp(*attributes, "gid") != 0)
        attributes += 2;
    ls_print(&in->text, "%s,", *attributes ? attributes[1] : "0");
}

static void on_start(void *context, const char *name, const char **attributes)
{
    reading *in = context;
    if (in->depth == LS_MAX_NESTING)
        refuse(in, "nested deeper", LS_MAX_NESTING);
    if (in->stopped)
        return;
    if (strcmp(name, "tile") == 0 && in_cells(in)) {
        add_cell(in, attributes);
        in->open[in->depth++] = (element){""};
        return;
    }
    ls_node place = here(in), node = ls_node_from(&place, LS_NODE_OBJECT, "");
    for (in->values++; *attributes; attributes += 2, in->values++)
        ls_node_add(&node, keep(in, attributes[0]),
                    ls_node_from(&place, LS_NODE_CELL, attributes[1]));
    if (in->values > LS_MAX_FILE_VALUES)
        refuse(in, "more values", LS_MAX_FILE_VALUES);
    in->open[in->depth++] = (element){keep(in, name), node};
    ls_buffer_clear(&in->text);
}

static void on_text(void *context, const char *text, int size)
{
    ls_write(&((reading *)context)->text, text, (size_t)size);
}

static void copy_member(const ls_node *from, const char *key, ls_node *to, const char *new_key)
{
    if (ls_member(from, key))
        ls_node_add(to, new_key, *ls_member(from, key));
}

static ls_node taken_text(reading *in, const ls_node *origin)
{
    return ls_node_from(origin, LS_NODE_STRING, ls_buffer_text(&in->text));
}

/* Text of several lines stands inside the element, and not in its attribute. */
static ls_node value_of(reading *in, const ls_node *property)
{
    const char *type = ls_as_text(ls_member(property, "type"), "");
    const ls_node *inner = ls_member(property, is(type, "list") ? "items" : "members"),
                  *written = ls_member(property, "value");
    if (is(type, "list|class"))
        return inner
                   ? *inner
                   : ls_node_from(property, is(type, "list") ? LS_NODE_ARRAY : LS_NODE_OBJECT, "");
    if (is(type, "bool"))
        return ls_node_from(property, LS_NODE_BOOL, ls_as_bool(written, false) ? "true" : "false");
    if (is(type, "int|float|object"))
        return ls_node_from(property, LS_NODE_NUMBER, written ? written->text : "0");
    return written ? ls_node_from(property, LS_NODE_STRING, written->text)
                   : taken_text(in, property);
}

static ls_node property_of(reading *in, const ls_node *node)
{
    ls_node property = ls_node_from(node, LS_NODE_OBJECT, "");
    copy_member(node, "name", &property, "name");
    copy_member(node, "type", &property, "type");
    ls_node_add(&property, "value", value_of(in, node));
    return property;
}

/* In JSON, the members of a class are plain values under their names. */
static ls_node members_of(const ls_node *properties)
{
    ls_node members = ls_node_from(properties, LS_NODE_OBJECT, "");
    const ls_node *list = ls_member(properties, "list");
    LS_EACH_ITEM(property, list) {
        copy_member(property, "value", &members, ls_as_text(ls_member(property, "name"), ""));
    }
    return members;
}

/* "0,0 32,-8" */
static ls_node points_of(reading *in, const ls_node *shape)
{
    ls_node points = ls_node_from(shape, LS_NODE_ARRAY, "");
    char *text = ls_strdup(ls_as_text(ls_member(shape, "points"), "")), *rest = NULL;
    for (char *x = strtok_r(text, " ", &rest); x && (in->values += 3) <= LS_MAX_FILE_VALUES;
         x = strtok_r(NULL, " ", &rest)) {
        char *comma = strchr(x, ',');
        if (comma)
            *comma = '\0';
        ls_node *point = ls_node_add(&points, NULL, ls_node_from(shape, LS_NODE_OBJECT, ""));
        ls_node_add(point, "x", ls_node_from(shape, LS_NODE_CELL, x));
        ls_node_add(point, "y", ls_node_from(shape, LS_NODE_CELL, comma ? comma + 1 : ""));
    }
    if (in->values > LS_MAX_FILE_VALUES)
        refuse(in, "more values", LS_MAX_FILE_VALUES);
    free(text);
    return points;
}

static void put_in_place(element *child, element *parent)
{
    for (const struct place *place = places; place < places + LS_COUNT(places); place++) {
        if (!is(child->name, place->element) || (place->parent && !is(parent->name, place->parent)))
            continue;
        if (place->type)
            ls_node_add(&child->node, "type",
                        ls_node_from(&child->node, LS_NODE_STRING, place->type));
        if (place->listed)
            ls_node_add(ls_node_inside(&parent->node, place->key, LS_NODE_ARRAY, &child->node),
                        NULL, child->node);
        else
            ls_node_add(&parent->node, place->key, child->node);
        return;
    }
}

static void hand_up(reading *in, element *child, element *parent)
{
    const char *name = child->name;
    ls_node *node = &child->node, *owner = &parent->node;
    if (is(name, "property|item")) {
        *node = property_of(in, node);
    } else if (is(name, "properties") && is(parent->name, "property|item")) {
        ls_node_add(owner, "members", members_of(node));
    } else if (is(name, "properties")) {
        copy_member(node, "list", owner, "properties");
    } else if (is(name, "point|ellipse|capsule|text")) {
        ls_node_add(owner, name, ls_node_from(node, LS_NODE_BOOL, "true"));
    } else if (is(name, "polygon|polyline")) {
        ls_node_add(owner, name, points_of(in, node));
    } else if (is(name, "image")) {
        copy_member(node, "width", owner, "imagewidth");
        copy_member(node, "height", owner, "imageheight");
    } else if (is(name, "chunk")) {
        ls_node_add(node, "data", taken_text(in, node));
    } else if (is(name, "data")) {
        copy_member(node, "encoding", owner, "encoding");
        copy_member(node, "compression", owner, "compression");
        copy_member(node, "chunks", owner, "chunks");
        ls_node_add(owner, "data", taken_text(in, node));
    }
    put_in_place(child, parent);
}

static void on_end(void *context, const char *name)
{
    (void)name;
    reading *in = context;
    element *closed = in->stopped ? NULL : &in->open[--in->depth];
    if (!closed || !*closed->name)
        return;
    if (closed->node.count > MOST_MEMBERS || (in->depth && closed[-1].node.count > MOST_MEMBERS))
        refuse(in, "an element has more attributes and parts", MOST_MEMBERS);
    else if (in->depth == 0)
        in->document->root = closed->node;
    else if (*closed[-1].name)
        hand_up(in, closed, closed - 1);
    ls_buffer_clear(&in->text);
}

/* Tiled writes none, and they could expand without end. */
static void on_doctype(void *context, const char *name, const char *system, const char *id,
                       int has_subset)
{
    (void)name, (void)system, (void)id;
    if (has_subset)
        XML_StopParser(((reading *)context)->parser, XML_FALSE);
}

ls_document *ls_tmx_parse(const char *path, ls_bytes bytes, ls_faults *faults)
{
    reading in = {XML_ParserCreate(NULL), ls_document_new(path, faults)};
    if (!in.parser)
        abort();
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, on_start, on_end);
    XML_SetCharacterDataHandler(in.parser, on_text);
    XML_SetStartDoctypeDeclHandler(in.parser, on_doctype);
    if (XML_Parse(in.parser, (const char *)bytes.data, (int)bytes.size, true) != XML_STATUS_OK) {
        ls_node place = here(&in);
        enum XML_Error code = XML_GetErrorCode(in.parser);
        if (!in.stopped)
            ls_fault(&place, "this is not Tiled's XML: %s; correct it, or save it again from Tiled",
                     code == XML_ERROR_ABORTED ? "its DOCTYPE declares things"
                                               : XML_ErrorString(code));
        ls_document_free(in.document);
        in.document = NULL;
    }
    XML_ParserFree(in.parser);
    ls_buffer_free(&in.text);
    return in.document;
}
