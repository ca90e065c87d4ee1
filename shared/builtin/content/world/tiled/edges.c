#include "builtin/content/world/tiled/edges.h"

#include "base/memory.h"

typedef struct ls_edge {
    ls_vec direction; /* in lowest terms, so that parallel edges have the same */
    ls_vec from, to;  /* in the order of is_before */
    ls_edge_kind kind;
} ls_edge;

/* Orders the points of any one line along it. */
static bool is_before(ls_vec a, ls_vec b)
{
    return a.x != b.x ? a.x < b.x : a.y < b.y;
}

static ls_vec earlier(ls_vec a, ls_vec b)
{
    return is_before(a, b) ? a : b;
}

static ls_vec later(ls_vec a, ls_vec b)
{
    return is_before(a, b) ? b : a;
}

static int32_t common_divisor(int32_t a, int32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

void ls_edges_add(ls_edges *edges, ls_vec from, ls_vec to, ls_edge_kind kind)
{
    ls_edge edge = {.from = earlier(from, to), .to = later(from, to), .kind = kind};
    ls_vec along = ls_vec_sub(edge.to, edge.from);
    int32_t divisor = common_divisor(along.x, abs(along.y));
    if (divisor == 0)
        return;
    edge.direction = (ls_vec){along.x / divisor, along.y / divisor};
    if (kind != LS_BARE_LINE && is_before(to, from))
        edge.kind = kind == LS_SOLID_ON_LEFT ? LS_SOLID_ON_RIGHT : LS_SOLID_ON_LEFT;
    edges->at = ls_grow(edges->at, &edges->capacity, edges->count + 1, sizeof edge);
    edges->at[edges->count++] = edge;
}

void ls_edges_add_outline(ls_edges *edges, const ls_vec *points, size_t count, bool closed)
{
    uint64_t area = 0; /* unsigned, since a polygon that winds round many times may overflow it */
    for (size_t i = 2; closed && i < count; i++)
        area += (uint64_t)ls_cross(ls_vec_sub(points[i - 1], points[0]),
                                   ls_vec_sub(points[i], points[0]));
    ls_edge_kind kind = !area ? LS_BARE_LINE : area >> 63 ? LS_SOLID_ON_RIGHT : LS_SOLID_ON_LEFT;
    for (size_t i = !closed; i < count; i++)
        ls_edges_add(edges, points[i ? i - 1 : count - 1], points[i], kind);
}

static int compare_points(ls_vec a, ls_vec b)
{
    return is_before(b, a) - is_before(a, b);
}

static int compare_lines(const ls_edge *a, const ls_edge *b)
{
    int order = compare_points(a->direction, b->direction);
    int64_t side = ls_cross(a->direction, ls_vec_sub(a->from, b->from));
    return order ? order : (side > 0) - (side < 0);
}

static int by_line_and_start(const void *left, const void *right)
{
    const ls_edge *a = left, *b = right;
    int order = compare_lines(a, b);
    return order ? order : compare_points(a->from, b->from);
}

/* The merged line that is still growing. */
typedef struct run {
    ls_vec from, to;
    void (*take)(void *context, ls_vec from, ls_vec to);
    void *context;
} run;

static void end_run(run *open)
{
    if (is_before(open->from, open->to))
        open->take(open->context, open->from, open->to);
    open->to = open->from;
}

static void extend(run *open, ls_vec from, ls_vec to)
{
    if (!is_before(from, to))
        return;
    if (!is_before(open->from, open->to) || is_before(open->to, from)) {
        end_run(open);
        open->from = open->to = from;
    }
    open->to = later(open->to, to);
}

/* Sweeps along one line. From each edge's start to the next's, there is a wall as far as a bare
 * line reaches, and where a solid lies on one side only. */
static void merge_line(const ls_edge *first, const ls_edge *end, run *open)
{
    ls_vec reach[] = {first->from, first->from, first->from}; /* by kind */
    for (const ls_edge *edge = first; edge < end; edge++) {
        ls_vec next = edge + 1 < end ? edge[1].from : (ls_vec){INT32_MAX, INT32_MAX};
        reach[edge->kind] = later(reach[edge->kind], edge->to);
        ls_vec left = reach[LS_SOLID_ON_LEFT], right = reach[LS_SOLID_ON_RIGHT];
        extend(open, edge->from, earlier(reach[LS_BARE_LINE], next));
        extend(open, later(edge->from, earlier(left, right)), earlier(later(left, right), next));
    }
    end_run(open);
}

void ls_edges_merge(ls_edges *edges, void (*take)(void *context, ls_vec from, ls_vec to),
                    void *context)
{
    if (edges->count == 0)
        return;
    qsort(edges->at, edges->count, sizeof *edges->at, by_line_and_start);
    run open = {.take = take, .context = context};
    const ls_edge *first = edges->at, *last = edges->at + edges->count;
    for (const ls_edge *end = first + 1; first < last; end++) {
        if (end == last || compare_lines(first, end) != 0) {
            merge_line(first, end, &open);
            first = end;
        }
    }
}
