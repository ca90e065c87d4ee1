/* Checked values out of a document. Each function takes NULL for a value that is absent, and gives
 * `otherwise` for it. For a wrong value it reports the fault and gives `otherwise` too, so code
 * reads straight through and finds every fault in one run:
 *
 *     ls_object door = ls_object_of(node);
 *     const char *name = ls_as_text(ls_require(&door, "name"), "");
 *     int32_t width = ls_as_fixed(ls_get(&door, "width"), 0, 50, 1 << 16);
 *     ls_object_done(&door);
 *
 * Strings are the document's, and last as long as it does. */
#pragma once

#include "base/text.h"
#include "document/document.h"

/* An object being read. It remembers the keys that were asked for, which must outlast it. */
typedef struct ls_object {
    const ls_node *node; /* NULL if it is absent, or no object */
    const char *asked[96];
    uint32_t asked_count;
    uint32_t next; /* where a search starts: keys are mostly asked for in the order written */
} ls_object;

ls_object ls_object_of(const ls_node *node);
/* NULL if the key is absent or null. */
const ls_node *ls_get(ls_object *object, const char *key);
/* The same, but its absence from an object that is there is a fault. */
const ls_node *ls_require(ls_object *object, const char *key);
/* Reports each key that was not asked for, with the nearest that was. Any object may have "note"
 * and "$schema". */
void ls_object_done(const ls_object *object);

/* Looks a key up with no checks and no faults. `node` may be NULL, or of any kind. */
const ls_node *ls_member(const ls_node *node, const char *key);

/* How many `items` an array, or an object whose keys are the designer's own names, has. */
uint32_t ls_count_items(const ls_node *node, ls_node_kind kind, uint32_t most);

static inline uint32_t ls_as_array(const ls_node *node, uint32_t most)
{
    return node ? ls_count_items(node, LS_NODE_ARRAY, most) : 0;
}

static inline uint32_t ls_as_map(const ls_node *node, uint32_t most)
{
    return node ? ls_count_items(node, LS_NODE_OBJECT, most) : 0;
}

/* Loops `item` over those items. `node` is evaluated more than once. */
#define LS_EACH_OF(item, node, any)                                    \
    for (const ls_node *(item) = (any) ? (node)->items : NULL; (item); \
         (item) = (item) + 1 < (node)->items + (node)->count ? (item) + 1 : NULL)
#define LS_EACH_ITEM(item, node) LS_EACH_OF(item, node, ls_as_array(node, UINT32_MAX))
#define LS_EACH_MEMBER(item, node) LS_EACH_OF(item, node, ls_as_map(node, UINT32_MAX))

/* The text of a cell that is a number in full-width digits and signs, as plain ones: "－５" gives
 * "-5". Any other node's text, as it is. Whatever reads a number or an id goes through this. */
const char *ls_plain_digits(const ls_node *node);

/* Ranges include their ends, and are in the designer's units. */
double ls_as_number(const ls_node *node, double min, double max, double otherwise);
int32_t ls_as_int(const ls_node *node, int32_t min, int32_t max, int32_t otherwise);
/* Q16.16, as `otherwise` is. The range must lie within 32767 either way. */
int32_t ls_as_fixed(const ls_node *node, double min, double max, int32_t otherwise);
/* From 0 to 100 in Q16.16, with or without a percent sign. */
int32_t ls_as_percent(const ls_node *node, int32_t otherwise);
/* From 0 to `max_seconds`, rounded up to frames at `hz`. `otherwise` is in frames. */
int32_t ls_as_frames(const ls_node *node, int32_t hz, double max_seconds, int32_t otherwise);
bool ls_as_bool(const ls_node *node, bool otherwise);
const char *ls_as_text(const ls_node *node, const char *otherwise);
/* Text, or a whole number, which comes out the same from 1001, 1001.0 and 1.001E3. */
const char *ls_as_name(const ls_node *node, const char *otherwise);
/* The same where 1E3 and 007 can only be numbers, and not the names of models. */
const char *ls_as_id(const ls_node *node, const char *otherwise);
/* The index of the word among `choices`, which is "one|two|three". */
int32_t ls_as_choice(const ls_node *node, const char *choices, int32_t otherwise);

/* Reports that `nearest->wanted` names no `what` ("template"), with the name that was likely
 * meant. Offer `nearest` the names that exist first. */
void ls_fault_unknown(const ls_node *node, const char *what, const ls_nearest *nearest);
