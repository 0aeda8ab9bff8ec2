/* An operator has no parameters to pass, and its streams hold its types. */
#include "calls/operator.h"

bool brt_check_operator(const brt_kernel *kernel, brt_error *error)
{
    if (!kernel)
        return BRT_FAIL(error, "the operator is null");
    return (brt_is_reduction(kernel) && kernel->parameter_count == BRT_OPERATOR_PARAMETERS) ||
           BRT_FAIL(error, "'%s' is not a reduction with two parameters", kernel->name);
}

bool brt_check_written(const char *role, brt_window *stream, brt_error *error)
{
    return !stream->storage->is_iterator ||
           BRT_FAIL(error, "%s '%s' is an iterator stream, which cannot be written", role,
                    stream->storage->name);
}

bool brt_check_operand(const brt_kernel *kernel, int parameter, const char *role,
                       brt_window *stream, brt_error *error)
{
    const brt_storage *storage = stream->storage;
    brt_element held = brt_element_in(stream), wanted = brt_element_for(kernel, parameter);
    if (!brt_same_element(held, wanted))
        return BRT_FAIL(error, "%s '%s' holds %s, but '%s' takes %s", role, storage->name,
                        brt_element_contrast(held, wanted).text, kernel->name,
                        brt_element_contrast(wanted, held).text);
    return !brt_is_written(kernel->parameters[parameter].role) ||
           brt_check_written(role, stream, error);
}
