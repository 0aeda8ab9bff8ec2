/* The checker, which finds each element's first operation that is defined but seldom meant. In
 * every other variant these functions build nothing. */
#include <math.h>

#include "lower/arithmetic.h"
#include "lower/lowering.h"

enum { FINDING, MUTED }; /* the checker's added parameters */

static bool is_checking(const Lowering *lowering)
{
    return lowering->variant == VARIANT_CHECKER;
}

void start_checker(Lowering *lowering)
{
    Instr *zero = ir_integer(lowering->builder, IR_I32, 0);
    lowering->checker.note = new_cell(lowering, zero);
    lowering->checker.bits = new_cell(lowering, note_bits(lowering->builder, NULL));
    lowering->checker.nan_note = new_cell(lowering, zero);
    lowering->checker.read_nan = new_cell(lowering, zero);
}

void finish_checker(Lowering *lowering)
{
    Instr *entry[] = {note_bits(lowering->builder, get_cell(lowering, lowering->checker.note)),
                      get_cell(lowering, lowering->checker.bits)};
    for (int leaf = 0; leaf < 2; leaf++)
        ir_build(lowering->builder, OP_OUTPUT, IR_VOID, probe_parameter(lowering, FINDING), leaf,
                 &entry[leaf]);
}

/* The note counts if it is the first, and is not muted. */
static void find(Lowering *lowering, Instr *condition, Instr *note, Instr *value)
{
    Builder *builder = lowering->builder;
    Branch doubtful = open_branch(lowering, condition);
    Instr *muted = ir_build(builder, OP_GATHER, IR_I32, probe_parameter(lowering, MUTED), 0, &note);
    Instr *obstacle = ir_binary(builder, OP_OR, muted, get_cell(lowering, lowering->checker.note));
    Branch first =
        open_branch(lowering, ir_binary(builder, OP_EQ, obstacle, ir_integer(builder, IR_I32, 0)));
    set_cell(lowering, lowering->checker.note, note);
    if (value)
        set_cell(lowering, lowering->checker.bits, note_bits(builder, value));
    close_branch(lowering, &first);
    close_branch(lowering, &doubtful);
}

static const char *conversion_for(Scalar scalar)
{
    if (scalar_is_floating(scalar))
        return "%.9g";
    return scalar == SCALAR_LONG    ? "%lld"
           : scalar == SCALAR_ULONG ? "%llu"
           : scalar == SCALAR_UINT  ? "%u"
                                    : "%d";
}

static void vet_index(Lowering *lowering, Note note, Instr *index, Instr *extent)
{
    Builder *builder = lowering->builder;
    index = convert_scalar(builder, index, note.scalar, scalar_promoted(note.scalar));
    note.scalar = scalar_promoted(note.scalar);
    Instr *is_outside = index_is_outside(builder, index, note.scalar, extent);
    if (!ir_is_integer(is_outside, 0))
        find(lowering, is_outside, add_note(lowering, note), index);
}

void vet_stream_index(Lowering *lowering, const Expr *at, int stream, int dimension, Instr *index,
                      Scalar scalar)
{
    if (!is_checking(lowering))
        return;
    const Parameter *parameter = &lowering->kernel->parameters.items[stream];
    bool gathers = parameter->role == ROLE_GATHER;
    const char *format = arena_format(
        lowering->arena, "%s '%s' %s index %s in %c", gathers ? "gather" : "scatter",
        parameter->name, gathers ? "clamps" : "drops", conversion_for(scalar), "xyzw"[dimension]);
    vet_index(lowering, (Note){at->token, format, scalar, stream, true}, index,
              ir_build(lowering->builder, OP_EXTENT, IR_I32, stream, dimension, NULL));
}

void vet_array_index(Lowering *lowering, const Expr *at, int length, Instr *index, Scalar scalar)
{
    if (!is_checking(lowering))
        return;
    const char *format = arena_format(lowering->arena, "an array of %d clamps index %s", length,
                                      conversion_for(scalar));
    vet_index(lowering, (Note){at->token, format, scalar, NO_STREAM, true}, index,
              ir_integer(lowering->builder, IR_I32, length));
}

void vet_division(Lowering *lowering, const Expr *at, Scalar scalar, Instr *a, Instr *b)
{
    bool divides = at->op == OPERATOR_DIVIDE || at->op == OPERATOR_REMAINDER;
    if (!is_checking(lowering) || !divides || scalar_is_floating(scalar) ||
        lowering->checker.lane_choices > 0)
        return;
    Builder *builder = lowering->builder;
    Instr *is_zero = ir_binary(builder, OP_EQ, b, ir_number(builder, b->type, 0));
    const char *format =
        arena_format(lowering->arena, "integer division of %s by zero", conversion_for(scalar));
    if (!ir_is_integer(is_zero, 0))
        find(lowering, is_zero,
             add_note(lowering, (Note){at->token, format, scalar, NO_STREAM, true}), a);
}

/* False for what was only read, or has been assigned before, even with a number added. */
static bool can_be_new_nan(const Instr *value)
{
    if ((value->op == OP_ADD || value->op == OP_SUB) && arg(value, 1)->op == OP_CONST &&
        isfinite(arg(value, 1)->floating))
        value = arg(value, 0);
    return value->op == OP_CONST ? isnan(value->floating)
                                 : !ir_touches_leaf(value) && !has_trait(value, ORDERED) &&
                                       value->op != OP_STOF && value->op != OP_UTOF;
}

static Instr *any_nan(Builder *builder, Value value, int leaves, bool only_new)
{
    Instr *any = ir_bool(builder, false);
    for (int leaf = 0; leaf < leaves; leaf++)
        if (ir_type_is_float(value[leaf]->type) && (!only_new || can_be_new_nan(value[leaf])))
            any =
                ir_binary(builder, OP_OR, any, ir_binary(builder, OP_NE, value[leaf], value[leaf]));
    return any;
}

void trace_read(Lowering *lowering, Value value, int leaves)
{
    if (!is_checking(lowering))
        return;
    Branch branch = open_branch(lowering, any_nan(lowering->builder, value, leaves, false));
    set_cell(lowering, lowering->checker.read_nan, ir_integer(lowering->builder, IR_I32, 1));
    close_branch(lowering, &branch);
}

void trace_computed(Lowering *lowering, const Token *at, Value value, int leaves)
{
    if (!is_checking(lowering))
        return;
    Builder *builder = lowering->builder;
    Instr *is_nan = any_nan(builder, value, leaves, true);
    if (ir_is_integer(is_nan, 0))
        return;
    Cell cell = lowering->checker.nan_note;
    Instr *note = add_note(lowering, (Note){at, "this makes a NaN", SCALAR_INT, NO_STREAM, true});
    Branch branch = open_branch(lowering, is_nan);
    Branch first = open_branch(lowering, cell_is_zero(lowering, cell));
    set_cell(lowering, cell, note);
    close_branch(lowering, &first);
    close_branch(lowering, &branch);
}

/* A NaN that the element handles itself, or only passes on, is no fault of this kernel. */
void vet_result(Lowering *lowering, Value value, int leaves)
{
    if (!is_checking(lowering))
        return;
    Branch branch = open_branch(lowering, any_nan(lowering->builder, value, leaves, false));
    find(lowering, cell_is_zero(lowering, lowering->checker.read_nan),
         get_cell(lowering, lowering->checker.nan_note), NULL);
    close_branch(lowering, &branch);
}
