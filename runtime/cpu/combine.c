/* Both trees keep their operands in order, and their shapes depend only on their sizes. */
#include "cpu/combine.h"

#include "cpu/elements.h"

#include <string.h>

/* Rows that are combined one after another: few enough that rounding errors stay a tree's. */
enum { RUN = BRT_MOST_STACKED_ROWS >> BRT_SPARE_ROWS };

void brt_combiner_init(brt_combiner *self, const brt_record *record, brt_operand *operands,
                       char *tail)
{
    const brt_kernel *kernel = record->kernel;
    int result = kernel->parameter_count - 1;
    self->form = brt_cpu_choose_form(record);
    brt_cpu_describe(record, &self->span, operands);
    self->earlier = &operands[brt_find_role(kernel, BRT_ROLE_REDUCE)];
    self->later = &operands[brt_find_input(kernel)];
    self->result = &operands[result];
    self->size = kernel->parameters[result].type.size;
    self->tail = tail;
}

static void run_span(brt_combiner *self, char *result, const char *earlier, const char *later,
                     size_t count)
{
    self->earlier->data = (char *)earlier;
    self->later->data = (char *)later;
    self->result->data = result;
    self->span.count = count;
    self->form.run(&self->span);
}

static char *stage(const brt_combiner *self, char *staging, const char *source, size_t count)
{
    memcpy(staging, source, count * self->size);
    brt_pad(staging, count, (size_t)self->form.gang, self->size);
    return staging;
}

static __attribute__((noinline)) void combine_tail(brt_combiner *self, char *result,
                                                   const char *earlier, const char *later,
                                                   size_t whole, size_t rest)
{
    size_t gang = (size_t)self->form.gang;
    size_t done = whole * self->size;
    char *first = stage(self, self->tail, earlier + done, rest);
    char *second = stage(self, self->tail + gang * self->size, later + done, rest);
    run_span(self, first, first, second, rest);
    memcpy(result + done, first, rest * self->size);
}

static inline void combine(brt_combiner *self, char *result, const char *earlier, const char *later,
                           size_t count)
{
    size_t rest = count & ((size_t)self->form.gang - 1);
    if (count > rest)
        run_span(self, result, earlier, later, count - rest);
    if (rest > 0)
        combine_tail(self, result, earlier, later, count - rest, rest);
}

void brt_combine(brt_combiner *self, char *result, const char *earlier, const char *later,
                 size_t count)
{
    combine(self, result, earlier, later, count);
}

static void combine_stored_run(brt_combiner *self, char *result, const brt_rows *rows)
{
    const brt_block_set *top = &rows->top;
    size_t size = self->size, bytes = top->width * size;
    for (size_t row = 0; row < rows->count; row++)
        for (size_t way = 0; way < top->ways; way++) {
            const char *first = rows->feed->memory + (top->first + way * top->gap) * size;
            const char *later = first + row * rows->stride * size;
            char *total = result + way * bytes;
            if (rows->feed->prefetches)
                brt_prefetch_after(later, bytes);
            if (rows->count == 1)
                memcpy(total, first, bytes);
            else if (row > 0)
                combine(self, total, row == 1 ? first : total, later, top->width);
        }
}

/* The ways lie side by side, so one span combines them all. */
static void combine_computed_run(brt_combiner *self, char *result, const brt_rows *rows)
{
    brt_block_set blocks = rows->top;
    size_t count = blocks.ways * blocks.width;
    memcpy(result, brt_fetch_blocks(rows->feed, &blocks), count * self->size);
    for (size_t row = 1; row < rows->count; row++) {
        blocks.first += rows->stride;
        if (!brt_add_blocks(rows->feed, &blocks, result))
            combine(self, result, result, brt_fetch_blocks(rows->feed, &blocks), count);
    }
}

void brt_combine_rows(brt_combiner *self, char *result, const brt_rows *rows, char *spare)
{
    if (rows->count <= RUN) {
        (rows->feed->memory ? combine_stored_run : combine_computed_run)(self, result, rows);
        return;
    }
    brt_rows earlier = *rows, later = *rows;
    earlier.count /= 2;
    later.count -= earlier.count;
    later.top.first += earlier.count * rows->stride;
    size_t count = rows->top.ways * rows->top.width;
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
