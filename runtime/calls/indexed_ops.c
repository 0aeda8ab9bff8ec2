/* streamGatherOp and streamScatterOp. They are defined by a loop in row-major order, so on every
 * backend they run on the host, where the reduction's CPU form takes them a batch at a time. */
#include "calls/operator.h"
#include "core/elements.h"
#include "core/handle.h"
#include "core/machine.h"
#include "core/span.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = BRT_MAX_GANG };

typedef struct operation {
    brt_site site;
    const brt_kernel *kernel;
    brt_window *target, *indices, *source;
    bool changes_source; /* streamGatherOp */

    brt_cpu_form form;
    size_t size;
    char *target_copy, *source_copy, *index_copy;
    /* The batch: its operands, and where each result belongs. */
    char *earlier, *later;
    char *homes[BATCH];
    size_t count;
} operation;

static bool check_indices(const operation *self, brt_error *error)
{
    brt_window *indices = self->indices, *source = self->source, *target = self->target;
    brt_type type = indices->storage->type;
    if (!brt_same(indices->box.extent, target->box.extent))
        return BRT_FAIL(error, "index '%s' %s differs in shape from target '%s' %s",
                        indices->storage->name, brt_stream_label(indices).text,
                        target->storage->name, brt_stream_label(target).text);
    size_t lanes = type.scalar == BRT_STRUCT ? 0 : brt_lane_count(type);
    for (size_t d = lanes; d < BRT_RANK; d++)
        if (d == 0 || source->box.extent[d] != 1)
            return BRT_FAIL(error, "index '%s' holds %s, which cannot index source '%s' %s",
                            indices->storage->name, brt_type_label(type).text,
                            source->storage->name, brt_stream_label(source).text);
    if (brt_volume(source->box.extent) == 0 && brt_volume(target->box.extent) > 0)
        return BRT_FAIL(error, "source '%s' is empty, unlike target '%s'", source->storage->name,
                        target->storage->name);
    return true;
}

static bool check(const operation *self, brt_error *error)
{
    if (!brt_check_operator(self->kernel, error))
        return false;
    if (self->changes_source && brt_streams_overlap(self->target, self->source))
        return BRT_FAIL(error, "target and source overlap in '%s'", self->target->storage->name);
    /* Here both of the operator's parameters have one type. */
    const brt_kernel *kernel = self->kernel;
    int total = brt_find_role(kernel, BRT_ROLE_REDUCE), input = brt_find_input(kernel);
    return brt_check_operand(kernel, total, "target", self->target, error) &&
           brt_check_operand(kernel, input, "target", self->target, error) &&
           brt_check_operand(kernel, self->changes_source ? total : input, "source", self->source,
                             error) &&
           check_indices(self, error);
}

/* The element of the source that index `k` names, rounded to nearest and clamped. */
static size_t locate(const operation *self, size_t k)
{
    brt_type type = self->indices->storage->type;
    size_t lanes = brt_lane_count(type), offset = 0;
    for (size_t d = lanes; d-- > 0;) {
        size_t extent = self->source->box.extent[d];
        long double at = brt_lane_value(type.scalar, self->index_copy, k * lanes + d) + 0.5L;
        offset = offset * extent + (size_t)fminl(fmaxl(at, 0), (long double)(extent - 1));
    }
    return offset;
}

static void run_batch(operation *self)
{
    if (self->count == 0)
        return;
    brt_operand operands[BRT_OPERATOR_PARAMETERS] = {0};
    brt_pairing pairing = {.span = {.operands = operands, .extent = {1, 1, 1, 1}}};
    brt_pairing_init(&pairing, self->kernel, operands);
    brt_pad(self->earlier, self->count, (size_t)self->form.gang, self->size);
    brt_pad(self->later, self->count, (size_t)self->form.gang, self->size);
    brt_run_pairing(&pairing, &self->form, self->earlier, self->earlier, self->later, self->count);
    for (size_t i = 0; i < self->count; i++)
        memcpy(self->homes[i], self->earlier + i * self->size, self->size);
    self->count = 0;
}

/* Queues `*home = reduction(*home, *later)`. */
static void add_to_batch(operation *self, char *home, const char *later)
{
    memcpy(self->earlier + self->count * self->size, home, self->size);
    memcpy(self->later + self->count * self->size, later, self->size);
    self->homes[self->count++] = home;
    if (self->count == BATCH)
        run_batch(self);
}

static bool is_in_batch(const operation *self, const char *home)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->homes[i] == home)
            return true;
    return false;
}

static void run_loop(operation *self)
{
    for (size_t k = 0; k < brt_volume(self->target->box.extent); k++) {
        char *target = self->target_copy + k * self->size;
        char *source = self->source_copy + locate(self, k) * self->size;
        if (self->changes_source) {
            if (is_in_batch(self, source))
                run_batch(self);
            memcpy(target, source, self->size);
        }
        add_to_batch(self, self->changes_source ? source : target, source);
    }
    run_batch(self);
}

static bool prepare(operation *self, brt_error *error)
{
    brt_isa isa;
    if (!brt_choose_isa(&isa, error))
        return false;
    self->form = brt_best_form(self->kernel, isa);
    self->size = self->target->storage->type.size;
    self->earlier = malloc(BATCH * self->size);
    self->later = malloc(BATCH * self->size);
    self->target_copy = malloc(brt_max(brt_volume(self->target->box.extent) * self->size, 1));
    if (!self->earlier || !self->later || !self->target_copy)
        return BRT_FAIL(error, "out of memory");
    self->index_copy = brt_host_copy(self->indices, error);
    self->source_copy = self->index_copy ? brt_host_copy(self->source, error) : NULL;
    return self->source_copy &&
           (self->changes_source || brt_stream_download(self->target, self->target_copy, error));
}

static bool check_contents(const operation *self, brt_error *error)
{
    return brt_stream_check_readable(self->indices, error) &&
           brt_stream_check_readable(self->source, error) &&
           (self->changes_source || brt_stream_check_readable(self->target, error));
}

static bool run(operation *self, brt_error *error)
{
    if (!prepare(self, error))
        return false;
    fenv_t environment;
    feholdexcept(&environment); /* a kernel never traps */
    run_loop(self);
    fesetenv(&environment);
    return brt_stream_upload(self->site, self->target, self->target_copy, error) &&
           (!self->changes_source ||
            brt_stream_upload(self->site, self->source, self->source_copy, error));
}

static void perform(operation *self, const char *name)
{
    brt_error error;
    bool is_checked = check(self, &error) && check_contents(self, &error);
    bool done = is_checked && run(self, &error);
    if (is_checked && !done) {
        brt_stream_spoil(self->target, name, self->site);
        if (self->changes_source)
            brt_stream_spoil(self->source, name, self->site);
        brt_report_late_failures();
    }
    free(self->earlier);
    free(self->later);
    free(self->target_copy);
    free(self->source_copy);
    free(self->index_copy);
    if (!done)
        brt_report(self->site, &error, "%s", name);
}

static void begin(brt_site site, brt_stream to, brt_stream at, brt_stream from,
                  const brt_kernel *kernel, bool changes_source)
{
    const char *name = changes_source ? "streamGatherOp" : "streamScatterOp";
    brt_window *target BRT_BORROWED = brt_borrow(site, to, name, "target");
    brt_window *indices BRT_BORROWED = target ? brt_borrow(site, at, name, "index") : NULL;
    brt_window *source BRT_BORROWED = indices ? brt_borrow(site, from, name, "source") : NULL;
    if (source)
        perform(
            &(operation){site, kernel, target, indices, source, .changes_source = changes_source},
            name);
}

void brt_gather_op(brt_site site, brt_stream target, brt_stream indices, brt_stream source,
                   const brt_kernel *kernel)
{
    begin(site, target, indices, source, kernel, true);
}

void brt_scatter_op(brt_site site, brt_stream target, brt_stream indices, brt_stream source,
                    const brt_kernel *kernel)
{
    begin(site, target, indices, source, kernel, false);
}
