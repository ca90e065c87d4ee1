/* The quests and levels tables, and the check that each quest can be begun and ended. */
#include <string.h>

#include "builtin/content/parts.h"
#include "builtin/content/story.h"
#include "builtin/content/world/level.h"

static void mention(ls_compiler *compiler, int32_t quest, ls_quest_use use, const ls_node *node)
{
    ls_level_index *index = compiler->levels;
    size_t count = index->mention_count;
    if (!quest)
        return;
    index->mentions =
        ls_grow(index->mentions, &index->mention_capacity, count + 1, sizeof *index->mentions);
    index->mentions[index->mention_count++] = (ls_quest_mention){quest, use, node, count};
}

int32_t ls_as_quest(ls_compiler *compiler, const ls_node *node, ls_quest_use use, bool optional)
{
    int32_t quest = ls_as_int(node, !optional, INT32_MAX, 0);
    mention(compiler, quest, use, node);
    return quest;
}

static ls_level_def read_level(const ls_node *row, ls_level_def before)
{
    ls_object from = ls_object_of(row);
    const ls_node *experience = ls_require(&from, "experience");
    ls_level_def def = {ls_as_int(ls_get(&from, "level"), 1, LS_MAX_LEVEL, 0),
                        ls_as_int(experience, 0, LS_MAX_EXPERIENCE, -1)};
    if (def.level && before.level && def.experience >= 0 && def.experience <= before.experience)
        ls_fault(experience,
                 "level %d takes %d experience, and level %d takes %d; give each level's total, "
                 "which rises",
                 (int)def.level, (int)def.experience, (int)before.level, (int)before.experience);
    return def;
}

/* The rows make one curve, so a later folder's table replaces the whole of an earlier one. */
static void compile_levels(ls_compiler *compiler)
{
    ls_pack *pack = &compiler->pack;
    int32_t folder = 0, rows = 1;
    LS_EACH_DEFINITION(compiler, level, level) {
        folder = LS_MAX(folder, level->folder);
    }
    LS_EACH_DEFINITION(compiler, level, level) {
        if (level->folder != folder)
            continue;
        pack->level[rows] = read_level(level->node, pack->level[rows - 1]);
        rows++;
    }
    pack->count[LS_PACK_level] = rows;
}

void ls_compile_quests(ls_compiler *compiler)
{
    LS_EACH_DEFINITION(compiler, quest, quest) {
        ls_quest_def *def = &compiler->pack.quest[quest->row];
        def->id = ls_id_of_definition(quest);
        def->name = ls_as_wording(compiler, ls_member(quest->node, "name"), "");
        def->goal = ls_as_wording(compiler, ls_member(quest->node, "goal"), "");
        /* The folder that others are laid over may have quests for a world that they replace. */
        if (quest->folder > 0 || compiler->folders->count == 1)
            mention(compiler, def->id, LS_NAMES_QUEST, quest->node);
    }
    compile_levels(compiler);
}

static int by_quest_and_order(const void *left, const void *right)
{
    const ls_quest_mention *a = left, *b = right;
    if (a->quest != b->quest)
        return a->quest < b->quest ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void warn_of_quest(int32_t quest, const ls_node *node, unsigned uses)
{
    if (node && !(uses & LS_GIVES_QUEST))
        ls_warn(node,
                "nothing gives quest %d; add {\"quest\": %d} to some logic, or give it by an NPC "
                "or an interactable",
                (int)quest, (int)quest);
    if (node && !(uses & LS_COMPLETES_QUEST))
        ls_warn(node, "nothing completes quest %d; add {\"complete\": %d} to some logic",
                (int)quest, (int)quest);
}

/* Under rules 1 nothing can complete a quest. */
static bool is_written_for_rules_1(const ls_compiler *compiler, const ls_node *node)
{
    const ls_words *folders = &compiler->folders_of_rules_1;
    for (size_t i = 0; node && i < folders->count; i++) {
        const char *path = node->document->path;
        size_t size = strlen(folders->at[i]);
        if (strncmp(path, folders->at[i], size) == 0 &&
            (path[size] == '/' || path[size - 1] == '/'))
            return true;
    }
    return false;
}

/* A studio's interactables may name the quests of another system, so those alone ask for none. */
void ls_check_quests(ls_compiler *compiler)
{
    LS_EACH_DEF(&compiler->pack, interactable, def) {
        mention(compiler, def->quest, LS_GIVES_QUEST, NULL);
    }
    const ls_level_index *index = compiler->levels;
    if (index->mention_count == 0)
        return;
    qsort(index->mentions, index->mention_count, sizeof *index->mentions, by_quest_and_order);
    const ls_quest_mention *end = index->mentions + index->mention_count;
    for (const ls_quest_mention *first = index->mentions, *next = first; first < end;
         first = next) {
        unsigned uses = 0;
        bool is_old = false;
        for (; next < end && next->quest == first->quest; next++) {
            uses |= next->use;
            is_old |= is_written_for_rules_1(compiler, next->node);
        }
        if (!is_old)
            warn_of_quest(first->quest, first->node, uses);
    }
}
