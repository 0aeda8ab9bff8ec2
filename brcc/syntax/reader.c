#include "syntax/reader.h"

#include "source/file.h"
#include "syntax/parser.h"
#include "syntax/si.h"

typedef struct LocalName {
    const char *name;
    bool is_type;
    int brace_depth;
    struct LocalName *hidden;
} LocalName;

typedef struct Spelling {
    const char *text;
    int symbol;
} Spelling;

enum { IGNORED = -1 };

static const Spelling keywords[] = {
    {"void", T_TYPE_WORD},
    {"char", T_TYPE_WORD},
    {"short", T_TYPE_WORD},
    {"int", T_TYPE_WORD},
    {"long", T_TYPE_WORD},
    {"float", T_TYPE_WORD},
    {"double", T_TYPE_WORD},
    {"signed", T_TYPE_WORD},
    {"unsigned", T_TYPE_WORD},
    {"_Bool", T_TYPE_WORD},
    {"const", T_QUALIFIER},
    {"static", T_QUALIFIER},
    {"typedef", T_QUALIFIER},
    {"struct", T_STRUCT},
    {"enum", T_ENUM},
    {"if", T_IF},
    {"else", T_ELSE},
    {"for", T_FOR},
    {"while", T_WHILE},
    {"do", T_DO},
    {"switch", T_SWITCH},
    {"case", T_CASE},
    {"default", T_DEFAULT},
    {"break", T_BREAK},
    {"continue", T_CONTINUE},
    {"return", T_RETURN},
    {"sizeof", T_SIZEOF},
    {"indexof", T_INDEXOF},
    {"goto", T_UNSUPPORTED},
    {"union", T_UNSUPPORTED},
    {"asm", T_UNSUPPORTED},
    {"_Alignas", T_UNSUPPORTED},
    {"_Generic", T_UNSUPPORTED},
    {"typeof", T_UNSUPPORTED},
    {"__typeof__", T_UNSUPPORTED},
    {"__attribute__", T_UNSUPPORTED},
    {"inline", IGNORED},
    {"extern", IGNORED},
    {"register", IGNORED},
    {"volatile", IGNORED},
    {"auto", IGNORED},
    {"__extension__", IGNORED},
};

/* Keywords only where a kernel's or a parameter's type could start. */
static const Spelling signature_keywords[] = {
    {"kernel", T_KERNEL}, {"reduce", T_REDUCE}, {"out", T_OUT}, {"iter", T_ITER}, {"vout", T_VOUT},
};

static const Spelling long_punctuators[] = {
    {"++", T_STEP},        {"--", T_STEP},   {"<<", T_SHIFT},    {">>", T_SHIFT},
    {"<=", T_ORDER},       {">=", T_ORDER},  {"==", T_EQUALITY}, {"!=", T_EQUALITY},
    {"&&", T_AND},         {"||", T_OR},     {"+=", T_UPDATE},   {"-=", T_UPDATE},
    {"*=", T_UPDATE},      {"/=", T_UPDATE}, {"%=", T_UPDATE},   {"&=", T_UPDATE},
    {"|=", T_UPDATE},      {"^=", T_UPDATE}, {"<<=", T_UPDATE},  {">>=", T_UPDATE},
    {"->", T_UNSUPPORTED},
};

static int find_symbol(const Spelling *table, size_t count, const Token *token)
{
    for (size_t i = 0; i < count; i++)
        if (token_is(token, table[i].text))
            return table[i].symbol;
    return 0;
}

static bool is_type_name(const Reader *reader, const Token *token)
{
    const LocalName *local = map_get(&reader->visible_names, token->text);
    return local ? local->is_type : outline_has_type(reader->outline, token->text);
}

void reader_declare(Reader *reader, const Token *name, bool is_type)
{
    if (is_type == is_type_name(reader, name))
        return;
    LocalName *local = NEW(reader->arena, LocalName);
    *local = (LocalName){name->text, is_type, reader->brace_depth,
                         map_get(&reader->visible_names, name->text)};
    LIST_ADD(reader->arena, reader->local_names, local);
    map_put(&reader->visible_names, name->text, local);
}

static void leave_braces(Reader *reader)
{
    reader->brace_depth--;
    while (reader->local_names.count &&
           LIST_LAST(reader->local_names)->brace_depth > reader->brace_depth) {
        const LocalName *local = reader->local_names.items[--reader->local_names.count];
        map_put(&reader->visible_names, local->name, local->hidden);
    }
}

/* The second word of Brook+'s `unsigned int4`. */
static bool is_signed_vector(const Token *token)
{
    const Type *type = builtin_type(token->text);
    return type && scalar_is_signed(type->scalar) &&
           (token_is(token - 1, "unsigned") || token_is(token - 1, "signed"));
}

static bool is_type_symbol(int symbol)
{
    return symbol == T_TYPE_WORD || symbol == T_TYPE_NAME;
}

/* Brook+'s thread groups. The reader reports and skips their words, so that the rest still parses.
 */
static bool skip_group_word(Reader *reader, const Token *token)
{
    bool is_attribute = token == reader->tokens.first && token_is(token, "Attribute");
    bool is_shared = token_is(token, "shared") && token[1].kind == TOKEN_NAME;
    if (!is_attribute && !is_shared)
        return false;
    report_error(reader->diagnostics, token, "'%s' is not supported: kernels have no thread groups",
                 token->text);
    while (is_attribute && reader->next <= reader->tokens.last && !token_is(reader->next - 1, "]"))
        reader->next++;
    return true;
}

static int classify_name(const Reader *reader, const Token *token)
{
    int symbol = find_symbol(keywords, COUNT_OF(keywords), token);
    if (!symbol && reader->in_signature && !is_type_symbol(reader->symbol) &&
        (token[1].kind == TOKEN_NAME || (token_is(token, "vout") && token_is(token + 1, "["))))
        symbol = find_symbol(signature_keywords, COUNT_OF(signature_keywords), token);
    if (symbol)
        return symbol;
    if (reader->symbol == T_TYPE_WORD && is_signed_vector(token))
        return T_TYPE_WORD;
    return is_type_name(reader, token) ? T_TYPE_NAME : T_NAME;
}

static bool is_unit(const Reader *reader, const Token *token)
{
    return si_unit(reader->arena, token->text).factor != 0;
}

/* Programs often define N or H, so a macro does not hide a unit. */
static const Token *unit_under_macro(const Reader *reader, const Token *as)
{
    const Token *written = as[1].written.first;
    bool is_one_word = as[1].is_expanded && !as->is_expanded && written == as[1].written.last;
    return is_one_word && is_unit(reader, written) ? written : NULL;
}

/* `as` is a keyword only after an operand. In `(float)as as cm` the first is the operand. */
static bool starts_unit(const Reader *reader, const Token *token)
{
    int before = reader->symbol;
    if (!token_is(token, "as") || token == reader->tokens.last || is_type_name(reader, token))
        return false;
    if (before == T_LITERAL || before == ']')
        return true;
    if (token_is(token + 1, "as") && token[2].kind == TOKEN_NAME)
        return false;
    return (before == T_NAME || before == T_TYPE_NAME || before == ')' || before == '}' ||
            before == T_STEP) &&
           (token[1].kind == TOKEN_NAME || token[1].kind == TOKEN_NUMBER ||
            unit_under_macro(reader, token));
}

/* `km/h`, where `h` is no variable, or one that was hardly meant. */
static void warn_of_compound_unit(Reader *reader, const Token *symbol)
{
    const Token *sign = symbol + 1, *other = symbol + 2;
    if (token_is_one_of(sign, "* /") && other->offset == token_end_offset(symbol) + 1 &&
        is_unit(reader, other) && !token_is_one_of(other + 1, "as ("))
        report_warning(reader->diagnostics, other,
                       "this '%s' is a variable; for the unit, write '%s 1 as %s'", other->text,
                       sign->text, other->text);
}

/* `as` and its unit are one symbol, whose token is the unit. */
static int read_unit(Reader *reader, const Token *as)
{
    reader->unit_follows_number = as[-1].kind == TOKEN_NUMBER;
    const Token *symbol = unit_under_macro(reader, as);
    while (symbol && reader->next <= reader->tokens.last && reader->next->written.first == symbol)
        reader->next++;
    if (!symbol && as[1].kind != TOKEN_NAME) {
        report_error(reader->diagnostics, as, "expected a unit after 'as', not '%s'%s", as[1].text,
                     as[1].is_expanded ? "; a macro may have the unit's name" : "");
        reader->next += as[1].kind == TOKEN_NUMBER;
        return T_AS_UNIT;
    }
    if (!symbol) {
        symbol = reader->next++;
        warn_of_compound_unit(reader, symbol);
    }
    if (!is_unit(reader, symbol))
        report_unknown_unit(reader->arena, reader->diagnostics, symbol);
    reader->current = symbol;
    return T_AS_UNIT;
}

/* A stream parameter's extents are ignored, so `<n, m>` is one symbol. */
static int read_stream_mark(Reader *reader)
{
    int depth = 0;
    for (const Token *token = reader->next; token <= reader->tokens.last && depth >= 0; token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (depth == 0 && token_is(token, ">")) {
            reader->next = token + 1;
            return T_STREAM_MARK;
        }
        if (token_is(token, "<") && depth == 0)
            break;
    }
    return '<';
}

static int classify_punctuator(Reader *reader, const Token *token)
{
    if (token->text[1]) {
        int symbol = find_symbol(long_punctuators, COUNT_OF(long_punctuators), token);
        return symbol ? symbol : T_STRAY;
    }
    switch (token->text[0]) {
    case '{':
        reader->in_signature = false;
        reader->brace_depth++;
        break;
    case '}':
        leave_braces(reader);
        break;
    case '<':
        if (reader->in_signature)
            return read_stream_mark(reader);
        break;
    }
    return token->text[0];
}

static int classify(Reader *reader, const Token *token)
{
    switch (token->kind) {
    case TOKEN_NAME:
        if (starts_unit(reader, token))
            return read_unit(reader, token);
        return skip_group_word(reader, token) ? IGNORED : classify_name(reader, token);
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
    case TOKEN_DATA: /* which was too long to unpack */
        return T_LITERAL;
    case TOKEN_STRING: /* the checker joins neighbours */
        return token[-1].kind == TOKEN_STRING ? IGNORED : T_LITERAL;
    case TOKEN_PUNCTUATOR:
        return classify_punctuator(reader, token);
    default:
        return T_STRAY;
    }
}

static const Token *take_token(Reader *reader)
{
    if (reader->unpacked && reader->unpacked->kind != TOKEN_END)
        return reader->unpacked++;
    const Token *token = reader->next++;
    if (token->kind != TOKEN_DATA)
        return token;
    reader->unpacked_count += token->data->count;
    if (reader->unpacked_count <= MAX_TOKENS) {
        reader->unpacked = unpack_data(reader->arena, token);
        return reader->unpacked++;
    }
    report_error(reader->diagnostics, reader->tokens.first,
                 "a table that kernels use may have %d tokens at most; pass it as a gather",
                 MAX_TOKENS);
    reader->has_errors = true;
    return token;
}

int reader_next(Reader *reader, const Token **token)
{
    int symbol = reader->start_symbol ? reader->start_symbol : IGNORED;
    reader->start_symbol = 0;
    while (symbol == IGNORED && reader->next <= reader->tokens.last) {
        const Token *next = take_token(reader);
        reader->current = next + precedes_kernel_word(next) - precedes_kernel_word(next - 1);
        symbol = classify(reader, reader->current);
    }
    reader->previous_symbol = reader->symbol;
    reader->symbol = symbol == IGNORED ? T_END : symbol;
    *token = reader->current;
    return reader->symbol;
}

static bool includes(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

/* Of all that could have come, what the user most likely left out. */
static const char *likely_omission(const char *const *expected, int count)
{
    static const char *const closers[] = {"']'", "':'", "')'", "';'", "'}'", "'{'"};
    if (count == 1)
        return expected[0];
    if (includes(expected, count, "literal"))
        return includes(expected, count, "'}'") ? "'}'" : "an expression";
    for (size_t i = 0; i < COUNT_OF(closers); i++)
        if (includes(expected, count, closers[i]))
            return closers[i];
    return includes(expected, count, "name") ? "a name" : "a type";
}

/* The name may also stand where a keyword was meant, as in `retrun x`. */
static void report_unknown_type(const Reader *reader, const Token *name)
{
    Guess guess = {.typed = name->text};
    if (!has_many_errors(reader->diagnostics)) {
        consider_types(reader->outline, &guess);
        for (size_t i = 0; i < COUNT_OF(keywords); i++)
            if (keywords[i].symbol != T_UNSUPPORTED && keywords[i].symbol != IGNORED)
                guess_consider(&guess, keywords[i].text);
        for (size_t i = 0; reader->in_signature && i < COUNT_OF(signature_keywords); i++)
            guess_consider(&guess, signature_keywords[i].text);
    }
    report_error(reader->diagnostics, name, "unknown type '%s'%s", name->text,
                 guess_hint(reader->arena, &guess));
}

void reader_report_unexpected(Reader *reader, const char *const *expected, int count)
{
    Diagnostics *diagnostics = reader->diagnostics;
    const Token *token = reader->current;
    const char *omission = likely_omission(expected, count);
    bool is_name = reader->symbol == T_NAME;
    bool follows_type = is_type_symbol(reader->previous_symbol);

    if (follows_type && includes(expected, count, "name"))
        omission = "a name";
    if (reader->symbol == T_END && reader->brace_depth > 0)
        report_error(diagnostics, token, "a '{' is still open at the end of this declaration");
    else if (reader->symbol == T_END)
        report_error(diagnostics, token, "expected %s after '%s'", omission, token->text);
    else if (reader->symbol == T_AS_UNIT)
        report_error(diagnostics, token, "the unit '%s' needs a plain value before its 'as'",
                     token->text);
    else if (token_is(token, "->"))
        report_error(diagnostics, token, "kernels have no pointers; write '.' for '->'");
    else if (reader->symbol == T_UNSUPPORTED)
        report_error(diagnostics, token, "'%s' cannot be used in kernel code", token->text);
    else if (reader->symbol == T_STRAY)
        report_error(diagnostics, token, "stray '%s' in kernel code", token->text);
    else if (is_name && !includes(expected, count, "name") && includes(expected, count, "type"))
        report_unknown_type(reader, token);
    else if (is_name && reader->previous_symbol == T_NAME && token[-1].line == token->line &&
             includes(expected, count, "'.'") && strchr("{};(", token[-2].text[0]))
        report_unknown_type(reader, token - 1);
    else if (strcmp(omission, "';'") == 0 && token[-1].line != token->line)
        report_error(diagnostics, token - 1, "expected ';' after '%s'", token[-1].text);
    else if (strcmp(omission, "'}'") == 0)
        report_error(diagnostics, token, "unexpected '%s'", token->text);
    else
        report_error(diagnostics, token, "expected %s before '%s'", omission, token->text);
}
