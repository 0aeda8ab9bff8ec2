/* Reads the IR of a job's steps, and makes one kernel of its maps. */
#include "gpu/draft.h"
#include "ir/text.h"
#include "passes/passes.h"
#include "print/printer.h"

typedef struct fuser {
    Rewriter rewriter;
    const brt_gpu_job *job;
    int first_slot, first_array; /* of the step at hand */
    bool keeps_outputs;          /* no other map takes them */
    bool reduces;
    Instr ***produced; /* by slot and leaf */
} fuser;

/* A function of constants gets the host's value, but only here, where every job meets it. */
static bool calls_library(const Kernel *kernel)
{
    FOR_EACH (instr, kernel->instrs)
        if ((*instr)->op >= OP_EXP && (*instr)->op <= OP_HYPOT)
            return true;
    return false;
}

static const Kernel *read_kernel(Arena *arena, const brt_kernel *described, brt_error *error)
{
    Text text = {.arena = arena};
    for (const char *const *part = described->ir; *part; part++)
        text_add(&text, *part);
    const char *fault;
    const Kernel *kernel = ir_read(arena, text_string(&text), &fault);
    if (!kernel)
        brt_describe(error, "the runtime cannot build it: %s", fault);
    return kernel && calls_library(kernel) ? unroll(kernel) : kernel;
}

static Instr *visit(Rewriter *rewriter, const Instr *old)
{
    fuser *self = (fuser *)rewriter;
    Builder *builder = &rewriter->builder;
    Instr moved = *old;
    if (old->op == OP_TABLE || old->op == OP_LOAD || old->op == OP_STORE)
        moved.slot += self->first_array;
    if (self->reduces && (old->op == OP_POSITION || old->op == OP_LAUNCH_EXTENT))
        return ir_integer(builder, IR_I32, old->op == OP_LAUNCH_EXTENT);
    if (ir_subject(old->op) != SUBJECT_PARAMETER)
        return copy_instr(rewriter, moved.slot == old->slot ? old : &moved);

    moved.slot += self->first_slot;
    const brt_slot *slot = &self->job->slots[moved.slot];
    if (old->op == OP_EXTENT && !slot->binding)
        return self->reduces ? ir_integer(builder, IR_I32, 1)
                             : ir_build(builder, OP_LAUNCH_EXTENT, IR_I32, 0, old->part, NULL);
    if (old->op == OP_INPUT && slot->feeder >= 0)
        return self->produced[slot->feeder][old->part];
    if (old->op != OP_OUTPUT || self->keeps_outputs)
        return copy_instr(rewriter, &moved);
    self->produced[moved.slot][old->part] =
        as_stored(builder, copied_arg(rewriter, old, 0), ir_leaf(builder->kernel, &moved).scalar);
    return NULL;
}

/* The steps from `first` up to `end`, as one kernel; NULL if there are none. */
static const Kernel *join(const brt_gpu_job *job, const Kernel *model, const Kernel *const *steps,
                          int first, int end)
{
    if (first == end)
        return NULL;
    Arena *arena = model->arena;
    Kernel *kernel = arena_copy(arena, model, sizeof *model);
    fuser self = {{ir_start(kernel), visit, NULL},
                  job,
                  .produced = NEW_ARRAY(arena, Instr **, job->slot_count)};
    for (int slot = 0; slot < job->slot_count; slot++)
        if (!job->slots[slot].binding)
            self.produced[slot] = NEW_ARRAY(arena, Instr *, ir_layout(model, slot)->leaves);
    for (int step = 0; step < end; step++) {
        if (step >= first) {
            self.keeps_outputs = step == end - 1;
            self.reduces = brt_is_reduction(job->steps.records[step]->kernel);
            self.rewriter.copies = NEW_ARRAY(arena, Instr *, steps[step]->instrs.count);
            rewrite_block(&self.rewriter, steps[step]->body);
        }
        self.first_slot += steps[step]->parameters.count;
        self.first_array += steps[step]->arrays.count;
    }
    remove_dead_code(kernel);
    return kernel;
}

static bool have_same_leaves(const Layout *a, const Layout *b)
{
    bool is_same = a->leaves == b->leaves;
    for (int leaf = 0; is_same && leaf < a->leaves; leaf++)
        is_same = strcmp(format_name(a->leaf[leaf].scalar), format_name(b->leaf[leaf].scalar)) == 0;
    return is_same;
}

static void add_parameters(Kernel *model, const brt_gpu_job *job)
{
    for (int slot = model->parameters.count; slot < job->slot_count; slot++) {
        const brt_slot *added = &job->slots[slot];
        bool is_long = added->binding->region.element_size == sizeof(uint64_t);
        LIST_ADD(model->arena, model->parameters,
                 (Parameter){"added", (Role)added->role,
                             scalar_layout(is_long ? SCALAR_ULONG : SCALAR_UINT),
                             .rank = MAX_RANK});
    }
}

static void note_corners(Kernel *model, const brt_gpu_job *job)
{
    bool pools = brt_job_pools(job);
    for (int slot = 0; slot < model->parameters.count; slot++) {
        Parameter *parameter = &model->parameters.items[slot];
        parameter->is_aligned = brt_is_stream(&job->slots[slot]) && brt_is_aligned(job, slot);
        parameter->starts_buffer = parameter->is_aligned && !pools && brt_starts_buffer(job, slot);
    }
}

bool brt_fuse_steps(Arena *arena, const brt_gpu_job *job, brt_fused *fused, brt_error *error)
{
    Kernel *model = NEW(arena, Kernel);
    *model = (Kernel){arena, "job", .keeps_rounding = true};
    int count = job->steps.count;
    const Kernel **steps = NEW_ARRAY(arena, const Kernel *, count);
    for (int step = 0; step < count; step++) {
        steps[step] = read_kernel(arena, job->steps.records[step]->kernel, error);
        if (!steps[step])
            return false;
        model->name = steps[step]->name;
        FOR_EACH (parameter, steps[step]->parameters)
            LIST_ADD(arena, model->parameters, *parameter);
        FOR_EACH (array, steps[step]->arrays)
            LIST_ADD(arena, model->arrays, *array);
    }
    add_parameters(model, job);
    note_corners(model, job);
    model->parameters.capacity = model->parameters.count; /* so that no two kernels add to one */
    model->arrays.capacity = model->arrays.count;
    for (int slot = 0; slot < model->parameters.count; slot++) {
        int feeder = job->slots[slot].feeder;
        if (feeder >= 0 && !have_same_leaves(ir_layout(model, slot), ir_layout(model, feeder)))
            return BRT_FAIL(error, "'%s' takes a struct of other members than it is given",
                            model->parameters.items[slot].name);
    }
    int maps = count - (count > 0 && brt_is_reduction(brt_last_step(&job->steps)->kernel));
    *fused =
        (brt_fused){model, join(job, model, steps, 0, maps), join(job, model, steps, maps, count)};
    return true;
}
