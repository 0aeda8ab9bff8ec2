/* The views that `s.domain(...)` makes within an expression, held until that expression ends. */
#include "core/handle.h"

#include <brook/private/call.h>

static _Thread_local brt_window *top;

int brt_count_views(void)
{
    return top ? top->height : 0;
}

/* The stack borrows each window, so its links hold whatever the program does with the handle. */
brt_stream brt_hold_view(brt_stream handle)
{
    brt_window *view = brt_try_borrowing(handle);
    if (view) {
        view->height = brt_count_views() + 1;
        view->below = top;
        top = view;
    }
    return handle;
}

void brt_release_views(const int *height)
{
    while (top && top->height > *height) {
        brt_window *view BRT_BORROWED = top;
        top = view->below;
        brt_leave_scope(&view->handle);
    }
}
