#include "store/lane.h"

static void start_next(ls_lane *lane);

static void work(uv_work_t *request)
{
    ls_lane *lane = request->data;
    lane->running->work(lane->running);
}

static void after_work(uv_work_t *request, int status)
{
    (void)status;
    ls_lane *lane = request->data;
    ls_job *job = lane->running;
    lane->running = NULL;
    lane->count--;
    start_next(lane);
    job->done(job);
}

static void start_next(ls_lane *lane)
{
    if (lane->running || !lane->first)
        return;
    lane->running = lane->first;
    lane->first = lane->first->next;
    lane->request.data = lane;
    uv_queue_work(lane->loop, &lane->request, work, after_work);
}

void ls_lane_add(ls_lane *lane, ls_job *job)
{
    job->next = NULL;
    if (lane->first)
        lane->last->next = job;
    else
        lane->first = job;
    lane->last = job;
    lane->count++;
    start_next(lane);
}
