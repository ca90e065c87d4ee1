/* The routes by which a studio's backend lets players in. */
#pragma once

#include "admin/api.h"

/* With an idempotency key, the answer is stored before it is sent. The same request then gets the
 * same answer for a day, after a restart too, and another request under that key is refused. */
void ls_post_room(const ls_api_call *call);

void ls_post_ticket(const ls_api_call *call);

void ls_get_queue(const ls_api_call *call);
void ls_delete_from_queue(const ls_api_call *call);
