/* What the brain module adds to the pack and to the state. */
#pragma once

#define LS_BRAIN_STATE_TABLES(T)
#define LS_BRAIN_PACK_TABLES(T)
#define LS_BRAIN_TEMPLATE_FIELDS(X)
#define LS_BRAIN_NAMES(N)
