/* The built-in game's console commands. A command reads the match and answers; to change it, it
 * sends an order, which ls_on_order gets in the next frame. Add one to the table in commands.c. */
#pragma once

#include "base/json.h"
#include "sim/step.h"

typedef struct ls_query {
    const ls_sim *sim;
    int32_t seat;
    uint32_t argc;
    const char *const *argv;
    ls_buffer text; /* whole lines, for a person */
    ls_buffer json; /* an object that is already open: add members */
    ls_order order; /* sent if it gets a name */
} ls_query;

/* Makes the text the reason for failing, and gives false. */
LS_PRINTF(2) bool ls_query_fail(ls_query *query, const char *format, ...);

/* Each reads an argument, or fails the query and gives false or NULL. */
bool ls_query_integer(ls_query *query, uint32_t index, int32_t min, int32_t max, int32_t *value);
bool ls_query_fixed(ls_query *query, uint32_t index, int32_t min, int32_t max, ls_fixed *value);
const ls_entity *ls_query_entity(ls_query *query, uint32_t index);
/* A row of a pack table whose first field is its name, in any letter case; else 0. */
int32_t ls_query_named(ls_query *query, uint32_t index, ls_pack_table table);
/* The selected player's creature. */
const ls_entity *ls_query_player(ls_query *query);

extern const ls_game_command ls_builtin_commands[];
extern const uint32_t ls_builtin_command_count;

/* Decodes what a command wrote. */
bool ls_order_read(const ls_sim *sim, ls_bytes bytes, ls_order *order);
