/* Where generated code hands over a kernel call. */
#include "calls/debug.h"
#include "core/checking.h"
#include "core/handle.h"

#include <brook/private/cxx.h>

void brt_submit_call(const brt_request *request)
{
    if (request->kernel->may_skip.run && brt_ask(request, request->kernel->may_skip) &&
        !brt_scout(request))
        return;
    if (__builtin_expect(brt_checking | (uintptr_t)request->kernel->reporter, 0))
        brt_submit_debugged(request);
    else
        brt_submit_plainly(request);
}

static __attribute__((noinline)) void submit_range(brt_request request, const brt_range_wish *wish)
{
    brt_error error;
    brt_box range;
    if (!brt_grant_range_wish(&range, wish, &request, &error)) {
        brt_report(request.site, &error, "kernel '%s'", request.kernel->name);
        return;
    }
    request.range = &range;
    brt_submit_call(&request);
}

static __attribute__((cold)) void refuse(brt_site site, const brt_kernel *kernel,
                                         const brt_error *error)
{
    brt_forget_domain(kernel);
    brt_report(site, error, "kernel '%s'", kernel->name);
}

void brt_refuse_prototype(brt_site site, const brt_kernel *kernel)
{
    brt_error error;
    brt_describe(&error, "its prototype here differs from its definition, in the number of "
                         "parameters or the type of one; include the header from 'brcc --header'");
    refuse(site, kernel, &error);
}

static __attribute__((noinline)) bool check_table(const brt_parameter *gather, size_t room,
                                                  brt_error *error)
{
    size_t bytes = gather->type.size;
    for (int d = 0; d < gather->rank; d++)
        bytes *= (size_t)gather->extents[d];
    return bytes <= room ||
           BRT_FAIL(error, "gather '%s' takes %zu bytes, but there are only %zu at the pointer",
                    gather->name, bytes, room);
}

/* After a success, the stream is to be given back. */
static bool take(brt_given *given, const brt_argument *argument, const brt_parameter *parameter,
                 brt_error *error)
{
    given->host = argument->host;
    if (!argument->stream) {
        given->stream = NULL;
        return argument->room == 0 || check_table(parameter, argument->room, error);
    }
    given->stream = brt_try_borrowing(argument->stream);
    return given->stream || BRT_FAIL(error, "the stream for '%s' %s", parameter->name,
                                     brt_fault_of_handle(argument->stream));
}

void brt_call(brt_site site, const brt_kernel *kernel, const brt_argument *arguments)
{
    int count = brt_argument_count(kernel), taken = 0;
    brt_given *given = __builtin_alloca((size_t)count * sizeof *given);
    brt_error error;
    while (taken < count &&
           take(&given[taken], &arguments[taken], &kernel->parameters[taken], &error))
        taken++;

    brt_request request = {site, kernel, .arguments = given};
    brt_range_wish wish = {0};
    if (taken < count)
        refuse(site, kernel, &error);
    else if (brt_take_range_wish(kernel, &wish) || kernel->flags & BRT_KERNEL_ONCE)
        submit_range(request, &wish);
    else
        brt_submit_call(&request);
    for (int i = 0; i < taken; i++)
        brt_give_back(&given[i].stream);
}
