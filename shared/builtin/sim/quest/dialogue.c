#include "builtin/sim/quest/dialogue.h"

#include "base/memory.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/creature.h"
#include "builtin/sim/world/logic.h"

/* How far a player may walk before it ends. */
#define EARSHOT LS_FIXED(5)

static bool hold(const ls_sim *sim, int32_t seat, const ls_conversation *talk, ls_span conditions,
                 ls_random *random)
{
    const ls_entity *subject = ls_entity_of(sim, talk->subject);
    ls_blueprint_run run = {.group = talk->group,
                            .subject = talk->subject,
                            .actor = sim->entity[seat].id,
                            .placement = subject ? subject->placement : 0};
    return ls_conditions_hold(sim, conditions, &run, random);
}

const ls_line_def *ls_line_of(const ls_sim *sim, int32_t seat)
{
    const ls_conversation *talk = &sim->conversation[seat];
    ls_span lines = sim->pack->branch[talk->branch].lines;
    return &sim->pack->line[talk->line < lines.count ? lines.first + talk->line : 0];
}

ls_name ls_speaker_of(const ls_sim *sim, int32_t seat)
{
    const ls_entity *subject = ls_entity_of(sim, sim->conversation[seat].subject);
    if (ls_line_of(sim, seat)->speaker || !subject || ls_seat_of(sim, subject) >= 0)
        return ls_line_of(sim, seat)->speaker;
    const ls_interactable *thing = LS_PART(sim, interactable, subject);
    return thing ? sim->pack->interactable[thing->interactable].name
                 : ls_template_of(sim, subject)->title;
}

static bool is_at_last_line(const ls_pack *pack, const ls_conversation *talk)
{
    return talk->line + 1 >= LS_MIN(pack->branch[talk->branch].lines.count, LS_MAX_LINES);
}

ls_choices ls_choices_of(const ls_sim *sim, int32_t seat)
{
    const ls_conversation *talk = &sim->conversation[seat];
    ls_choices choices = {.selected = -1};
    if (!is_at_last_line(sim->pack, talk))
        return choices;
    ls_random unused = sim->status->random; /* the compiler allows a choice no `chance` */
    LS_EACH_IN(sim->pack, choice, sim->pack->branch[talk->branch].choices, choice) {
        if (choices.count < LS_MAX_CHOICES && hold(sim, seat, talk, choice->conditions, &unused))
            choices.at[choices.count++] = choice;
    }
    choices.selected = LS_MIN(talk->selected, choices.count - 1);
    return choices;
}

static void speak(ls_sim *sim, int32_t seat)
{
    const ls_entity *subject = ls_entity_of(sim, sim->conversation[seat].subject);
    ls_show(sim, (ls_cue_note){LS_ADDED_NAME(sim, line), ls_line_of(sim, seat)->text,
                               .subject = subject ? subject->guid : 0, .player = seat + 1});
}

bool ls_dialogue_begin(ls_sim *sim, int32_t seat, int32_t dialogue, const ls_entity *subject,
                       int32_t group)
{
    ls_conversation talk = {.dialogue = dialogue,
                            .subject = ls_id_of(subject),
                            .group = group,
                            .at = sim->entity[seat].at};
    LS_EACH_IN(sim->pack, branch, sim->pack->dialogue[dialogue].branches, branch) {
        if (!hold(sim, seat, &talk, branch->conditions, &sim->status->random))
            continue;
        if (!LS_PUT(sim, conversation, seat))
            return false;
        talk.branch = (int32_t)(branch - sim->pack->branch);
        sim->conversation[seat] = talk;
        speak(sim, seat);
        return true;
    }
    return false;
}

static void answer(ls_sim *sim, int32_t seat, const ls_choice_def *choice)
{
    ls_conversation talk = sim->conversation[seat];
    const ls_entity *player = &sim->entity[seat], *subject = ls_entity_of(sim, talk.subject);
    ls_row_drop(sim, LS_STATE_conversation, seat);
    if (choice->event)
        ls_post(sim, (ls_sim_event){.name = choice->event,
                                    .source = player->id,
                                    .target = ls_id_of(subject),
                                    .at = player->at,
                                    .group = talk.group});
    ls_dialogue_begin(sim, seat, choice->next, subject, talk.group);
}

void ls_converse(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed)
{
    if (!(pressed & (LS_INPUT_INTERACT | LS_INPUT_NEXT | LS_INPUT_PREVIOUS)))
        return;
    ls_conversation *talk = &sim->conversation[seat];
    ls_choices choices = ls_choices_of(sim, seat);
    int32_t rows = !!(pressed & LS_INPUT_NEXT) - !!(pressed & LS_INPUT_PREVIOUS);
    int32_t number = (int32_t)((word & LS_INPUT_ROWS) / LS_INPUT_ROW);
    talk->selected = choices.count ? LS_CLAMP(choices.selected + rows, 0, choices.count - 1) : 0;
    if (!(pressed & LS_INPUT_INTERACT))
        return;
    if (!is_at_last_line(sim->pack, talk)) {
        talk->line++;
        speak(sim, seat);
    } else if (choices.count == 0) {
        LS_DROP(sim, conversation, talk);
    } else if (number <= choices.count) {
        answer(sim, seat, choices.at[number ? number - 1 : talk->selected]);
    }
}

void ls_conversations_advance(ls_sim *sim)
{
    LS_EACH(sim, conversation, talk) {
        const ls_entity *player = ls_seated(sim, LS_SLOT_OF(sim, conversation, talk));
        const ls_creature *creature = ls_living(sim, player);
        if (!creature || creature->hit_at == ls_now(sim) ||
            !ls_within(talk->at, player->at, EARSHOT))
            LS_DROP(sim, conversation, talk);
    }
}
