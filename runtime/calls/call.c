/* Where generated code hands over a kernel call. */
#include "calls/calls.h"

static void submit(const brt_request *request)
{
    if (request->kernel->pusher)
        brt_submit_vout(request);
    else
        brt_submit(request);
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
    submit(&request);
}

void brt_call(brt_site site, const brt_kernel *kernel, const brt_argument *arguments)
{
    brt_request request = {site, kernel, arguments, NULL};
    brt_range_wish wish;
    if (brt_take_range_wish(kernel, &wish))
        submit_range(request, &wish);
    else
        submit(&request);
}
