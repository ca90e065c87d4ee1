#include "store/report_queue.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_REPORTS = 256 };

typedef struct ls_queued_report {
    ls_report_queue *queue;
    ls_lease lease;
    ls_buffer report;
    bool sent;
    struct ls_queued_report *next;
} queued_report;

static void remove_report(ls_report_queue *queue, queued_report *queued)
{
    queued_report **link = &queue->first;
    while (*link != queued)
        link = &(*link)->next;
    *link = queued->next;
    queue->count--;
    ls_buffer_free(&queued->report);
    free(queued);
}

static void store(void *context, ls_sql *sql)
{
    const queued_report *queued = context;
    ls_fenced_put_report(sql, &queued->lease, ls_buffer_bytes(&queued->report));
}

static void on_stored(void *context, const ls_row *row)
{
    queued_report *queued = context;
    queued->sent = false;
    if (!row->error)
        remove_report(queued->queue, queued);
}

void ls_report_queue_send(ls_report_queue *queue)
{
    for (queued_report *queued = queue->first; queued; queued = queued->next) {
        if (queued->sent)
            continue;
        queued->lease = queue->lease_of(queue->context, queued->lease.room);
        queued->sent = queued->lease.number != 0;
        if (queued->sent)
            ls_database_run(queue->database, store, on_stored, queued);
    }
}

void ls_report_queue_add(ls_report_queue *queue, const char *room, ls_bytes report)
{
    if (queue->count == MAX_REPORTS)
        return;
    queued_report **last = &queue->first;
    while (*last)
        last = &(*last)->next;
    *last = ls_alloc(1, sizeof **last);
    (*last)->queue = queue;
    ls_text_copy((*last)->lease.room, sizeof(*last)->lease.room, room);
    ls_write(&(*last)->report, report.data, report.size);
    queue->count++;
    ls_report_queue_send(queue);
}

bool ls_report_queue_has(const ls_report_queue *queue, const char *room)
{
    const queued_report *queued = queue->first;
    while (queued && strcmp(queued->lease.room, room) != 0)
        queued = queued->next;
    return queued != NULL;
}

void ls_report_queue_free(ls_report_queue *queue)
{
    while (queue->first)
        remove_report(queue, queue->first);
}
