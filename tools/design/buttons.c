#include "design/buttons.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"

typedef struct button_range {
    const char *name;
    uint32_t first, count; /* of the numbers after the name; none for a single button */
    uint32_t bits;
    uint32_t field; /* that holds the number; 0 if each button has a bit, from `bits` up */
} button_range;

static const button_range ranges[] = {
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

static bool press_in_range(const button_range *range, const char *name, uint32_t *word)
{
    for (uint32_t i = 0; i < LS_MAX(range->count, 1); i++) {
        char member[24];
        snprintf(member, sizeof member, "%s%u", range->name, (unsigned)(range->first + i));
        if (!ls_text_same(name, range->count ? member : range->name))
            continue;
        if (range->field)
            *word = (*word & ~range->field) | range->bits |
                    (range->first + i) << __builtin_ctz(range->field);
        else
            *word |= range->bits << i;
        return true;
    }
    return false;
}

bool ls_button_press(const char *name, uint32_t *word, ls_error *error)
{
    for (size_t i = 0; i < LS_COUNT(ranges); i++)
        if (press_in_range(&ranges[i], name, word))
            return true;
    ls_sink text = ls_error_sink(error);
    ls_sink_print(text, "no button '%.80s'; use ", name);
    for (const button_range *range = ranges; range < ranges + LS_COUNT(ranges); range++) {
        ls_sink_print(text, range == ranges ? "%s" : ", %s", range->name);
        if (range->count)
            ls_sink_print(text, "%u to %s%u", (unsigned)range->first, range->name,
                          (unsigned)(range->first + range->count - 1));
    }
    return false;
}
