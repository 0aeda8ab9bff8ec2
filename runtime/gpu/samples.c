#include "gpu/samples.h"

#include "passes/counter.h"

#include <stdlib.h>

enum { GUESSED_VALUES = 1021 };

static bool knows_all(void *draft, const Instr *number, uint64_t *bits)
{
    *bits = brt_number_at_hand(draft, number);
    return true;
}

brt_samples brt_start_sampling(const brt_draft *draft, const Kernel *kernel)
{
    brt_samples self = {&draft->job->range, kernel, find_dependence(kernel),
                        .constants = start_whole(kernel, IR_I32, knows_all, (void *)draft)};
    self.constants.builder.kernel->keeps_rounding = false;
    for (int sample = 0; sample < BRT_SAMPLES; sample++)
        self.values[sample] = NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count);
    return self;
}

/* Stands for data: it changes erratically, and only with what it is made from. */
static Instr *guess(brt_samples *self, const Instr *instr, uint64_t source)
{
    int value = (int)((source * 0x9e3779b97f4a7c15U >> 32) % GUESSED_VALUES);
    return ir_number(&self->constants.builder, instr->type, value);
}

static Instr *element_at(brt_samples *self, int sample, const Instr *element)
{
    uint64_t index = brt_sample(self, sample, arg(element, 0))->integer;
    for (int axis = 1; axis < self->kernel->parameters.items[element->slot].rank; axis++)
        index += brt_sample(self, sample, arg(element, axis))->integer *
                 launch_number(&self->constants, OP_PITCH, element->slot, axis)->integer;
    return i32_constant(&self->constants, (uint32_t)index);
}

static Instr *compute(brt_samples *self, int sample, const Instr *instr)
{
    Builder *builder = &self->constants.builder;
    if (instr->op == OP_CONST)
        return ir_constant(builder, instr);
    if (instr->op == OP_POSITION) {
        size_t middle =
            self->range->origin[instr->part] + (self->range->extent[instr->part] - 1) / 2;
        return i32_constant(&self->constants, (int64_t)middle + (sample == instr->part));
    }
    if (instr->op == OP_ELEMENT)
        return element_at(self, sample, instr);
    if (instr->op == OP_CARRIED && induction_stride(instr)) {
        Instr *first = brt_sample(self, sample, arg(instr, 0));
        if (sample != BRT_NEXT_TRIP || instr->owner->control->blocks[0].has_loop)
            return first;
        return ir_binary(builder, arg(instr, 1)->op, first,
                         brt_sample(self, sample, induction_stride(instr)));
    }
    if (has_trait(instr, ORDERED | VARYING))
        return guess(self, instr, (uint64_t)instr->id * BRT_SAMPLES + (uint64_t)sample);
    if (instr->args.count == 0)
        return launch_number(&self->constants, instr->op, instr->slot, instr->part);

    Instr *operands[MAX_OPERANDS] = {0};
    uint64_t source = 0;
    for (int i = 0; i < instr->args.count; i++) {
        operands[i] = brt_sample(self, sample, arg(instr, i));
        source = source * GUESSED_VALUES + operands[i]->integer;
    }
    Instr *value = ir_build(builder, instr->op, instr->type, instr->slot, instr->part, operands);
    return value->op == OP_CONST ? value : guess(self, instr, source);
}

Instr *brt_sample(brt_samples *self, int sample, const Instr *value)
{
    if (sample < BRT_MIDDLE && !(self->dependence[value->id] & on_axis(sample)))
        sample = BRT_MIDDLE;
    Instr **known = &self->values[sample][value->id];
    return *known ? *known : (*known = compute(self, sample, value));
}

int64_t brt_stride(brt_samples *self, int sample, const Instr *access)
{
    int64_t middle = (int64_t)brt_sample(self, BRT_MIDDLE, arg(access, 0))->integer;
    return llabs((int64_t)brt_sample(self, sample, arg(access, 0))->integer - middle) *
           ir_layout(self->kernel, access->slot)->size;
}
