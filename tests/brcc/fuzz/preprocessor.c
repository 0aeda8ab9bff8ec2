/* Takes the place of brcc/source/filter.c, since starting the C preprocessor would take longer than
 * all the rest. It prints what `cc -E -dD` would for simple macros, conditions and includes, and
 * something of the same form for any other text. */
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "source/file.h"
#include "source/filter.h"
#include "target.h"

enum { MAX_DEPTH = 8, MAX_STEPS = 20000, MAX_INCLUDES = 4 };

/* What every system header holds. */
static const char system_text[] =
    "#define NULL ((void *)0)\n#define bool _Bool\n#define assert(x) ((void)0)\n"
    "typedef unsigned long size_t;\ntypedef unsigned uint;\nextern char *optarg;\n"
    "typedef struct { int quot, rem; } div_t;\nextern div_t div(int, int);\n"
    "extern int printf(const char *, ...);\nextern void *malloc(size_t);\ndouble sqrt(double);\n";

typedef struct Definition {
    const Token *parameters; /* the '(', or NULL */
    const Token *body, *end;
    bool is_expanding;
} Definition;

/* A use of a macro. Its arguments are expanded within the use that it stands in. */
typedef struct Use {
    Definition *definition;
    const Token *arguments, *end; /* after the '(', and the ')' */
    const struct Use *outer;
} Use;

typedef struct Preprocessor {
    Arena *arena;
    Text *output;
    Map macros;
    int steps, includes, depth;
    bool has_system_text;
    /* Of the file at hand. */
    const char *path;
    int line, shift; /* the output's, and from a token's line to that */
} Preprocessor;

static void preprocess_text(Preprocessor *cpp, const char *text);

static void mark_line(Preprocessor *cpp, int line, const char *flags)
{
    text_format(cpp->output, "\n# %d \"%s\"%s\n", line, cpp->path, flags);
    cpp->line = line;
}

static void move_to(Preprocessor *cpp, const Token *token)
{
    if (token->line + cpp->shift != cpp->line)
        mark_line(cpp, token->line + cpp->shift, "");
}

/* The ',' or ')' that ends an argument, or `end`. */
static const Token *end_of_argument(const Token *token, const Token *end, const char *stops)
{
    for (int depth = 0; token < end && (depth > 0 || !token_is_one_of(token, stops)); token++)
        depth += token_is(token, "(") - token_is(token, ")");
    return token;
}

static bool find_argument(const Use *use, const Token *name, TokenRange *argument)
{
    if (!use->definition->parameters || name->kind != TOKEN_NAME)
        return false;
    const Token *first = use->arguments;
    for (const Token *word = use->definition->parameters; word < use->definition->body; word++) {
        bool is_rest = token_is(word, "...") && token_is(name, "__VA_ARGS__");
        const Token *end = end_of_argument(first, use->end, is_rest ? ")" : ",");
        *argument = (TokenRange){first, end - 1};
        if (is_rest || token_is(word, name->text))
            return true;
        if (token_is(word, ","))
            first = end + (end < use->end);
    }
    return false;
}

static void expand(Preprocessor *cpp, const Token *token, const Token *end, const Use *within);

/* Returns the last token of the use, or NULL if there is none here. */
static const Token *expand_use(Preprocessor *cpp, const Token *name, const Token *end,
                               const Use *within)
{
    Use use = {map_get(&cpp->macros, name->text), name + 2, name, within};
    Definition *definition = use.definition;
    if (!definition || definition->is_expanding || cpp->depth > MAX_DEPTH)
        return NULL;
    if (definition->parameters && (name + 1 == end || !token_is(name + 1, "(") ||
                                   (use.end = end_of_argument(name + 2, end, ")")) == end))
        return NULL;
    definition->is_expanding = true;
    cpp->depth++;
    expand(cpp, definition->body, definition->end, &use);
    cpp->depth--;
    definition->is_expanding = false;
    return use.end;
}

/* A '#' is dropped with its operand, so that the input cannot forge a line marker. */
static void expand(Preprocessor *cpp, const Token *token, const Token *end, const Use *within)
{
    for (; token < end && cpp->steps++ < MAX_STEPS; token++) {
        if (cpp->depth == 0 && token->starts_line)
            move_to(cpp, token);
        TokenRange argument;
        const Token *last;
        if (token_is(token, "#")) {
            text_add(cpp->output, " \"text\"");
            token += token + 1 < end;
        } else if (within && find_argument(within, token, &argument)) {
            expand(cpp, argument.first, argument.last + 1, within->outer);
        } else if ((last = expand_use(cpp, token, end, within))) {
            token = last;
        } else if (!token_is(token, "##")) {
            bool is_pasted = token->kind == TOKEN_NAME && within && token_is(token - 1, "##");
            text_format(cpp->output, "%s%s", is_pasted ? "" : " ",
                        token->kind == TOKEN_OTHER ? "@" : token->text);
        }
    }
}

static void define(Preprocessor *cpp, const Token *name, const Token *end)
{
    Definition *definition = NEW(cpp->arena, Definition);
    *definition = (Definition){.body = name + 1, .end = end};
    if (token_is(name + 1, "(") && name[1].offset == token_end_offset(name)) {
        definition->parameters = name + 1;
        while (definition->body < end && !token_is(definition->body++, ")"))
            continue;
    }
    map_put(&cpp->macros, name->text, definition);
}

static void print_directive(Preprocessor *cpp, const Token *hash, const Token *end)
{
    mark_line(cpp, hash->line + cpp->shift, "");
    for (const Token *token = hash; token < end; token++)
        text_format(cpp->output, "%s%s", token->kind == TOKEN_OTHER ? "@" : token->text,
                    token_end_offset(token) == token[1].offset ? "" : " ");
    mark_line(cpp, cpp->line, "");
}

static void include(Preprocessor *cpp, const Token *hash, const Token *last)
{
    bool is_system = token_is(hash + 2, "<");
    SourceFile header = {.path = HEADER_PATH, .text = system_text};
    if (is_system ? cpp->has_system_text
                  : cpp->includes++ >= MAX_INCLUDES ||
                        !source_file_read(cpp->arena, diagnostics_new(cpp->arena, false), &header))
        return;
    cpp->has_system_text |= is_system;
    const char *path = cpp->path;
    int shift = cpp->shift;
    cpp->path = is_system ? "/usr/include/stdlib.h" : HEADER_PATH;
    cpp->shift = 0;
    mark_line(cpp, 1, is_system ? " 1 3" : " 1");
    preprocess_text(cpp, header.text);
    cpp->path = path;
    cpp->shift = shift;
    mark_line(cpp, last->line + shift + 1, " 2");
}

static void obey(Preprocessor *cpp, const Token *hash, const Token *end)
{
    const Token *operand = hash + 2;
    if (operand >= end)
        return;
    if (starts_directive(hash, "define undef pragma") && operand->kind == TOKEN_NAME) {
        print_directive(cpp, hash, end);
        if (token_is(hash + 1, "define"))
            define(cpp, operand, end);
        else if (token_is(hash + 1, "undef"))
            map_put(&cpp->macros, operand->text, NULL);
    } else if (starts_directive(hash, "include")) {
        include(cpp, hash, end - 1);
    } else if (starts_directive(hash, "line")) {
        const char *quoted = operand[1].text;
        if (operand[1].kind == TOKEN_STRING && !strchr(quoted, '\\') && quoted[0] == '"')
            cpp->path = arena_strndup(cpp->arena, quoted + 1, strlen(quoted) - 2);
        int line = (int)(strtoul(operand->text, NULL, 10) % 1000000);
        cpp->shift = line - (end[-1].line + 1);
        mark_line(cpp, line, "");
    }
}

/* The last word decides: a number, a macro, or a header's name. `missing.h` is not found, nor
 * the `expect.h` of the seeds. */
static bool holds(const Preprocessor *cpp, const Token *hash, const Token *end)
{
    const Token *last = end - 1 - token_is(end - 1, ")");
    if (last->kind == TOKEN_NAME)
        return !map_get(&cpp->macros, last->text) == starts_directive(hash, "ifndef");
    return !token_is_one_of(last, "0 \"missing.h\" \"expect.h\"");
}

static void preprocess_text(Preprocessor *cpp, const char *text)
{
    size_t length = strlen(text);
    TokenList tokens = scan_tokens(cpp->arena, text, length, (Survey){0});
    int skipping = 0; /* how many conditions are open in the arm that is skipped, its own too */
    bool was_taken = false;
    for (const Token *first = tokens.items, *end; first->kind != TOKEN_END; first = end) {
        end = last_token_of_line(first) + 1;
        if (!first->in_directive) {
            while (end->kind != TOKEN_END && !end->in_directive)
                end++;
            if (!skipping)
                expand(cpp, first, end, NULL);
        } else if (starts_directive(first, "if ifdef ifndef")) {
            was_taken &= skipping > 0;
            skipping += skipping || !holds(cpp, first, end);
        } else if (starts_directive(first, "elif else") && skipping <= 1) {
            was_taken |= !skipping;
            skipping = was_taken || (token_is(first + 1, "elif") && !holds(cpp, first, end));
        } else if (starts_directive(first, "endif")) {
            skipping -= skipping > 0;
        } else if (!skipping) {
            obey(cpp, first, end);
        }
    }
}

/* brcc has one filter at a time. */
static Text pending_input;

Filter filter_start(Command *command, const Text *input, Bounds bounds)
{
    pending_input = *input;
    return (Filter){.name = command->words.items[0], .bounds = bounds};
}

FilterEnd filter_finish(Filter filter, Text *output)
{
    Arena *arena = output->arena;
    Preprocessor cpp = {arena, output, {.arena = arena}, .path = filter.name};
    preprocess_text(&cpp, text_string(&pending_input));
    text_add(output, "\n");
    return (FilterEnd){.has_succeeded = true};
}
