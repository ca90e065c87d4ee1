#include "design/buttons.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "game/interface.h"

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

static bool press_named(const char *name, uint32_t *word, ls_error *error)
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

static bool press_bits(const ls_game *game, const char *text, uint32_t *word, ls_error *error)
{
    char *end;
    uint64_t bits =
        strtoull(text, &end, tolower((unsigned char)text[text[0] == '0']) == 'x' ? 16 : 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || bits > UINT32_MAX)
        return LS_FAIL(error,
                       "no button '%.80s'; give the input's 32 bits as a number, such as 5 or 0x10",
                       text);
    if (bits & ~ls_game_input_bits(game, 0).legal)
        return LS_FAIL(
            error, "%.80s has bits that a server would clear; the game's legal_bits are 0x%" PRIx32,
            text, ls_game_input_bits(game, 0).legal);
    *word |= (uint32_t)bits;
    return true;
}

bool ls_button_press(const ls_game *game, const char *name, uint32_t *word, ls_error *error)
{
    if (game == ls_builtin_game() && !isdigit((unsigned char)name[0]))
        return press_named(name, word, error);
    return press_bits(game, name, word, error);
}
