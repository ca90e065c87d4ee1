/* Making our own JSON out of what an editor wrote. What is made takes the place of the node that
 * it came from, for faults, and lasts as long as that node's document. */
#pragma once

#include "document/values.h"

/* An empty object or array, or a scalar with that text. */
ls_node ls_node_from(const ls_node *origin, ls_node_kind kind, const char *text);
ls_node ls_node_of_fixed(const ls_node *origin, int32_t fixed);
ls_node ls_node_of_integer(const ls_node *origin, int64_t number);
const ls_node *ls_node_kept(ls_node node);

/* These change a container that ls_node_from made. What they give is good until it next grows. */
ls_node *ls_node_add(ls_node *container, const char *key, ls_node item);
/* The member that this function gave for that key before, or a new and empty one. */
ls_node *ls_node_inside(ls_node *object, const char *key, ls_node_kind kind, const ls_node *origin);

/* Two parts of one world as one: like ls_merge, but lists of entities, walls and starts add up. */
const ls_node *ls_join_worlds(const ls_node *base, const ls_node *over);
