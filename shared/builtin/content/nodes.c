#include "builtin/content/nodes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

ls_node ls_node_from(const ls_node *origin, ls_node_kind kind, const char *text)
{
    return (ls_node){.document = origin->document,
                     .key = origin->key,
                     .line = origin->line,
                     .kind = kind,
                     .text =
                         ls_document_text((ls_document *)origin->document, ls_bytes_of_text(text))};
}

ls_node ls_node_of_fixed(const ls_node *origin, int32_t fixed)
{
    return ls_node_from(origin, LS_NODE_NUMBER, ls_decimal_of_fixed(fixed).text);
}

ls_node ls_node_of_integer(const ls_node *origin, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    return ls_node_from(origin, LS_NODE_NUMBER, digits);
}

const ls_node *ls_node_kept(ls_node node)
{
    ls_node *kept = ls_document_alloc((ls_document *)node.document, 1, sizeof node);
    *kept = node;
    return kept;
}

ls_node *ls_node_add(ls_node *container, const char *key, ls_node item)
{
    ls_node *items = (ls_node *)container->items;
    uint32_t count = container->count++;
    if ((count & (count - 1)) == 0) { /* the room for items is the next power of two */
        items = ls_document_alloc((ls_document *)container->document, LS_MAX(2 * (size_t)count, 1),
                                  sizeof item);
        if (count > 0)
            memcpy(items, container->items, count * sizeof item);
        container->items = items;
    }
    items[count] = item;
    items[count].key = key ? key : container->key;
    return &items[count];
}

ls_node *ls_node_inside(ls_node *object, const char *key, ls_node_kind kind, const ls_node *origin)
{
    ls_node *member = (ls_node *)ls_member(object, key);
    return member ? member : ls_node_add(object, key, ls_node_from(origin, kind, ""));
}

static const ls_node *concatenate(const ls_node *base, const ls_node *over)
{
    ls_node both = ls_node_from(over, LS_NODE_ARRAY, "");
    for (uint32_t i = 0; i < base->count + over->count; i++)
        ls_node_add(&both, NULL, i < base->count ? base->items[i] : over->items[i - base->count]);
    return ls_node_kept(both);
}

/* `depth` is 0 at a world, 1 at its groups and 2 at one of them. */
static const ls_node *join(const ls_node *base, const ls_node *over, int depth)
{
    const ls_node *merged = ls_merge(base, over);
    if (!base || !over || base->kind != LS_NODE_OBJECT || over->kind != LS_NODE_OBJECT)
        return merged;
    for (ls_node *member = (ls_node *)merged->items; member < merged->items + merged->count;
         member++) {
        const char *key = member->key;
        const ls_node *first = ls_member(base, key), *second = ls_member(over, key);
        bool adds_up = !strcmp(key, "entities") || !strcmp(key, "walls") || !strcmp(key, "starts");
        if (!first || !second)
            continue;
        if (depth == 1 || (depth == 0 && !strcmp(key, "groups")))
            *member = *join(first, second, depth + 1);
        else if (adds_up && first->kind == LS_NODE_ARRAY && second->kind == LS_NODE_ARRAY)
            *member = *concatenate(first, second);
    }
    return merged;
}

const ls_node *ls_join_worlds(const ls_node *base, const ls_node *over)
{
    return join(base, over, 0);
}
