/* A record is what a placed entity leaves behind when it is unloaded, and what a checkpoint keeps
 * of it. Its timers hold the frames at which they are due, so they run on while it is away. */
#pragma once

#include "builtin/sim/state/entity.h"

/* A placement's state as the content has it, spelled out. */
ls_entity_record ls_fresh_record(const ls_pack *pack, int32_t placement);

/* Of a placed entity. It is not `kept` if nothing differs from the content. */
ls_entity_record ls_record_capture(const ls_sim *sim, const ls_entity *entity);
/* To an entity that has just been spawned. */
void ls_record_apply(ls_sim *sim, ls_entity *entity, const ls_entity_record *record);

/* Makes all that is due in it come that many frames later. */
void ls_record_postpone(const ls_pack *pack, int32_t placement, ls_entity_record *record,
                        int32_t frames);
