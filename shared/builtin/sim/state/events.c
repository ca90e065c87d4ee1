#include "builtin/sim/state/events.h"

#include "base/memory.h"
#include "builtin/sim/step.h"

bool ls_post(ls_sim *sim, ls_sim_event event)
{
    ls_sim_event *last = LS_PUT(sim, sim_event, sim->slots[LS_STATE_sim_event].end);
    if (last)
        *last = event;
    return last;
}

void ls_raise(ls_sim *sim, ls_name name, const ls_entity *source, const ls_entity *target,
              int32_t value)
{
    ls_post(sim, (ls_sim_event){.name = name,
                                .source = ls_id_of(source),
                                .target = ls_id_of(target),
                                .value = value,
                                .at = source ? source->at : (ls_vec){0, 0}});
}

/* Moves what still waits to the front, so that the queue has all its room again. */
static void close_up(ls_sim *sim)
{
    int32_t front = 0;
    LS_EACH(sim, sim_event, waiting) {
        ls_sim_event event = *waiting;
        LS_DROP(sim, sim_event, waiting);
        *LS_PUT(sim, sim_event, front++) = event;
    }
}

void ls_deliver_events(ls_sim *sim)
{
    int32_t budget = LS_EVENTS_PER_FRAME;
    LS_EACH(sim, sim_event, next) {
        if (budget-- == 0)
            break;
        if (LS_SLOT_OF(sim, sim_event, next) > LS_CAPACITY(sim, sim_event) / 4) {
            close_up(sim);
            next = sim->sim_event;
        }
        ls_on_event(sim, next);
        LS_DROP(sim, sim_event, next);
    }
    close_up(sim);
}

enum { DECIMAL_SIZE = sizeof "-2147483648" };

/* Histories are a large part of a small match's memory, so they keep only what is asked of them. */
typedef struct past_cue {
    int32_t frame, subject;
    int32_t kind; /* negated if the value is a name */
    int32_t value;
} past_cue;

typedef struct history {
    past_cue cues[LS_REMEMBERED_CUES];
    uint32_t count;
} history;

typedef struct ls_cues {
    ls_cue_note *of_step;
    int32_t count, capacity;
    char value[DECIMAL_SIZE], subject[DECIMAL_SIZE];
    history histories[]; /* by seat */
} ls_cues;

void ls_cues_open(ls_sim *sim)
{
    sim->cues = ls_alloc(1, sizeof(ls_cues) + (size_t)sim->seats * sizeof(history));
    sim->cues->capacity = 64 + 4 * sim->seats + LS_MIN(LS_CAPACITY(sim, entity), 1024);
    sim->cues->of_step = ls_alloc((size_t)sim->cues->capacity, sizeof(ls_cue_note));
}

void ls_cues_begin_step(ls_sim *sim)
{
    sim->cues->count = 0;
}

void ls_cues_forget(ls_sim *sim)
{
    sim->cues->count = 0;
    for (int32_t seat = 0; seat < sim->seats; seat++)
        sim->cues->histories[seat].count = 0;
}

void ls_cues_copy(ls_sim *to, const ls_sim *from)
{
    to->cues->count = 0;
    for (int32_t seat = 0; seat < to->seats; seat++)
        to->cues->histories[seat] = from->cues->histories[seat];
}

void ls_cues_close(ls_sim *sim)
{
    free(sim->cues->of_step);
    free(sim->cues);
}

void ls_show(ls_sim *sim, ls_cue_note cue)
{
    ls_cues *cues = sim->cues;
    cue.frame = ls_now(sim);
    if (cues->count < cues->capacity)
        cues->of_step[cues->count++] = cue;
    if (cue.ambient && !cue.player)
        return;
    past_cue kept = {cue.frame, cue.subject, cue.text ? -cue.kind : cue.kind,
                     cue.text ? cue.text : cue.number};
    history *end = cues->histories + (cue.player ? cue.player : sim->seats);
    for (history *past = cue.player ? end - 1 : cues->histories; past < end; past++)
        past->cues[past->count++ % LS_REMEMBERED_CUES] = kept;
}

int32_t ls_recent_cues(const ls_sim *sim, int32_t seat, ls_cue_note cues[LS_REMEMBERED_CUES])
{
    const history *past = &sim->cues->histories[seat];
    uint32_t count = LS_MIN(past->count, LS_REMEMBERED_CUES);
    for (uint32_t i = 0; i < count; i++) {
        past_cue kept = past->cues[(past->count - count + i) % LS_REMEMBERED_CUES];
        cues[i] = (ls_cue_note){.kind = abs(kept.kind),
                                .text = kept.kind < 0 ? kept.value : 0,
                                .number = kept.kind < 0 ? 0 : kept.value,
                                .subject = kept.subject,
                                .frame = kept.frame};
    }
    return (int32_t)count;
}

/* A server reads every cue of every step, and snprintf would cost more than the step. */
static const char *decimal(int32_t number, char text[DECIMAL_SIZE])
{
    char *at = text + DECIMAL_SIZE;
    uint32_t rest = number < 0 ? -(uint32_t)number : (uint32_t)number;
    *--at = '\0';
    do {
        *--at = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        *--at = '-';
    return at;
}

bool ls_cue_of_step(const ls_sim *sim, uint32_t index, ls_cue *cue)
{
    ls_cues *cues = sim->cues;
    if (index >= (uint32_t)cues->count)
        return false;
    const ls_cue_note *note = &cues->of_step[index];
    *cue = (ls_cue){
        .frame = (uint32_t)note->frame,
        .seat = note->player && !note->ambient ? (uint32_t)note->player - 1 : LS_NO_SEAT,
        .kind = ls_text(sim->pack, note->kind),
        .value = note->text ? ls_text(sim->pack, note->text) : decimal(note->number, cues->value),
        .subject = note->subject ? decimal(note->subject, cues->subject) : "",
    };
    return true;
}
