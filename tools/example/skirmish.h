/* Skirmish: a small strategy game for Lockstep. Teams of armies fight until one is left.
 * skirmish.c is the rules and the bots, and skirmish_window.c lets a person play. */
#ifndef SKIRMISH_H
#define SKIRMISH_H

#include <lockstep/game.h>

enum { WIDTH = 3840, HEIGHT = 2560, MAX_PLAYERS = 8, ARMY = 300, UNITS = MAX_PLAYERS * ARMY };

/* An input is what a player holds: here, the two corners of the box that they are dragging, which
 * their allies see. Each is a `point`. */
enum { WORD_POINTER, WORD_ANCHOR, INPUT_WORDS };

/* A command is what must happen once: here, an order. It is a point, and 2 bytes for each unit. */
enum { MAX_ORDER_BYTES = 4 + 2 * ARMY };

typedef enum unit_kind { SOLDIER, ARCHER, KNIGHT, KINDS } unit_kind;

/* The state is 32-bit fields alone. Seat S has the units from S * ARMY on. */
typedef struct unit {
    uint32_t health, kind, at, goal, target; /* `target` is a unit's number + 1, or 0 */
} unit;

typedef struct player {
    uint32_t deployed, team, pointer, anchor, orders;
} player;

typedef struct skirmish {
    player players[MAX_PLAYERS];
    unit units[UNITS];
} skirmish;

static inline uint32_t point(int x, int y)
{
    x = x < 0 ? 0 : x < WIDTH ? x : WIDTH - 1;
    y = y < 0 ? 0 : y < HEIGHT ? y : HEIGHT - 1;
    return (uint32_t)x | (uint32_t)y << 16;
}

static inline int x_of(uint32_t at)
{
    return (int)(at & 0xffff);
}

static inline int y_of(uint32_t at)
{
    return (int)(at >> 16);
}

/* Which units are chosen is no part of the state: only the orders that they are given are. */
typedef struct selection {
    uint32_t count;
    uint16_t units[ARMY];
} selection;

/* The seat's living units in the box between two corners. */
selection select_box(const skirmish *game, uint32_t seat, uint32_t corner, uint32_t opposite);
/* Writes the order that sends them to `goal`, and gives its size. */
size_t write_order(const selection *chosen, uint32_t goal, uint8_t order[MAX_ORDER_BYTES]);

#endif
