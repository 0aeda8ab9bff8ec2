/* A number with a unit, as in `8.92 as nm`, becomes a literal. No C has a name after a number, so
 * this is safe without types; and it lets kernels and host code share macros and constants. */
#include "host/rewriter.h"
#include "syntax/si.h"

static bool ends_cast(const Host *host, const Token *token)
{
    const Token *opener = token->partner;
    if (!token_is(token, ")") || !opener || !is_parenthesised((TokenRange){opener + 1, token - 1}))
        return false;
    const Token *word = meaning(host, opener + 1);
    return is_specifier_word(word) || names_type(host, word);
}

static bool ends_operand(const Host *host, const Token *token)
{
    if (token->kind == TOKEN_PUNCTUATOR)
        return token_is_one_of(token, ") ] } ++ --") && !ends_cast(host, token);
    return !token_is_one_of(token, "return sizeof");
}

static bool is_sign(const Host *host, const Token *token)
{
    return token_is_one_of(token, "+ -") && !ends_operand(host, token - 1);
}

static bool opens_macro_body(const Host *host, const Token *token)
{
    return host->sequence->macro_name && token == host->sequence->tokens.items + 1;
}

static void scale_number(Host *host, const Token *first, const Token *number, SiUnit unit)
{
    Arena *arena = host->arena;
    bool is_negative = token_is(first, "-");
    const char *literal = si_scaled_literal(arena, unit, number->text, is_negative);
    if (!literal)
        literal = arena_format(arena, "(%s%s * %s + %s)", is_negative ? "-" : "", number->text,
                               si_literal(arena, unit.factor), si_literal(arena, unit.zero));
    else if (first != number) /* the sign may be all that parts it from a `return` */
        literal = arena_format(arena, "(%s)", literal);
    erase(host, first, number + 3);
    replace(host, first, literal);
}

void rewrite_quantity(Host *host, const Token *as)
{
    const Token *number = as - 1, *symbol = as + 1;
    if (symbol->kind != TOKEN_NAME || find_macro(host, "as") || names_type(host, as))
        return;
    SiUnit unit = si_unit(host->arena, symbol->text);
    if (unit.factor == 0)
        unit = si_unit(host->arena, meaning(host, symbol)->text);

    if (unit.factor == 0) {
        if (number->kind == TOKEN_NUMBER && as->is_live)
            report_unknown_unit(host->arena, host->diagnostics, symbol);
    } else if (number->kind == TOKEN_NUMBER) {
        if (unit.zero != 0 && opens_macro_body(host, number) && is_compiled(host, number))
            report_error(host->diagnostics, number,
                         "a sign before this macro would join the number; write '(%s as %s)'",
                         number->text, symbol->text);
        scale_number(host, number - is_sign(host, number - 1), number, unit);
    } else if (ends_operand(host, number) && !find_symbol(host, as)) {
        HOST_ERROR(host, as, "in host code only a plain number takes a unit; %s",
                   unit.zero == 0 ? arena_format(host->arena, "multiply by '1 as %s'", symbol->text)
                                  : "add '0 as degC'");
    }
}
