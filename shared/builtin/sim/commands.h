/* The built-in game's console commands. A command reads the match and answers; to change it, it
 * sends an ls_admin_command, which ls_on_command gets in the next frame. A command is one function
 * and one row below. */
#pragma once

#include "base/json.h"
#include "builtin/sim/step.h"

typedef struct ls_console_query {
    const ls_sim *sim;
    int32_t seat;
    uint32_t argc;
    const char *const *argv;
    ls_buffer text;           /* whole lines, for a person */
    ls_buffer json;           /* an object that is already open: add members */
    ls_admin_command command; /* sent if it gets a name */
} ls_console_query;

/* Adds a line to the text. It stays one line, whatever the content's names hold. */
LS_PRINTF(2) void ls_query_line(ls_console_query *query, const char *format, ...);
/* Makes the text the reason for failing, and gives false. */
LS_PRINTF(2) bool ls_query_fail(ls_console_query *query, const char *format, ...);

/* Each reads an argument, or fails the query and gives false or NULL. */
bool ls_query_integer(ls_console_query *query, uint32_t index, int32_t min, int32_t max,
                      int32_t *value);
bool ls_query_fixed(ls_console_query *query, uint32_t index, int32_t min, int32_t max,
                    ls_fixed *value);
/* Any distance; one that is longer than every world is cut down. */
bool ls_query_range(ls_console_query *query, uint32_t index, ls_fixed *metres);
const ls_entity *ls_query_entity(ls_console_query *query, uint32_t index);
/* The row among `rows` that the first argument names, in any letter case; else 0. The failure
 * begins with `lacks`, and ends with `way_out` unless some name is close. */
int32_t ls_query_named(ls_console_query *query, ls_pack_table table, ls_span rows,
                       const char *lacks, const char *way_out);
/* For a command that the match's rules may be too old to have. */
bool ls_query_needs_rules(ls_console_query *query, uint32_t rules);
/* The selected player's creature. */
const ls_entity *ls_query_player(ls_console_query *query);

bool ls_show_tree(ls_console_query *query);

/* C(function, name, alias, usage, help) */
#define LS_COMMANDS(C)                                                                           \
    C(create_interact, "create interact", "ci", "ID",                                            \
      "Place an interactable 1 m ahead of the player")                                           \
    C(show_interacts, "show interact all", "sia", "METRES",                                      \
      "List the interactables near the player")                                                  \
    C(teleport, "tp", NULL, "X Y [FACING]", "Move the player")                                   \
    C(give, "give", NULL, "ITEM COUNT", "Put items in the player's bag")                         \
    C(set_level, "level", NULL, "N", "Set the player's level")                                   \
    C(spawn, "spawn", NULL, "TEMPLATE", "Spawn a template 2 m ahead of the player")              \
    C(damage, "damage", NULL, "GUID N", "Take health from an entity, as the player")             \
    C(ls_set_time, "time", NULL, "HH:MM", "Set the world's clock")                               \
    C(ls_set_weather, "weather", NULL, "NAME", "Change the weather")                             \
    C(ls_control_group, "group", NULL, "NAME activate|deactivate|reset",                         \
      "Start, stop or reset a group")                                                            \
    C(ls_show_group, "show group", NULL, "NAME", "Show a group, its variables and its entities") \
    C(show_player, "show player", NULL, "", "Show the player, their bag and their quests")       \
    C(show_list, "show list", NULL, "", "Show what the player can use")                          \
    C(show_cues, "show cues", NULL, "", "Show the player's last 64 cues")                        \
    C(ls_show_tree, "show tree", NULL, "GUID", "Show what a creature is thinking")               \
    C(show_entity, "show entity", NULL, "GUID", "Show an entity")                                \
    C(ls_control_quest, "quest", NULL, "ID [give|complete|forget]",                              \
      "Give the player a quest, or end it")                                                      \
    C(ls_give_experience, "experience", NULL, "N", "Give the player experience")                 \
    C(ls_set_variable, "set", NULL, "VARIABLE N", "Set a variable; a group's is GROUP.NAME")     \
    C(ls_show_dialogue, "show dialogue", NULL, "", "Show what is being said to the player")

#define LS_ENUMERATE(function, name, alias, usage, help) LS_COMMAND_##function,
enum { LS_COMMANDS(LS_ENUMERATE) LS_COMMAND_COUNT };
#undef LS_ENUMERATE

extern const ls_game_command ls_builtin_commands[];

bool ls_query_run(const ls_sim *sim, const ls_game_call *call,
                  bool (*command)(ls_console_query *query));

/* Decodes what a command wrote. */
bool ls_admin_command_read(const ls_sim *sim, ls_bytes bytes, ls_admin_command *command);
