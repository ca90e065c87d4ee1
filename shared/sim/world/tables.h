/* What the world module adds to the pack and to the state. */
#pragma once

#define LS_WORLD_STATE_TABLES(T)
#define LS_WORLD_PACK_TABLES(T)
#define LS_WORLD_TEMPLATE_FIELDS(X)
#define LS_WORLD_NAMES(N)
#define LS_WORLD_ENTITY_FIELDS(X)
#define LS_WORLD_EVENT_FIELDS(X)
#define LS_WORLD_WORLD_FIELDS(X)
