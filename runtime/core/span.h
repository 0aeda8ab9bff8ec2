/* Calling a kernel's span functions. That is mostly the CPU backend's work, but on any backend the
 * host runs the indexed operations. */
#ifndef BROOK_CORE_SPAN_H
#define BROOK_CORE_SPAN_H

#include "core/record.h"

/* The form for an instruction set, or else for the best lesser one that has any. */
static inline brt_cpu_form brt_best_form(const brt_kernel *kernel, brt_isa isa)
{
    while (!kernel->cpu[isa].run)
        isa--;
    return kernel->cpu[isa];
}

/* Sets up a span with the launch's extents, its constants, and the shapes of its streams. Their
 * data are set only if the buffers are `in_host_memory`. */
static inline void brt_describe_span(brt_span *span, const brt_record *record,
                                     brt_operand *operands, bool in_host_memory)
{
    *span = (brt_span){.operands = operands};
    for (int d = 0; d < BRT_RANK; d++)
        span->extent[d] = (unsigned)record->extent[d];
    for (int i = 0; i < record->binding_count; i++) {
        const brt_region *region = &record->bindings[i].region;
        if (!region->buffer) {
            operands[i].data = record->bindings[i].host;
            continue;
        }
        operands[i].data =
            in_host_memory && region->buffer->memory ? brt_host_corner(region) : NULL;
        operands[i].sharing = (brt_sharing){0};
        for (int d = 0; d < BRT_RANK; d++) {
            operands[i].extent[d] = (unsigned)region->extent[d];
            operands[i].pitch[d] = (unsigned)region->pitch[d];
        }
    }
}

/* A span of a reduction, which combines two arrays element by element. */
typedef struct brt_pairing {
    brt_span span;
    brt_operand *earlier, *later, *result;
} brt_pairing;

/* It leaves the span to the caller. */
static inline void brt_pairing_init(brt_pairing *self, const brt_kernel *reduction,
                                    brt_operand *operands)
{
    self->earlier = &operands[brt_find_role(reduction, BRT_ROLE_REDUCE)];
    self->later = &operands[brt_find_input(reduction)];
    self->result = &operands[reduction->parameter_count - 1];
}

/* It runs on to a whole gang. The result may be either operand. */
static inline void brt_run_pairing(brt_pairing *self, const brt_cpu_form *form, char *result,
                                   const char *earlier, const char *later, size_t count)
{
    self->earlier->data = (char *)earlier;
    self->later->data = (char *)later;
    self->result->data = result;
    self->span.count = count;
    form->run(&self->span);
}

#endif
