/* Shows that a reduction is not associative, by running its body on samples. Many a right one holds
 * only for the data that it is meant for, such as residues, flags or sorted lanes. So a body is
 * refused only if it fails on every kind of data. */
#include <math.h>
#include <stdlib.h>

#include "ir/interpret.h"
#include "passes/reduction.h"

enum { TRIALS = 48, MAX_STEPS = 200000, OPERANDS = 3 };

typedef enum Data {
    DATA_SMALL,    /* different whole numbers from 2 up */
    DATA_RESIDUES, /* the same, far below the constants */
    DATA_FRACTIONS,
    DATA_ASCENDING,
    DATA_DESCENDING,
    DATA_FLAGS,
    DATA_SIGNED,
} Data;

typedef struct Tester {
    const Reduction *reduction;
    Interpreter interpreter;
    bool is_lanewise;  /* each leaf depends only on its like */
    bool gives_truths; /* every result so far is 0 or 1 */
    uint32_t seed;
    int *pool, pool_size;
    Instr **operands[OPERANDS], **left, **right;
} Tester;

static int draw(Tester *tester, int bound)
{
    tester->seed = tester->seed * 1664525 + 1013904223;
    return (int)(tester->seed >> 8) % bound;
}

static int compare_ints(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static Instr *sample(Tester *tester, Data data, Scalar scalar, int number)
{
    Builder *constants = &tester->interpreter.constants;
    IrType type = ir_stored_type(scalar);
    if (scalar == SCALAR_BOOL || data == DATA_FLAGS)
        return ir_number(constants, type, draw(tester, 2));
    if (data == DATA_FRACTIONS && ir_type_is_float(type))
        return ir_float(constants, type, number / (tester->pool_size + 2.0));
    if (scalar_size(scalar) == 1)
        number %= 128;
    bool may_be_negative = ir_type_is_float(type) || scalar_is_signed(scalar);
    return ir_number(constants, type,
                     data == DATA_SIGNED && may_be_negative && draw(tester, 2) ? -number : number);
}

static void draw_operands(Tester *tester, Data data)
{
    for (int i = 0; i < tester->pool_size; i++) {
        int other = draw(tester, i + 1);
        tester->pool[i] = tester->pool[other];
        tester->pool[other] = i + 2;
    }
    int count = tester->reduction->leaves.count, *numbers = tester->pool;
    for (int which = 0; which < OPERANDS; which++, numbers += count) {
        if (data == DATA_ASCENDING || data == DATA_DESCENDING)
            qsort(numbers, (size_t)count, sizeof *numbers, compare_ints);
        for (int i = 0; i < count; i++)
            tester->operands[which][i] =
                sample(tester, data, tester->reduction->leaves.items[i].scalar,
                       numbers[data == DATA_DESCENDING ? count - 1 - i : i]);
    }
    tester->interpreter.steps_left -= tester->pool_size;
}

static double number_of(const Instr *constant)
{
    return ir_type_is_float(constant->type) ? constant->floating
                                            : (double)ir_signed_value(constant);
}

/* The result may take the place of an operand. */
static bool combine(Tester *tester, Data data, Instr **result, Instr **earlier, Instr **later)
{
    Interpreter *interpreter = &tester->interpreter;
    const Reduction *reduction = tester->reduction;
    FOR_EACH_INSTR (instr, reduction->body->body)
        if (instr->op == OP_INPUT)
            interpreter->values[instr->id] =
                (instr->slot == reduction->total ? earlier : later)[instr->part];
        else if (instr->op == OP_UNIFORM)
            interpreter->values[instr->id] =
                ir_number(&interpreter->constants, instr->type, data == DATA_RESIDUES ? 1023 : 3);
    if (!ir_interpret(interpreter))
        return false;
    for (int i = 0; i < reduction->leaves.count; i++) {
        result[i] = interpreter->values[reduction->leaves.items[i].value->id];
        tester->gives_truths &= number_of(result[i]) == 0 || number_of(result[i]) == 1;
    }
    return true;
}

/* Floats may differ by rounding, and so may the narrow lanes of a blend of colours. */
static bool agree(const Tester *tester, Scalar scalar, const Instr *left, const Instr *right)
{
    double a = number_of(left), b = number_of(right);
    if (ir_type_is_float(left->type))
        return a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= 1e-3 * fmax(fabs(a), 1);
    bool may_round = !tester->is_lanewise && scalar != SCALAR_BOOL && scalar_size(scalar) < 4;
    return left->integer == right->integer || (may_round && fabs(a - b) <= 1);
}

static const TotalLeaf *find_failure(Tester *tester, Data data)
{
    Instr ***operands = tester->operands, **left = tester->left, **right = tester->right;
    for (int trial = 0; trial < TRIALS; trial++) {
        draw_operands(tester, data);
        if (!combine(tester, data, left, operands[0], operands[1]) ||
            !combine(tester, data, left, left, operands[2]) ||
            !combine(tester, data, right, operands[1], operands[2]) ||
            !combine(tester, data, right, operands[0], right))
            return NULL;
        for (int i = 0; i < tester->reduction->leaves.count; i++) {
            const TotalLeaf *leaf = &tester->reduction->leaves.items[i];
            if (!agree(tester, leaf->scalar, left[i], right[i]))
                return leaf;
        }
    }
    return NULL;
}

static bool is_lanewise(const Reduction *reduction, int slot)
{
    const int *sources = find_sources(reduction->body, slot);
    for (int i = 0; i < reduction->leaves.count; i++) {
        int source = sources[reduction->leaves.items[i].value->id];
        if (source != NO_LEAF && source != i)
            return false;
    }
    return true;
}

/* Such as a modulus and its inverse, which no samples would match. */
static bool may_have_related_constants(const Kernel *body)
{
    int count = 0;
    FOR_EACH (instr, body->instrs)
        count += (*instr)->op == OP_UNIFORM && !ir_type_is_float((*instr)->type);
    return count > 1;
}

/* Whether it has only sums, signs, orderings and zeros, as `r = max(r + a, 0)` has. Such a body is
 * a plainer one on positive data, so it is meant for both signs. */
static bool only_heeds_signs(const Kernel *body)
{
    static const Op ops[] = {OP_INPUT, OP_OUTPUT, OP_ADD,  OP_SUB,    OP_NEG, OP_ABS, OP_MIN,
                             OP_MAX,   OP_SMIN,   OP_SMAX, OP_SELECT, OP_IF,  OP_PHI};
    FOR_EACH (instr, body->instrs) {
        bool is_listed = (has_trait(*instr, COMPARES) && !has_trait(*instr, COMMUTES)) ||
                         ir_is_integer(*instr, 0) || ir_is_float(*instr, 0);
        for (size_t i = 0; i < COUNT_OF(ops); i++)
            is_listed |= (*instr)->op == ops[i];
        if (!is_listed)
            return false;
    }
    return true;
}

static Tester start_tester(const Reduction *reduction)
{
    Arena *arena = reduction->body->arena;
    int count = reduction->leaves.count;
    Tester tester = {
        .reduction = reduction,
        .interpreter = ir_start_interpreter(reduction->body, MAX_STEPS),
        .is_lanewise =
            is_lanewise(reduction, reduction->total) && is_lanewise(reduction, reduction->input),
        .gives_truths = true,
        .pool_size = OPERANDS * count + 5,
        .left = NEW_ARRAY(arena, Instr *, count),
        .right = NEW_ARRAY(arena, Instr *, count),
    };
    tester.pool = NEW_ARRAY(arena, int, tester.pool_size);
    for (int which = 0; which < OPERANDS; which++)
        tester.operands[which] = NEW_ARRAY(arena, Instr *, count);
    return tester;
}

const TotalLeaf *find_unassociative_leaf(const Reduction *reduction, Shape shape)
{
    if (shape == SHAPE_PLAIN || may_have_related_constants(reduction->body))
        return NULL;
    Tester tester = start_tester(reduction);
    if (shape == SHAPE_ENTANGLED)
        return find_failure(&tester, DATA_SIGNED);
    const TotalLeaf *leaf = find_failure(&tester, DATA_SMALL);
    if (!leaf && tester.is_lanewise && only_heeds_signs(reduction->body))
        return find_failure(&tester, DATA_SIGNED);
    for (Data data = DATA_RESIDUES; leaf && data <= DATA_FLAGS; data++)
        if ((data <= DATA_FRACTIONS || !tester.is_lanewise || tester.gives_truths) &&
            !find_failure(&tester, data))
            return NULL;
    return leaf;
}
