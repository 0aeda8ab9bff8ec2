#include "check/builtin.h"

#include <float.h>
#include <limits.h>
#include <math.h>

const Builtin builtins[] = {
#define BUILTIN(name, arguments, typing, lowering, operation) {#name, arguments, TYPING_##typing},
#include "check/builtins.def"
};

const Builtin *find_builtin(const char *name, bool *is_float)
{
    static const char prefix[] = "__builtin_";
    if (strncmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        size_t length = strlen(builtins[i].name);
        if (strncmp(name, builtins[i].name, length) != 0)
            continue;
        *is_float = strcmp(name + length, "f") == 0 && builtins[i].typing != TYPING_ATOMIC;
        if (*is_float || !name[length])
            return &builtins[i];
    }
    return NULL;
}

typedef struct Constant {
    const char *name;
    Scalar scalar;
    double value;
} Constant;

#define AS_IN_C(name, scalar)                                                                      \
    {                                                                                              \
#name, SCALAR_##scalar, name                                                               \
    }

static const Constant constants[] = {
    {"true", SCALAR_BOOL, 1},
    {"false", SCALAR_BOOL, 0},
    AS_IN_C(M_E, LITERAL),
    AS_IN_C(M_LOG2E, LITERAL),
    AS_IN_C(M_LOG10E, LITERAL),
    AS_IN_C(M_LN2, LITERAL),
    AS_IN_C(M_LN10, LITERAL),
    AS_IN_C(M_PI, LITERAL),
    AS_IN_C(M_PI_2, LITERAL),
    AS_IN_C(M_PI_4, LITERAL),
    AS_IN_C(M_1_PI, LITERAL),
    AS_IN_C(M_2_PI, LITERAL),
    AS_IN_C(M_2_SQRTPI, LITERAL),
    AS_IN_C(M_SQRT2, LITERAL),
    AS_IN_C(M_SQRT1_2, LITERAL),
    AS_IN_C(INFINITY, FLOAT),
    AS_IN_C(NAN, FLOAT),
    AS_IN_C(FLT_MAX, FLOAT),
    AS_IN_C(FLT_MIN, FLOAT),
    AS_IN_C(FLT_EPSILON, FLOAT),
    AS_IN_C(DBL_MAX, DOUBLE),
    AS_IN_C(DBL_MIN, DOUBLE),
    AS_IN_C(DBL_EPSILON, DOUBLE),
    AS_IN_C(INT_MAX, INT),
    AS_IN_C(INT_MIN, INT),
    AS_IN_C(UINT_MAX, UINT),
    /* <math.h> spells its constants as calls of these. */
    {"__builtin_inff", SCALAR_FLOAT, INFINITY},
    {"__builtin_huge_valf", SCALAR_FLOAT, INFINITY},
    {"__builtin_huge_val", SCALAR_LITERAL, INFINITY},
    {"__builtin_nanf", SCALAR_FLOAT, NAN},
};

Expr *builtin_constant(Arena *arena, const Token *name)
{
    for (const Constant *constant = constants; constant < constants + COUNT_OF(constants);
         constant++) {
        if (!token_is(name, constant->name))
            continue;
        bool is_floating = scalar_is_floating(constant->scalar);
        Expr *expr = expr_new(arena, is_floating ? EXPR_FLOATING : EXPR_INTEGER, name,
                              scalar_type(constant->scalar));
        expr->is_literal = !is_floating;
        if (is_floating)
            expr->floating = constant->value;
        else
            expr->integer = (uint64_t)(int64_t)constant->value;
        return expr;
    }
    return NULL;
}

void consider_builtins(Guess *guess)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        guess_consider(guess, builtins[i].name);
}

void consider_builtin_constants(Guess *guess)
{
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        guess_consider(guess, constants[i].name);
}
