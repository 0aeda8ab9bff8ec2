/* The IR as text, for `brcc --dump`, for the tests of passes, and for libbrook.
 *
 *     kernel halve
 *     input n: int
 *     gather g: {if} rank 2
 *     output o: float4 indexof
 *     table 0: i32 3 bytes 12 = 1 2 4
 *         v0: i32 = input n.0
 *         ...
 *
 * A literal shows its type: true, 1, 1l, 1.0f and 1.0. A line that starts with # is a comment.
 * Notes and places in the source are left out. Both functions need the C locale. */
#ifndef BRCC_IR_TEXT_H
#define BRCC_IR_TEXT_H

#include "ir/ir.h"

const char *ir_write(const Kernel *kernel);
/* Builds the kernel anew, and so folds what can be folded. Returns NULL, and says why in `fault`,
 * if the text is malformed. */
Kernel *ir_read(Arena *arena, const char *text, const char **fault);

/* What the word after an operation's name stands for. */
typedef enum Subject {
    SUBJECT_NONE,      /* but `@slot.part` gives those two, unless both are 0 */
    SUBJECT_PARAMETER, /* name.part */
    SUBJECT_AXIS,      /* x, y, z or w */
} Subject;

static inline Subject ir_subject(Op op)
{
    if (ir_touches_leaf(&(Instr){.op = op}) || op == OP_EXTENT || op == OP_PITCH ||
        op == OP_ELEMENT || op == OP_NUMERATOR || op == OP_DENOMINATOR || op == OP_CORNER ||
        op == OP_READ_PACK || op == OP_WRITE_PACK)
        return SUBJECT_PARAMETER;
    bool is_of_range = op == OP_RANGE_ORIGIN || op == OP_RANGE_EXTENT;
    return op == OP_POSITION || op == OP_LAUNCH_EXTENT || is_of_range ? SUBJECT_AXIS : SUBJECT_NONE;
}

#endif
