#include "document/values.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define DIGITS "0123456789"

static void report_kind(const ls_node *node, const char *wanted)
{
    static const char *const kinds[] = {
        [LS_NODE_NULL] = "null", [LS_NODE_ARRAY] = "a list", [LS_NODE_OBJECT] = "an object"};
    if (kinds[node->kind])
        ls_fault(node, "%s is %s; use %s", node->key, kinds[node->kind], wanted);
    else if (node->kind == LS_NODE_STRING || node->kind == LS_NODE_CELL)
        ls_fault(node, "%s is \"%.80s\"; use %s", node->key, node->text, wanted);
    else
        ls_fault(node, "%s is %.80s; use %s", node->key, node->text, wanted);
}

static bool is_kind(const ls_node *node, ls_node_kind kind, const char *wanted)
{
    if (node && node->kind != kind)
        report_kind(node, wanted);
    return node && node->kind == kind;
}

ls_object ls_object_of(const ls_node *node)
{
    return (ls_object){.node = is_kind(node, LS_NODE_OBJECT, "an object, { ... }") ? node : NULL};
}

static const ls_node *find_member(const ls_node *node, const char *key, uint32_t *next)
{
    for (uint32_t i = 0, at = *next; i < node->count; i++, at++) {
        at = at < node->count ? at : 0;
        const ls_node *member = &node->items[at];
        if (member->key[0] == key[0] && strcmp(member->key, key) == 0) {
            *next = at + 1;
            return member->kind == LS_NODE_NULL ? NULL : member;
        }
    }
    return NULL;
}

const ls_node *ls_member(const ls_node *node, const char *key)
{
    return node && node->kind == LS_NODE_OBJECT ? find_member(node, key, &(uint32_t){0}) : NULL;
}

const ls_node *ls_get(ls_object *object, const char *key)
{
    assert(object->asked_count < LS_COUNT(object->asked));
    object->asked[object->asked_count++] = key;
    return object->node ? find_member(object->node, key, &object->next) : NULL;
}

const ls_node *ls_require(ls_object *object, const char *key)
{
    const ls_node *member = ls_get(object, key);
    if (!member && object->node)
        ls_fault(object->node, "'%s' is missing; add it", key);
    return member;
}

void ls_object_done(const ls_object *object)
{
    LS_EACH_MEMBER(member, object->node) {
        bool known = strcmp(member->key, "note") == 0 || strcmp(member->key, "$schema") == 0;
        for (uint32_t i = 0; i < object->asked_count && !known; i++)
            known = strcmp(member->key, object->asked[i]) == 0;
        if (known)
            continue;
        ls_nearest nearest = {.wanted = member->key};
        ls_buffer keys = {0};
        for (uint32_t i = 0; i < object->asked_count; i++) {
            ls_nearest_offer(&nearest, object->asked[i]);
            ls_print(&keys, "%s%s", i ? ", " : "; the keys here are ", object->asked[i]);
        }
        bool foreign = member->document->foreign;
        if (nearest.best) {
            ls_buffer_clear(&keys);
            ls_print(&keys, "; did you mean '%s'?", nearest.best);
        }
        (foreign ? ls_warn : ls_fault)(member, "unknown key '%.80s'%s%s", member->key,
                                       foreign ? " is ignored" : "", ls_buffer_text(&keys));
        ls_buffer_free(&keys);
    }
}

void ls_fault_unknown(const ls_node *node, const char *what, const ls_nearest *nearest)
{
    if (nearest->best)
        ls_fault(node, "unknown %s '%.80s'; did you mean '%s'?", what, nearest->wanted,
                 nearest->best);
    else
        ls_fault(node, "unknown %s '%.80s'; define it, or correct the name", what, nearest->wanted);
}

uint32_t ls_count_items(const ls_node *node, ls_node_kind kind, uint32_t most)
{
    if (!is_kind(node, kind, kind == LS_NODE_ARRAY ? "a list, [ ... ]" : "an object, { ... }"))
        return 0;
    if (node->count <= most)
        return node->count;
    ls_fault(node, "%s has %" PRIu32 " entries; use at most %" PRIu32, node->key, node->count,
             most);
    return 0;
}

/* The plain digit or sign that a character stands for, or 0. */
static char plain_sign(uint32_t character)
{
    enum { FULL_WIDTH_SHIFT = 0xfee0, MINUS_SIGN = 0x2212, IDEOGRAPHIC_STOP = 0x3002 };
    if (character == MINUS_SIGN || character == IDEOGRAPHIC_STOP)
        return character == MINUS_SIGN ? '-' : '.';
    if (character > FULL_WIDTH_SHIFT + ' ')
        character -= FULL_WIDTH_SHIFT;
    if (character == 0 || character >= 0x80 || !strchr(DIGITS "+-.,%eE", (int)character))
        return '\0';
    return (char)character;
}

const char *ls_plain_digits(const ls_node *node)
{
    const char *wide = node->text;
    while (*wide && (uint8_t)*wide < 0x80)
        wide++;
    if (!*wide || node->kind != LS_NODE_CELL)
        return node->text;
    char plain[32] = "";
    ls_bytes rest = ls_bytes_of_text(node->text);
    for (size_t size = 0; rest.size > 0; size++) {
        uint32_t character;
        size_t length = ls_utf8_decode(rest, &character);
        if (length == 0 || size + 1 == sizeof plain || !(plain[size] = plain_sign(character)))
            return node->text;
        rest = (ls_bytes){rest.data + length, rest.size - length};
    }
    return strpbrk(plain, DIGITS)
               ? ls_document_text((ls_document *)node->document, ls_bytes_of_text(plain))
               : node->text;
}

/* `node` with plain digits, kept in `copy`; or NULL. */
static const ls_node *in_plain_digits(const ls_node *node, ls_node *copy)
{
    if (!node)
        return NULL;
    *copy = *node;
    copy->text = ls_plain_digits(node);
    return copy;
}

/* Reads 12, -1.5, 1,5 or 1.001E3, whatever the locale. */
static bool parse_number(const char *text, double *value)
{
    double sign = *text == '-' ? -1 : 1, digits = 0;
    int64_t exponent = 0, places = 0;
    bool any = false, fraction = false;
    for (text += *text == '-' || *text == '+'; *text && *text != 'e' && *text != 'E'; text++) {
        if (*text >= '0' && *text <= '9') {
            digits = digits * 10 + (*text - '0');
            places += fraction;
            any = true;
        } else if ((*text == '.' || *text == ',') && !fraction) {
            fraction = true;
        } else {
            return false;
        }
    }
    if (!any || (*text && !ls_parse_integer(text + 1, -9999, 9999, &exponent)))
        return false;
    double scale = exponent == places ? 1 : pow(10, fabs((double)(exponent - places)));
    *value = sign * (exponent < places ? digits / scale : digits * scale);
    return !isnan(*value);
}

/* True of 1,500 where the point is the usual decimal mark, and of 1.500 where the comma is. */
static bool may_be_thousands(const ls_node *cell)
{
    const char *text = cell->text + (*cell->text == '-');
    size_t whole = strspn(text, DIGITS);
    return whole >= 1 && whole <= 3 && *text != '0' &&
           text[whole] == (cell->document->decimal_commas ? '.' : ',') &&
           strspn(text + whole + 1, DIGITS) == 3 && text[whole + 4] == '\0';
}

static bool read_number(const ls_node *node, double min, double max, bool whole, double *value)
{
    ls_node plain;
    if (!(node = in_plain_digits(node, &plain)))
        return false;
    if (node->kind == LS_NODE_CELL && may_be_thousands(node)) {
        ls_fault(node,
                 "%s is %s, which could be thousands or decimals; drop the separator, or add a "
                 "decimal place",
                 node->key, node->text);
        return false;
    }
    bool numeric = node->kind == LS_NODE_NUMBER || node->kind == LS_NODE_CELL;
    if (numeric && parse_number(node->text, value) && *value >= min && *value <= max &&
        (!whole || *value == floor(*value)))
        return true;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a %snumber from %.10g to %.10g", whole ? "whole " : "", min,
             max);
    report_kind(node, wanted);
    return false;
}

double ls_as_number(const ls_node *node, double min, double max, double otherwise)
{
    double value;
    return read_number(node, min, max, false, &value) ? value : otherwise;
}

int32_t ls_as_int(const ls_node *node, int32_t min, int32_t max, int32_t otherwise)
{
    double value;
    return read_number(node, min, max, true, &value) ? (int32_t)value : otherwise;
}

int32_t ls_as_fixed(const ls_node *node, double min, double max, int32_t otherwise)
{
    double value;
    return read_number(node, min, max, false, &value) ? (int32_t)llround(value * 65536) : otherwise;
}

int32_t ls_as_percent(const ls_node *node, int32_t otherwise)
{
    ls_node plain;
    node = in_plain_digits(node, &plain);
    size_t size = node ? strlen(node->text) : 0;
    if (size < 2 || node->text[size - 1] != '%')
        return ls_as_fixed(node, 0, 100, otherwise);
    ls_node bare = *node;
    bare.text = ls_document_text((ls_document *)node->document,
                                 ls_trimmed((ls_bytes){(const uint8_t *)node->text, size - 1}));
    return ls_as_fixed(&bare, 0, 100, otherwise);
}

int32_t ls_as_frames(const ls_node *node, int32_t hz, double max_seconds, int32_t otherwise)
{
    double seconds;
    if (!read_number(node, 0, max_seconds, false, &seconds))
        return otherwise;
    /* By way of microseconds, since 0.1 * 30 is a little over 3 in binary. */
    return (int32_t)((llround(seconds * 1e6) * hz + 999999) / 1000000);
}

bool ls_as_bool(const ls_node *node, bool otherwise)
{
    if (!node || node->kind != LS_NODE_CELL)
        return is_kind(node, LS_NODE_BOOL, "true or false") ? node->text[0] == 't' : otherwise;
    double number;
    ls_node plain;
    node = in_plain_digits(node, &plain);
    if (parse_number(node->text, &number) && (number == 0 || number == 1) &&
        !may_be_thousands(node))
        return number == 1;
    int32_t word = ls_find_word("false|true|no|yes|n|y|否|是", node->text, true);
    if (word < 0)
        report_kind(node, "yes or no");
    return word < 0 ? otherwise : word % 2 == 1;
}

const char *ls_as_text(const ls_node *node, const char *otherwise)
{
    if (node && node->kind == LS_NODE_CELL)
        return node->text;
    return is_kind(node, LS_NODE_STRING, "text in quotes") ? node->text : otherwise;
}

const char *ls_as_id(const ls_node *node, const char *otherwise)
{
    double number;
    if (!node || (node->kind != LS_NODE_NUMBER && node->kind != LS_NODE_CELL))
        return ls_as_text(node, otherwise);
    ls_node copy;
    node = in_plain_digits(node, &copy);
    bool plain = *node->text != '0' && node->text[strspn(node->text, DIGITS)] == '\0';
    if (plain || may_be_thousands(node) || !parse_number(node->text, &number) ||
        number != floor(number) || fabs(number) > 1e15)
        return node->text;
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", llround(number));
    return ls_document_text((ls_document *)node->document, ls_bytes_of_text(digits));
}

const char *ls_as_name(const ls_node *node, const char *otherwise)
{
    ls_node plain;
    node = in_plain_digits(node, &plain);
    bool numeric = node && (node->kind == LS_NODE_NUMBER || node->kind == LS_NODE_CELL);
    return numeric && !strpbrk(node->text, ".,") ? node->text : ls_as_id(node, otherwise);
}

int32_t ls_as_choice(const ls_node *node, const char *choices, int32_t otherwise)
{
    if (!node)
        return otherwise;
    int32_t index = ls_find_word(choices, node->text, node->kind == LS_NODE_CELL);
    if (index >= 0)
        return index;

    char *words = ls_strdup(choices), *rest = NULL;
    ls_nearest nearest = {.wanted = node->text};
    ls_buffer wanted = {0};
    for (char *word = strtok_r(words, "|", &rest); word; word = strtok_r(NULL, "|", &rest)) {
        ls_nearest_offer(&nearest, word);
        ls_print(&wanted, "%s%s", wanted.size ? ", " : "one of ", word);
    }
    if (nearest.best)
        ls_print(&wanted, "; did you mean '%s'?", nearest.best);
    report_kind(node, ls_buffer_text(&wanted));
    ls_buffer_free(&wanted);
    free(words);
    return otherwise;
}
