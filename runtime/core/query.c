/* Puts a kernel's queries, which tell from a call's shapes and constants what holds for it. */
#include "core/request.h"

#include <stdint.h>

/* Returns false for an argument that brt_check would refuse. */
static bool describe(brt_operand *operand, const brt_parameter *parameter, const brt_given *given)
{
    operand->data = given->host;
    for (int d = 0; d < BRT_RANK; d++) {
        size_t declared = brt_max((size_t)parameter->extents[d], 1);
        operand->extent[d] = (unsigned)(given->stream ? given->stream->box.extent[d] : declared);
        operand->pitch[d] = 0;
    }
    return parameter->role != BRT_ROLE_CONSTANT || given->host;
}

bool brt_ask(const brt_request *request, brt_query query)
{
    const brt_kernel *kernel = request->kernel;
    int shaper = brt_find_shaper(kernel);
    if (shaper < 0 || !request->arguments[shaper].stream)
        return false;
    brt_operand operands[query.answer + 1];
    for (int i = 0; i < brt_argument_count(kernel); i++)
        if (!describe(&operands[i], &kernel->parameters[i], &request->arguments[i]))
            return false;
    unsigned answer = 0;
    operands[query.answer].data = (char *)&answer;

    brt_span span = {.operands = operands, .count = 1};
    const brt_box *range = request->range;
    for (int d = 0; d < BRT_RANK; d++) {
        size_t extent = request->arguments[shaper].stream->box.extent[d];
        size_t end = range ? range->origin[d] + range->extent[d] : extent;
        if (end == 0)
            return false;
        span.extent[d] = (unsigned)extent;
        span.position[d] = (unsigned)brt_min(end - 1, INT32_MAX);
    }
    query.run(&span);
    return answer;
}

const brt_kernel *brt_form_for(const brt_request *request)
{
    const brt_kernel *kernel = request->kernel;
    return kernel->unshared && brt_ask(request, kernel->is_unshared) ? kernel->unshared : kernel;
}
