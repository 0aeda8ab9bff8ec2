/* Builds IR in program order. What is asked for is folded where it can be, and a value that is
 * already in reach is used again, so the result may be any instruction. */
#ifndef BRCC_IR_BUILDER_H
#define BRCC_IR_BUILDER_H

#include "ir/ir.h"

typedef LIST(Block *) BlockList;

typedef struct Builder {
    Kernel *kernel;
    BlockList open_blocks;
    const Token *source;  /* of what is built next */
    bool repeats_values;  /* set to compute a value anew although it is in reach */
    bool rounds_products; /* set to keep products and sums out of multiply-adds */
    Instr **known;        /* a hash table of the values so far */
    int known_count, known_capacity;
} Builder;

/* Gives the kernel a new, empty body. */
Builder ir_start(Kernel *kernel);
Block *ir_current_block(const Builder *builder);

Instr *ir_integer(Builder *builder, IrType type, int64_t value);
Instr *ir_float(Builder *builder, IrType type, double value);
/* A small whole number in any type. */
Instr *ir_number(Builder *builder, IrType type, int value);
Instr *ir_bool(Builder *builder, bool value);
/* The like of a constant of any kernel. */
Instr *ir_constant(Builder *builder, const Instr *constant);

/* The general form. `args` holds as many as the operation takes. */
Instr *ir_build(Builder *builder, Op op, IrType type, int slot, int part, Instr *const *args);
Instr *ir_unary(Builder *builder, Op op, Instr *a);
Instr *ir_binary(Builder *builder, Op op, Instr *a, Instr *b);
Instr *ir_ternary(Builder *builder, Op op, Instr *a, Instr *b, Instr *c);
Instr *ir_select(Builder *builder, Instr *condition, Instr *if_true, Instr *if_false);
Instr *ir_convert(Builder *builder, Op op, IrType type, Instr *a);
/* Of a gather or scatter of rank 1. */
Instr *ir_element(Builder *builder, int slot, Instr *index);
/* In a SIMD form: lane i of it is element row + x + i * stride. */
Instr *ir_run(Builder *builder, Instr *row, Instr *x, int stride);
Instr *ir_same_bits(Builder *builder, Instr *a, Instr *b);

/* Open, build the first arm, call ir_else, build the second, close, and then merge the values of
 * the arms. Cheap arms without effects lose their branch, and their results become selects. */
Instr *ir_open_if(Builder *builder, Instr *condition);
void ir_else(Builder *builder, Instr *branch);
void ir_close_if(Builder *builder, Instr *branch);
Instr *ir_merge(Builder *builder, Instr *branch, Instr *if_true, Instr *if_false);

/* Open, add the carried values and the results, build the body with its breaks, say what each
 * carried value becomes, and close. */
Instr *ir_open_loop(Builder *builder);
Instr *ir_add_carried(Builder *builder, Instr *loop, Instr *initial);
void ir_add_result(Builder *builder, Instr *loop, IrType type);
/* `values` holds one for each result. */
void ir_break(Builder *builder, Instr *loop, Instr *condition, Instr *const *values);
void ir_carry(Instr *carried, Instr *next);
/* Returns the results. */
Instr **ir_close_loop(Builder *builder, Instr *loop);

/* Open, build its block from ARGUMENTs to RETURNs, and close. */
Instr *ir_open_function(Builder *builder, int argument_count);
void ir_close_function(Builder *builder, Instr *function);
Instr *ir_call(Builder *builder, Instr *function, Instr *const *arguments);
/* Between these two, what is built goes into the outermost block, ahead of the open ones. */
BlockList ir_suspend_blocks(Builder *builder);
void ir_resume_blocks(Builder *builder, BlockList suspended);

#endif
