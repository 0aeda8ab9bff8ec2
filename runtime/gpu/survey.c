#include "gpu/survey.h"

#include "gpu/samples.h"
#include "passes/counter.h"
#include "schedule/sum.h"

#include <math.h>
#include <stdlib.h>

enum { GUESSED_TRIPS = 16 };

typedef struct Surveyor {
    Survey survey;
    brt_draft *draft;
    brt_samples samples;
    const Sum **sums;
} Surveyor;

static double trips_of(Surveyor *self, const Instr *loop)
{
    Counter counter = find_counter(loop);
    if (!counter.value || counter.value->type != IR_I32 ||
        self->survey.sharing.dependence[loop->id] & (ON_GATHER | ON_ELEMENT | ON_LOOP))
        return GUESSED_TRIPS;
    const Instr *trips = count_trips(&self->samples.constants.builder, loop,
                                     brt_sample(&self->samples, BRT_MIDDLE, counter.value),
                                     brt_sample(&self->samples, BRT_MIDDLE, counter.bound));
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
    return (int64_t)brt_sample(&self->samples, sample, arg(gather, 0))->integer;
}

static int compare_indices(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* That the gathers read in the middle and in one more sample. */
static int count_elements(Surveyor *self, InstrList gathers, int sample)
{
    int64_t *indices =
        NEW_ARRAY(self->samples.constants.builder.kernel->arena, int64_t, 2 * gathers.count);
    int count = 0, distinct = 1;
    FOR_EACH (gather, gathers) {
        indices[count++] = index_at(self, BRT_MIDDLE, *gather);
        indices[count++] = index_at(self, sample, *gather);
    }
    qsort(indices, (size_t)count, sizeof *indices, compare_indices);
    for (int i = 1; i < count; i++)
        distinct += indices[i] != indices[i - 1];
    return distinct;
}

static bool is_steady(const Surveyor *self, const Instr *first, const Instr *last)
{
    const Instr *a = arg(first, 0), *b = arg(last, 0);
    bool is_so = a->op == OP_ELEMENT && b->op == OP_ELEMENT;
    for (int axis = 0; is_so && axis < MAX_RANK; axis++) {
        Sum gap;
        is_so = add_sums(&gap, self->sums[arg(a, axis)->id], -1, self->sums[arg(b, axis)->id]) &&
                gap.count == 0;
    }
    return is_so;
}

/* Whether `widen` will know where in a pack it reads, if x starts one. */
static bool has_aligned_x(Surveyor *self, const Instr *gather)
{
    const Instr *element = arg(gather, 0);
    if (element->op != OP_ELEMENT)
        return false;
    const Sum *x = self->sums[arg(element, 0)->id];
    int size = ir_layout(self->survey.sharing.kernel, gather->slot)->size;
    for (const Addend *addend = x->addends; addend < x->addends + x->count; addend++)
        if (addend->factor * size % PACK_BYTES &&
            (addend->value->op != OP_POSITION || addend->value->part != 0))
            return false;
    return true;
}

static Window measure_window(Surveyor *self, InstrList gathers)
{
    const Sharing *sharing = &self->survey.sharing;
    const Instr *first = gathers.items[0];
    int size = ir_layout(sharing->kernel, first->slot)->size;
    Window window = {first, axes_of(sharing, first),
                     .elements = count_elements(self, gathers, BRT_MIDDLE)};
    window.bytes = (int)fmin(size, ceil((double)gathers.count / window.elements) *
                                       ir_type_bits(first->type) / 8);
    for (int axis = 0; axis < MAX_RANK; axis++) {
        window.stride[axis] = brt_stride(&self->samples, axis, first);
        int fresh = count_elements(self, gathers, axis) - window.elements;
        /* Neighbours that meet by chance, as in g[x / 2], still read for themselves. */
        if (window.axes & on_axis(axis))
            window.fresh[axis] = fresh && !(sharing->contexts[first->id].way & on_axis(axis))
                                     ? (double)fresh / window.elements
                                     : 1;
    }
    window.trip_stride = brt_stride(&self->samples, BRT_NEXT_TRIP, first);
    window.is_steady = gathers.count > 1 && is_steady(self, first, LIST_LAST(gathers));
    window.is_aligned = brt_has_aligned_rows(self->draft, first->slot, PACK_BYTES);
    window.is_packed = window.is_aligned && window.stride[0] == size && window.bytes == size &&
                       has_aligned_x(self, first);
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
    double positions = (double)brt_volume(self->draft->job->range.extent);
    for (int slot = 0; slot < slots; slot++) {
        double bytes = ir_layout(kernel, slot)->size;
        survey->streamed_bytes +=
            (is_input[slot] + is_output[slot] + is_scattered[slot]) * (int)bytes;
        if (!is_gathered[slot])
            continue;
        for (int axis = 0; axis < kernel->parameters.items[slot].rank; axis++)
            bytes *= (double)self->draft->job->slots[slot].binding->region.extent[axis];
        double read = 0;
        FOR_EACH (window, survey->windows)
            if (window->gather->slot == slot)
                read += survey->times[window->gather->id] * window->elements * window->bytes;
        survey->touched_bytes += fmin(bytes, read * positions);
    }
    survey->touched_bytes += survey->streamed_bytes * positions;
}

Survey survey_kernel(brt_draft *draft, Sharing sharing, const brt_box *interior)
{
    Surveyor self = {{draft, sharing, .interior = interior},
                     draft,
                     brt_start_sampling(draft, sharing.kernel),
                     find_sums(sharing.kernel)};
    count_times(&self);
    find_windows(&self);
    count_bytes(&self);
    return self.survey;
}
