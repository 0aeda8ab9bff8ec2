/* What all the ways of looking into a call need for their messages. */
#include "calls/debug.h"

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
