/* Where generated code hands over a kernel call. */
#include "calls/debug.h"
#include "core/checking.h"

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

void brt_call(brt_site site, const brt_kernel *kernel, const brt_argument *arguments)
{
    brt_request request = {site, kernel, .arguments = arguments};
    brt_range_wish wish;
    if (brt_take_range_wish(kernel, &wish))
        submit_range(request, &wish);
    else
        brt_submit_call(&request);
}
