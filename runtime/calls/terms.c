/* A reduction that accumulates terms, as `r += a * b` does, is two calls: a map that computes them,
 * and a reduction that combines them. The second absorbs the first, so they are seldom stored. */
#include "calls/calls.h"

static bool submit_term_map(const brt_request *whole, brt_window *terms)
{
    const brt_kernel *kernel = whole->kernel->terms;
    brt_given arguments[kernel->parameter_count];
    memcpy(arguments, whole->arguments, sizeof arguments);
    int target = brt_find_role(kernel, BRT_ROLE_OUTPUT);
    /* Memory that the program holds could be written while the map still has to read it. */
    bool may_wait = !arguments[target].stream || !arguments[target].stream->storage->pinned;
    arguments[target] = (brt_given){terms, NULL};
    return brt_submit(&(brt_request){whole->site, kernel, arguments, .feeds_next = may_wait});
}

static bool submit_combiner(const brt_request *whole, brt_window *terms)
{
    static char unused;
    brt_request request = *whole;
    request.kernel = whole->kernel->combiner;
    brt_given arguments[brt_argument_count(request.kernel)];
    for (int i = 0; i < brt_argument_count(request.kernel); i++)
        arguments[i] = brt_is_input(whole->kernel->parameters[i].role) ? (brt_given){NULL, &unused}
                                                                       : whole->arguments[i];
    arguments[brt_find_input(request.kernel)] = (brt_given){terms, NULL};
    request.arguments = arguments;
    return brt_submit(&request);
}

bool brt_submit_terms(const brt_request *request)
{
    const brt_kernel *kernel = request->kernel;
    brt_error error;
    int shaper = brt_check(request, &error);
    brt_window *terms = NULL;
    if (shaper >= 0) {
        brt_window *shape = request->arguments[shaper].stream;
        brt_type type = kernel->parameters[brt_find_role(kernel, BRT_ROLE_REDUCE)].type;
        terms = brt_scratch_stream(shape->storage->buffer->device, shape->storage->name, type,
                                   shape->box.extent, NULL, &error);
    }
    bool has_terms = terms && submit_term_map(request, terms);
    bool done = has_terms && submit_combiner(request, terms);
    if (shaper >= 0 && !has_terms)
        brt_spoil_outputs(request);
    if (!terms)
        brt_report(request->site, &error, "kernel '%s'", kernel->name);
    brt_window_release(terms);
    return done;
}
