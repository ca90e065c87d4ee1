/* A squad's tasks, and who gets them. A brain's `task` is the most urgent that it holds. */
#include "builtin/sim/brain/agent.h"

#define SUITED LS_FIXED(50)
#define NEARNESS LS_FIXED(20)
#define PER_TASK_HELD LS_FIXED(10)
#define LEAST_SCORE (-LS_ONE)
#define SAME_PLACE LS_FIXED(2)

ls_vec ls_task_place(const ls_sim *sim, const ls_task *task)
{
    const ls_entity *subject = ls_entity_of(sim, task->subject);
    return subject ? subject->at : task->at;
}

ls_task *ls_task_of(const ls_agent *agent)
{
    ls_task *task = LS_ROW(agent->sim, task, agent->state->task - 1);
    return task && task->holder == agent->entity->id ? task : NULL;
}

/* Of two as urgent, the one in the lower slot comes first. */
static bool comes_before(const ls_task *task, const ls_task *other)
{
    return !other || task->priority > other->priority ||
           (task->priority == other->priority && task < other);
}

static void hand_to(ls_task *task, const ls_agent *holder)
{
    if (comes_before(task, ls_task_of(holder)))
        holder->state->task = LS_SLOT_OF(holder->sim, task, task) + 1;
    task->holder = holder->entity->id;
}

static int64_t score_of(const ls_agent *member, const ls_task *task, int32_t held)
{
    ls_fixed distance = ls_distance(member->entity->at, ls_task_place(member->sim, task));
    return (member->brain->suits >> task->kind & 1 ? SUITED : 0) + LS_MAX(0, NEARNESS - distance) -
           (int64_t)held * PER_TASK_HELD;
}

/* `held` counts tasks by their holder's slot. No one guards themself. */
static void assign(ls_sim *sim, ls_task *task, int32_t *held)
{
    ls_agent best = {0};
    int64_t best_score = LEAST_SCORE;
    LS_EACH(sim, brain_state, state) {
        ls_agent member = ls_agent_of(sim, state);
        if (member.brain->squad != task->squad || !ls_living(sim, member.entity) ||
            (task->kind == LS_TASK_GUARD && task->subject == member.entity->id))
            continue;
        int64_t score = score_of(&member, task, held[LS_SLOT_OF(sim, brain_state, state)]);
        if (score > best_score) {
            best = member;
            best_score = score;
        }
    }
    if (!best.state)
        return;
    hand_to(task, &best);
    held[LS_SLOT_OF(sim, brain_state, best.state)]++;
}

static bool is_over(const ls_sim *sim, const ls_task *task)
{
    return (task->deadline && ls_now(sim) > task->deadline) || !LS_ROW(sim, squad, task->squad) ||
           (task->subject && !ls_living_entity(sim, task->subject));
}

void ls_tasks_update(ls_sim *sim)
{
    if (LS_LIVE_ROWS(sim, task) == 0)
        return;
    int32_t *held = sim->brain_scratch->next, waiting_count = 0;
    ls_task *waiting[LS_MAX_TASKS];
    LS_EACH(sim, brain_state, state) {
        held[LS_SLOT_OF(sim, brain_state, state)] = state->task = 0;
    }
    LS_EACH(sim, task, task) {
        const ls_entity *holder = ls_living_entity(sim, task->holder);
        const ls_brain_state *state = holder ? LS_PART(sim, brain_state, holder) : NULL;
        if (is_over(sim, task)) {
            LS_DROP(sim, task, task);
        } else if (state) {
            ls_agent agent = ls_agent_of(sim, state);
            hand_to(task, &agent);
            held[LS_SLOT_OF(sim, brain_state, state)]++;
        } else {
            task->holder = 0;
            int32_t at = waiting_count++;
            for (; at > 0 && comes_before(task, waiting[at - 1]); at--)
                waiting[at] = waiting[at - 1];
            waiting[at] = task;
        }
    }
    for (int32_t i = 0; i < waiting_count; i++)
        assign(sim, waiting[i], held);
}

bool ls_leaf_has_task(const ls_agent *agent, const ls_operand_def *args)
{
    const ls_task *task = ls_task_of(agent);
    return task &&
           (!args[0].source || task->kind == ls_arg_whole(agent, &args[0], 0, LS_TASK_INVESTIGATE));
}

static ls_task *task_like(ls_sim *sim, const ls_task *wanted)
{
    LS_EACH(sim, task, task) {
        if (task->squad == wanted->squad && task->kind == wanted->kind &&
            task->subject == wanted->subject &&
            (task->subject || ls_within(task->at, wanted->at, SAME_PLACE)))
            return task;
    }
    return LS_ADD(sim, task);
}

/* Posting one again renews it, and leaves it with its holder. */
ls_tick ls_leaf_post_task(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)memory;
    ls_value about;
    if (!agent->brain->squad || !ls_arg(agent, &args[1], &about))
        return LS_TICK_FAILURE;
    ls_task posted = {
        .squad = agent->brain->squad,
        .kind = ls_arg_whole(agent, &args[0], 0, LS_TASK_INVESTIGATE),
        .priority = ls_arg_whole(agent, &args[2], -INT16_MAX, INT16_MAX),
        .deadline = args[3].source ? ls_now(agent->sim) + ls_arg_frames(agent, &args[3]) : 0,
        .subject = about.entity,
        .at = about.point,
    };
    ls_task *task = task_like(agent->sim, &posted);
    if (!task)
        return LS_TICK_FAILURE;
    posted.holder = task->holder;
    *task = posted;
    return LS_TICK_SUCCESS;
}

ls_tick ls_leaf_finish_task(ls_agent *agent, const ls_operand_def *args, uint32_t *memory)
{
    (void)args, (void)memory;
    ls_task *task = ls_task_of(agent);
    if (!task)
        return LS_TICK_FAILURE;
    LS_DROP(agent->sim, task, task);
    agent->state->task = 0;
    return LS_TICK_SUCCESS;
}
