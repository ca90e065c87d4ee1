/* How the tables of the pack and of the state are declared. One list of fields gives a table's
 * struct, its encoding, its validation, its schema and its checksum:
 *
 *     #define LS_DOOR_FIELDS(X) X(NAME, name) X(FIXED, width, 0, 50) X(REF, key, item)
 *
 * Every word is 32 bits. Zero is valid in every field, whatever its range. Packs and snapshots come
 * from a network, so code must be harmless with any values that the declarations allow, and a step
 * must never write one that they do not. */
#pragma once

#include "base/geometry.h"

#define LS_HZ 30
#define LS_SECONDS(seconds) ((seconds)*LS_HZ)

/* The clock stops at LS_LAST_FRAME, after 385 days, so that it plus any FRAMES is still a FRAME. */
#define LS_LAST_FRAME 1000000000
#define LS_MAX_FRAMES 100000000

/* The index of one of the pack's strings; 0 is "". Equal strings are equal names. */
typedef int32_t ls_name;

/* An entity's handle: its slot, and a serial number that makes it stale when it goes. 0 is none. */
typedef uint32_t ls_id;

/* Rows of a pack table that follow one another. */
typedef struct ls_span {
    int32_t first, count;
} ls_span;

typedef enum ls_field_check {
    LS_CHECK_RANGE, /* from `min` to `max` */
    LS_CHECK_NAME,
    LS_CHECK_REF,    /* a row of the pack table `max` */
    LS_CHECK_SPAN,   /* rows of the pack table `max` */
    LS_CHECK_PLAYER, /* state only: one more than a seat */
} ls_field_check;

/* A field that the code calls `name`, and the public schema `schema_name`. */
#define LS_ALIAS(name, schema_name) name

/* Each type gives M its C type, name, array bounds, words, schema type, check, min and max. */
// clang-format off
#define LS_TYPE_INT(M, name, min, max)     M(int32_t, name, , 1, INT, RANGE, min, max)
#define LS_TYPE_INTS(M, name, n, min, max) M(int32_t, name, [n], n, INT, RANGE, min, max)
#define LS_TYPE_BOOL(M, name)              M(int32_t, name, , 1, INT, RANGE, 0, 1)
#define LS_TYPE_WORD(M, name)              M(uint32_t, name, , 1, UNSIGNED, RANGE, INT32_MIN, INT32_MAX)
#define LS_TYPE_WORDS(M, name, n)          M(uint32_t, name, [n], n, UNSIGNED, RANGE, INT32_MIN, INT32_MAX)
#define LS_TYPE_RANDOM(M, name)            M(ls_random, name, , 2, UNSIGNED, RANGE, INT32_MIN, INT32_MAX)
#define LS_TYPE_FIXED(M, name, min, max)   M(ls_fixed, name, , 1, FIXED, RANGE, LS_FIXED(min), LS_FIXED(max))
#define LS_TYPE_ANGLE(M, name)             M(ls_angle, name, , 1, FIXED, RANGE, 0, LS_FULL_TURN)
#define LS_TYPE_VEC(M, name)               M(ls_vec, name, , 2, FIXED, RANGE, -LS_EXTENT, LS_EXTENT)
#define LS_TYPE_FRAMES(M, name)            M(int32_t, name, , 1, INT, RANGE, 0, LS_MAX_FRAMES)
#define LS_TYPE_FRAME(M, name)             M(int32_t, name, , 1, INT, RANGE, 0, LS_LAST_FRAME + 4 * LS_MAX_FRAMES)
#define LS_TYPE_NAME(M, name)              M(ls_name, name, , 1, INT, NAME, 0, 0)
#define LS_TYPE_REF(M, name, table)        M(int32_t, name, , 1, INT, REF, 0, LS_PACK_##table)
#define LS_TYPE_REFS(M, name, n, table)    M(int32_t, name, [n], n, INT, REF, 0, LS_PACK_##table)
#define LS_TYPE_SPAN(M, name, table)       M(ls_span, name, , 2, INT, SPAN, 0, LS_PACK_##table)
#define LS_TYPE_ID(M, name)                LS_TYPE_WORD(M, name)
#define LS_TYPE_IDS(M, name, n)            LS_TYPE_WORDS(M, name, n)
#define LS_TYPE_GUID(M, name)              LS_TYPE_INT(M, name, 0, INT32_MAX)
#define LS_TYPE_PLAYER(M, name)            M(int32_t, name, , 1, INT, PLAYER, 0, 0)

#define LS_AS_MEMBER(type, name, bounds, words, schema, check, min, max) type name bounds; // NOLINT
#define LS_AS_SPEC(type, name, bounds, words, schema, check, min, max) {#name, words, LS_CHECK_##check, min, max},
// clang-format on

#define LS_MEMBER(type, ...) LS_TYPE_##type(LS_AS_MEMBER, __VA_ARGS__)
#define LS_SPEC(type, ...) LS_TYPE_##type(LS_AS_SPEC, __VA_ARGS__)

/* What a field may hold. */
typedef struct ls_field_spec {
    const char *name;
    int32_t words;
    ls_field_check check;
    int32_t min, max;
} ls_field_spec;

typedef struct ls_layout {
    const char *name;
    const ls_field_spec *specs;
    int32_t field_count;
    int32_t words; /* in a row */
} ls_layout;
