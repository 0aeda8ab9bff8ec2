/* Both trees keep their operands in order, and their shapes depend only on their sizes. */
#include "cpu/combine.h"

#include "core/elements.h"

#include <string.h>

/* Rows that are combined one after another: few enough that rounding errors stay a tree's. */
enum { RUN = BRT_MOST_STACKED_ROWS >> BRT_SPARE_ROWS };

void brt_combiner_init(brt_combiner *self, const brt_record *record, brt_operand *operands,
                       char *tail)
{
    const brt_kernel *kernel = record->kernel;
    self->form = brt_cpu_choose_form(record);
    brt_cpu_describe(record, &self->pairing.span, operands);
    brt_pairing_init(&self->pairing, kernel, operands);
    self->size = kernel->parameters[kernel->parameter_count - 1].type.size;
    self->tail = tail;
}

static __attribute__((noinline)) void combine_tail(brt_combiner *self, char *result,
                                                   const char *earlier, const char *later,
                                                   size_t whole, size_t rest)
{
    size_t gang = (size_t)self->form.gang;
    size_t done = whole * self->size;
    char *first = brt_stage(self->tail, earlier + done, rest, gang, self->size);
    char *second = brt_stage(self->tail + gang * self->size, later + done, rest, gang, self->size);
    brt_run_pairing(&self->pairing, &self->form, first, first, second, rest);
    memcpy(result + done, first, rest * self->size);
}

static inline void combine(brt_combiner *self, char *result, const char *earlier, const char *later,
                           size_t count)
{
    size_t rest = count & ((size_t)self->form.gang - 1);
    if (count > rest)
        brt_run_pairing(&self->pairing, &self->form, result, earlier, later, count - rest);
    if (rest > 0)
        combine_tail(self, result, earlier, later, count - rest, rest);
}

void brt_combine(brt_combiner *self, char *result, const char *earlier, const char *later,
                 size_t count)
{
    combine(self, result, earlier, later, count);
}

static void combine_run(brt_combiner *self, char *result, const brt_rows *rows)
{
    const char *total = brt_fetch(rows->feed, rows->first, rows->width);
    if (rows->feed->walker || rows->count == 1)
        total = memcpy(result, total, rows->width * self->size);
    for (size_t row = 1; row < rows->count; row++, total = result)
        combine(self, result, total,
                brt_fetch(rows->feed, rows->first + row * rows->stride, rows->width), rows->width);
}

void brt_combine_rows(brt_combiner *self, char *result, const brt_rows *rows, char *spare)
{
    if (rows->count <= RUN) {
        combine_run(self, result, rows);
        return;
    }
    brt_rows earlier = *rows, later = *rows;
    earlier.count /= 2;
    later.count -= earlier.count;
    later.first += earlier.count * rows->stride;
    size_t count = rows->width;
    brt_combine_rows(self, result, &earlier, spare);
    brt_combine_rows(self, spare, &later, spare + count * self->size);
    brt_combine(self, result, result, spare, count);
}

/* Each level halves the rows. The last item of an odd length has no partner; such items gather in
 * `leftovers`, each ahead of those before it, and join at the end. */
void brt_combine_neighbours(brt_combiner *self, char *result, const char *source, size_t rows,
                            size_t length, size_t inner, char *spare)
{
    size_t item = inner * self->size, half = rows * (length / 2) * item;
    char *earlier = spare, *later = spare + half, *level = spare + 2 * half;
    char *leftovers = spare + 3 * half;
    bool has_leftovers = false;
    for (; length > 1; length /= 2) {
        if (length % 2 != 0) {
            char *lasts = has_leftovers ? earlier : leftovers;
            brt_resample(lasts, source + (length - 1) * item, 0, (brt_ratio){length, 1}, rows,
                         item);
            if (has_leftovers)
                brt_combine(self, leftovers, lasts, leftovers, rows * inner);
            has_leftovers = true;
        }
        brt_split_pairs(earlier, later, source, rows, length, item);
        brt_combine(self, level, earlier, later, rows * (length / 2) * inner);
        source = level;
    }
    if (has_leftovers)
        brt_combine(self, result, source, leftovers, rows * inner);
    else
        memcpy(result, source, rows * item);
}
