/* The designers' tables: items, drops, animations, strings, interactables, quests and levels. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "document/encoding.h"

#define DEFAULT_NAME "可交互的物品"
#define DEFAULT_HINT "You do not have the items that this needs."

enum {
    NAME_CHARACTERS = 20,
    MOST_SECONDS = 3000000,
    MOST_MS = 3600000,
    UNKNOWN_ANIMATION_MS = 1000,
    MOST_ROLLS = 1000
};

static const ls_column item_columns[] = {
    {"id", "物品ID|道具ID"}, {"name", "名字|名称|物品名字"}, {"note", "备注"}};
static const ls_column drop_columns[] = {
    {"id", "掉落ID"},   {"item", "物品ID"},     {"count", "数量"}, {"max_count", "最大数量"},
    {"chance", "概率"}, {"experience", "经验"}, {"note", "备注"}};
static const ls_column quest_columns[] = {
    {"id", "任务ID"}, {"name", "名字|名称|任务名字"}, {"goal", "目标|任务目标"}, {"note", "备注"}};
static const ls_column level_columns[] = {
    {"level", "等级"}, {"experience", "经验"}, {"note", "备注"}};
static const ls_column animation_columns[] = {
    {"name", "动作|名字"}, {"ms", "毫秒"}, {"note", "备注"}};
static const ls_column string_columns[] = {
    {"key", NULL}, {"en", "英文"}, {"zh", "中文"}, {"note", "备注"}};
static const ls_column interactable_columns[] = {
    {"id", "交互物ID"},
    {"note", "备注"},
    {"name", "交互物名字"},
    {"model", "模型"},
    {"idle_animation", "初始待动作|初始待机动作"},
    {"hint_effect", "提示特效"},
    {"level", "等级"},
    {"in_combat", "战斗状态可否交互"},
    {"item", "交互所需物品ID"},
    {"item_count", "交互所需物品数量"},
    {"item_hint", "交互所需物品不足提示"},
    {"angle", "交互角度"},
    {"radius", "交互半径"},
    {"visible_range", "交互物多远可见"},
    {"icon", "交互物图标"},
    {"approach_cm", "交互动作的起始距离"},
    {"player_animation", "交互时的玩家动作"},
    {"animation", "交互时的交互物动作"},
    {"animation_delay_ms", "交互时交互物动作延迟播放秒数"},
    {"used_animation", "交互后的待机动作"},
    {"used_effect", "交互后的特效"},
    {"reward", "交互后发放普通奖励"},
    {"scene_drop", "交互后发放掉落奖励"},
    {"vanishes", "交互后是否消失"},
    {"vanish_effect", "交互后的消失特效"},
    {"vanish_seconds", "交互后的消失时间"},
    {"dialogue", "交互后发放普通对话"},
    {"avg", "交互后发放AVG"},
    {"cg", "交互后发放sequence"},
    {"quest", "交互后发放任务"},
    {"monster", "交互后召唤怪物的ID"},
    {"monster_radius", "交互后召唤怪物的刷新半径"},
    {"monster_seconds", "交互后召唤怪物的生存时间"},
    {"monster_count", "交互后召唤怪物的数量"},
    {"npc", "交互后召唤NPC的ID"},
    {"npc_radius", "交互后召唤NPC的刷新半径"},
    {"npc_seconds", "交互后召唤NPC的生存时间"},
    {"npc_count", "交互后召唤NPC的数量"},
    {"summon", "交互后召唤交互物的ID"},
    {"summon_radius", "交互后召唤交互物的刷新半径"},
    {"summon_seconds", "交互后召唤交互物的生存时间"},
    {"summon_count", "交互后召唤交互物的数量"},
};

const ls_table_kind ls_table_kinds[] = {
    {"items", LS_PACK_item, item_columns, LS_COUNT(item_columns)},
    {"drops", LS_PACK_drop, drop_columns, LS_COUNT(drop_columns)},
    {"animations", LS_PACK_animation, animation_columns, LS_COUNT(animation_columns)},
    {"strings", LS_PACK_phrase, string_columns, LS_COUNT(string_columns)},
    {"interactables", LS_PACK_interactable, interactable_columns, LS_COUNT(interactable_columns)},
    {"quests", LS_PACK_quest, quest_columns, LS_COUNT(quest_columns)},
    {"levels", LS_PACK_level, level_columns, LS_COUNT(level_columns)},
    {0},
};

const ls_table_kind *ls_table_kind_named(const char *stem)
{
    for (const ls_table_kind *kind = ls_table_kinds; kind->stem; kind++)
        if (ls_text_same(stem, kind->stem))
            return kind;
    return NULL;
}

/* What a row is defined as. A row with a bad id gets a name of its own, so that the rest of it is
 * still checked. */
static const char *name_of_row(ls_compiler *compiler, const ls_table_kind *kind, const ls_node *row)
{
    const ls_node *cell = ls_member(row, kind->columns[0].key);
    if (strcmp(cell->key, "id") != 0 && kind->table != LS_PACK_level)
        return ls_as_name(cell, "");
    char name[48];
    int32_t id = ls_as_int(cell, 1, INT32_MAX, 0);
    if (id)
        snprintf(name, sizeof name, "%d", (int)id);
    else
        snprintf(name, sizeof name, "? %zu", compiler->definitions[kind->table].count);
    return ls_document_text(compiler->documents[0], ls_bytes_of_text(name));
}

typedef struct named_row {
    const char *name;
    const ls_node *row;
} named_row;

static int by_name_and_place(const void *left, const void *right)
{
    const named_row *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* A drop is all the rows that share its id, wherever they are in the file. */
static void define_drops(ls_compiler *compiler, const ls_table_kind *kind, const ls_node *table)
{
    named_row *sorted = ls_alloc(table->count, sizeof *sorted);
    for (uint32_t i = 0; i < table->count; i++)
        sorted[i] = (named_row){name_of_row(compiler, kind, &table->items[i]), &table->items[i]};
    qsort(sorted, table->count, sizeof *sorted, by_name_and_place);
    ls_node *rows = ls_document_alloc(compiler->documents[0], table->count, sizeof *rows),
            *drop = NULL;
    for (uint32_t i = 0; i < table->count; i++) {
        rows[i] = *sorted[i].row;
        if (!drop || strcmp(sorted[i].name, sorted[i - 1].name) != 0) {
            drop = ls_document_alloc(compiler->documents[0], 1, sizeof *drop);
            *drop = (ls_node){table->document, "this drop",          "",
                              &rows[i],        .line = rows[i].line, .kind = LS_NODE_ARRAY};
            ls_define(compiler, LS_PACK_drop, sorted[i].name, drop);
        }
        drop->count++;
    }
    free(sorted);
}

static void define_rows(ls_compiler *compiler, const char *path, const char *encoding,
                        const ls_table_kind *kind)
{
    const ls_node *table = ls_keep(compiler, ls_table_read(path, encoding, kind->columns,
                                                           kind->column_count, compiler->faults));
    if (table && kind->table == LS_PACK_drop) {
        define_drops(compiler, kind, table);
        return;
    }
    LS_EACH_ITEM(row, table) {
        ls_define(compiler, kind->table, name_of_row(compiler, kind, row), row);
    }
}

static const char *as_encoding(const ls_node *node)
{
    const char *encoding = ls_as_text(node, NULL);
    if (!encoding || ls_encoding_is_known(encoding))
        return encoding;
    ls_fault(node, "unknown encoding '%.80s'; use one that `iconv -l` lists, such as windows-1252",
             encoding);
    return NULL;
}

static void read_settings(ls_compiler *compiler, const char *path, const char *stem, void *encoding)
{
    if (!ls_has_extension(path, ".json") || !ls_file_is_called(compiler, path, stem, "settings"))
        return;
    ls_object from = ls_object_of(ls_keep(compiler, ls_document_read(path, compiler->faults)));
    *(const char **)encoding = as_encoding(ls_get(&from, "encoding"));
    uint32_t rules = (uint32_t)ls_as_int(ls_get(&from, "rules"), 1, LS_PACK_VERSION, 0);
    if (rules == 1)
        ls_words_add(&compiler->folders_of_rules_1, compiler->folders->at[compiler->folder]);
    compiler->pack.version = LS_MAX(compiler->pack.version, rules);
    const ls_node *ids = ls_get(&from, "interactable_ids");
    if (ls_as_array(ids, UINT32_MAX) == 2) {
        int32_t *range = compiler->interactable_ids;
        range[0] = ls_as_int(&ids->items[0], 1, INT32_MAX, range[0]);
        range[1] = ls_as_int(&ids->items[1], range[0], INT32_MAX, INT32_MAX);
    } else if (ids) {
        ls_fault(ids, "interactable_ids is not a range; use [lowest, highest]");
    }
    ls_object_done(&from);
}

static void define_file(ls_compiler *compiler, const char *path, const char *stem, void *encoding)
{
    for (const ls_table_kind *kind = ls_table_kinds; kind->stem; kind++)
        if (ls_is_table_file(path) && ls_file_is_called(compiler, path, stem, kind->stem))
            define_rows(compiler, path, *(const char **)encoding, kind);
}

void ls_define_tables(ls_compiler *compiler)
{
    const char *encoding = NULL; /* holds for this folder alone */
    ls_each_file(compiler, "", read_settings, &encoding);
    ls_each_file(compiler, "", define_file, &encoding);
}

int32_t ls_id_of_definition(const ls_definition *definition)
{
    int64_t id = 0;
    return ls_parse_integer(definition->name, 1, INT32_MAX, &id) ? (int32_t)id : 0;
}

/* Splits "2-5" or "2~5" into its ends. False if the cell is no range. */
static bool split_range(const ls_node *cell, ls_document *memory, ls_node ends[2])
{
    size_t digits = cell ? strspn(cell->text, "0123456789 ") : 0;
    if (digits == 0 || (cell->text[digits] != '-' && cell->text[digits] != '~'))
        return false;
    ends[0] = ends[1] = *cell;
    ends[0].text =
        ls_document_text(memory, ls_trimmed((ls_bytes){(const uint8_t *)cell->text, digits}));
    ends[1].text = ls_document_text(memory, ls_trimmed(ls_bytes_of_text(cell->text + digits + 1)));
    return true;
}

static void read_count(ls_compiler *compiler, ls_object *from, ls_roll_def *roll)
{
    const ls_node *least = ls_get(from, "count"), *most = ls_get(from, "max_count");
    ls_node ends[2];
    if (split_range(least, compiler->documents[0], ends)) {
        if (most)
            ls_fault(most, "count is a range already; drop max_count");
        least = &ends[0];
        most = &ends[1];
    }
    roll->count = ls_as_int(least, 0, LS_MAX_STACK, 1);
    roll->spread = ls_as_int(most, roll->count, LS_MAX_STACK, roll->count) - roll->count;
}

static void compile_drop(ls_compiler *compiler, const ls_definition *definition)
{
    int32_t first = compiler->pack.count[LS_PACK_roll];
    for (uint32_t i = 0, count = ls_as_array(definition->node, MOST_ROLLS); i < count; i++) {
        ls_object from = ls_object_of(&definition->node->items[i]);
        const ls_node *experience = ls_get(&from, "experience");
        ls_roll_def roll = {.experience = ls_as_int(experience, 0, LS_MAX_EXPERIENCE, 0)};
        roll.item =
            ls_as_ref(compiler, (experience ? ls_get : ls_require)(&from, "item"), LS_PACK_item);
        read_count(compiler, &from, &roll);
        roll.chance = ls_as_percent(ls_get(&from, "chance"), LS_FIXED(100));
        LS_APPEND(compiler, roll, &roll);
    }
    compiler->pack.drop[definition->row] = (ls_drop_def){
        ls_id_of_definition(definition), ls_span_since(compiler, LS_PACK_roll, first)};
}

ls_name ls_as_wording(ls_compiler *compiler, const ls_node *cell, const char *otherwise)
{
    if (cell && strlen(cell->text) > LS_MAX_NAME_BYTES)
        return ls_as_interned(compiler, cell, otherwise);
    return ls_intern(compiler, ls_as_text(cell, otherwise));
}

/* Designers fill a table's unused cells with 0, or with the default. */
static bool says_nothing(const ls_node *member)
{
    static const char defaults[] =
        "item_count=1|vanish_seconds=1|pierces=false|monster_radius=4|monster_seconds=1800|"
        "monster_count=1|npc_radius=4|npc_seconds=1800|npc_count=1|summon_radius=4|"
        "summon_seconds=1800|summon_count=1|speed=15|arc=120|width=1|reach_up=2.5";
    char setting[64];
    snprintf(setting, sizeof setting, "%s=%s", member->key,
             member->kind == LS_NODE_CELL ? ls_as_id(member, "") : member->text);
    return !member->text[strspn(member->text, "0.")] || ls_find_word(defaults, setting, false) >= 0;
}

void ls_warn_of_idle_keys(const ls_node *object, const char *keys, const char *why)
{
    for (uint32_t i = 0; object && object->kind == LS_NODE_OBJECT && i < object->count; i++) {
        const ls_node *member = &object->items[i];
        if (ls_find_word(keys, member->key, false) >= 0 && !says_nothing(member))
            ls_warn(member, "%s has no effect %s; change that, or drop it", member->key, why);
    }
}

/* A look or an animation: a name or a number, with 0 for none. */
static ls_name as_look(ls_compiler *compiler, const ls_node *cell, const char *otherwise)
{
    return ls_as_interned(compiler, strcmp(ls_as_name(cell, "0"), "0") == 0 ? NULL : cell,
                          otherwise);
}

static ls_name read_name(ls_compiler *compiler, const ls_node *cell)
{
    size_t characters = 0;
    for (const uint8_t *at = (const uint8_t *)(cell ? cell->text : ""); *at; at++) {
        /* U+0300 to U+036F, in which macOS writes a letter's accent apart from it. */
        bool is_accent = at[0] == 0xcc || (at[0] == 0xcd && at[1] < 0xb0);
        characters += (*at & 0xc0) != 0x80 && !is_accent;
    }
    if (characters <= NAME_CHARACTERS)
        return ls_as_wording(compiler, cell, DEFAULT_NAME);
    ls_fault(cell, "name has %zu characters; use at most %d", characters, NAME_CHARACTERS);
    return 0;
}

static int32_t frames_of_ms(int32_t ms)
{
    return (ms * LS_HZ + 999) / 1000;
}

static int32_t length_ms(ls_compiler *compiler, const ls_node *cell, ls_name animation)
{
    if (!animation)
        return 0;
    const ls_definition *known =
        ls_defined(compiler, LS_PACK_animation, ls_text(&compiler->pack, animation));
    if (known)
        return compiler->pack.animation[known->row].ms;
    ls_warn(cell,
            "%s: unknown animation '%.80s' is taken to last 1 s; add it to the animations table",
            cell->key, cell->text);
    return UNKNOWN_ANIMATION_MS;
}

static void read_animations(ls_compiler *compiler, ls_object *from, ls_interactable_def *def)
{
    const ls_node *players = ls_get(from, "player_animation"), *own = ls_get(from, "animation");
    def->player_animation = as_look(compiler, players, "");
    def->animation = as_look(compiler, own, "");
    int32_t delay_ms = ls_as_int(ls_get(from, "animation_delay_ms"), 0, MOST_MS, 0);
    int32_t players_ms = length_ms(compiler, players, def->player_animation);
    int32_t own_ms = delay_ms + length_ms(compiler, own, def->animation);
    def->animation_delay = frames_of_ms(delay_ms);
    def->use_frames = frames_of_ms(LS_MAX(players_ms, own_ms));
    def->used_animation = as_look(compiler, ls_get(from, "used_animation"), "");
    def->used_effect = as_look(compiler, ls_get(from, "used_effect"), "");
}

static ls_angle read_angle(const ls_node *cell)
{
    double degrees = ls_as_number(cell, -1e9, 1e9, 180);
    int64_t angle = (int64_t)(degrees * LS_ONE + (degrees < 0 ? -0.5 : 0.5)) % LS_FULL_TURN;
    return (ls_angle)(angle <= 0 ? angle + LS_FULL_TURN : angle);
}

static void read_limits(ls_compiler *compiler, ls_object *from, ls_interactable_def *def)
{
    def->level = ls_as_int(ls_get(from, "level"), 0, LS_MAX_LEVEL, 0);
    def->in_combat = ls_as_bool(ls_get(from, "in_combat"), false);
    def->item = ls_as_ref(compiler, ls_get(from, "item"), LS_PACK_item);
    def->item_count = ls_as_int(ls_get(from, "item_count"), 0, LS_MAX_STACK, 1);
    def->item_hint = ls_as_wording(compiler, ls_get(from, "item_hint"), DEFAULT_HINT);
    def->angle = read_angle(ls_get(from, "angle"));
    size_t errors = compiler->faults->errors;
    def->radius = ls_as_fixed(ls_get(from, "radius"), 0, 1000, LS_FIXED(2));
    bool radius_is_known = compiler->faults->errors == errors;
    def->visible_range = ls_as_fixed(ls_get(from, "visible_range"), 0, 10000, LS_FIXED(30));
    def->icon = as_look(compiler, ls_get(from, "icon"), "interact");
    const ls_node *approach = ls_get(from, "approach_cm");
    def->approach = (ls_fixed)(ls_as_number(approach, 0, 100000, 0) / 100 * LS_ONE + 0.5);
    if (def->approach > def->radius && radius_is_known)
        ls_fault(approach,
                 "interactable %d: approach_cm is %s, beyond its radius of %s m; use %d or less",
                 (int)def->id, approach->text, ls_decimal_of_fixed(def->radius).text,
                 (int)ls_scale(def->radius + 1, 100, LS_ONE));
}

static ls_span read_summons(ls_compiler *compiler, ls_object *from)
{
    static const char *const keys[LS_SUMMON_KINDS][4] = {
        {"monster", "monster_radius", "monster_seconds", "monster_count"},
        {"npc", "npc_radius", "npc_seconds", "npc_count"},
        {"summon", "summon_radius", "summon_seconds", "summon_count"},
    };
    int32_t first = compiler->pack.count[LS_PACK_summon];
    for (int kind = 0; kind < LS_SUMMON_KINDS; kind++) {
        ls_summon_def def = {0};
        if (kind == LS_SUMMON_INTERACTABLE)
            def.interactable =
                ls_as_ref(compiler, ls_get(from, keys[kind][0]), LS_PACK_interactable);
        else
            def.template = ls_as_template(compiler, ls_get(from, keys[kind][0]));
        def.radius = ls_as_fixed(ls_get(from, keys[kind][1]), 0, 1000, LS_FIXED(4));
        def.life = ls_as_frames(ls_get(from, keys[kind][2]), LS_HZ, MOST_SECONDS, LS_SECONDS(1800));
        def.count = ls_as_int(ls_get(from, keys[kind][3]), 0, LS_MAX_SUMMONS, 1);
        if (def.template || def.interactable)
            LS_APPEND(compiler, summon, &def);
    }
    return ls_span_since(compiler, LS_PACK_summon, first);
}

static void read_outcome(ls_compiler *compiler, ls_object *from, ls_interactable_def *def)
{
    def->reward = ls_as_ref(compiler, ls_get(from, "reward"), LS_PACK_drop);
    def->scene_drop = ls_as_ref(compiler, ls_get(from, "scene_drop"), LS_PACK_drop);
    def->vanishes = ls_as_bool(ls_get(from, "vanishes"), true);
    const ls_node *effect = ls_get(from, "vanish_effect"),
                  *seconds = ls_get(from, "vanish_seconds");
    if (def->vanishes) {
        def->vanish_effect = as_look(compiler, effect, "");
        def->vanish_frames = ls_as_frames(seconds, LS_HZ, MOST_SECONDS, LS_HZ);
    }
    def->dialogue = ls_as_dialogue(compiler, ls_get(from, "dialogue"), &def->conversation);
    def->avg = ls_as_int(ls_get(from, "avg"), 0, INT32_MAX, 0);
    def->cg = ls_as_int(ls_get(from, "cg"), 0, INT32_MAX, 0);
    def->quest = ls_as_int(ls_get(from, "quest"), 0, INT32_MAX, 0);
    def->summons = read_summons(compiler, from);
}

static ls_interactable_def read_interactable(ls_compiler *compiler, ls_object *from, int32_t id)
{
    ls_interactable_def def = {.id = id, .name = read_name(compiler, ls_get(from, "name"))};
    def.model = as_look(compiler, ls_get(from, "model"), "");
    def.idle_animation = as_look(compiler, ls_get(from, "idle_animation"), "");
    def.hint_effect = as_look(compiler, ls_get(from, "hint_effect"), "");
    read_limits(compiler, from, &def);
    read_animations(compiler, from, &def);
    read_outcome(compiler, from, &def);
    return def;
}

/* `written` is what the designer wrote here: the row, or the overrides of it. */
static void check_effect(const ls_node *written, const ls_node *whole,
                         const ls_interactable_def *def)
{
    static const char *const summons[][3] = {
        {"monster", "monster_radius|monster_seconds|monster_count", "without a monster"},
        {"npc", "npc_radius|npc_seconds|npc_count", "without an npc"},
        {"summon", "summon_radius|summon_seconds|summon_count", "without a summon"},
    };
    if (!def->vanishes)
        ls_warn_of_idle_keys(written, "vanish_effect|vanish_seconds", "on what does not vanish");
    if (!def->item)
        ls_warn_of_idle_keys(written, "item_count|item_hint", "without an item");
    for (size_t i = 0; i < LS_COUNT(summons); i++)
        if (strcmp(ls_as_name(ls_member(whole, summons[i][0]), "0"), "0") == 0)
            ls_warn_of_idle_keys(written, summons[i][1], summons[i][2]);
}

static void compile_interactable(ls_compiler *compiler, const ls_definition *definition)
{
    ls_object from = ls_object_of(definition->node);
    const int32_t *range = compiler->interactable_ids, id = ls_id_of_definition(definition);
    if (id && (id < range[0] || id > range[1]))
        ls_fault(ls_get(&from, "id"), "id is %d, outside the interactables' range; use %d to %d",
                 (int)id, (int)range[0], (int)range[1]);
    compiler->pack.interactable[definition->row] = read_interactable(compiler, &from, id);
    check_effect(from.node, from.node, &compiler->pack.interactable[definition->row]);
}

int32_t ls_override_interactable(ls_compiler *compiler, int32_t row, const ls_node *overrides)
{
    if (!row)
        return 0;
    if (ls_member(overrides, "id"))
        ls_fault(ls_member(overrides, "id"), "id cannot be overridden; place another interactable");
    const ls_definition *definition = &compiler->definitions[LS_PACK_interactable].at[row - 1];
    ls_object from = ls_object_of(ls_merge(definition->node, overrides));
    ls_get(&from, "id");
    ls_interactable_def def = read_interactable(compiler, &from, ls_id_of_definition(definition));
    ls_object_done(&from);
    check_effect(overrides, from.node, &def);
    return LS_APPEND(compiler, interactable, &def);
}

void ls_compile_tables(ls_compiler *compiler)
{
    ls_pack *pack = &compiler->pack;
    LS_EACH_DEFINITION(compiler, item, item) {
        pack->item[item->row].id = ls_id_of_definition(item);
        pack->item[item->row].name =
            ls_as_wording(compiler, ls_member(item->node, "name"), item->name);
    }
    LS_EACH_DEFINITION(compiler, drop, drop) {
        compile_drop(compiler, drop);
    }
    LS_EACH_DEFINITION(compiler, animation, animation) {
        ls_object from = ls_object_of(animation->node);
        pack->animation[animation->row].name = ls_as_interned(compiler, ls_get(&from, "name"), "");
        pack->animation[animation->row].ms = ls_as_int(ls_require(&from, "ms"), 0, MOST_MS, 0);
    }
    LS_EACH_DEFINITION(compiler, phrase, phrase) {
        pack->phrase[phrase->row].name =
            ls_as_interned(compiler, ls_member(phrase->node, "key"), "");
        pack->phrase[phrase->row].en = ls_as_wording(compiler, ls_member(phrase->node, "en"), "");
        pack->phrase[phrase->row].zh = ls_as_wording(compiler, ls_member(phrase->node, "zh"), "");
    }
    LS_EACH_DEFINITION(compiler, interactable, interactable) {
        compile_interactable(compiler, interactable);
    }
    ls_compile_quests(compiler);
}
