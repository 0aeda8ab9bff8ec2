#include "gpu/survey.h"

#include "passes/counter.h"

#include <math.h>
#include <stdlib.h>

/* A sample is taken in the middle, a step from there along each axis, and a trip later. */
enum { MIDDLE = MAX_RANK, LATER, SAMPLES };

enum { GUESSED_TRIPS = 16, GUESSED_VALUES = 1021 };

typedef struct Surveyor {
    Survey survey;
    const Occasion *occasion;
    Whole constants;         /* its builder does the arithmetic */
    Instr **values[SAMPLES]; /* by id */
} Surveyor;

static Instr *value_at(Surveyor *self, int sample, const Instr *instr);

static Instr *number(Surveyor *self, int64_t value)
{
    return ir_integer(&self->constants.builder, IR_I32, value);
}

static int64_t number_of_stream(Surveyor *self, Op op, int slot, int axis)
{
    return (int64_t)launch_number(&self->constants, op, slot, axis)->integer;
}

/* Stands for data: it changes erratically, and only with what it is made from. */
static Instr *guess(Surveyor *self, const Instr *instr, uint64_t source)
{
    int value = (int)((source * 0x9e3779b97f4a7c15U >> 32) % GUESSED_VALUES);
    return ir_number(&self->constants.builder, instr->type, value);
}

static Instr *element_at(Surveyor *self, int sample, const Instr *element)
{
    uint64_t index = value_at(self, sample, arg(element, 0))->integer;
    for (int axis = 1; axis < self->survey.sharing.kernel->parameters.items[element->slot].rank;
         axis++)
        index += value_at(self, sample, arg(element, axis))->integer *
                 (uint64_t)number_of_stream(self, OP_PITCH, element->slot, axis);
    return number(self, (uint32_t)index);
}

static Instr *compute(Surveyor *self, int sample, const Instr *instr)
{
    const Occasion *occasion = self->occasion;
    if (instr->op == OP_CONST)
        return ir_constant(&self->constants.builder, instr);
    if (instr->op == OP_POSITION)
        return number(self, occasion->origin[instr->part] +
                                (occasion->extent[instr->part] - 1) / 2 + (sample == instr->part));
    if (instr->op == OP_ELEMENT)
        return element_at(self, sample, instr);
    if (instr->op == OP_CARRIED && induction_stride(instr)) {
        Instr *first = value_at(self, sample, arg(instr, 0));
        if (sample != LATER || instr->owner->control->blocks[0].has_loop)
            return first;
        return ir_binary(&self->constants.builder, arg(instr, 1)->op, first,
                         value_at(self, sample, induction_stride(instr)));
    }
    if (has_trait(instr, ORDERED | VARYING))
        return guess(self, instr, (uint64_t)instr->id * SAMPLES + (uint64_t)sample);
    if (instr->args.count == 0)
        return launch_number(&self->constants, instr->op, instr->slot, instr->part);

    Instr *operands[MAX_OPERANDS] = {0};
    uint64_t source = 0;
    for (int i = 0; i < instr->args.count; i++) {
        operands[i] = value_at(self, sample, arg(instr, i));
        source = source * GUESSED_VALUES + operands[i]->integer;
    }
    Instr *value = ir_build(&self->constants.builder, instr->op, instr->type, instr->slot,
                            instr->part, operands);
    return value->op == OP_CONST ? value : guess(self, instr, source);
}

static Instr *value_at(Surveyor *self, int sample, const Instr *instr)
{
    Dependence dependence = self->survey.sharing.dependence[instr->id];
    if (sample < MIDDLE && !(dependence & on_axis(sample)))
        sample = MIDDLE;
    Instr **value = &self->values[sample][instr->id];
    return *value ? *value : (*value = compute(self, sample, instr));
}

static double trips_of(Surveyor *self, const Instr *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.value || counter.value->type != IR_I32 ||
        self->survey.sharing.dependence[loop->id] & (ON_GATHER | ON_ELEMENT | ON_LOOP))
        return GUESSED_TRIPS;
    const Instr *trips =
        count_trips(&self->constants.builder, loop, value_at(self, MIDDLE, counter.value),
                    value_at(self, MIDDLE, counter.bound));
    return (double)trips->integer;
}

static void count_times(Surveyor *self)
{
    const Sharing *sharing = &self->survey.sharing;
    InstrList instrs = sharing->kernel->instrs;
    double *trips = NEW_ARRAY(sharing->kernel->arena, double, instrs.count);
    double *times = NEW_ARRAY(sharing->kernel->arena, double, instrs.count);
    for (int id = 0; id < instrs.count; id++) {
        const Instr *loop = sharing->contexts[id].loop;
        times[id] = loop ? times[loop->id] * trips[loop->id] : 1;
        if (instrs.items[id]->op == OP_LOOP)
            trips[id] = trips_of(self, instrs.items[id]);
    }
    self->survey.trips = trips;
    self->survey.times = times;
}

static int64_t index_at(Surveyor *self, int sample, const Instr *gather)
{
    return (int64_t)value_at(self, sample, arg(gather, 0))->integer;
}

static int compare_indices(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* That the gathers read in the middle and in one more sample. */
static int count_elements(Surveyor *self, InstrList gathers, int sample)
{
    int64_t *indices = NEW_ARRAY(self->constants.builder.kernel->arena, int64_t, 2 * gathers.count);
    int count = 0, distinct = 1;
    FOR_EACH (gather, gathers) {
        indices[count++] = index_at(self, MIDDLE, *gather);
        indices[count++] = index_at(self, sample, *gather);
    }
    qsort(indices, (size_t)count, sizeof *indices, compare_indices);
    for (int i = 1; i < count; i++)
        distinct += indices[i] != indices[i - 1];
    return distinct;
}

static Window measure_window(Surveyor *self, InstrList gathers)
{
    const Sharing *sharing = &self->survey.sharing;
    const Instr *first = gathers.items[0];
    int size = ir_layout(sharing->kernel, first->slot)->size;
    Window window = {first, axes_of(sharing, first),
                     .elements = count_elements(self, gathers, MIDDLE)};
    window.bytes = (int)fmin(size, ceil((double)gathers.count / window.elements) *
                                       ir_type_bits(first->type) / 8);
    int64_t middle = index_at(self, MIDDLE, first);
    for (int axis = 0; axis < MAX_RANK; axis++) {
        window.stride[axis] = llabs(index_at(self, axis, first) - middle) * size;
        int fresh = count_elements(self, gathers, axis) - window.elements;
        /* Neighbours that meet by chance, as in g[x / 2], still read for themselves. */
        if (window.axes & on_axis(axis))
            window.fresh[axis] = fresh && !(sharing->contexts[first->id].way & on_axis(axis))
                                     ? (double)fresh / window.elements
                                     : 1;
    }
    window.trip_stride = llabs(index_at(self, LATER, first) - middle) * size;
    return window;
}

static void find_windows(Surveyor *self)
{
    const Sharing *sharing = &self->survey.sharing;
    Arena *arena = sharing->kernel->arena;
    LIST(InstrList) windows = {0};
    FOR_EACH (item, sharing->kernel->instrs) {
        Instr *gather = *item;
        if (gather->op != OP_GATHER)
            continue;
        int found = 0;
        for (; found < windows.count; found++) {
            const Instr *first = windows.items[found].items[0];
            if (first->slot == gather->slot && first->block == gather->block &&
                axes_of(sharing, first) == axes_of(sharing, gather))
                break;
        }
        if (found == windows.count)
            LIST_ADD(arena, windows, (InstrList){0});
        LIST_ADD(arena, windows.items[found], gather);
    }
    FOR_EACH (gathers, windows)
        LIST_ADD(arena, self->survey.windows, measure_window(self, *gathers));
}

static void count_bytes(Surveyor *self)
{
    Survey *survey = &self->survey;
    const Kernel *kernel = survey->sharing.kernel;
    int slots = kernel->parameters.count;
    const bool *is_input = ir_used_slots(kernel, OP_INPUT, slots);
    const bool *is_output = ir_used_slots(kernel, OP_OUTPUT, slots);
    const bool *is_scattered = ir_used_slots(kernel, OP_SCATTER, slots);
    const bool *is_gathered = ir_used_slots(kernel, OP_GATHER, slots);
    double positions = 1;
    for (int axis = 0; axis < MAX_RANK; axis++)
        positions *= (double)self->occasion->extent[axis];
    for (int slot = 0; slot < slots; slot++) {
        double bytes = ir_layout(kernel, slot)->size;
        survey->streamed_bytes +=
            (is_input[slot] + is_output[slot] + is_scattered[slot]) * (int)bytes;
        if (!is_gathered[slot])
            continue;
        for (int axis = 0; axis < kernel->parameters.items[slot].rank; axis++)
            bytes *= (double)number_of_stream(self, OP_EXTENT, slot, axis);
        double read = 0;
        FOR_EACH (window, survey->windows)
            if (window->gather->slot == slot)
                read += survey->times[window->gather->id] * window->elements * window->bytes;
        survey->touched_bytes += fmin(bytes, read * positions);
    }
    survey->touched_bytes += survey->streamed_bytes * positions;
}

Survey survey_kernel(Sharing sharing, const Occasion *occasion)
{
    const Kernel *kernel = sharing.kernel;
    Surveyor self = {{.sharing = sharing},
                     occasion,
                     .constants = start_whole(kernel, IR_I32, occasion->knows, occasion->context)};
    for (int sample = 0; sample < SAMPLES; sample++)
        self.values[sample] = NEW_ARRAY(kernel->arena, Instr *, kernel->instrs.count);
    count_times(&self);
    find_windows(&self);
    count_bytes(&self);
    return self.survey;
}
