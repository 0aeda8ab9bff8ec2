/* streamPrint, in BrookGPU's format. */
#include "calls/debug.h"
#include "core/handle.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_lane(brt_scalar scalar, long double value)
{
    if (scalar >= BRT_BOOL && scalar <= BRT_ULONG)
        printf("%.0Lf", value);
    else if (isnan(value))
        fputs("NaN", stdout);
    else if (isinf(value))
        fputs("inf", stdout);
    else
        printf("%3.2Lf", fabsl(value) < 1e-6L ? 0 : value);
}

/* A struct whose leaves are not all known prints as bytes, which misreads nothing. */
static void print_elements(void *elements, brt_window *stream)
{
    const char *leaves = stream->leaves && !strchr(stream->leaves, '*') ? stream->leaves : NULL;
    brt_lanes lanes = {elements, brt_volume(stream->box.extent), stream->storage->type, leaves};
    for (brt_lane lane = {0}; brt_next_lane(&lanes, &lane);) {
        bool is_first = lane.index == 0, is_last = lane.end % lanes.type.size == 0;
        if (!leaves || leaves[lane.index] != '.') {
            fputs(!is_first ? ", " : is_last ? "" : "{", stdout);
            print_lane(lane.scalar, lane.value);
        }
        if (is_last)
            putchar(is_first ? ' ' : '}');
        if (is_last && (lane.element + 1) % stream->box.extent[0] == 0)
            putchar('\n');
    }
}

static bool print(brt_window *stream, brt_error *error)
{
    void *elements = brt_host_copy(stream, error);
    if (!elements)
        return false;

    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), previous = uselocale(plain);
    flockfile(stdout);
    print_elements(elements, stream);
    funlockfile(stdout);
    uselocale(previous);
    if (plain)
        freelocale(plain);
    free(elements);
    return true;
}

void brt_print(brt_site site, brt_stream handle)
{
    brt_window *stream BRT_BORROWED = brt_borrow(site, handle, "streamPrint", "stream");
    brt_error error;
    if (stream && !print(stream, &error))
        brt_report(site, &error, "streamPrint of '%s'", stream->storage->name);
}
