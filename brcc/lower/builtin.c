/* The built-in functions in terms of IR operations. Each gives one lane of its result; what lanes
 * have in common, the builder computes once. */
#include <math.h>

#include "check/builtin.h"
#include "lower/arithmetic.h"
#include "lower/lowering.h"

typedef struct Call {
    Builder *builder;
    Op op;
    const Type *type; /* of the first argument */
    Value args[3];
    int lane;
    Instr *a, *b, *c;         /* this lane of each argument */
    Instr *second[MAX_WIDTH]; /* what frexp and modf assign */
} Call;

#define UNARY(op, a) ir_unary(call->builder, OP_##op, a)
#define BINARY(op, a, b) ir_binary(call->builder, OP_##op, a, b)
#define SELECT(condition, a, b) ir_select(call->builder, condition, a, b)
#define NUMBER(value) ir_number(call->builder, call->a->type, value)
#define REAL(value) ir_float(call->builder, call->a->type, value)

static Instr *less(const Call *call, Instr *a, Instr *b)
{
    return apply_binary(call->builder, OPERATOR_LESS, call->type->scalar, a, b);
}

static Instr *minimum(const Call *call, Instr *a, Instr *b)
{
    return ir_binary(call->builder, op_for(call->type->scalar, OP_MIN, OP_SMIN, OP_UMIN), a, b);
}

static Instr *maximum(const Call *call, Instr *a, Instr *b)
{
    return ir_binary(call->builder, op_for(call->type->scalar, OP_MAX, OP_SMAX, OP_UMAX), a, b);
}

static Instr *primitive(Call *call)
{
    return ir_ternary(call->builder, call->op, call->a, call->b, call->c);
}

static Instr *absolute(Call *call)
{
    if (scalar_is_floating(call->type->scalar))
        return UNARY(ABS, call->a);
    return scalar_is_signed(call->type->scalar)
               ? BINARY(SMAX, call->a, BINARY(SUB, NUMBER(0), call->a))
               : call->a;
}

static Instr *extreme(Call *call)
{
    return (call->op == OP_MIN ? minimum : maximum)(call, call->a, call->b);
}

static Instr *clamp(Call *call)
{
    return minimum(call, maximum(call, call->a, call->b), call->c);
}

static Instr *sign(Call *call)
{
    return SELECT(less(call, NUMBER(0), call->a), NUMBER(1),
                  SELECT(less(call, call->a, NUMBER(0)), NUMBER(-1), NUMBER(0)));
}

static Instr *power(Call *call)
{
    return ir_is_float(call->b, 2) ? BINARY(MUL, call->a, call->a) : primitive(call);
}

static Instr *degrees(Call *call)
{
    return BINARY(MUL, call->a, REAL(180 / M_PI));
}

static Instr *radians(Call *call)
{
    return BINARY(MUL, call->a, REAL(M_PI / 180));
}

static Instr *fraction(Call *call)
{
    return BINARY(SUB, call->a, UNARY(FLOOR, call->a));
}

static Instr *lerp(Call *call)
{
    return BINARY(ADD, call->a, BINARY(MUL, call->c, BINARY(SUB, call->b, call->a)));
}

static Instr *within_unit(const Call *call, Instr *value)
{
    return minimum(call, maximum(call, value, NUMBER(0)), NUMBER(1));
}

static Instr *saturate(Call *call)
{
    return within_unit(call, call->a);
}

static Instr *smoothstep(Call *call)
{
    Instr *offset = BINARY(SUB, call->c, call->a);
    Instr *t = within_unit(call, BINARY(DIV, offset, BINARY(SUB, call->b, call->a)));
    Instr *square = BINARY(MUL, t, t);
    return BINARY(MUL, square, BINARY(SUB, NUMBER(3), BINARY(ADD, t, t)));
}

static Instr *step(Call *call)
{
    return SELECT(BINARY(LE, call->a, call->b), NUMBER(1), NUMBER(0));
}

static Instr *against_infinity(Call *call)
{
    return ir_binary(call->builder, call->op, UNARY(ABS, call->a), REAL(INFINITY));
}

static Instr *is_nan(Call *call)
{
    return BINARY(NE, call->a, call->a);
}

static Instr *split_exponent(Call *call)
{
    Instr *exponent = call->second[call->lane] = UNARY(EXPONENT, call->a);
    return BINARY(LDEXP, call->a, apply_unary(call->builder, OPERATOR_SUBTRACT, exponent));
}

static Instr *split_whole(Call *call)
{
    Instr *whole = call->second[call->lane] = UNARY(TRUNC, call->a);
    Instr *is_whole = BINARY(EQ, call->a, whole); /* infinities are */
    return BINARY(COPYSIGN, SELECT(is_whole, NUMBER(0), BINARY(SUB, call->a, whole)), call->a);
}

static Instr *sum_of_products(const Call *call, Instr *const *a, Instr *const *b)
{
    Instr *sum = BINARY(MUL, a[0], b[0]);
    for (int lane = 1; lane < call->type->width; lane++)
        sum = BINARY(ADD, sum, BINARY(MUL, a[lane], b[lane]));
    return sum;
}

static Instr *norm(const Call *call, Instr *const *vector)
{
    return call->type->width == 1 ? UNARY(ABS, vector[0])
                                  : UNARY(SQRT, sum_of_products(call, vector, vector));
}

static Instr *dot(Call *call)
{
    return sum_of_products(call, call->args[0], call->args[1]);
}

static Instr *length(Call *call)
{
    return norm(call, call->args[0]);
}

static Instr *distance(Call *call)
{
    Instr *difference[MAX_WIDTH] = {0};
    for (int lane = 0; lane < call->type->width; lane++)
        difference[lane] = BINARY(SUB, call->args[0][lane], call->args[1][lane]);
    return norm(call, difference);
}

static Instr *normalize(Call *call)
{
    if (call->type->width == 1)
        return BINARY(DIV, call->a, length(call));
    return BINARY(MUL, call->a, BINARY(DIV, NUMBER(1), length(call)));
}

static Instr *cross(Call *call)
{
    Value a = call->args[0], b = call->args[1];
    int next = (call->lane + 1) % 3, last = (call->lane + 2) % 3;
    Instr *forward = BINARY(MUL, a[next], b[last]);
    return BINARY(SUB, forward, BINARY(MUL, a[last], b[next]));
}

static Instr *combine_lanes(Call *call)
{
    Instr *result = call->a;
    for (int lane = 1; lane < call->type->width; lane++)
        result = ir_binary(call->builder, call->op, result, call->args[0][lane]);
    return result;
}

static const struct {
    Instr *(*lower_lane)(Call *);
    Op op;
} meanings[] = {
#define BUILTIN(name, arguments, typing, lowering, operation) {lowering, OP_##operation},
#include "check/builtins.def"
};

Value lower_builtin(Lowering *lowering, const Expr *expr)
{
    ptrdiff_t index = expr->builtin - builtins;
    if (expr->builtin->typing == TYPING_ATOMIC)
        return lower_atomic(lowering, expr, meanings[index].op);
    bool assigns = expr->builtin->typing == TYPING_SPLIT;
    Call call = {
        .builder = lowering->builder, .op = meanings[index].op, .type = operand(expr, 0)->type};
    for (int i = 0; i < expr->operands.count - assigns; i++)
        call.args[i] = lower_expr(lowering, operand(expr, i));

    Value value = new_value(lowering, expr->type);
    for (call.lane = 0; call.lane < expr->type->width; call.lane++) {
        Instr **lanes[] = {&call.a, &call.b, &call.c};
        for (size_t i = 0; i < COUNT_OF(lanes); i++)
            *lanes[i] = call.args[i] ? call.args[i][call.lane] : NULL;
        value[call.lane] = meanings[index].lower_lane(&call);
    }
    if (assigns) {
        Place place = lower_place(lowering, operand(expr, 1));
        Scalar scalar =
            meanings[index].lower_lane == split_exponent ? SCALAR_INT : call.type->scalar;
        trace_computed(lowering, expr->token, call.second, call.type->width);
        write_place(lowering, &place,
                    convert_value(lowering, call.second, vector_type(scalar, call.type->width),
                                  place.type));
    }
    return value;
}
