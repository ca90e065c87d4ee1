/* The console's commands for quests, experience and dialogues. */
#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/quest/dialogue.h"
#include "builtin/sim/quest/quests.h"
#include "builtin/sim/view.h"

/* The console gives a quest even if it was completed. */
static void give_again(ls_sim *sim, const ls_entity *player, int32_t quest)
{
    if (ls_has_completed(sim, player, quest))
        ls_forget_quest(sim, player, quest);
    ls_give_quest(sim, player, quest);
}

/* A command's second value is its row here. The last has no word, since it is not about a quest. */
static const struct {
    const char *word;
    void (*run)(ls_sim *sim, const ls_entity *player, int32_t number);
} changes[] = {
    {"give", give_again},
    {"complete", ls_complete_quest},
    {"forget", ls_forget_quest},
    {NULL, ls_gain_experience},
};

enum { GAIN_EXPERIENCE = LS_COUNT(changes) - 1 };

bool ls_control_quest(ls_console_query *query)
{
    int32_t quest;
    if (!ls_query_player(query) || !ls_query_integer(query, 0, 1, INT32_MAX, &quest))
        return false;
    const char *word = query->argc > 1 ? query->argv[1] : changes[0].word;
    for (int32_t i = 0; changes[i].word; i++) {
        query->command = (ls_admin_command){.name = LS_NAME_quest, .values = {quest, i}};
        if (ls_text_same(word, changes[i].word))
            return ls_query_needs_rules(query, 2);
    }
    return ls_query_fail(query, "'%s' cannot be done to a quest; use give, complete or forget",
                         word);
}

bool ls_give_experience(ls_console_query *query)
{
    query->command = (ls_admin_command){.name = LS_NAME_quest, .values = {0, GAIN_EXPERIENCE}};
    return ls_query_needs_rules(query, 2) && ls_query_player(query) &&
           ls_query_integer(query, 0, 1, LS_MAX_EXPERIENCE, &query->command.values[0]);
}

void ls_quests_on_command(ls_sim *sim, const ls_admin_command *command)
{
    const ls_entity *player = ls_seated(sim, command->seat);
    uint32_t change = (uint32_t)command->values[1];
    if (sim->rules < 2 || !player)
        return;
    if (command->name == LS_NAME_quest && change < LS_COUNT(changes))
        changes[change].run(sim, player, command->values[0]);
    else if (command->name == LS_NAME_level) /* they start that level afresh */
        ls_row_drop(sim, LS_STATE_experience, command->seat);
}

static const char *in_english(const ls_pack *pack, ls_name text)
{
    return ls_text(pack, ls_translated(pack, text, false));
}

static void print_quest(ls_console_query *query, int32_t quest, bool completed)
{
    const ls_pack *pack = query->sim->pack;
    const ls_quest_def *def = &pack->quest[ls_pack_numbered(pack, LS_PACK_quest, quest)];
    ls_name goal = completed ? 0 : def->goal;
    ls_query_line(query, "%s %d%s%s%s%s", completed ? "completed" : "quest", (int)quest,
                  def->name ? " " : "", in_english(pack, def->name), goal ? ": " : "",
                  in_english(pack, goal));
}

void ls_print_quests(ls_console_query *query, const ls_entity *holder)
{
    const ls_sim *sim = query->sim;
    LS_EACH(sim, quest, held) {
        if (held->holder == holder->id)
            print_quest(query, held->quest, false);
    }
    LS_EACH(sim, completed_quest, done) {
        if (done->holder == holder->id)
            print_quest(query, done->quest, true);
    }
    if (LS_ROW(sim, experience, ls_seat_of(sim, holder)))
        ls_query_line(query, "experience %d", (int)ls_experience_of(sim, ls_seat_of(sim, holder)));
}

bool ls_show_dialogue(ls_console_query *query)
{
    const ls_sim *sim = query->sim;
    if (!ls_query_player(query))
        return false;
    if (!LS_ROW(sim, conversation, query->seat))
        return true;
    ls_name speaker = ls_speaker_of(sim, query->seat);
    ls_query_line(query, "%s%s%s", in_english(sim->pack, speaker), speaker ? ": " : "",
                  in_english(sim->pack, ls_line_of(sim, query->seat)->text));
    ls_choices choices = ls_choices_of(sim, query->seat);
    for (int32_t i = 0; i < choices.count; i++)
        ls_query_line(query, "%c%d %s", i == choices.selected ? '>' : ' ', (int)i + 1,
                      in_english(sim->pack, choices.at[i]->text));
    ls_write_conversation(sim, query->seat, &query->json);
    return true;
}
