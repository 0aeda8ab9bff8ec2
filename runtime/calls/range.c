/* domainOffset and domainSize: each thread keeps a list of the kernels whose next call they bound.
 */
#include "calls/calls.h"

#include <brook/private/cxx.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct entry {
    struct entry *next;
    const brt_kernel *kernel;
    brt_range_wish wish;
} entry;

static _Thread_local entry *entries;
static _Thread_local entry usual; /* a call that follows its domain at once needs no other */
static atomic_bool ever_used;     /* spares other programs the thread-local access in each call */
static pthread_key_t thread_end;

static void drop_entries(void *unused)
{
    (void)unused;
    while (entries)
        brt_forget_domain(entries->kernel);
}

static void prepare(void)
{
    pthread_key_create(&thread_end, drop_entries);
    atomic_store(&ever_used, true);
}

static entry **find(const brt_kernel *kernel)
{
    entry **link = &entries;
    while (*link && (*link)->kernel != kernel)
        link = &(*link)->next;
    return link;
}

/* Returns NULL after reporting an error. */
static brt_range_wish *wish_for(const brt_kernel *kernel)
{
    static pthread_once_t prepared = PTHREAD_ONCE_INIT;
    pthread_once(&prepared, prepare);
    pthread_setspecific(thread_end, &entries);
    entry **link = find(kernel);
    if (!*link && !(*link = usual.kernel ? calloc(1, sizeof **link) : &usual)) {
        brt_raise((brt_site){0}, kernel->name, "out of memory");
        return NULL;
    }
    (*link)->kernel = kernel;
    return &(*link)->wish;
}

void brt_domain_offset(const brt_kernel *kernel, uint4 offset)
{
    brt_range_wish *wish = wish_for(kernel);
    if (wish)
        wish->offset = offset;
}

void brt_domain_size(const brt_kernel *kernel, uint4 size)
{
    brt_range_wish *wish = wish_for(kernel);
    if (wish)
        *wish = (brt_range_wish){wish->offset, size, true};
}

bool brt_take_range_wish(const brt_kernel *kernel, brt_range_wish *wish)
{
    if (!atomic_load_explicit(&ever_used, memory_order_relaxed))
        return false;
    entry **link = find(kernel), *found = *link;
    if (!found)
        return false;
    *wish = found->wish;
    *link = found->next;
    if (found == &usual)
        usual = (entry){0};
    else
        free(found);
    return true;
}

void brt_forget_domain(const brt_kernel *kernel)
{
    brt_take_range_wish(kernel, &(brt_range_wish){0});
}

/* Without a size the range runs to the end. Programs often leave the lanes that their streams lack
 * at 0, so there 0 means 1. */
bool brt_grant_range_wish(brt_box *range, const brt_range_wish *wish, const brt_request *request,
                          brt_error *error)
{
    if (brt_is_reduction(request->kernel))
        return BRT_FAIL(error, "a reduction takes no domainOffset or domainSize; pass it a domain");
    *range = (brt_box){.origin = {wish->offset.x, wish->offset.y, wish->offset.z, wish->offset.w}};
    brt_request nowhere = *request;
    nowhere.range = &(brt_box){0};
    int shaper = brt_check(&nowhere, error);
    if (shaper < 0)
        return false;

    brt_window *stream = request->arguments[shaper].stream;
    bool runs_once = request->kernel->flags & BRT_KERNEL_ONCE;
    size_t size[BRT_RANK] = {wish->size.x, wish->size.y, wish->size.z, wish->size.w};
    for (int d = 0; d < BRT_RANK; d++) {
        size_t whole = stream->box.extent[d];
        if (!wish->has_size)
            range->extent[d] = runs_once ? 1 : whole - brt_min(range->origin[d], whole);
        else
            range->extent[d] = d < stream->storage->rank ? size[d] : brt_max(size[d], 1);
    }
    return true;
}

void brt_launch_extent(size_t extent[BRT_RANK], const brt_request *request, int shaper)
{
    const brt_box *range = request->range;
    for (int d = 0; d < BRT_RANK; d++)
        extent[d] = brt_max(request->arguments[shaper].stream->box.extent[d],
                            range ? range->origin[d] + range->extent[d] : 0);
}
