/* What quests and dialogues add to the JSON of the view. docs/quests.md lists the members. */
#include "builtin/sim/view.h"
#include "builtin/sim/quest/dialogue.h"
#include "builtin/sim/quest/quests.h"

/* A designer's text in English as `key`, and as `chinese_key` if the strings table has that. */
static void write_text(const ls_pack *pack, const char *key, const char *chinese_key, ls_name text,
                       ls_buffer *json)
{
    ls_name english = ls_translated(pack, text, false), chinese = ls_translated(pack, text, true);
    if (text)
        ls_json_string(json, key, ls_text(pack, english));
    if (chinese != english)
        ls_json_string(json, chinese_key, ls_text(pack, chinese));
}

static void write_log(const ls_sim *sim, const ls_entity *holder, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    ls_json_array(json, "quest_log");
    LS_EACH(sim, quest, held) {
        if (held->holder != holder->id)
            continue;
        const ls_quest_def *def = &pack->quest[ls_pack_numbered(pack, LS_PACK_quest, held->quest)];
        ls_json_object(json, NULL);
        ls_json_integer(json, "id", held->quest);
        write_text(pack, "name", "name_zh", def->name, json);
        write_text(pack, "goal", "goal_zh", def->goal, json);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
}

void ls_write_quests(const ls_sim *sim, const ls_entity *holder, ls_buffer *json)
{
    ls_json_array(json, "quests");
    LS_EACH(sim, quest, held) {
        if (held->holder == holder->id)
            ls_json_integer(json, NULL, held->quest);
    }
    ls_json_end_array(json);
    int32_t seat = ls_seat_of(sim, holder);
    if (seat < 0)
        return;
    write_log(sim, holder, json);
    ls_json_array(json, "completed");
    LS_EACH(sim, completed_quest, done) {
        if (done->holder == holder->id)
            ls_json_integer(json, NULL, done->quest);
    }
    ls_json_end_array(json);
    ls_json_integer(json, "experience", ls_experience_of(sim, seat));
    if (!ls_next_level(sim, seat))
        return;
    ls_json_integer(json, "level_at", ls_next_level(sim, seat)[-1].experience); /* row 0 has 0 */
    ls_json_integer(json, "next_level_at", ls_next_level(sim, seat)->experience);
}

void ls_write_conversation(const ls_sim *sim, int32_t seat, ls_buffer *json)
{
    const ls_pack *pack = sim->pack;
    const ls_conversation *talk = LS_ROW(sim, conversation, seat);
    if (!talk)
        return;
    ls_json_object(json, "dialogue");
    ls_json_string(json, "name", ls_text(pack, pack->dialogue[talk->dialogue].name));
    ls_json_integer(json, "line", talk->line + 1);
    ls_json_integer(json, "lines", pack->branch[talk->branch].lines.count);
    write_text(pack, "speaker", "speaker_zh", ls_speaker_of(sim, seat), json);
    write_text(pack, "text", "text_zh", ls_line_of(sim, seat)->text, json);
    ls_choices choices = ls_choices_of(sim, seat);
    ls_json_array(json, "choices");
    for (int32_t i = 0; i < choices.count; i++) {
        ls_json_object(json, NULL);
        write_text(pack, "text", "text_zh", choices.at[i]->text, json);
        ls_json_bool(json, "selected", i == choices.selected);
        ls_json_end_object(json);
    }
    ls_json_end_array(json);
    ls_json_end_object(json);
}
