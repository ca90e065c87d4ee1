/* A room's id is the second at which it was made, so that ids sort by age, and then 45 bits. Those
 * are random, or are the hash of the backend's name for the match, so that a resumed room still
 * answers to that name. */
#pragma once

#include "base/bytes.h"

/* `match` may be empty. */
void ls_room_id_make(char id[32], const char *match, int64_t now_s);
bool ls_room_id_is_for(const char *id, const char *match);
/* 0 for an id of another kind. */
int64_t ls_room_id_time_s(const char *id);
