/* Merges the edges of many small shapes into few long lines. Edges that continue one another become
 * one, and where two solids touch, the edge between them goes:
 *
 *     +--+--+--+        +--------+
 *     |  |  |  |   ->   |        |
 *     +--+--+--+        +--------+
 *
 * Coordinates must be within 2^29 of 0. */
#pragma once

#include <stddef.h>

#include "base/geometry.h"

typedef enum ls_edge_kind { LS_SOLID_ON_LEFT, LS_SOLID_ON_RIGHT, LS_BARE_LINE } ls_edge_kind;

/* Zeroed, it is empty. Free `at`. */
typedef struct ls_edges {
    struct ls_edge *at;
    size_t count, capacity;
} ls_edges;

/* Left is where ls_cross is positive. */
void ls_edges_add(ls_edges *edges, ls_vec from, ls_vec to, ls_edge_kind kind);
/* Adds the edges between the points. A closed outline is a solid, whichever way round it goes. */
void ls_edges_add_outline(ls_edges *edges, const ls_vec *points, size_t count, bool closed);

/* Gives each merged line, in an order that depends only on what they are. */
void ls_edges_merge(ls_edges *edges, void (*take)(void *context, ls_vec from, ls_vec to),
                    void *context);
