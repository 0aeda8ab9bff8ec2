/* The old compilers took host code as C++. This finds what is left of that, by runs of tokens that
 * no C has. It reads the preprocessor's output, so text under `#ifdef __cplusplus` is gone. */
#include "base/path.h"
#include "host/rewriter.h"

#define CURE "move such code to a .cpp file, and call the kernels through 'brcc --header'"

/* The type words that cannot be anything else. */
static const char number_words[] = "void char short int long float double signed unsigned";

typedef enum GroupKind { GROUP_OTHER, GROUP_FILE, GROUP_MEMBERS, GROUP_PARAMETERS } GroupKind;

/* An open bracket, or the file. */
typedef struct Group {
    GroupKind kind;
    const Token *item; /* the first token of its latest declaration or parameter */
    bool has_initializer, has_tag;
} Group;

typedef struct Signature {
    int parameter_count;
    bool has_body;
} Signature;

typedef struct Search {
    Arena *arena;
    Diagnostics *diagnostics;
    const Unit *unit;
    Outline outline;
    Map own_types;  /* what a typedef in any scope may have named */
    Map own_names;  /* what a declarator in any scope may have named */
    Map signatures; /* to Signature */
    Map reported;
    LIST(Group) groups;
} Search;

static void report_header(Search *search, const Token *at, const char *name)
{
    bool has_twin = name[0] == 'c' && token_is_one_of(&(Token){.text = name + 1},
                                                      "assert ctype errno float inttypes limits "
                                                      "math stdarg stddef stdint stdio stdlib "
                                                      "string time");
    report_error(search->diagnostics, at, "'%s' is a C++ header, but host code is C; %s", name,
                 has_twin ? arena_format(search->arena, "include <%s.h>", name + 1) : CURE);
}

static bool is_users(const SourceFile *file)
{
    return file->text && !file->is_generated;
}

/* Blames the user's #include that leads to the file. */
static void report_inclusion(Search *search, const SourceFile *file)
{
    while (file->parent->parent && !is_users(file->parent))
        file = file->parent;
    const Token *hash = first_token_from_line(file->parent, file->included_at);
    report_header(search, hash, file->path + strlen(folder_of(search->arena, file->path)));
}

/* Every header of C has a suffix. Those of C++ are not on the C compiler's path. */
static bool names_cxx_header(const char *name)
{
    return !strchr(name, '.') ||
           token_is_one_of(&(Token){.text = name}, "iostream.h fstream.h iomanip.h strstream.h");
}

static void check_missing_headers(Search *search)
{
    FOR_EACH (item, search->unit->missing_includes) {
        const Token *open = *item, *close = last_token_of_line(open);
        if (!token_is(open, "<"))
            continue;
        const char *name = arena_strndup(search->arena, open->file->text + open->offset + 1,
                                         close->offset - open->offset - 1);
        if (names_cxx_header(name))
            report_header(search, open - 2, name);
    }
    FOR_EACH (item, search->unit->files) {
        const SourceFile *file = *item;
        if (file->is_stand_in &&
            names_cxx_header(file->path + strlen(folder_of(search->arena, file->path))))
            report_inclusion(search, file);
    }
}

static bool is_tag_word(const Token *token)
{
    return token_is_one_of(token, "struct union enum");
}

static void collect_own_names(Search *search)
{
    int depth = 0, typedef_depth = -1;
    FOR_EACH (token, search->unit->tokens) {
        depth += token_is(token, "{") - token_is(token, "}");
        if (token_is(token, "typedef"))
            typedef_depth = depth;
        else if (token_is(token, ";") && depth <= typedef_depth)
            typedef_depth = -1;
        if (token->kind != TOKEN_NAME || is_tag_word(token - 1))
            continue;
        if (depth == typedef_depth)
            map_put(&search->own_types, token->text, token);
        if ((token[-1].kind == TOKEN_NAME && !token_is_one_of(token - 1, "return else const")) ||
            (token_is_one_of(token - 1, "* , const") &&
             token_is_one_of(token + 1, "; , = ) [ (")) ||
            (token_is(token - 1, "{") && token_is_one_of(token + 1, ", = }")))
            map_put(&search->own_names, token->text, token);
    }
}

static bool is_type(const Search *search, const Token *token)
{
    return token_is_one_of(token, number_words) ||
           (token->kind == TOKEN_NAME && outline_has_type(&search->outline, token->text));
}

static bool starts_statement(const Token *token)
{
    return !*token[-1].text || token_is_one_of(token - 1, "; { }");
}

/* Not an attribute, a unit or the like, which may follow a name. */
static bool is_plain_name(const Token *token)
{
    return token->kind == TOKEN_NAME && token->text[0] != '_' &&
           !token_is_one_of(token, "as asm alignas typeof typeof_unqual static_assert");
}

/* For a word of C++ that a punctuator follows, as it may follow a name of C. */
static bool is_keyword_before_mark(const Search *search, const Token *word)
{
    const Group *group = &LIST_LAST(search->groups);
    const Token *mark = word + 1;
    if (token_is(mark, "{") || (token_is(mark, ":") && group->kind == GROUP_MEMBERS))
        return starts_statement(word);
    if (group->kind != GROUP_FILE)
        return token_is_one_of(word, "delete throw") && token_is_one_of(mark, "( [ *") &&
               !map_get(&search->own_names, word->text) && !search->unit->lacks_headers;
    if (token_is(word, "template"))
        return token_is(mark, "<") && group->item == word;
    return token_is(word, "operator") && !group->has_initializer && mark->kind != TOKEN_END &&
           token_is(mark + 1, "(") && !token_is_one_of(mark, "( = , ; [");
}

/* What the word starts, if it is a keyword of C++ here. */
static const char *keyword_use(const Search *search, const Token *word)
{
    const Token *next = word + 1;
    if (token_is(word, "extern"))
        return next->kind == TOKEN_STRING ? "extern \"C\"" : NULL;
    if (!token_is_one_of(word, "class namespace template typename using new delete throw try catch "
                               "virtual friend explicit mutable operator dynamic_cast public "
                               "private protected") ||
        map_get(&search->own_types, word->text) || is_member(word))
        return NULL;
    if (is_tag_word(word - 1))
        return token_is(word - 1, "enum") && token_is(word, "class") && is_plain_name(next) &&
                       token_is_one_of(next + 1, "{ :")
                   ? "enum class"
                   : NULL;
    bool is_keyword =
        is_plain_name(next) || next->kind == TOKEN_STRING || is_keyword_before_mark(search, word);
    return is_keyword ? word->text : NULL;
}

static bool is_scope_operator(const Token *colon)
{
    return token_is(colon, ":") && token_is(colon + 1, ":") &&
           (colon[2].kind == TOKEN_NAME || token_is(colon + 2, "~")) &&
           (colon[-1].kind == TOKEN_NAME || token_is_one_of(colon - 1, "> ; { } ( , ="));
}

static bool is_reference(const Search *search, const Token *sign)
{
    if (!token_is_one_of(sign, "& &&"))
        return false;
    const Token *type = sign - 1;
    while (token_is_one_of(type, "* const"))
        type--;
    if (token_is_one_of(type, number_words))
        return true;
    bool is_tag = type->kind == TOKEN_NAME && map_get(&search->outline.tags, type->text);
    if (!is_tag && !is_type(search, type))
        return false;
    return LIST_LAST(search->groups).kind == GROUP_PARAMETERS ||
           (type + 1 == sign && sign[1].kind == TOKEN_NAME && token_is(sign + 2, "="));
}

/* `Point p;` after `struct Point {...};` */
static bool is_bare_tag(const Search *search, const Token *name)
{
    return map_get(&search->outline.tags, name->text) && !is_type(search, name) &&
           (starts_statement(name) || token_is_one_of(name - 1, "( , const static")) &&
           (is_plain_name(name + 1) || token_is(name + 1, "*")) &&
           !map_get(&search->own_types, name->text) && !map_get(&search->own_names, name->text) &&
           !map_get(&search->outline.names, name->text) && !search->unit->lacks_headers;
}

/* C would take it for an int. */
static bool infers_type(const Search *search, const Token *word)
{
    if (!token_is(word, "auto") || word[1].kind != TOKEN_NAME || !token_is(word + 2, "=") ||
        is_type(search, word - 1) || map_get(&search->own_types, word[-1].text))
        return false;
    const Macro *version = macro_at(search->unit, "__STDC_VERSION__", word);
    bool is_c23 = version && strcmp(version->body.first->text, "202311L") >= 0;
    bool is_int = word[3].kind == TOKEN_NUMBER && token_is_one_of(word + 4, "; ,") &&
                  !word[3].text[strspn(word[3].text, "0123456789")];
    return !is_c23 && !is_int;
}

typedef struct Finding {
    const char *what, *cure;
} Finding;

static Finding find_at_name(const Search *search, const Token *name)
{
    const Token *next = name + 1;
    bool takes_literal =
        token_is(next, "(") && (next[1].kind == TOKEN_NUMBER || next[1].kind == TOKEN_STRING);
    if (token_is(next, "<") && token_is_one_of(next + 1, number_words) &&
        !token_is(next + 2, "(") &&
        !token_is_one_of(name, "static_cast reinterpret_cast const_cast"))
        return (Finding){"a template", CURE};
    if (token_is_one_of(name, "cout cerr") && token_is(next, "<<") && starts_statement(name) &&
        !map_get(&search->own_names, name->text))
        return (Finding){"output with '<<'", "use printf"};
    if (token_is_one_of(name, number_words) && token_is(next, "(") &&
        (takes_literal || token_is_one_of(name - 1, "= + - * / > ? return += -= *= /=")))
        return (Finding){"a cast in this form", "put the type in the parentheses, as in (float)x"};
    if (takes_literal && is_plain_name(name) && is_type(search, name - 1) && !is_type(search, name))
        return (Finding){"an initialiser in parentheses", "write it after '='"};
    if (is_bare_tag(search, name))
        return (Finding){"a tag as a type's name",
                         "write 'struct' or 'enum' first, or add a typedef"};
    if (infers_type(search, name))
        return (Finding){"'auto' for a type", "name the type"};
    if (token_is(name, "struct") && next->kind == TOKEN_NAME && token_is(name + 2, ":") &&
        name[3].kind == TOKEN_NAME && (token_is(name + 4, "{") || token_is(name + 5, "{")) &&
        starts_statement(name))
        return (Finding){"a base class", CURE};
    return (Finding){0};
}

static Finding find_at_punctuator(const Search *search, const Token *token)
{
    const Group *group = &LIST_LAST(search->groups);
    if (is_scope_operator(token))
        return (Finding){"'::'", CURE};
    if (is_reference(search, token))
        return (Finding){"a reference", "use a pointer"};
    if (token_is(token, "=") && group->kind == GROUP_PARAMETERS)
        return (Finding){"a default argument", "give the value in each call"};
    if (token_is(token, "=") && group->kind == GROUP_MEMBERS)
        return (Finding){"a member's initialiser", "give the value where the struct is made"};
    if (token_is(token, "{") && group->kind == GROUP_MEMBERS && !group->has_tag)
        return (Finding){"a member function", CURE};
    if (token_is(token, "[") && token_is_one_of(token - 1, "= , return") &&
        (token_is(token + 1, "]") ||
         (token_is_one_of(token + 1, "& =") && token_is(token + 2, "]"))))
        return (Finding){"a lambda", CURE};
    if (token_is(token, ":") && token[-1].kind == TOKEN_NAME && token_is(group->item - 1, "(") &&
        token_is(group->item - 2, "for") && !group->has_initializer &&
        (is_specifier_word(group->item) || is_type(search, group->item)))
        return (Finding){"a 'for' over a range", "count with an index"};
    return (Finding){0};
}

/* Each kind is reported once, since one cure serves for all. */
static void report(Search *search, const Token *at, Finding finding)
{
    if (at->file->parent && !is_users(at->file)) {
        report_inclusion(search, at->file);
    } else if (!map_get(&search->reported, finding.what)) {
        map_put(&search->reported, finding.what, search);
        report_error(search->diagnostics, at, "%s is C++, but host code is C; %s", finding.what,
                     finding.cure);
    }
}

static void check_token(Search *search, const Token *token)
{
    const char *keyword = token->kind == TOKEN_NAME ? keyword_use(search, token) : NULL;
    Finding finding = {0};
    if (keyword)
        finding =
            (Finding){arena_format(search->arena, "'%s'", keyword),
                      token_is(token, "extern") ? "drop it, or put it under '#ifdef __cplusplus'"
                      : token_is_one_of(token, "new delete") ? "use malloc and free"
                                                             : CURE};
    else if (token->kind == TOKEN_NAME && !token->in_system_header)
        finding = find_at_name(search, token);
    else if (token->kind == TOKEN_PUNCTUATOR && !token->in_system_header)
        finding = find_at_punctuator(search, token);
    if (finding.what)
        report(search, token, finding);
}

static void check_overload(Search *search, const Token *opener)
{
    const Token *close = closing_parenthesis(opener), *name = opener - 1;
    for (const Token *word = LIST_LAST(search->groups).item; word < name; word++)
        if (token_is_one_of(word, "extern overloadable __overloadable__"))
            return;
    if (opener + 2 == close && map_get(&search->own_types, opener[1].text))
        return; /* it may stand for void, as GLvoid does */
    Signature signature = {!token_is(opener + 1, "void") || opener + 2 < close,
                           token_is(close + 1, "{")};
    int depth = 0;
    for (const Token *token = opener + 1; token < close; token++) {
        depth += token_opens(token) - token_closes(token);
        depth += token_is(token, "<") - token_is(token, ">"); /* a stream's extents */
        signature.parameter_count += depth == 0 && token_is(token, ",");
    }
    const Signature *earlier = map_get(&search->signatures, name->text);
    if (earlier && depth == 0 &&
        (earlier->parameter_count != signature.parameter_count ||
         (earlier->has_body && signature.has_body)))
        report(search, name,
               (Finding){"a second function of one name", "give each a name of its own"});
    else if (depth == 0 && (!earlier || signature.has_body))
        map_put(&search->signatures, name->text,
                arena_copy(search->arena, &signature, sizeof signature));
}

static GroupKind kind_of_group(const Search *search, const Token *opener)
{
    const Group *outer = &LIST_LAST(search->groups);
    const Token *before = opener - 1;
    if (token_is(opener, "{"))
        return token_is_one_of(before - (before->kind == TOKEN_NAME && !is_tag_word(before)),
                               "struct union")
                   ? GROUP_MEMBERS
                   : GROUP_OTHER;
    bool follows_declarator = token_is(opener, "(") && outer->kind == GROUP_FILE &&
                              !outer->has_initializer && before > outer->item &&
                              is_plain_name(before) && !is_type(search, before) &&
                              !token_is(before, "sizeof");
    bool has_types = is_specifier_word(opener + 1) || is_type(search, opener + 1);
    return follows_declarator && has_types ? GROUP_PARAMETERS : GROUP_OTHER;
}

static void follow_groups(Search *search, const Token *token)
{
    Group *group = &LIST_LAST(search->groups);
    group->has_initializer |= token_is(token, "=");
    group->has_tag |= is_tag_word(token);
    if (token_opens(token)) {
        GroupKind kind = kind_of_group(search, token);
        if (kind == GROUP_PARAMETERS && !token->in_system_header)
            check_overload(search, token);
        LIST_ADD(search->arena, search->groups, (Group){.kind = kind, .item = token + 1});
        return;
    }
    if (token_closes(token) && search->groups.count > 1)
        group = &search->groups.items[--search->groups.count - 1];
    if (token_is(token, ";") || (token_is(token, "}") && !group->has_initializer))
        *group = (Group){.kind = group->kind, .item = token + 1};
}

static const Token *end_of_attribute(const Token *token)
{
    for (int depth = 0; token[1].kind != TOKEN_END; token++) {
        depth += token_opens(token) - token_closes(token);
        if (depth == 0)
            break;
    }
    return token;
}

bool check_host_is_c(Arena *arena, Diagnostics *diagnostics, const Unit *unit)
{
    const Map empty = {.arena = arena};
    Search search = {arena,        diagnostics, unit,  outline_tokens(arena, unit->tokens.items),
                     empty,        empty,       empty, empty,
                     .groups = {0}};
    check_missing_headers(&search);
    collect_own_names(&search);
    LIST_ADD(arena, search.groups, (Group){.kind = GROUP_FILE, .item = unit->tokens.items});
    const Token *token = unit->tokens.items;
    for (int kernel = 0;; token++) {
        const Token *next = skip_kernels(&search.outline, token, &kernel);
        if (next > token)
            token = LIST_LAST(search.groups).item = next;
        if (token->kind == TOKEN_END)
            break;
        if (token_is(token, "[") && token_is(token + 1, "[")) {
            token = end_of_attribute(token);
        } else {
            check_token(&search, token);
            follow_groups(&search, token);
        }
    }
    return error_count(diagnostics) == 0;
}
