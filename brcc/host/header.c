/* The header for C and C++ callers. Each type and kernel has a guard of its own, since several
 * headers may hold it, and so may the translation that includes one. */
#include "host/rewriter.h"

/* A type's declaration as the header repeats it. */
typedef struct SharedType {
    const char *guard; /* NULL if the declaration defines no type */
    const Token *first, *end;
} SharedType;

static const char cxx_keywords[] =
    "alignas alignof and and_eq bitand bitor catch class compl concept const_cast constexpr "
    "decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not not_eq "
    "nullptr operator or or_eq private protected public reinterpret_cast requires static_cast "
    "template this throw try typeid typename using virtual xor xor_eq";

static void add_parameter_tag(Text *text, const Variable *parameter)
{
    bool is_table = is_sized_gather(parameter);
    text_format(text, "::brook::detail::param::%s<%s",
                is_table ? "table" : role_name(parameter->kind), parameter->type->name);
    for (int d = 0; is_table && d < parameter->rank; d++)
        text_format(text, d ? " * %d" : ", %dUL", parameter->extents[d]);
    text_add(text, ">");
}

/* An object cannot share its name with a library function, but an overload can. */
static void add_cxx_object(Text *text, const Function *function, bool is_overload)
{
    const char *name = function->name->text;
    text_format(text, "BRT_%s(%s, %s%s, %uU", is_overload ? "OVERLOAD" : "OBJECT", name, name,
                token_is_one_of(function->name, cxx_keywords) ? "_" : "",
                signature_of(text->arena, function));
    FOR_EACH (parameter, function->parameters) {
        text_add(text, ",\n    ");
        add_parameter_tag(text, *parameter);
    }
    text_add(text, ")\n");
}

void add_exported_kernel(const Host *host, Text *text, const HostKernel *kernel)
{
    const char *name = kernel->function->name->text;
    const char *library_header = standard_header_of(host, name);
    text_format(text, "#if !defined BRT_HAS_%s && !defined BRT_IN_BRCC\n#define BRT_HAS_%s\n", name,
                name);
    /* The library's declaration must come before the macro that takes its name. */
    if (library_header)
        text_format(text, "#include <%s>\n#undef %s\n", library_header, name);
    text_add(text, "#ifdef __cplusplus\n");
    add_cxx_object(text, kernel->function, library_header != NULL);
    text_add(text, "#else\n");

    HostKernel exported = *kernel;
    exported.is_renamed = library_header != NULL;
    exported.host_name = library_header ? kernel->host_name : name;
    add_glue_declarations(text, &exported);
    if (library_header)
        text_format(text, "#define %s(...) %s(__VA_ARGS__)\n", name, exported.host_name);
    text_add(text, "#endif\n#endif\n\n");
}

static const Token *after_braces(const Token *token)
{
    int depth = 0;
    do {
        depth += token_is(token, "{") - token_is(token, "}");
        token++;
    } while (depth > 0);
    return token;
}

/* A typedef is taken whole; of any other declaration, only the struct or enum that it defines. The
 * guard is named after the tag, the first enumerator or the new type. */
static SharedType shared_type(Arena *arena, TokenRange declaration)
{
    const Token *keyword = NULL, *brace = NULL, *name = NULL;
    bool is_typedef = false;
    for (const Token *token = declaration.first; token < declaration.last && !token_is(token, "=");
         token = after_braces(token)) {
        is_typedef |= token_is(token, "typedef");
        keyword = token_is_one_of(token, "struct enum") ? token : keyword;
        brace = token_is(token, "{") ? token : brace;
        name = token->kind == TOKEN_NAME ? token : name;
    }
    if (is_typedef && name)
        return (SharedType){arena_format(arena, "BRT_TYPEDEF_%s", name->text), declaration.first,
                            declaration.last};
    if (!keyword || !brace)
        return (SharedType){0};
    name = keyword + 1 == brace ? brace + 1 : keyword + 1;
    bool has_name = keyword + 1 < brace || token_is(keyword, "enum");
    return (SharedType){has_name ? arena_format(arena, "BRT_TAG_%s", name->text) : NULL, keyword,
                        after_braces(brace)};
}

/* The outermost file that holds a token and is plain C, which callers can include; or NULL. */
static const SourceFile *plain_file_of(const Host *host, const Token *token)
{
    const SourceFile *plain = NULL;
    for (const SourceFile *file = token->file;
         file->parent && !file->is_generated && !host->files[file->index].has_changes;
         file = file->parent)
        plain = file;
    return plain;
}

static void add_type_tokens(const Host *host, Text *text, const Token *first, const Token *end)
{
    int depth = 0;
    for (const Token *token = first; token < end; token++) {
        depth += token_is(token - 1, "{") - token_is(token, "}");
        if (token > first && (token_is_one_of(token - 1, "{ ;") || token_is(token, "}")))
            text_format(text, "\n%*s", 4 * depth, "");
        else if (token > first && !token_is_one_of(token, "; , [ ]") && !token_is(token - 1, "["))
            text_add(text, " ");
        const char *vector = signed_vector_name(token);
        bool is_bool =
            token_is_one_of(token, "bool _Bool") && !map_get(&host->outline.names, token->text);
        text_add(text, vector ? vector : is_bool ? "BRT_BOOL_TYPE" : token->text);
        token += vector != NULL;
    }
}

static void add_types(const Host *host, Text *text)
{
    Map included = {.arena = host->arena};
    FOR_EACH (declaration, host->program->declarations) {
        SharedType type = shared_type(host->arena, *declaration);
        if (!type.guard)
            continue;
        const SourceFile *file = plain_file_of(host, declaration->first);
        if (!file) {
            text_format(text, "#ifndef %s\n#define %s\n", type.guard, type.guard);
            add_type_tokens(host, text, type.first, type.end);
            text_add(text, ";\n#endif\n\n");
        } else if (!map_get(&included, file->path)) {
            map_put(&included, file->path, &included);
            text_format(text, "%s\n", include_line_for(host, file));
        }
    }
}

void add_header_claims(const Host *host, Text *text)
{
    FOR_EACH (declaration, host->program->declarations) {
        const char *guard = shared_type(host->arena, *declaration).guard;
        if (guard && !declaration->first->file->is_generated &&
            !plain_file_of(host, declaration->first))
            text_format(text, "#define %s\n", guard);
    }
    FOR_EACH (function, host->program->functions)
        if (!(*function)->not_callable)
            text_format(text, "#define BRT_HAS_%s\n", (*function)->name->text);
    text_add(text, "\n");
}

static void add_exports(const Host *host, Text *text)
{
    add_types(host, text);
    /* A message about a call then names the caller's line first. */
    text_add(
        text,
        "#if !defined BRT_IN_BRCC && __INCLUDE_LEVEL__\n#pragma GCC system_header\n#endif\n\n");
    bool is_first = true;
    FOR_EACH (function, host->program->functions) {
        const char *name = (*function)->name->text;
        const HostKernel *kernel = map_get(&host->kernels, name);
        if (!is_entry_point(*function))
            continue;
        if (kernel->is_static) {
            if (!(*function)->is_static && !kernel->function->is_static)
                report_note(host->diagnostics, (*function)->name,
                            "the header leaves out '%s': a kernel in an included file is static",
                            name);
            continue;
        }
        /* In the translation that defines the kernels, the types may be yet to come. */
        if (is_first && host->program->structs.count > 0) {
            text_format(text, "#if !defined BRT_HAS_%s && !defined BRT_IN_BRCC\n", name);
            add_layout_guards(host, text);
            text_add(text, "#endif\n\n");
        }
        is_first = false;
        add_exported_kernel(host, text, kernel);
    }
}

static void add_prototype_file(Host *host, Text *text)
{
    text_add(text, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    print_edited_text(host, text);
    text_add(text, "#ifdef __cplusplus\n}\n#endif\n#ifndef BRT_IN_BRCC\n");
    add_layout_guards(host, text);
    text_add(text, "#endif\n");
}

/* A caller may have included <brook/brook.h> already, so a header cannot hide its names. */
static void reject_taken_names(const Host *host)
{
    StringList names = taken_type_names(host);
    FOR_EACH (name, names) {
        const HostName *own = map_get(&host->outline.tags, *name);
        own = own ? own : map_get(&host->outline.names, *name);
        bool is_printed = host->makes_header;
        FOR_EACH (used, host->program->declarations)
            is_printed |= own->kind == HOST_TYPE && used->first == own->declaration.first;
        if (is_printed)
            report_error(host->diagnostics, own->declaration.first,
                         "a header cannot hold this '%s' beside Brook's own; rename it", *name);
    }
}

/* When a Brook file includes the header, brcc reads only the types. */
void print_header(Host *host, Text *output)
{
    reject_taken_names(host);
    text_add(output, "#ifdef BRT_IN_BRCC\n#define BRT_BOOL_TYPE _Bool\n#else\n"
                     "#include <brook/private/header.h>\n");
    add_version_guard(output);
    text_add(output, "#endif\n\n");
    if (host->makes_header)
        add_prototype_file(host, output);
    else
        add_exports(host, output);
}
