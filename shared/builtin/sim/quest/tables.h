/* What quests, levels and dialogues add to the pack and to the state. All of it is of rules 2. */
#pragma once

enum {
    LS_MAX_EXPERIENCE = 1000000000,
    LS_MAX_LINES = 256,
    LS_MAX_CHOICES = LS_SHOWN_ROWS, /* so that each has a button */
};

/* Quests are sorted by their ids. */
#define LS_QUEST_DEF_FIELDS(X) X(INT, id, 0, INT32_MAX) X(NAME, name) X(NAME, goal)

/* Both rise from row to row. */
#define LS_LEVEL_FIELDS(X) \
    X(INT, level, 0, LS_MAX_LEVEL) X(INT, experience, 0, LS_MAX_EXPERIENCE) /* in all */

/* Of a dialogue's branches, the first whose conditions hold is spoken. */
#define LS_DIALOGUE_FIELDS(X) X(NAME, name) X(SPAN, branches, branch)
#define LS_BRANCH_FIELDS(X) \
    X(SPAN, conditions, condition) X(SPAN, lines, line) X(SPAN, choices, choice)
#define LS_LINE_FIELDS(X) X(NAME, speaker) /* 0: whom it is with */ X(NAME, text)
#define LS_CHOICE_FIELDS(X)        \
    X(NAME, text)                  \
    X(SPAN, conditions, condition) \
    X(NAME, event)                 \
    X(REF, next, dialogue)

#define LS_QUEST_PACK_TABLES(T)     \
    T(quest, LS_QUEST_DEF_FIELDS)   \
    T(level, LS_LEVEL_FIELDS)       \
    T(dialogue, LS_DIALOGUE_FIELDS) \
    T(branch, LS_BRANCH_FIELDS)     \
    T(line, LS_LINE_FIELDS)         \
    T(choice, LS_CHOICE_FIELDS)

/* In the slot of each seat that has gained some. */
#define LS_EXPERIENCE_FIELDS(X) X(INT, points, 0, LS_MAX_EXPERIENCE)

/* In the slot of each seat that is in a dialogue. */
#define LS_CONVERSATION_FIELDS(X)                                  \
    X(REF, dialogue, dialogue)                                     \
    X(REF, branch, branch)                                         \
    X(INT, line, 0, LS_MAX_LINES - 1)                              \
    X(INT, selected, 0, LS_MAX_CHOICES - 1) /* of those offered */ \
    X(ID, subject)                          /* whom it is with */  \
    X(REF, group, group)                    /* that hears it */    \
    X(VEC, at)                              /* where the player stood */

#define LS_QUEST_STATE_TABLES(T)                                 \
    T(completed_quest, LS_QUEST_FIELDS, POOL, "completed_quest") \
    T(experience, LS_EXPERIENCE_FIELDS, POOL, "experience")      \
    T(conversation, LS_CONVERSATION_FIELDS, POOL, "conversation")
