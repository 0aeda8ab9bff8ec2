/* Asserts that the C compiler has the macros that a kernel had. A number must have the same value,
 * and any other macro the same spelling. A -D that only kernels need does not have to be repeated.
 */
#include "host/guard.h"

enum { MAX_MACRO_DEPTH = 200, LONGEST_PASTED_NAME = 128 };

static bool body_has(const Macro *macro, const char *words)
{
    for (const Token *token = macro->body.first; token <= macro->body.last; token++)
        if (token_is_one_of(token, words))
            return true;
    return false;
}

static bool is_cast(const Token *token)
{
    return token_is(token, "(") && token_is_one_of(token + 1, "float double int unsigned long") &&
           token_is(token + 2, ")");
}

/* The C compiler may lack a macro of the command line or of another system. */
static bool is_number(const Guards *guards, const Token *token)
{
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER)
        return true;
    const Guarded *name = map_get(&guards->names, token->text);
    return name && name->is_number && name->macro->directive;
}

static bool is_number_expression(const Guards *guards, TokenRange body)
{
    bool wants_operand = true;
    int depth = 0;
    for (const Token *token = body.first; token <= body.last && depth >= 0; token++) {
        if (wants_operand && token + 2 < body.last && is_cast(token)) {
            token += 2;
            continue;
        }
        depth += token_is_one_of(token, "( ?") - token_is_one_of(token, ") :");
        if (wants_operand && is_number(guards, token))
            wants_operand = false;
        else if (!wants_operand &&
                 token_is_one_of(token, "+ - * / % << >> & | ^ && || < > <= >= == != ? :"))
            wants_operand = true;
        else if (!token_is_one_of(token, wants_operand ? "( + - ~ !" : ")"))
            return false;
    }
    return !wants_operand && depth == 0;
}

/* Whether a copy under another name is spelled the same, and can be an argument of a macro. */
static bool can_be_spelled(const Macro *macro, const char *name)
{
    int depth = 0;
    for (const Token *token = macro->body.first; token <= macro->body.last && depth >= 0; token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (token->kind == TOKEN_OTHER || token->kind == TOKEN_DATA)
            return false;
    }
    return depth == 0 && !body_has(macro, name) && !body_has(macro, "_Pragma __COUNTER__");
}

/* What follows the name in the #define, as the C compiler will meet it. */
static const char *definition_of(Host *host, const Macro *macro)
{
    if (!macro->directive)
        return arena_strndup(host->arena, macro->definition, macro->definition_length);
    Text text = {.arena = host->arena};
    print_edited_tokens(host, &text, macro->directive + 3,
                        last_token_of_line(macro->directive) + 1);
    return text_string(&text);
}

/* Only nothing can be pasted to anything. */
static const char *arguments_for(Arena *arena, const Macro *macro)
{
    if (!macro->has_parameters)
        return "";
    Text text = {.arena = arena};
    bool pastes = body_has(macro, "##");
    const Token *opener = macro->body.first - 1;
    while (!token_is(opener, "("))
        opener--;
    for (const Token *token = opener; token < macro->body.first; token++) {
        if (token_is_one_of(token, "( , )"))
            text_add(&text, token->text);
        else if (!pastes && token[-1].kind != TOKEN_NAME)
            text_format(&text, "brt_%d", (int)(token - opener));
    }
    return text_string(&text);
}

const char *hide_macros(Guards *guards, TokenRange tokens)
{
    const Host *host = guards->host;
    Map hidden = {.arena = host->arena};
    Text restoration = {.arena = host->arena};
    for (const Token *name = tokens.first; name <= tokens.last; name++) {
        const Macro *macro = macro_at(host->unit, name->text, guards->at);
        if ((macro ? name->text[0] == '_' && macro->is_system
                   : !map_get(&host->kernels, name->text)) ||
            map_get(&hidden, name->text))
            continue;
        map_put(&hidden, name->text, &hidden);
        text_format(guards->text, "#pragma push_macro(\"%s\")\n#undef %s\n", name->text,
                    name->text);
        text_format(&restoration, "#pragma pop_macro(\"%s\")\n", name->text);
    }
    return text_string(&restoration);
}

/* The macros within have guards of their own, and might not take the arguments made up here. */
static void assert_spelling(Guards *guards, const char *name, const Macro *macro)
{
    const char *arguments = arguments_for(guards->host->arena, macro);
    const char *restoration = hide_macros(guards, macro->body);
    add_guard(guards, "BRT_SAME_SPELLING(\"macro %s\", %s%s, brt_was%s);\n%s", name, name,
              arguments, arguments, restoration);
}

static void assert_macro(Guards *guards, const char *name, Guarded *guarded)
{
    const Macro *macro = guarded->macro;
    guarded->was_asserted = true;
    if (!guarded->is_number && (macro->is_system || !can_be_spelled(macro, name)))
        return;
    text_format(guards->text, "#ifdef %s\n#define brt_was%s\n", name,
                definition_of(guards->host, macro));
    if (guarded->is_number)
        add_guard(guards, "BRT_SAME_NUMBER(\"macro %s\", %s, brt_was);\n", name, name);
    else
        assert_spelling(guards, name, macro);
    text_add(guards->text, "#undef brt_was\n#endif\n");
}

static void guard_body(Guards *guards, Guarded *guarded)
{
    const Macro *macro = guarded->macro;
    for (const Token *token = macro->body.first; !macro->is_system && token <= macro->body.last;
         token++) {
        if (token->kind == TOKEN_NAME || token->kind == TOKEN_NUMBER)
            guard_macro(guards, token->text);
        guards->has_pasted |= token_is(token, "##");
    }
    guarded->is_number = !macro->has_parameters && is_number_expression(guards, macro->body);
}

Guarded *guard_macro(Guards *guards, const char *name)
{
    const Macro *macro = macro_at(guards->host->unit, name, guards->at);
    Guarded *guarded = map_get(&guards->names, name);
    bool is_new = !guarded || guarded->macro != macro;
    if (is_new) {
        guarded = NEW(guards->host->arena, Guarded);
        guarded->macro = macro;
        guarded->was_asserted = guarded->was_tested = map_get(&guards->restored, name) != NULL;
        map_put(&guards->names, name, guarded);
    }
    if (!macro || guarded->was_asserted || guards->depth == MAX_MACRO_DEPTH ||
        macro->file->is_generated || (!is_new && !macro->is_system))
        return guarded;

    guards->depth++;
    guard_body(guards, guarded);
    /* Another version of the compiler or the library may well pass the same test. */
    if (!macro->is_system || !guards->is_in_condition)
        assert_macro(guards, name, guarded);
    if (macro->directive)
        guard_conditions(guards, macro->directive);
    guards->depth--;
    return guarded;
}

/* Whether words that kernels have used, in a row, spell the name. */
static bool may_be_pasted(const Guards *guards, const char *name)
{
    size_t length = strlen(name);
    if (length >= LONGEST_PASTED_NAME)
        return false;
    bool starts_word[LONGEST_PASTED_NAME] = {true};
    for (size_t start = 0; start < length; start++) {
        char word[LONGEST_PASTED_NAME] = "";
        for (size_t end = start; starts_word[start] && end < length; end++) {
            word[end - start] = name[end];
            starts_word[end + 1] |= map_get(&guards->names, word) != NULL;
        }
    }
    return starts_word[length];
}

void guard_pasted_macros(Guards *guards)
{
    for (size_t known = 0; guards->has_pasted && known < guards->names.count;) {
        known = guards->names.count;
        FOR_EACH (name, guards->own_macros)
            if (may_be_pasted(guards, *name))
                guard_macro(guards, *name);
    }
}
