/* Takes a job to its program: fuses its steps, folds in the numbers that it may rely on, runs its
 * scheduler, and has the driver print and build the result. */
#include "gpu/draft.h"

#include "passes/passes.h"
#include "print/printer.h"
#include "schedule/shaping.h"
#include "schedule/widen.h"

#include <locale.h>
#include <stdlib.h>

enum { OWN_PRIVATE_BYTES = 256 }; /* of an item, besides its arrays */

typedef struct drafter {
    brt_draft draft;
    brt_trust trust;
    InstrList shaping; /* the constants' leaves that are worth knowing */
    LIST(brt_fact) facts;
    brt_gpu_program *program;
    brt_error *error;
} drafter;

static brt_number name_number(const Kernel *kernel, Op op, int slot, int part, int size)
{
    if (op != OP_UNIFORM)
        return (brt_number){op, slot, part, size};
    Leaf leaf = ir_layout(kernel, slot)->leaf[part];
    return (brt_number){op, slot, leaf.offset, scalar_size(leaf.scalar)};
}

static brt_number number_of(const brt_draft *draft, const Instr *instr)
{
    return name_number(brt_drafted(draft), instr->op, instr->slot, instr->part, 0);
}

uint64_t brt_number_at_hand(const brt_draft *draft, const Instr *number)
{
    return brt_job_number(draft->job, number_of(draft, number));
}

bool brt_has_aligned_rows(brt_draft *draft, int slot, size_t bytes)
{
    size_t size = (size_t)ir_layout(draft->element, slot)->size;
    bool is_aligned = brt_is_aligned(draft->job, slot) && brt_starts_at_zero(draft->job);
    int rank = draft->element->parameters.items[slot].rank;
    for (int d = 1; d < (rank ? rank : brt_job_depth(draft->job)); d++) {
        const Instr *pitch = launch_number(&draft->whole, OP_PITCH, slot, d);
        is_aligned &= pitch->op == OP_CONST && pitch->integer * size % bytes == 0;
    }
    return is_aligned;
}

/* By the job's kind. */
static bool is_implied(const brt_gpu_job *job, brt_number number, uint64_t bits)
{
    switch (number.op) {
    case OP_RANGE_ORIGIN:
        return number.part >= brt_job_depth(job) || brt_starts_at_zero(job);
    case OP_RANGE_EXTENT:
        return number.part >= brt_job_depth(job);
    case OP_NUMERATOR:
        return bits <= 1;
    case OP_DENOMINATOR:
        return bits == 1;
    default:
        return false;
    }
}

static bool is_worth_knowing(const drafter *self, const Instr *number)
{
    const brt_gpu_job *job = self->draft.job;
    if (number->op == OP_RANGE_ORIGIN || number->op == OP_RANGE_EXTENT)
        return !job->is_flat;
    if (number->op != OP_UNIFORM || number->slot >= job->steps.parameter_count)
        return true;
    FOR_EACH (leaf, self->shaping)
        if ((*leaf)->slot == number->slot && (*leaf)->part == number->part)
            return true;
    return false;
}

static bool has_fact(const brt_fact *facts, int count, brt_fact fact)
{
    for (int i = 0; i < count; i++)
        if (memcmp(&facts[i], &fact, sizeof fact) == 0)
            return true;
    return false;
}

static bool knows(void *context, const Instr *number, uint64_t *bits)
{
    drafter *self = context;
    brt_fact fact = {number_of(&self->draft, number), brt_number_at_hand(&self->draft, number)};
    *bits = fact.bits;
    if (is_implied(self->draft.job, fact.number, fact.bits) ||
        has_fact(self->facts.items, self->facts.count, fact))
        return true;
    brt_trust trust = self->trust;
    if (!is_worth_knowing(self, number) ||
        !(trust.is_full || has_fact(trust.steady, trust.steady_count, fact)))
        return false;
    LIST_ADD(brt_drafted(&self->draft)->arena, self->facts, fact);
    return true;
}

/* Flattening brings in the gathers' pitches. Any other number is as the scheduler wanted it. */
static bool knows_pitches(void *context, const Instr *number, uint64_t *bits)
{
    return number->op == OP_PITCH && knows(context, number, bits);
}

static const Kernel *schedule(drafter *self, const brt_fused *fused)
{
    brt_draft *draft = &self->draft;
    self->facts.count = 0;
    draft->whole = start_whole(fused->model, draft->job->is_wide ? IR_I64 : IR_I32, knows, self);
    draft->general = fused->maps;
    draft->element = fused->maps ? simplify(specialise(fused->maps, knows, self)) : NULL;
    draft->operator= fused->operator? specialise(fused->operator, knows, self) : NULL;
    draft->cut = (brt_cut){.tile = {1, 1, 1, 1}};
    draft->job->scheduler(draft);
    remove_dead_code(brt_drafted(draft));
    const Kernel *flat = flatten_indices(brt_drafted(draft));
    return widen(specialise(flat, knows_pitches, self), draft->job->is_wide);
}

/* In one block of memory, without its handle. */
static brt_gpu_program *describe(const drafter *self, const Kernel *whole, const Signature *takes)
{
    size_t fact_bytes = (size_t)self->facts.count * sizeof(brt_fact);
    size_t number_bytes = (size_t)takes->arguments.count * sizeof(brt_number);
    size_t stream_bytes = (size_t)takes->streams.count * sizeof(int);
    brt_gpu_program *program = malloc(sizeof *program + fact_bytes + number_bytes + stream_bytes);
    if (!program)
        return NULL;
    brt_fact *facts = (brt_fact *)(program + 1);
    brt_number *arguments = (brt_number *)(facts + self->facts.count);
    int *streams = (int *)(arguments + takes->arguments.count);
    *program = (brt_gpu_program){
        .group = (size_t)whole->group_size,
        .cut = self->draft.cut,
        .is_exact = self->trust.is_full,
        .facts = facts,
        .arguments = arguments,
        .streams = streams,
        .fact_count = self->facts.count,
        .argument_count = takes->arguments.count,
        .stream_count = takes->streams.count,
        .argument_bytes = (size_t)takes->bytes,
        .spills = takes->spills,
        .pools = takes->pools,
    };
    FOR_EACH (fact, self->facts)
        *facts++ = *fact;
    FOR_EACH (each, takes->arguments)
        *arguments++ = name_number(whole, each->op, each->slot, each->part, each->size);
    FOR_EACH (slot, takes->streams)
        *streams++ = *slot;
    return program;
}

/* If the kernel asks for more than it may have, leaves the scheduler less for its next try. That
 * fails only when a single item is too much. */
static bool cut_down(brt_draft *draft, size_t group, brt_gpu_code code, bool *fits,
                     brt_error *error)
{
    const brt_gpu *gpu = draft->job->gpu;
    size_t most = brt_max(code.most_items, 1);
    *fits = group <= most && code.local_bytes <= gpu->limits.local_bytes;
    if (*fits)
        return true;
    if (draft->most_items == 1)
        return BRT_FAIL(error, "it needs %zu bytes of local memory, but %s has %zu",
                        code.local_bytes, gpu->name, gpu->limits.local_bytes);
    if (code.local_bytes > gpu->limits.local_bytes)
        draft->most_local_bytes /= 2;
    do
        draft->most_items /= 2;
    while (draft->most_items > 1 && draft->most_items > brt_min(most, group - 1));
    return true;
}

/* Leaves no program if the kernel did not fit. Only a built one tells how large its groups may be,
 * but what can be told before saves a build. */
static bool try_building(drafter *self, const Kernel *whole, brt_error *error)
{
    const brt_gpu_job *job = self->draft.job;
    brt_gpu *gpu = job->gpu;
    size_t group = (size_t)whole->group_size;
    size_t item_bytes = OWN_PRIVATE_BYTES + (size_t)private_array_bytes(whole);
    brt_gpu_code code = {NULL, gpu->limits.private_bytes / item_bytes, local_bytes(whole)};
    bool fits, goes_on = cut_down(&self->draft, group, code, &fits, error);
    if (!fits)
        return goes_on;

    Signature takes = find_signature(whole, gpu->limits.argument_bytes, brt_job_pools(job));
    Text source = {.arena = whole->arena};
    gpu->driver->print(&source, whole, &takes);
    if (!gpu->driver->build(gpu, text_string(&source), &code, error))
        return false;
    goes_on = cut_down(&self->draft, group, code, &fits, error);
    self->program = fits ? describe(self, whole, &takes) : NULL;
    if (!self->program) {
        gpu->driver->release(code.handle);
        return fits ? BRT_FAIL(error, "out of memory") : goes_on;
    }
    self->program->handle = code.handle;
    return true;
}

static bool draft_program(Arena *arena, drafter *self, brt_error *error)
{
    brt_fused fused;
    if (!brt_fuse_steps(arena, self->draft.job, &fused, error))
        return false;
    if (fused.maps)
        self->shaping = find_shaping_constants(fused.maps);
    while (!self->program) {
        const Kernel *whole = schedule(self, &fused);
        const char *fault = ir_verify(whole);
        if (fault)
            return BRT_FAIL(error, "internal error after scheduling: %s", fault);
        if (!try_building(self, whole, error))
            return false;
    }
    return true;
}

static void draft_in_arena(Arena *arena, void *context)
{
    drafter *self = context;
    draft_program(arena, self, self->error);
}

/* The IR's text needs the C locale. */
static bool draft_apart(void *context, brt_error *error)
{
    drafter *self = context;
    self->error = error;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return BRT_FAIL(error, "out of memory");
    locale_t own = uselocale(plain);
    if (!arena_try(draft_in_arena, self))
        brt_describe(error, "out of memory");
    uselocale(own);
    freelocale(plain);
    return self->program;
}

brt_gpu_program *brt_gpu_build(const brt_gpu_job *job, brt_trust trust, brt_error *error)
{
    const brt_gpu *gpu = job->gpu;
    drafter self = {{job, .most_items = 1, .most_local_bytes = gpu->limits.local_bytes},
                    .trust = trust};
    while (2 * self.draft.most_items <= gpu->limits.group)
        self.draft.most_items *= 2;
    gpu->driver->contain(draft_apart, &self, error);
    return self.program;
}
