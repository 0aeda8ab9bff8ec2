/* The views that `s.domain(...)` makes within an expression, held until that expression ends. */
#include <brook/private/call.h>
#include <stdlib.h>

typedef struct held_view {
    brt_stream view;
    int height;
    struct held_view *below;
} held_view;

static _Thread_local held_view *top;

int brt_count_views(void)
{
    return top ? top->height : 0;
}

/* Without memory to note it in, the view is still good to use, and is never released. */
brt_stream brt_hold_view(brt_stream view)
{
    held_view *held = malloc(sizeof *held);
    if (held) {
        *held = (held_view){view, brt_count_views() + 1, top};
        top = held;
    }
    return view;
}

void brt_release_views(const int *height)
{
    while (top && top->height > *height) {
        held_view *held = top;
        top = held->below;
        brt_release(held->view);
        free(held);
    }
}
