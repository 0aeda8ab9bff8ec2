/* The views that `s.domain(...)` makes within an expression, held until that expression ends. */
#include "core/stream.h"

#include <brook/private/call.h>

static _Thread_local brt_stream top;

int brt_count_views(void)
{
    return top ? top->height : 0;
}

brt_stream brt_hold_view(brt_stream view)
{
    if (view) {
        view->height = brt_count_views() + 1;
        view->below = top;
        top = view;
    }
    return view;
}

void brt_release_views(const int *height)
{
    while (top && top->height > *height) {
        brt_stream view = top;
        top = view->below;
        brt_release(view);
    }
}
