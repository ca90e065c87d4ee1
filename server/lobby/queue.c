#include "lobby/queue.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    SEARCH_EVERY_MS = 250,
    /* Parties that a search passes over for not fitting. It keeps a sweep linear. */
    MAX_PASSED_OVER = 32,
};

typedef struct member {
    uint64_t id;
    int32_t rating;
} member;

/* A player alone is a party of one. */
typedef struct party {
    int32_t rating;
    uint32_t count, size;
    uint64_t arrival; /* breaks ties between equal ratings */
    uint64_t since_ms;
    uint64_t version;
    char world[LS_QUEUE_NAME_BYTES];
    char name[LS_QUEUE_NAME_BYTES];
    member members[];
} party;

struct ls_queue {
    ls_queue_settings settings;
    party **by_age;
    party **by_rating; /* by version and world, then rating, then arrival */
    size_t parties;
    uint32_t players;
    uint64_t arrivals;
    size_t swept; /* those in `by_age` that have found no group in this sweep */
    uint64_t next_sweep_ms;
};

ls_queue *ls_queue_create(const ls_queue_settings *settings)
{
    ls_queue *queue = ls_alloc(1, sizeof *queue);
    queue->settings = *settings;
    queue->by_age = ls_alloc(settings->capacity, sizeof(party *));
    queue->by_rating = ls_alloc(settings->capacity, sizeof(party *));
    return queue;
}

void ls_queue_destroy(ls_queue *queue)
{
    if (!queue)
        return;
    for (size_t i = 0; i < queue->parties; i++)
        free(queue->by_age[i]);
    free(queue->by_age);
    free(queue->by_rating);
    free(queue);
}

uint32_t ls_queue_count(const ls_queue *queue)
{
    return queue->players;
}

void ls_queue_each(const ls_queue *queue, ls_queue_visitor *visit, void *context)
{
    for (size_t age = 0; age < queue->parties; age++) {
        const party *p = queue->by_age[age];
        for (const member *m = p->members; m < p->members + p->count; m++)
            visit(context,
                  &(ls_queue_entry){m->id, p->world, m->rating, p->name, p->size, p->version},
                  p->since_ms);
    }
}

/* Zero for parties that may share a room. */
static int compare_pools(const party *a, const party *b)
{
    if (a->version != b->version)
        return a->version < b->version ? -1 : 1;
    return strcmp(a->world, b->world);
}

static bool ranks_before(const party *a, const party *b)
{
    int pools = compare_pools(a, b);
    if (pools != 0)
        return pools < 0;
    return a->rating != b->rating ? a->rating < b->rating : a->arrival < b->arrival;
}

/* Where `wanted` is, or belongs, among the first `count` of `by_rating`. */
static size_t rank_of(const ls_queue *queue, size_t count, const party *wanted)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (ranks_before(queue->by_rating[middle], wanted))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void cut(party **list, size_t count, size_t at)
{
    memmove(list + at, list + at + 1, (count - at - 1) * sizeof(party *));
}

static void unrank(ls_queue *queue, const party *leaving)
{
    cut(queue->by_rating, queue->parties, rank_of(queue, queue->parties, leaving));
}

/* Puts a party that is counted, but missing from `by_rating`, where its members now place it. */
static void rank(ls_queue *queue, party *placed)
{
    int64_t sum = 0;
    for (uint32_t i = 0; i < placed->count; i++)
        sum += placed->members[i].rating;
    placed->rating = (int32_t)(sum / LS_MAX(placed->count, 1));

    size_t others = queue->parties - 1;
    size_t at = rank_of(queue, others, placed);
    memmove(queue->by_rating + at + 1, queue->by_rating + at, (others - at) * sizeof(party *));
    queue->by_rating[at] = placed;
}

static void drop(ls_queue *queue, party *leaving)
{
    size_t age = 0;
    while (queue->by_age[age] != leaving)
        age++;
    unrank(queue, leaving);
    cut(queue->by_age, queue->parties--, age);
    if (age < queue->swept)
        queue->swept--;
    queue->players -= leaving->count;
    free(leaving);
}

static party *find_open_party(const ls_queue *queue, const ls_queue_entry *entry)
{
    for (size_t i = 0; i < queue->parties; i++) {
        party *open = queue->by_age[i];
        if (open->count < open->size && strcmp(open->name, entry->party) == 0 &&
            open->version == entry->version && strcmp(open->world, entry->world) == 0)
            return open;
    }
    return NULL;
}

ls_queue_verdict ls_queue_add(ls_queue *queue, const ls_queue_entry *entry, uint64_t now_ms)
{
    bool in_party = entry->party && entry->party[0];
    uint32_t size = in_party ? LS_MAX(entry->party_size, 1) : 1;
    if (size > queue->settings.room_size)
        return LS_QUEUE_PARTY_TOO_LARGE;
    if (queue->players == queue->settings.capacity)
        return LS_QUEUE_FULL;

    party *joined = in_party ? find_open_party(queue, entry) : NULL;
    if (joined) {
        unrank(queue, joined);
    } else {
        joined = ls_alloc(1, sizeof *joined + size * sizeof(member));
        joined->size = size;
        joined->arrival = queue->arrivals++;
        joined->since_ms = now_ms;
        joined->version = entry->version;
        ls_text_copy(joined->world, sizeof joined->world, entry->world);
        ls_text_copy(joined->name, sizeof joined->name, in_party ? entry->party : "");
        queue->by_age[queue->parties++] = joined;
    }
    joined->members[joined->count++] = (member){entry->id, entry->rating};
    rank(queue, joined);
    queue->players++;
    queue->swept = 0;
    return LS_QUEUE_ADDED;
}

bool ls_queue_remove(ls_queue *queue, uint64_t id)
{
    for (size_t age = 0; age < queue->parties; age++) {
        party *holder = queue->by_age[age];
        for (uint32_t i = 0; i < holder->count; i++) {
            if (holder->members[i].id != id)
                continue;
            if (holder->count == 1) {
                drop(queue, holder);
                return true;
            }
            unrank(queue, holder);
            holder->members[i] = holder->members[--holder->count];
            rank(queue, holder);
            queue->players--;
            return true;
        }
    }
    return false;
}

static bool is_overdue(const ls_queue *queue, const party *waiting, uint64_t now_ms)
{
    return queue->settings.wait_ms && now_ms - waiting->since_ms >= queue->settings.wait_ms;
}

static bool is_ready(const ls_queue *queue, const party *waiting, uint64_t now_ms)
{
    return waiting->count == waiting->size || is_overdue(queue, waiting, now_ms);
}

/* How far the party ranked `at` is from `chooser`: UINT64_MAX past either end of its pool. */
static uint64_t distance(const ls_queue *queue, const party *chooser, size_t at)
{
    if (at >= queue->parties || compare_pools(queue->by_rating[at], chooser) != 0)
        return UINT64_MAX;
    return (uint64_t)llabs((long long)queue->by_rating[at]->rating - chooser->rating);
}

typedef struct choice {
    party *parties[LS_MAX_SEATS];
    uint32_t count;
    uint32_t players;
} choice;

/* Walks outwards from `chooser`, nearest rating first. True if the group should start. */
static bool choose(const ls_queue *queue, party *chooser, uint64_t now_ms, choice *chosen)
{
    const ls_queue_settings *settings = &queue->settings;
    uint64_t window =
        settings->window + (now_ms - chooser->since_ms) * settings->widening_per_s / 1000;
    size_t own = rank_of(queue, queue->parties, chooser);
    size_t below = own - 1; /* wraps past the first, which `distance` takes as an end */
    size_t above = own + 1;

    chosen->parties[0] = chooser;
    chosen->count = 1;
    chosen->players = chooser->count;
    for (int passed = 0; chosen->players < settings->room_size && passed < MAX_PASSED_OVER;) {
        uint64_t down = distance(queue, chooser, below);
        uint64_t up = distance(queue, chooser, above);
        if (LS_MIN(down, up) > window)
            break;
        party *other = queue->by_rating[down <= up ? below-- : above++];
        if (is_ready(queue, other, now_ms) &&
            chosen->players + other->count <= settings->room_size) {
            chosen->parties[chosen->count++] = other;
            chosen->players += other->count;
        } else {
            passed++;
        }
    }
    return chosen->players == settings->room_size || is_overdue(queue, chooser, now_ms);
}

static void take(ls_queue *queue, const choice *chosen, ls_queue_group *group)
{
    memcpy(group->world, chosen->parties[0]->world, sizeof group->world);
    group->count = 0;
    for (uint32_t i = 0; i < chosen->count; i++) {
        party *taken = chosen->parties[i];
        for (uint32_t j = 0; j < taken->count; j++)
            group->ids[group->count++] = taken->members[j].id;
        drop(queue, taken);
    }
}

bool ls_queue_match(ls_queue *queue, uint64_t now_ms, ls_queue_group *group)
{
    if (now_ms >= queue->next_sweep_ms) {
        queue->next_sweep_ms = now_ms + SEARCH_EVERY_MS;
        queue->swept = 0;
    }
    for (; queue->swept < queue->parties; queue->swept++) {
        party *chooser = queue->by_age[queue->swept];
        choice chosen;
        if (is_ready(queue, chooser, now_ms) && choose(queue, chooser, now_ms, &chosen)) {
            take(queue, &chosen, group);
            return true;
        }
    }
    return false;
}
