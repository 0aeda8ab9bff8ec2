/* Literals, and the integer constants that types and labels need before there is any IR. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>

#include "check/checker.h"

Expr *integer_expr(Checker *checker, const Token *token, Scalar scalar, int64_t value)
{
    Expr *expr = expr_new(checker->arena, EXPR_INTEGER, token, scalar_type(scalar));
    expr->integer = (uint64_t)value;
    return expr;
}

static Expr *check_floating(Checker *checker, const ExprNode *node)
{
    const char *text = node->token->text;
    char *suffix;
    Expr *expr = expr_for(checker, node, EXPR_FLOATING);
    expr->floating = strtod(text, &suffix);
    expr->type = scalar_type(*suffix ? SCALAR_DOUBLE : SCALAR_LITERAL);
    if (strcasecmp(suffix, "f") == 0) {
        expr->floating = strtof(text, NULL);
        expr->type = scalar_type(SCALAR_FLOAT);
    } else if (*suffix && strcasecmp(suffix, "l") != 0) {
        return REJECT(checker, expr, "'%s' is not a valid number", text);
    }
    return expr;
}

static Expr *check_integer(Checker *checker, const ExprNode *node)
{
    static const char *const suffixes[] = {"", "u", "l", "ll", "ul", "lu", "ull", "llu"};
    const char *text = node->token->text;
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    char *suffix;
    errno = 0;
    uint64_t value = strtoull(is_binary ? text + 2 : text, &suffix, is_binary ? 2 : 0);
    if (errno == ERANGE)
        return REJECT(checker, node, "'%s' does not fit in 64 bits", text);
    bool is_valid = false;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        is_valid |= strcasecmp(suffix, suffixes[i]) == 0;
    if (!is_valid || (is_binary && suffix == text + 2))
        return REJECT(checker, node, "'%s' is not a valid number", text);

    bool is_unsigned = strpbrk(suffix, "uU"), is_long = strpbrk(suffix, "lL");
    bool may_be_unsigned = is_unsigned || text[0] == '0';
    Scalar scalar = !is_long && !is_unsigned && value <= INT32_MAX       ? SCALAR_INT
                    : !is_long && may_be_unsigned && value <= UINT32_MAX ? SCALAR_UINT
                    : !is_unsigned && value <= INT64_MAX                 ? SCALAR_LONG
                                                                         : SCALAR_ULONG;
    Expr *expr = integer_expr(checker, node->token, scalar, (int64_t)value);
    expr->is_literal = true;
    return expr;
}

long read_character(const char **text)
{
    static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
    const char *at = *text;
    *text += at[0] == '\\' ? 2 : 1;
    if (at[0] != '\\')
        return (unsigned char)at[0];
    if (at[1] == 'u' || at[1] == 'U')
        return LONG_MAX;
    bool is_hexadecimal = at[1] == 'x';
    const char *digits = at + 1 + is_hexadecimal;
    size_t count = strspn(digits, is_hexadecimal ? "0123456789abcdefABCDEF" : "01234567");
    if (count == 0) {
        const char *letter = strchr(letters, at[1]);
        return letter ? meanings[letter - letters] : (unsigned char)at[1];
    }
    *text = digits + (is_hexadecimal || count < 3 ? count : 3);
    long value = 0;
    for (; digits < *text && value <= UINT8_MAX; digits++)
        value = value * (is_hexadecimal ? 16 : 8) + strtol((char[]){*digits, '\0'}, NULL, 16);
    return value;
}

static Expr *check_character(Checker *checker, const ExprNode *node)
{
    const char *text = node->token->text + 1, *end = text;
    long value = read_character(&end);
    if (text[-1] != '\'' || strcmp(end, "'") != 0 || value > UINT8_MAX)
        return REJECT(checker, node, "a character constant holds exactly one byte");
    return integer_expr(checker, node->token, SCALAR_INT, value > INT8_MAX ? value - 256 : value);
}

Expr *check_literal(Checker *checker, const ExprNode *node)
{
    if (node->token->kind == TOKEN_STRING)
        return REJECT(checker, node, "kernels have no strings, except in printf");
    if (node->token->kind == TOKEN_CHARACTER)
        return check_character(checker, node);
    return number_is_floating(node->token) ? check_floating(checker, node)
                                           : check_integer(checker, node);
}

static int64_t wrap(uint64_t value, const Type *type)
{
    if (type->scalar == SCALAR_BOOL)
        return value != 0;
    int unused = 64 - 8 * type->size;
    value <<= unused;
    return scalar_is_signed(type->scalar) ? (int64_t)value >> unused : (int64_t)(value >> unused);
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed)
{
    if (b == 0)
        return 0;
    if (is_signed)
        return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    return a / b;
}

static uint64_t apply(Operator op, const Type *type, uint64_t a, uint64_t b)
{
    bool is_signed = scalar_is_signed(type->scalar);
    bool is_less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    uint64_t count = b & (8U * (unsigned)type->size - 1);
    /* clang-format off */
    switch (op) {
    case OPERATOR_ADD:           return a + b;
    case OPERATOR_SUBTRACT:      return a - b;
    case OPERATOR_MULTIPLY:      return a * b;
    case OPERATOR_DIVIDE:        return divide(a, b, is_signed);
    case OPERATOR_REMAINDER:     return b ? a - b * divide(a, b, is_signed) : 0;
    case OPERATOR_AND:
    case OPERATOR_BIT_AND:       return a & b;
    case OPERATOR_OR:
    case OPERATOR_BIT_OR:        return a | b;
    case OPERATOR_BIT_XOR:       return a ^ b;
    case OPERATOR_SHIFT_LEFT:    return a << count;
    case OPERATOR_SHIFT_RIGHT:   return is_signed ? (uint64_t)((int64_t)a >> count) : a >> count;
    case OPERATOR_EQUAL:         return a == b;
    case OPERATOR_NOT_EQUAL:     return a != b;
    case OPERATOR_LESS:          return is_less;
    case OPERATOR_LESS_EQUAL:    return is_less || a == b;
    case OPERATOR_GREATER:       return !is_less && a != b;
    case OPERATOR_GREATER_EQUAL: return !is_less;
    case OPERATOR_NOT:           return !b;
    default:                     return ~b;
    }
    /* clang-format on */
}

bool evaluate_integer(const Expr *expr, int64_t *value)
{
    const Type *type = expr->type;
    if (type->kind != TYPE_VECTOR || type->width != 1 || scalar_is_floating(type->scalar))
        return false;
    int64_t a = 0, b = 0;
    switch (expr->kind) {
    case EXPR_INTEGER:
        a = (int64_t)expr->integer;
        break;
    case EXPR_NAME: {
        /* The checker has folded the initializer of every const that can be folded. */
        const Expr *initializer = expr->variable->initializer;
        return expr->variable->is_const && initializer && initializer->kind == EXPR_INTEGER &&
               evaluate_integer(initializer, value);
    }
    case EXPR_CONVERT:
        if (!evaluate_integer(operand(expr, 0), &a))
            return false;
        break;
    case EXPR_CONDITIONAL:
        return evaluate_integer(operand(expr, 0), &a) &&
               evaluate_integer(operand(expr, a ? 1 : 2), value);
    case EXPR_UNARY:
    case EXPR_BINARY: {
        const Expr *last = LIST_LAST(expr->operands);
        if ((expr->kind == EXPR_BINARY && !evaluate_integer(operand(expr, 0), &a)) ||
            !evaluate_integer(last, &b))
            return false;
        a = (int64_t)apply(expr->op, last->type, (uint64_t)a, (uint64_t)b);
        break;
    }
    default:
        return false;
    }
    *value = wrap((uint64_t)a, type);
    return true;
}

bool check_integer_constant(Checker *checker, const ExprNode *node, const char *what,
                            int64_t *value)
{
    int earlier_errors = error_count(checker->diagnostics);
    const Expr *expr = check_expr(checker, node);
    if (evaluate_integer(expr, value))
        return true;
    if (!has_failed(expr) && error_count(checker->diagnostics) == earlier_errors)
        ERROR_AT(checker, expr->token, "%s must be an integer constant", what);
    return false;
}
