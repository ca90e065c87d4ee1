#include "builtin/sim/state/pack.h"

#include <string.h>

#include "base/memory.h"
#include "builtin/sim/brain/leaves.h"

#define MAGIC "LSPK"

#define SPECS(name, FIELDS) static const ls_field_spec name##_specs[] = {FIELDS(LS_SPEC)};
LS_PACK_TABLES(SPECS)

#define LAYOUT(name, FIELDS) \
    {#name, name##_specs, LS_COUNT(name##_specs), sizeof(ls_##name##_def) / sizeof(int32_t)},
const ls_layout ls_pack_layouts[] = {LS_PACK_TABLES(LAYOUT)};

#define QUOTE(name) #name,
const char *const ls_known_names[] = {"", LS_NAMES(QUOTE)};

static int32_t *row_of(const ls_pack *pack, ls_pack_table table, int32_t row)
{
    return (int32_t *)pack->rows[table] + (ptrdiff_t)row * ls_pack_layouts[table].words;
}

int ls_name_order(const char *a, const char *b)
{
    size_t a_size = strlen(a), b_size = strlen(b);
    return a_size != b_size ? (a_size > b_size) - (a_size < b_size) : strcmp(a, b);
}

const char *ls_row_name(const ls_pack *pack, ls_pack_table table, int32_t row)
{
    return ls_text(pack, *row_of(pack, table, row));
}

int32_t ls_pack_named(const ls_pack *pack, ls_pack_table table, const char *name)
{
    for (int32_t row = 1; row < pack->count[table]; row++)
        if (strcmp(ls_row_name(pack, table, row), name) == 0)
            return row;
    return 0;
}

int32_t ls_pack_sorted(const ls_pack *pack, ls_pack_table table, ls_span rows, const char *name,
                       int (*compare)(const char *a, const char *b))
{
    for (int32_t low = rows.first, high = low + rows.count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        int order = compare(ls_row_name(pack, table, middle), name);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

int32_t ls_pack_numbered(const ls_pack *pack, ls_pack_table table, int32_t id)
{
    for (int32_t low = 1, high = pack->count[table]; low < high;) {
        int32_t middle = low + (high - low) / 2, found = *row_of(pack, table, middle);
        if (found == id)
            return middle;
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

/* How many of a row's words that version stores; none if it lacks the table. */
static int32_t stored_words(ls_pack_table table, uint32_t version)
{
    static const size_t first_added[LS_PACK_TABLE_COUNT] = {
        [LS_PACK_template] = offsetof(ls_template_def, experience),
        [LS_PACK_roll] = offsetof(ls_roll_def, spread),
        [LS_PACK_interactable] = offsetof(ls_interactable_def, conversation),
        [LS_PACK_action] = offsetof(ls_action_def, again),
    };
    if (version < 2 && table >= LS_PACK_quest)
        return 0;
    return version < 2 && first_added[table] ? (int32_t)(first_added[table] / sizeof(int32_t))
                                             : ls_pack_layouts[table].words;
}

static bool uses_added_fields(const ls_pack *pack, ls_pack_table table)
{
    int32_t first = stored_words(table, 1), end = ls_pack_layouts[table].words;
    for (int32_t row = 1; first < end && row < pack->count[table]; row++)
        for (int32_t word = first; word < end; word++)
            if (row_of(pack, table, row)[word])
                return true;
    return false;
}

uint32_t ls_pack_version(const ls_pack *pack)
{
    bool added = false;
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        added |= uses_added_fields(pack, table);
    LS_EACH_DEF(pack, action, action) {
        added |= action->kind >= LS_ACTION_give;
    }
    LS_EACH_DEF(pack, condition, condition) {
        added |= condition->kind >= LS_CONDITION_completed;
    }
    LS_EACH_DEF(pack, tree_node, node) {
        added |= (node->kind == LS_TREE_CONDITION || node->kind == LS_TREE_ACTION) &&
                 node->value >= LS_LEAF_VariableIs;
    }
    return LS_MAX(pack->version, added ? 2U : 1U);
}

static void write_table(const ls_pack *pack, ls_pack_table table, int32_t words, ls_buffer *out)
{
    if (words > 0)
        ls_write_varint(out, (uint32_t)(pack->count[table] - 1));
    for (int32_t row = 1; row < pack->count[table]; row++)
        for (const int32_t *word = row_of(pack, table, row), *end = word + words; word < end;
             word++)
            ls_write_varint(out, (uint32_t)*word << 1 ^ (*word < 0 ? UINT32_MAX : 0));
}

void ls_pack_write(const ls_pack *pack, ls_buffer *out)
{
    uint32_t version = ls_pack_version(pack);
    ls_write(out, MAGIC, 4);
    ls_write_varint(out, version);
    ls_write_varint(out, (uint32_t)(pack->name_count - LS_KNOWN_NAMES));
    for (ls_name name = LS_KNOWN_NAMES; name < pack->name_count; name++)
        ls_write_string(out, ls_text(pack, name));
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        write_table(pack, table, stored_words(table, version), out);
}

/* Each thing counted takes at least `bytes_each`, so a small pack cannot ask for much memory. */
static int32_t read_count(ls_reader *in, int32_t bytes_each)
{
    return (int32_t)ls_read_upto(in,
                                 (uint32_t)LS_MIN(in->left / (size_t)bytes_each, LS_MAX_PACK_ROWS));
}

static void append_string(ls_pack *pack, ls_bytes text)
{
    pack->string_at[pack->name_count++] = (uint32_t)pack->strings.size;
    ls_write(&pack->strings, text.data, text.size);
    ls_write_u8(&pack->strings, 0);
}

/* Each is the content's string of that text, or else a new one after all of those. */
static void find_added_names(ls_pack *pack)
{
#define TEXT(word, text) text,
    static const char *const texts[] = {LS_ADDED_NAMES(TEXT)};
#undef TEXT
    for (size_t i = 0; i < LS_COUNT(texts); i++) {
        ls_name name = LS_KNOWN_NAMES;
        while (name < pack->name_count && strcmp(ls_text(pack, name), texts[i]) != 0)
            name++;
        if (name == pack->name_count)
            append_string(pack, ls_bytes_of_text(texts[i]));
        pack->added_names[i] = name;
    }
}

static void read_strings(ls_pack *pack, ls_reader *in)
{
    int32_t count = LS_KNOWN_NAMES + read_count(in, 1);
    pack->string_at = ls_alloc((size_t)count + LS_ADDED_NAME_COUNT, sizeof *pack->string_at);
    for (ls_name name = 0; name < count; name++) {
        ls_bytes text =
            name < LS_KNOWN_NAMES ? ls_bytes_of_text(ls_known_names[name]) : ls_read_blob(in);
        if (text.size > LS_MAX_NAME_BYTES)
            ls_reader_fail(in);
        append_string(pack, text);
    }
    find_added_names(pack);
}

static void read_table(ls_pack *pack, ls_pack_table table, ls_reader *in)
{
    int32_t words = stored_words(table, pack->version);
    pack->count[table] = 1 + (words > 0 ? read_count(in, words) : 0);
    pack->rows[table] = ls_alloc((size_t)pack->count[table],
                                 (size_t)ls_pack_layouts[table].words * sizeof(int32_t));
    for (int32_t row = 1; row < pack->count[table]; row++)
        for (int32_t *word = row_of(pack, table, row), *end = word + words; word < end; word++) {
            uint32_t zigzag = ls_read_upto(in, UINT32_MAX);
            *word = (int32_t)(zigzag >> 1 ^ (zigzag & 1 ? UINT32_MAX : 0));
        }
}

bool ls_field_allows(const ls_field_spec *spec, const int32_t *words, const ls_pack *pack)
{
    int32_t max = spec->max;
    if (spec->check == LS_CHECK_SPAN)
        return words[0] >= 0 && words[1] >= 0 && words[1] <= pack->count[max] - words[0];
    if (spec->check == LS_CHECK_NAME)
        max = pack->name_count - 1;
    else if (spec->check == LS_CHECK_REF)
        max = pack->count[max] - 1;
    for (int32_t i = 0; i < spec->words; i++)
        if (words[i] != 0 && (words[i] < spec->min || words[i] > max))
            return false;
    return true;
}

static bool check_table(const ls_pack *pack, ls_pack_table table, ls_error *error)
{
    const ls_layout *layout = &ls_pack_layouts[table];
    const int32_t *words = row_of(pack, table, 1);
    for (int32_t row = 1; row < pack->count[table]; row++)
        for (const ls_field_spec *spec = layout->specs; spec < layout->specs + layout->field_count;
             spec++) {
            if (!ls_field_allows(spec, words, pack))
                return LS_FAIL(error, "the content pack is damaged: %s[%d].%s is out of range",
                               layout->name, (int)row, spec->name);
            words += spec->words;
        }
    return true;
}

bool ls_pack_read(ls_pack *pack, ls_bytes bytes, ls_error *error)
{
    ls_reader in = ls_reader_of(bytes);
    if (!ls_bytes_equal(ls_read_bytes(&in, 4), ls_bytes_of_text(MAGIC)))
        return LS_FAIL(error, "this is not a content pack of the built-in game");
    pack->version = ls_read_upto(&in, UINT32_MAX);
    if (pack->version > LS_PACK_VERSION)
        return LS_FAIL(error,
                       "the content pack has version %u and this release reads version %d; upgrade",
                       (unsigned)pack->version, LS_PACK_VERSION);
    read_strings(pack, &in);
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        read_table(pack, table, &in);
    if (!ls_reader_done(&in))
        return LS_FAIL(error, "the content pack is damaged or cut short");
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        if (!check_table(pack, table, error))
            return false;
    return ls_pack_version(pack) == pack->version ||
           LS_FAIL(error, "the content pack is damaged: it uses more than its version has");
}

void ls_pack_free(ls_pack *pack)
{
    for (ls_pack_table table = 0; table < LS_PACK_TABLE_COUNT; table++)
        free(pack->rows[table]);
    ls_buffer_free(&pack->strings);
    free(pack->string_at);
}
