/* The compiler's part for quests, levels and dialogues. */
#pragma once

#include "builtin/content/compiler.h"

/* What a place in the content does with a quest, as bits. */
typedef enum ls_quest_use {
    LS_NAMES_QUEST = 0,
    LS_GIVES_QUEST = 1,
    LS_COMPLETES_QUEST = 2
} ls_quest_use;

typedef struct ls_quest_mention {
    int32_t quest;
    ls_quest_use use;
    const ls_node *node; /* NULL if it asks for no check */
    size_t order;
} ls_quest_mention;

/* quests.c */

/* The quests and levels tables. */
void ls_compile_quests(ls_compiler *compiler);
/* A quest's id; 0 if the node is absent, which it may also be as 0 if `optional`. */
int32_t ls_as_quest(ls_compiler *compiler, const ls_node *node, ls_quest_use use, bool optional);
/* Once all is compiled: warns of each quest that nothing gives, or that nothing completes. */
void ls_check_quests(ls_compiler *compiler);

/* dialogues.c */

void ls_compile_dialogues(ls_compiler *compiler);
/* Reads a dialogue's name or number. Gives the number, if it is one, and sets `conversation` to the
 * row of the dialogue that the content has under it, if any. */
int32_t ls_as_dialogue(ls_compiler *compiler, const ls_node *node, int32_t *conversation);
