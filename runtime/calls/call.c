/* Where generated code hands over a kernel call. */
#include "calls/debug.h"
#include "core/checking.h"
#include "core/handle.h"

#include <brook/private/cxx.h>

void brt_submit_call(const brt_request *request)
{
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

static __attribute__((cold, noinline)) void refuse(const brt_request *request, int index,
                                                   brt_stream handle)
{
    brt_forget_domain(request->kernel);
    brt_error error;
    brt_describe(&error, "the stream for '%s' %s", request->kernel->parameters[index].name,
                 brt_fault_of_handle(handle));
    brt_report(request->site, &error, "kernel '%s'", request->kernel->name);
}

void brt_call(brt_site site, const brt_kernel *kernel, const brt_argument *arguments)
{
    int count = brt_argument_count(kernel), borrowed = 0;
    brt_given *given = __builtin_alloca((size_t)count * sizeof *given);
    for (; borrowed < count; borrowed++) {
        brt_stream handle = arguments[borrowed].stream;
        given[borrowed].stream = handle ? brt_try_borrowing(handle) : NULL;
        given[borrowed].host = arguments[borrowed].host;
        if (handle && !given[borrowed].stream)
            break;
    }

    brt_request request = {site, kernel, .arguments = given};
    brt_range_wish wish;
    if (borrowed < count)
        refuse(&request, borrowed, arguments[borrowed].stream);
    else if (brt_take_range_wish(kernel, &wish))
        submit_range(request, &wish);
    else
        brt_submit_call(&request);
    for (int i = 0; i < borrowed; i++)
        brt_give_back(&given[i].stream);
}
