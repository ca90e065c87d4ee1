/* Matchmaking: turns those who wait into groups to start rooms with. Does no I/O and reads no
 * clock.
 *
 * Whoever has waited longest chooses first, among those of the same world whose rating is within a
 * window that widens with the wait. A party waits for all its members, has their mean rating and is
 * never split. After `wait_ms`, a group starts with whoever is in reach, even alone. */
#pragma once

#include <lockstep/game.h>

typedef struct ls_queue_settings {
    uint32_t room_size; /* 1 to LS_MAX_SEATS */
    uint32_t capacity;  /* players */
    uint32_t window;    /* how far apart ratings may be at first */
    uint32_t widening_per_s;
    uint32_t wait_ms; /* 0 waits for a full room for ever */
} ls_queue_settings;

#define LS_QUEUE_NAME_BYTES 64

/* The strings are copied. */
typedef struct ls_queue_entry {
    uint64_t id; /* the caller's; no two that wait have the same */
    const char *world;
    int32_t rating;
    const char *party;   /* NULL or empty for none */
    uint32_t party_size; /* that of the first member to come counts */
    uint64_t version;    /* those who differ in it never meet */
} ls_queue_entry;

typedef enum ls_queue_verdict {
    LS_QUEUE_ADDED,
    LS_QUEUE_FULL,
    LS_QUEUE_PARTY_TOO_LARGE, /* for a room */
} ls_queue_verdict;

typedef struct ls_queue_group {
    char world[LS_QUEUE_NAME_BYTES];
    uint32_t count;
    uint64_t ids[LS_MAX_SEATS]; /* a party's are next to each other */
} ls_queue_group;

typedef struct ls_queue ls_queue;

ls_queue *ls_queue_create(const ls_queue_settings *settings);
void ls_queue_destroy(ls_queue *queue);

ls_queue_verdict ls_queue_add(ls_queue *queue, const ls_queue_entry *entry, uint64_t now_ms);
/* False if `id` was not waiting. */
bool ls_queue_remove(ls_queue *queue, uint64_t id);
/* How many players wait. */
uint32_t ls_queue_count(const ls_queue *queue);

typedef void ls_queue_visitor(void *context, const ls_queue_entry *entry, uint64_t since_ms);

/* Shows them, the longest wait first. A party's wait began with its first member's. */
void ls_queue_each(const ls_queue *queue, ls_queue_visitor *visit, void *context);

/* Takes the next group out of the queue. Call it as often as you like while you can start a room:
 * it searches after an arrival and otherwise four times a second. */
bool ls_queue_match(ls_queue *queue, uint64_t now_ms, ls_queue_group *group);
