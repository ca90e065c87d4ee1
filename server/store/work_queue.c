#include "store/work_queue.h"

static void start_next(ls_work_queue *queue);

static void work(uv_work_t *request)
{
    ls_work_queue *queue = request->data;
    queue->running->work(queue->running);
}

static void after_work(uv_work_t *request, int status)
{
    (void)status;
    ls_work_queue *queue = request->data;
    ls_job *job = queue->running;
    queue->running = NULL;
    queue->count--;
    start_next(queue);
    job->done(job);
}

static void start_next(ls_work_queue *queue)
{
    if (queue->running || !queue->first)
        return;
    queue->running = queue->first;
    queue->first = queue->first->next;
    queue->request.data = queue;
    uv_queue_work(queue->loop, &queue->request, work, after_work);
}

void ls_work_queue_add(ls_work_queue *queue, ls_job *job)
{
    job->next = NULL;
    if (queue->first)
        queue->last->next = job;
    else
        queue->first = job;
    queue->last = job;
    queue->count++;
    start_next(queue);
}
