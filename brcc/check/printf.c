/* Calls of printf and assert. The runtime hands the pieces of a format to the C library, so each
 * conversion is checked here, and written anew for the type that its value travels in. */
#include <stdlib.h>

#include "base/text.h"
#include "check/checker.h"

enum { MAX_FIELD = 4096 };

/* "%-8.3" "l" 'd' */
typedef struct Conversion {
    const char *written, *field, *length;
    char letter;
} Conversion;

typedef struct FormatReader {
    Checker *checker;
    const ExprNode *call;
    const char *rest; /* of the format */
    int next_argument;
    Text text; /* since the last number */
    ExprList numbers;
    LIST(FormatPiece) pieces;
} FormatReader;

static bool is_string(const ExprNode *node)
{
    return node->kind == NODE_LITERAL && node->token->kind == TOKEN_STRING;
}

/* Of a literal and those that follow it directly. NULL after an error. */
static const char *string_value(Checker *checker, const Token *token)
{
    Text value = {.arena = checker->arena};
    for (; token->kind == TOKEN_STRING; token++)
        for (const char *at = strchr(token->text, '"') + 1; at[1];) {
            long byte = read_character(&at);
            if (byte > UINT8_MAX || token->text[0] != '"') {
                ERROR_AT(checker, token, "a string in a kernel holds only bytes");
                return NULL;
            }
            text_add_bytes(&value, &(char){(char)byte}, 1);
        }
    return text_string(&value);
}

static void add_verbatim(Text *format, const char *text)
{
    for (; *text; text++)
        text_format(format, *text == '%' ? "%c%%" : "%c", *text);
}

static bool skip_number(const char **at)
{
    size_t digits = strspn(*at, "0123456789");
    bool is_small = !digits || strtoul(*at, NULL, 10) <= MAX_FIELD;
    *at += digits;
    return is_small;
}

static const char *conversion_fault(const Conversion *conversion)
{
    const Token length = {.text = conversion->length};
    char letter = conversion->letter;
    if (letter == '*')
        return "needs its width and precision written out";
    if (letter == 'n' || letter == 'p')
        return "takes a pointer, and kernels have none";
    if (!letter || !strchr("diouxXcsaAeEfFgG", letter))
        return "is not a conversion; write '%%' for a percent sign";
    const char *lengths = strchr("diouxX", letter) ? "hh h l ll j z t"
                          : strchr("cs", letter)   ? ""
                                                   : "l";
    return !*length.text || token_is_one_of(&length, lengths) ? NULL
                                                              : "has a length that does not fit it";
}

static bool read_conversion(FormatReader *reader, Conversion *conversion)
{
    Arena *arena = reader->checker->arena;
    const char *start = reader->rest, *at = start + 1;
    at += strspn(at, "-+ #0");
    bool is_small = skip_number(&at);
    if (*at == '.') {
        at++;
        is_small &= skip_number(&at);
    }
    const char *letter = at + strspn(at, "hljztL");
    reader->rest = letter + (*letter != '\0');
    *conversion = (Conversion){arena_strndup(arena, start, (size_t)(reader->rest - start)),
                               arena_strndup(arena, start, (size_t)(at - start)),
                               arena_strndup(arena, at, (size_t)(letter - at)), *letter};
    const char *fault = is_small ? conversion_fault(conversion)
                                 : arena_format(arena, "is wider than %d", MAX_FIELD);
    if (fault)
        ERROR_AT(reader->checker, child(reader->call, 0)->token, "'%.*s' %s",
                 (int)strcspn(conversion->written, "\n"), conversion->written, fault);
    return !fault;
}

/* A string is known now, and so becomes part of the format. */
static bool take_string(FormatReader *reader, const Conversion *conversion,
                        const ExprNode *argument)
{
    if (!is_string(argument)) {
        ERROR_AT(reader->checker, argument->token, "'%s' takes a string literal",
                 conversion->written);
        return false;
    }
    const char *value = string_value(reader->checker, argument->token);
    if (!value)
        return false;
    const char *flags = conversion->field + 1;
    char *end;
    int width = (int)strtol(flags + strspn(flags, "-+ #0"), &end, 10);
    int precision = *end == '.' ? (int)strtol(end + 1, NULL, 10) : -1;
    add_verbatim(&reader->text,
                 arena_format(reader->checker->arena, "%*.*s", strchr(flags, '-') ? -width : width,
                              precision, value));
    return true;
}

static Scalar named_integer(const Conversion *conversion)
{
    bool is_signed = strchr("dic", conversion->letter);
    if (strcmp(conversion->length, "hh") == 0)
        return is_signed ? SCALAR_CHAR : SCALAR_UCHAR;
    if (strcmp(conversion->length, "h") == 0)
        return is_signed ? SCALAR_SHORT : SCALAR_USHORT;
    if (*conversion->length)
        return is_signed ? SCALAR_LONG : SCALAR_ULONG;
    return is_signed ? SCALAR_INT : SCALAR_UINT;
}

static bool take_number(FormatReader *reader, const Conversion *conversion, const ExprNode *node)
{
    Checker *checker = reader->checker;
    if (is_string(node)) {
        ERROR_AT(checker, node->token, "'%s' does not fit a string; use '%%s'",
                 conversion->written);
        return false;
    }
    Expr *argument = check_expr(checker, node);
    if (!require_number(checker, argument))
        return false;
    const Type *type = argument->type;
    bool is_floating = scalar_is_floating(type->scalar);
    bool is_long = type->scalar == SCALAR_LONG || type->scalar == SCALAR_ULONG;
    if (is_floating != !!strchr("aAeEfFgG", conversion->letter) ||
        (is_long && named_integer(conversion) < SCALAR_LONG)) {
        ERROR_AT(checker, argument->token, "'%s' does not fit %s; use '%%%s'", conversion->written,
                 type->name,
                 is_floating ? "g"
                 : is_long   ? "ld"
                             : "d");
        return false;
    }
    Scalar scalar = !is_floating                                    ? named_integer(conversion)
                    : scalar_promoted(type->scalar) == SCALAR_FLOAT ? SCALAR_FLOAT
                                                                    : SCALAR_DOUBLE;
    LIST_ADD(checker->arena, reader->numbers,
             cast(checker, argument, vector_type(scalar, type->width)));
    bool is_wide = scalar == SCALAR_LONG || scalar == SCALAR_ULONG;
    LIST_ADD(checker->arena, reader->pieces,
             (FormatPiece){text_string(&reader->text),
                           arena_format(checker->arena, "%s%s%c", conversion->field,
                                        is_wide ? "ll" : "", conversion->letter)});
    reader->text = (Text){.arena = checker->arena};
    return true;
}

static bool take_conversion(FormatReader *reader)
{
    Conversion conversion;
    if (!read_conversion(reader, &conversion))
        return false;
    if (reader->next_argument == reader->call->children.count) {
        ERROR_AT(reader->checker, child(reader->call, 0)->token, "'%s' has no argument",
                 conversion.written);
        return false;
    }
    const ExprNode *argument = child(reader->call, reader->next_argument++);
    return conversion.letter == 's' ? take_string(reader, &conversion, argument)
                                    : take_number(reader, &conversion, argument);
}

Expr *check_printf(Checker *checker, const ExprNode *call)
{
    if (!call->children.count || !is_string(child(call, 0)))
        return REJECT(checker, call, "'printf' takes a string literal first");
    FormatReader reader = {.checker = checker,
                           .call = call,
                           .rest = string_value(checker, child(call, 0)->token),
                           .next_argument = 1,
                           .text = {.arena = checker->arena}};
    if (!reader.rest)
        return FAILED(checker, call);
    while (*reader.rest) {
        size_t plain = strncmp(reader.rest, "%%", 2) == 0 ? 2 : strcspn(reader.rest, "%");
        text_add_bytes(&reader.text, reader.rest, plain);
        reader.rest += plain;
        if (!plain && !take_conversion(&reader))
            return FAILED(checker, call);
    }
    if (reader.next_argument < call->children.count) {
        ERROR_AT(checker, child(call, reader.next_argument)->token,
                 "the format has no conversion for this argument");
        return FAILED(checker, call);
    }
    LIST_ADD(checker->arena, reader.pieces, (FormatPiece){text_string(&reader.text), ""});
    Expr *expr = expr_new(checker->arena, EXPR_PRINTF, call->token, &void_type);
    expr->operands = reader.numbers;
    expr->pieces = reader.pieces.items;
    return expr;
}

/* Quotes what stands between the parentheses after `name`. */
static const char *failure_format(Checker *checker, const Token *name)
{
    Text format = {.arena = checker->arena};
    text_add(&format, "assertion '");
    int depth = 0;
    for (const Token *token = name + 2; depth > 0 || !token_is(token, ")"); token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (token > name + 2 && token->offset > token[-1].offset + strlen(token[-1].text))
            text_add(&format, " ");
        add_verbatim(&format, token->text);
    }
    text_add(&format, "' fails");
    return text_string(&format);
}

Expr *check_assert(Checker *checker, const ExprNode *call)
{
    if (call->children.count != 1)
        return REJECT(checker, call, "'assert' takes one condition");
    if (call->token->is_under_ndebug)
        return expr_new(checker->arena, EXPR_ZERO, call->token, &void_type);
    const ExprNode *condition = child(call, 0);
    if (condition->kind == NODE_BINARY && condition->op == OPERATOR_AND &&
        is_string(child(condition, 1)))
        condition = child(condition, 0); /* C's way to give a reason */
    Expr *expr = expr_new(checker->arena, EXPR_ASSERT, call->token, &void_type);
    add_operand(checker, expr, check_condition(checker, condition));
    expr->failure = failure_format(checker, call->token);
    return has_failed(operand(expr, 0)) ? FAILED(checker, call) : expr;
}
