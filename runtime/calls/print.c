/* streamPrint, in BrookGPU's format. */
#include "calls/calls.h"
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

static void print_elements(const void *elements, brt_type type, const size_t extent[BRT_RANK])
{
    size_t lanes = brt_lane_count(type);
    for (size_t i = 0; i < brt_volume(extent); i++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            fputs(lane > 0 ? ", " : lanes > 1 ? "{" : "", stdout);
            print_lane(type.scalar, brt_lane_value(type.scalar, elements, i * lanes + lane));
        }
        putchar(lanes > 1 ? '}' : ' ');
        if ((i + 1) % extent[0] == 0)
            putchar('\n');
    }
}

static bool print(brt_window *stream, brt_error *error)
{
    /* The runtime does not know a struct's members. BrookGPU's were all floats. */
    brt_type type = stream->storage->type;
    if (type.scalar == BRT_STRUCT)
        type.scalar = type.size % sizeof(float) == 0 ? BRT_FLOAT : BRT_UCHAR;
    void *elements = brt_host_copy(stream, error);
    if (!elements)
        return false;

    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0), previous = uselocale(plain);
    flockfile(stdout);
    print_elements(elements, type, stream->box.extent);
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
