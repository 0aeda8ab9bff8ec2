/* The path of a call that is looked into. Its probes run first, so a fault that they find changes
 * nothing. */
#include "calls/debug.h"

#include "core/checking.h"

/* Leaves nothing for the call or its probes to be fused with. */
static void store_sources(const brt_request *request)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++)
        if (request->arguments[i].stream && !brt_is_written(request->kernel->parameters[i].role))
            brt_stream_store(request->arguments[i].stream);
}

static bool open_inquiry(brt_inquiry *self, const brt_request *request)
{
    *self = (brt_inquiry){.request = request};
    int shaper = brt_check(request, &self->error);
    if (shaper < 0)
        return brt_give_up(self);
    self->shaper = request->arguments[shaper].stream;
    brt_launch_extent(self->launch, request, shaper);
    store_sources(request);
    return true;
}

bool brt_scout(const brt_request *request)
{
    brt_inquiry self;
    if (!open_inquiry(&self, request))
        return false;
    if (request->kernel->scout)
        return brt_run_reporter(&self, request->kernel->scout);
    brt_describe(&self.error,
                 "a float in an index can reach 2^24, where floats skip whole numbers; "
                 "keep indices in integers, as instance() gives them");
    brt_report(request->site, &self.error, "kernel '%s'", request->kernel->name);
    return false;
}

void brt_submit_debugged(const brt_request *request)
{
    brt_inquiry self;
    const brt_kernel *reporter = request->kernel->reporter;
    if (!open_inquiry(&self, request) || (reporter && !brt_run_reporter(&self, reporter)))
        return;
    if (brt_checking == BRT_CHECK_OFF)
        brt_submit_plainly(request);
    else if (brt_checking == BRT_CHECK_COMPARE)
        brt_submit_comparing(&self);
    else
        brt_submit_checked(&self);
}
