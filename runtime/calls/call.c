/* Where generated code hands over a kernel call. */
#include "core/request.h"

void brt_call(brt_site site, const brt_kernel *kernel, const brt_argument *arguments)
{
    brt_submit(&(brt_request){site, kernel, arguments, NULL});
}
