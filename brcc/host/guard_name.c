/* Asserts that the C compiler has the enumerators, types and `const` values that a kernel had. */
#include <inttypes.h>

#include "host/guard.h"

const char *lanes_condition(Arena *arena, const char *value, const Type *type)
{
    const Type *element = array_element(type);
    if (element->kind != TYPE_VECTOR)
        return "1";
    for (int rank = array_rank(type); rank > 0; rank--)
        value = arena_format(arena, "%s[0]", value);
    return arena_format(arena, "BRT_HAS_LANES(%s, %s)", value, scalar_type(element->scalar)->name);
}

static void assert_type(Guards *guards, const char *name, const Type *type)
{
    Arena *arena = guards->host->arena;
    const char *value = arena_format(arena, "(*(__typeof__(%s) *)0)", name);
    add_guard(guards, "BRT_UNCHANGED(\"the type of %s\", sizeof(%s) == %d && %s);\n", name, name,
              type->size, lanes_condition(arena, value, type));
}

static TokenRange initializer_of(const Token *name)
{
    const Token *first = name;
    while (!token_is(first++, "="))
        continue;
    const Token *end = first;
    for (int depth = 0; depth > 0 || !token_is_one_of(end, ", ;"); end++)
        depth += token_opens(end) - token_closes(end);
    return (TokenRange){first, end - 1};
}

/* As C, or NULL if it has a unit. Such text is copied to the output, and so cannot change. */
static const char *spell_initializer(const Host *host, TokenRange tokens)
{
    Text text = {.arena = host->arena};
    LIST(const Token *) constructor_ends = {0};
    for (const Token *token = tokens.first; token <= tokens.last; token++) {
        bool has_sign = token_is_one_of(token, "signed unsigned") && builtin_type(token[1].text) &&
                        token_is(token + 2, "(");
        if (token_is(token, "as") || has_sign)
            return NULL;
        if (token_is(token + 1, "(") && outline_has_type(&host->outline, token->text)) {
            text_format(&text, " ((%s){", token++->text);
            LIST_ADD(host->arena, constructor_ends, closing_parenthesis(token));
        } else if (constructor_ends.count > 0 && token == LIST_LAST(constructor_ends)) {
            text_add(&text, "})");
            constructor_ends.count--;
        } else {
            text_add(&text, " ");
            add_token_text(&text, token);
        }
    }
    return text_string(&text);
}

/* The C compiler evaluates brcc's view of the initialiser too, so rounding raises no alarm. */
static void compare_at_start(Guards *guards, const Token *name)
{
    TokenRange tokens = initializer_of(name);
    const char *initializer = spell_initializer(guards->host, tokens);
    if (!initializer)
        return;
    const char *restoration = hide_macros(guards, tokens);
    add_line_directive(guards->text, name->line, name->path);
    text_format(guards->text, "BRT_SAME_CONSTANT(%s) =%s;\n%s", name->text, initializer,
                restoration);
}

void guard_declared_name(Guards *guards, const Variable *variable)
{
    const Token *name = variable->name;
    if (name->in_system_header || macro_at(guards->host->unit, name->text, guards->at) ||
        variable->type->kind == TYPE_VOID || variable->type->kind == TYPE_ERROR)
        return;
    if (variable->is_enumerator) {
        add_guard(guards, "BRT_UNCHANGED(\"enumerator %s\", %s + 0LL == %" PRId64 ");\n",
                  name->text, name->text, (int64_t)variable->initializer->integer);
        return;
    }
    assert_type(guards, name->text, variable->type);
    if (variable->kind == VARIABLE_GLOBAL && !guards->host->makes_header)
        compare_at_start(guards, name);
}
