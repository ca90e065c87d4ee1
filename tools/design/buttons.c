#include "design/buttons.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"

typedef struct family {
    const char *name;
    uint32_t first, count; /* of the numbers after the name; none for a single button */
    uint32_t bits;
    uint32_t field; /* that holds the number; 0 if each button has a bit, from `bits` up */
} family;

static const family families[] = {
    {"dir", 0, 16, LS_INPUT_WALK, LS_INPUT_DIRECTION},
    {"attack", .bits = LS_INPUT_ATTACK},
    {"jump", .bits = LS_INPUT_JUMP},
    {"roll", .bits = LS_INPUT_ROLL},
    {"guard", .bits = LS_INPUT_GUARD},
    {"skill", 1, 10, LS_INPUT_SKILL},
    {"interact", .bits = LS_INPUT_INTERACT},
    {"row", 1, 5, LS_INPUT_INTERACT, LS_INPUT_ROWS},
    {"next", .bits = LS_INPUT_NEXT},
    {"prev", .bits = LS_INPUT_PREVIOUS},
};

static bool press_member(const family *kin, const char *name, uint32_t *word)
{
    for (uint32_t i = 0; i < LS_MAX(kin->count, 1); i++) {
        char member[24];
        snprintf(member, sizeof member, "%s%u", kin->name, (unsigned)(kin->first + i));
        if (!ls_text_same(name, kin->count ? member : kin->name))
            continue;
        if (kin->field)
            *word =
                (*word & ~kin->field) | kin->bits | (kin->first + i) << __builtin_ctz(kin->field);
        else
            *word |= kin->bits << i;
        return true;
    }
    return false;
}

bool ls_button_press(const char *name, uint32_t *word, ls_error *error)
{
    for (size_t i = 0; i < LS_COUNT(families); i++)
        if (press_member(&families[i], name, word))
            return true;
    ls_sink text = ls_error_sink(error);
    ls_sink_print(text, "no button '%.80s'; use ", name);
    for (const family *kin = families; kin < families + LS_COUNT(families); kin++) {
        ls_sink_print(text, kin == families ? "%s" : ", %s", kin->name);
        if (kin->count)
            ls_sink_print(text, "%u to %s%u", (unsigned)kin->first, kin->name,
                          (unsigned)(kin->first + kin->count - 1));
    }
    return false;
}
