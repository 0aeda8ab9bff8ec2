/* The path of a call that is looked into. Its probes run first, so a fault that they find changes
 * nothing. */
#include "calls/debug.h"

#include "core/checking.h"

#include <stdio.h>

bool brt_give_up(brt_inquiry *self)
{
    if (self->shaper)
        brt_spoil_outputs(self->request);
    brt_report(self->request->site, &self->error, "kernel '%s'", self->request->kernel->name);
    return false;
}

brt_label brt_element_label(int rank, const size_t extent[BRT_RANK], size_t element)
{
    for (int d = rank; d < BRT_RANK; d++)
        rank = extent[d] > 1 ? d + 1 : rank;
    brt_label label;
    if (rank == 1) {
        snprintf(label.text, sizeof label.text, "%zu", element);
        return label;
    }
    size_t length = 0;
    for (int d = 0; d < rank; element /= extent[d++])
        length += (size_t)snprintf(label.text + length, sizeof label.text - length, "%s%c %zu%s",
                                   d ? ", " : "(", "xyzw"[d], element % extent[d],
                                   d + 1 < rank ? "" : ")");
    return label;
}

/* Leaves nothing for the call or its probes to be fused with. */
static void store_sources(const brt_request *request)
{
    for (int i = 0; i < brt_argument_count(request->kernel); i++)
        if (request->arguments[i].stream && !brt_is_written(request->kernel->parameters[i].role))
            brt_stream_store(request->arguments[i].stream);
}

void brt_submit_debugged(const brt_request *request)
{
    brt_inquiry self = {.request = request};
    int shaper = brt_check(request, &self.error);
    if (shaper < 0) {
        brt_give_up(&self);
        return;
    }
    self.shaper = request->arguments[shaper].stream;
    brt_launch_extent(self.launch, request, shaper);
    store_sources(request);
    if (request->kernel->reporter && !brt_run_reporter(&self))
        return;
    if (brt_checking == BRT_CHECK_OFF)
        brt_submit_plainly(request);
    else if (brt_checking == BRT_CHECK_COMPARE)
        brt_submit_comparing(&self);
    else
        brt_submit_doubting(&self);
}
