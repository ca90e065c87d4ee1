/* Reports of desyncs on their way to a fleet's database. */
#pragma once

#include "store/database.h"

/* Set the first three, and zero the rest. It must not move. */
typedef struct ls_report_queue {
    ls_database *database;
    ls_lease (*lease_of)(void *context, const char *room);
    void *context;
    struct ls_queued_report *first;
    size_t count;
} ls_report_queue;

/* Past a bound, it is only in the log and the data folder. */
void ls_report_queue_add(ls_report_queue *queue, const char *room, ls_bytes report);
/* Tries again with those that have failed. */
void ls_report_queue_send(ls_report_queue *queue);
bool ls_report_queue_has(const ls_report_queue *queue, const char *room);
/* Once the database has no backlog. */
void ls_report_queue_free(ls_report_queue *queue);
