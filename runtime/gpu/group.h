/* What the schedulers share whose items work together: reductions, scans and pushes. */
#ifndef BROOK_GPU_GROUP_H
#define BROOK_GPU_GROUP_H

#include "gpu/draft.h"
#include "schedule/partial.h"

/* Halves a group until the device has its items and their local memory. */
size_t brt_fit_items(const brt_gpu *, size_t group, size_t item_bytes);

/* The host's side: bindings for an array of numbers, and for a row of a buffer's elements. */
static inline brt_binding brt_bind_numbers(uint64_t *numbers, size_t count)
{
    return (brt_binding){.region.element_size = count * sizeof *numbers, .host = numbers};
}

brt_binding brt_bind_row(const brt_buffer *, size_t size, size_t offset, size_t count);

/* One of the numbers in an added slot, as an index. */
Instr *brt_added_number(brt_draft *, int slot, int which);

Instr *brt_compute(Whole *, Op, Instr *a, Instr *b);
/* a * b + c */
Instr *brt_step_on(Whole *, Instr *a, Instr *b, Instr *c);

/* Every leaf of an element. */
Instr **brt_read_all(Whole *, int slot, Instr *index);
void brt_write_all(Whole *, int slot, Instr *index, Instr *const *leaves, Instr *when);

/* Closes a branch that has only its first arm, and gives so many values from that or else others.
 */
Instr **brt_close_arm(Whole *, Instr *branch, Instr **taken, Instr **otherwise, int count);

/* Gives `otherwise` unless the condition holds. */
typedef Partial brt_combination(Builder *, const Order *, Partial, Partial);
Partial brt_combine_if(Whole *, const Order *, brt_combination *, Instr *condition, Partial earlier,
                       Partial later, Partial otherwise);

/* The position of element `member` of a pack of neighbours in row-major order. `stays_in_row`
 * says that no pack runs from one of the range's rows into the next. */
Position brt_locate_in_pack(Whole *, Instr *pack, size_t length, Instr *member, bool stays_in_row);

#endif
