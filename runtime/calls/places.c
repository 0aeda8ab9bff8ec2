/* Where each element's pushes start: a scan of their counts, under a reduction that the runtime
 * describes itself. Its sums stop at the highest uint, so that too many never look like few. */
#include "calls/operator.h"
#include "core/backend.h"

#include <limits.h>

enum { EARLIER, LATER, RESULT };

static unsigned add_counts(unsigned earlier, unsigned later)
{
    return earlier + later < later ? UINT_MAX : earlier + later;
}

static void add_span(const brt_span *span)
{
    const unsigned *earlier = (const unsigned *)span->operands[EARLIER].data;
    const unsigned *later = (const unsigned *)span->operands[LATER].data;
    unsigned *result = (unsigned *)span->operands[RESULT].data;
    for (size_t i = 0; i < span->count; i++)
        result[i] = add_counts(earlier[i], later[i]);
}

/* Its scan is exclusive, and of one row. */
static void scan_counts(const brt_span *span)
{
    const brt_operand *operands = span->operands;
    brt_scanning work = *(const brt_scanning *)operands[BRT_SCANNER_WORK].data;
    const unsigned *counts = (const unsigned *)operands[BRT_SCANNER_SOURCE].data;
    unsigned *places = (unsigned *)operands[BRT_SCANNER_TARGET].data;
    uint64_t carry = *(const unsigned *)operands[BRT_SCANNER_CARRY].data, place = carry;
    for (size_t i = 0; i < work.length; i++) {
        unsigned count = counts[i];
        places[i] = (unsigned)brt_min(place, UINT_MAX);
        place += count;
    }
    *(unsigned *)operands[BRT_SCANNER_TOTAL].data = (unsigned)brt_min(place - carry, UINT_MAX);
}

static const char counts_ir[] = "kernel counts\n"
                                "reduce places: uint\n"
                                "input counts: uint\n"
                                "output sum: uint\n"
                                "    earlier: i32 = input places.0\n"
                                "    later: i32 = input counts.0\n"
                                "    room: i32 = not later\n"
                                "    fitting: i32 = umin earlier room\n"
                                "    sum: i32 = add fitting later\n"
                                "    output sum.0 sum\n";

static const brt_parameter parameters[] = {
    [EARLIER] = {.name = "places", .role = BRT_ROLE_REDUCE, .type = {BRT_UINT, sizeof(unsigned)}},
    [LATER] = {.name = "counts", .role = BRT_ROLE_INPUT, .type = {BRT_UINT, sizeof(unsigned)}},
    [RESULT] = {.name = "sum", .role = BRT_ROLE_OUTPUT, .type = {BRT_UINT, sizeof(unsigned)}},
};

static const brt_kernel counts = {
    .name = "counts",
    .parameters = parameters,
    .parameter_count = BRT_OPERATOR_PARAMETERS,
    .flags = BRT_KERNEL_REDUCTION,
    .cost = 3,
    .cpu = {{add_span, 1}},
    .scanner = {{scan_counts, 1}},
    .ir = (const char *const[]){counts_ir, NULL},
};

static bool read_last(brt_window *line, unsigned *value, brt_error *error)
{
    brt_region last;
    brt_stream_locate(line, &last);
    last.offset = last.extent[0] - 1;
    last.extent[0] = 1;
    return last.buffer->device->backend->download(value, &last, error);
}

static bool scan_line(brt_window *line, unsigned *total, brt_error *error)
{
    unsigned last_count, last_place;
    brt_request request = {.kernel = &counts,
                           .arguments = (brt_given[]){{line, NULL}, {line, NULL}},
                           .scans = true,
                           .first = &(unsigned){0}};
    if (!read_last(line, &last_count, error) || !brt_perform(&request, error) ||
        !read_last(line, &last_place, error))
        return false;
    *total = add_counts(last_place, last_count);
    return true;
}

/* The scan runs across rows, so it sees the same buffer as one line. */
bool brt_find_places(brt_window *places, unsigned *total, brt_error *error)
{
    *total = 0;
    long long count = (long long)brt_volume(places->box.extent);
    if (count == 0)
        return true;
    const brt_storage *storage = places->storage;
    brt_storage plan;
    if (!brt_stream_realize(places, error) ||
        !brt_storage_plan(&plan, storage->name, storage->type, 1, &count, error))
        return false;
    plan.buffer = storage->buffer;
    brt_window line = {.storage = &plan, .box.extent = {(size_t)count, 1, 1, 1}};
    return scan_line(&line, total, error);
}
