/* The decision layer of a player: buttons to orders. */
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/action.h"
#include "builtin/sim/creature/systems.h"

/* A press that comes this early still counts, so that a chain needs no perfect timing. */
enum { QUEUE_FRAMES = 8 };

uint32_t ls_take_presses(ls_player_state *player, uint32_t word, bool filled)
{
    uint32_t pressed = word & ~player->held & LS_INPUT_PRESSES;
    /* A filled word lets go of nothing, so a button held through it is not pressed anew. */
    player->held = filled ? player->held | word : word;
    return pressed;
}

/* Of several at once, the roll wins, then the lowest skill, then the attack. */
static int32_t slot_pressed(uint32_t pressed)
{
    if (pressed & LS_INPUT_ROLL)
        return LS_SLOT_ROLL;
    if (pressed & LS_INPUT_SKILLS)
        return LS_SLOT_SKILL + __builtin_ctz((pressed & LS_INPUT_SKILLS) / LS_INPUT_SKILL);
    return pressed & LS_INPUT_ATTACK ? LS_SLOT_ATTACK : -1;
}

static void control(const ls_actor *actor, ls_player_state *player, uint32_t word, uint32_t pressed)
{
    ls_creature *creature = actor->creature;
    bool walks = word & LS_INPUT_WALK;
    creature->pace = walks ? 100 : 0;
    creature->guard = (word & LS_INPUT_GUARD) != 0;
    if (walks)
        creature->heading = (int32_t)(word & LS_INPUT_DIRECTION) * (LS_FULL_TURN / 16);

    int32_t slot = slot_pressed(pressed);
    if (slot >= 0) {
        player->queued = slot + 1;
        player->queued_until = actor->now + QUEUE_FRAMES;
    }
    bool started = player->queued && ls_actor_start(actor, player->queued - 1);
    if (started || actor->now >= player->queued_until)
        player->queued = player->queued_until = 0;
    if (walks && (started || creature->action == LS_GUARDING))
        actor->entity->facing = creature->heading;
    if (pressed & LS_INPUT_JUMP)
        ls_actor_jump(actor);
}

void ls_control(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed)
{
    ls_actor actor = ls_actor_of(sim, &sim->entity[seat]);
    control(&actor, &sim->player_state[seat], word, pressed);
}

void ls_predict_player(const ls_sim *sim, int32_t seat, const uint32_t *words, uint32_t count,
                       ls_entity *entity, ls_creature *creature)
{
    ls_player_state player = sim->player_state[seat];
    *entity = sim->entity[seat];
    *creature = sim->creature[seat];
    ls_actor actor = {sim, NULL, entity, creature, ls_template_of(sim, entity), ls_now(sim)};
    for (uint32_t i = 0; i < count && actor.now < LS_LAST_FRAME && !sim->status->outcome; i++) {
        actor.now++;
        control(&actor, &player, words[i], ls_take_presses(&player, words[i], false));
        ls_actor_play(&actor);
        ls_actor_settle(&actor);
    }
}
