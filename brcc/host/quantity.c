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

static SiUnit unit_named(const Host *host, const Token *symbol)
{
    SiUnit unit = si_unit(host->arena, symbol->text);
    return unit.factor != 0 ? unit : si_unit(host->arena, meaning(host, symbol)->text);
}

static const char *cure_for_value(const Host *host, const Token *symbol, SiUnit unit)
{
    return unit.zero == 0 ? arena_format(host->arena, "multiply by '1 as %s'", symbol->text)
                          : "add '0 as degC'";
}

void rewrite_quantity(Host *host, const Token *as)
{
    const Token *number = as - 1, *symbol = as + 1;
    if (symbol->kind != TOKEN_NAME || find_macro(host, "as") || names_type(host, as))
        return;
    SiUnit unit = unit_named(host, symbol);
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
                   cure_for_value(host, symbol, unit));
    }
}

/* What is written in one macro use, and in the macros that it reaches. */
typedef struct Written {
    TokenRange use;
    Map macros, quantities;
    bool has_loose_minus; /* one that may come to stand before a number */
    bool has_paste;       /* so more macros may be reached than can be seen */
} Written;

/* Only a temperature is changed by where its sign binds. */
static const char *quantity_key(Arena *arena, bool is_negative, const Token *number, SiUnit unit)
{
    return arena_format(arena, "%s%s %La %La", is_negative && unit.zero != 0 ? "-" : "",
                        number->text, unit.factor, unit.zero);
}

/* Unlike is_sign, it takes tokens whose brackets are not paired. */
static bool is_unary_minus(const Host *host, const Token *token)
{
    if (!token_is(token, "-"))
        return false;
    if (token_is(token - 1, ")"))
        return is_specifier_word(token - 2) || outline_has_type(&host->outline, token[-2].text);
    return !ends_operand(host, token - 1);
}

/* Whether a sign ends the macro's raw body, or stands before one of its parameters. */
static bool has_loose_minus(const Host *host, const Macro *macro, TokenRange body)
{
    for (const Token *sign = body.first; sign <= body.last; sign++) {
        if (!token_is(sign, "-") || (sign > body.first && !is_unary_minus(host, sign)))
            continue;
        if (sign == body.last || token_is(sign + 1, "__VA_ARGS__"))
            return true;
        for (const Token *name = macro->directive + 3; name < body.first; name++)
            if (name->kind == TOKEN_NAME && token_is(sign + 1, name->text))
                return true;
    }
    return false;
}

static void note_written(Host *host, Written *written, TokenRange raw, const Token *at, int depth)
{
    enum { MAX_DEPTH = 200 };
    for (const Token *token = raw.first; token <= raw.last && depth < MAX_DEPTH; token++) {
        written->has_paste |= token_is(token, "##");
        if (token_is(token, "as") && token[-1].kind == TOKEN_NUMBER &&
            edit_of(host, token)->replacement) {
            bool is_negative = token_is(token - 2, "-") && !*edit_of(host, token - 1)->replacement;
            SiUnit unit = unit_named(host, token + 1);
            map_put(&written->quantities, quantity_key(host->arena, is_negative, token - 1, unit),
                    written);
        }
        const Macro *macro = macro_at(host->unit, token->text, at);
        if (macro && macro->directive && !map_get(&written->macros, token->text)) {
            map_put(&written->macros, token->text, written);
            TokenRange body = {macro->directive + 3, last_token_of_line(macro->directive)};
            if (macro->has_parameters)
                body.first = closing_parenthesis(body.first) + 1;
            written->has_loose_minus |= has_loose_minus(host, macro, body);
            note_written(host, written, body, at, depth + 1);
        }
    }
}

static void check_expanded_quantity(Host *host, Written *written, const Token *as)
{
    const Token *number = as - 1, *symbol = as + 1;
    bool is_negative = is_unary_minus(host, number - 1);
    const Token *first = number - is_negative;
    /* A macro with a unit's name does not hide the unit. */
    bool is_hidden = symbol->is_expanded && !as->is_expanded &&
                     si_unit(host->arena, symbol->written.first->text).factor != 0;
    SiUnit unit = si_unit(host->arena, symbol->text);
    TokenRange use = {first->written.first, symbol->written.last};
    if (unit.factor == 0 || is_hidden || !use.first || !use.last ||
        use.first->file != use.last->file ||
        !(first->is_expanded || number->is_expanded || symbol->is_expanded))
        return;
    if (use.first != written->use.first || use.last != written->use.last) {
        *written = (Written){use, {.arena = host->arena}, {.arena = host->arena}, false, false};
        note_written(host, written, use, as, 0);
    }
    bool is_written =
        map_get(&written->quantities, quantity_key(host->arena, is_negative, number, unit));
    bool is_bare = map_get(&written->quantities, quantity_key(host->arena, false, number, unit));
    if (is_negative && unit.zero != 0 && is_bare && (!is_written || written->has_loose_minus))
        report_error(host->diagnostics, first,
                     "a macro puts a sign before '%s as %s', which joins the number in kernels "
                     "only; write '(%s as %s)', or '-%s as %s'",
                     number->text, symbol->text, number->text, symbol->text, number->text,
                     symbol->text);
    else if (!is_written && !written->has_paste)
        report_error(host->diagnostics, first,
                     "a macro brings '%s' and 'as %s' together, but in host code only a plain "
                     "number takes a unit; %s",
                     number->text, symbol->text, cure_for_value(host, symbol, unit));
}

void check_expanded_quantities(Host *host)
{
    if (error_count(host->diagnostics) > 0)
        return;
    Written written = {0};
    const Token *token = host->unit->tokens.items;
    for (int kernel = 0; (token = skip_kernels(&host->outline, token, &kernel))->kind != TOKEN_END;
         token++) {
        if (token_is(token, "as") && token > host->unit->tokens.items &&
            token[1].kind == TOKEN_NAME &&
            (token[-1].kind == TOKEN_NUMBER ||
             (token->is_expanded && token[-1].kind == TOKEN_NAME && !is_specifier_word(token - 1) &&
              !outline_has_type(&host->outline, "as"))))
            check_expanded_quantity(host, &written, token);
    }
}
