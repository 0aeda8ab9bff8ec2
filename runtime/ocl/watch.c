/* A launch that fails after it was queued need show that only in its event; later reads may then
 * succeed, and give stale data. An event costs as much as a small launch, so launch.c gives one
 * only to those that are likely to fail. */
#include "ocl/ocl.h"

/* Returns false if the oldest launch is not over. */
static bool collect_oldest(brt_watch *self)
{
    cl_event *oldest = &self->events[self->first % BRT_MOST_WATCHED];
    cl_int status = CL_COMPLETE;
    clGetEventInfo(*oldest, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    if (self->failure == CL_SUCCESS)
        self->failure = status;
    clReleaseEvent(*oldest);
    self->first++;
    return true;
}

void brt_watch_launch(brt_watch *self, cl_event event)
{
    pthread_mutex_lock(&self->lock);
    while (self->end - self->first == BRT_MOST_WATCHED && !collect_oldest(self))
        clWaitForEvents(1, &self->events[self->first % BRT_MOST_WATCHED]);
    self->events[self->end++ % BRT_MOST_WATCHED] = event;
    pthread_mutex_unlock(&self->lock);
}

/* Nobody knows which streams the failure has reached, so it lasts. */
bool brt_check_launches(brt_watch *self, brt_error *error)
{
    pthread_mutex_lock(&self->lock);
    while (self->first < self->end && collect_oldest(self))
        continue;
    cl_int failure = self->failure;
    pthread_mutex_unlock(&self->lock);
    return brt_ocl_check(failure, "running earlier calls", error);
}
