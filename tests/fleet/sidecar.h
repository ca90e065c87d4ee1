/* A stand-in for the Agones sidecar. It answers as the real one does in its local mode, which a
 * test checks against a recording; with `queues_writes` it behaves as one in a cluster. */
#pragma once

#include <cJSON.h>

#include "net/rig.h"

typedef struct sidecar_state {
    cJSON *server; /* the GameServer, as GET and the watch show it */
    bool queues_writes;
    cJSON *queued; /* the GameServer with the writes that are not yet applied, or NULL */
    uint32_t health_reports, looks, readies, subtractions, refusals;
} sidecar_state;

extern sidecar_state sidecar;

/* `json` is the GameServer to begin with, or NULL for one of a fleet. Gives the port. */
uint16_t sidecar_start(uint16_t port, const char *json);
void sidecar_stop(void);

/* A member by its path, such as "status/state"; and its text, or "". */
cJSON *sidecar_at(const char *path);
const char *sidecar_text(const char *path);
bool sidecar_says(const char *path, const char *text);

/* What the cluster does. */
void sidecar_allocate(const char *match);
void sidecar_label(const char *key, const char *value);
void sidecar_apply_writes(void);
/* Sends bytes on the watch as they are; false if no one is watching. */
bool sidecar_say(const char *raw);
