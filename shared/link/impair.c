#include "base/memory.h"
#include "base/random.h"
#include "link/private.h"

/* Beyond this a lane drops what comes, as a router would. */
enum { MAX_HELD = 1024 };

typedef struct held {
    ls_datagram datagram; /* first, so that freeing it frees all */
    struct held *next;
    uint64_t due_ms;
    uint8_t data[];
} held;

/* Each direction draws its own numbers, so that its fate does not depend on the other's traffic. */
typedef struct lane {
    held *first;
    uint32_t count;
    ls_random random;
} lane;

struct ls_impairer {
    ls_impairment impairment;
    lane lanes[2];
};

ls_impairer *ls_impairer_new(const ls_impairment *impairment)
{
    if (!impairment || !(impairment->loss_ppm || impairment->delay_ms || impairment->jitter_ms))
        return NULL;
    ls_impairer *impairer = ls_alloc(1, sizeof *impairer);
    impairer->impairment = *impairment;
    ls_random seeds = ls_random_seeded(impairment->seed);
    for (size_t i = 0; i < LS_COUNT(impairer->lanes); i++)
        impairer->lanes[i].random = ls_random_seeded(ls_random_u64(&seeds));
    return impairer;
}

void ls_impairer_free(ls_impairer *impairer)
{
    if (!impairer)
        return;
    for (ls_direction direction = LS_INBOUND; direction <= LS_OUTBOUND; direction++)
        while (impairer->lanes[direction].first)
            free(ls_impairer_release(impairer, direction, UINT64_MAX));
    free(impairer);
}

void ls_impairer_hold(ls_impairer *impairer, ls_direction direction, uint64_t now_ms,
                      ENetAddress address, const ENetBuffer *parts, size_t count)
{
    const ls_impairment *how = &impairer->impairment;
    lane *way = &impairer->lanes[direction];
    if (ls_random_below(&way->random, 1000000) < how->loss_ppm || way->count == MAX_HELD)
        return;
    uint64_t late_ms =
        (uint64_t)how->delay_ms + ls_random_below(&way->random, 2 * how->jitter_ms + 1);

    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].dataLength;
    held *item = ls_alloc(1, sizeof *item + size);
    item->datagram = (ls_datagram){address, item->data, size};
    item->due_ms = now_ms + late_ms - LS_MIN(late_ms, how->jitter_ms);
    ls_buffer out = ls_buffer_over(item->data, size);
    for (size_t i = 0; i < count; i++)
        ls_write(&out, parts[i].data, parts[i].dataLength);

    held **place = &way->first;
    while (*place && (*place)->due_ms <= item->due_ms)
        place = &(*place)->next;
    item->next = *place;
    *place = item;
    way->count++;
}

ls_datagram *ls_impairer_release(ls_impairer *impairer, ls_direction direction, uint64_t now_ms)
{
    lane *way = &impairer->lanes[direction];
    held *item = way->first;
    if (!item || item->due_ms > now_ms)
        return NULL;
    way->first = item->next;
    way->count--;
    return &item->datagram;
}

uint64_t ls_impairer_due_ms(const ls_impairer *impairer)
{
    uint64_t due_ms = UINT64_MAX;
    for (size_t i = 0; i < LS_COUNT(impairer->lanes); i++)
        if (impairer->lanes[i].first)
            due_ms = LS_MIN(due_ms, impairer->lanes[i].first->due_ms);
    return due_ms;
}
