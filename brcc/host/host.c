/* The order of the host rewriter's steps. */
#include "host/rewriter.h"

static void prepare_edits(Host *host)
{
    host->files = NEW_ARRAY(host->arena, FileEdits, host->unit->files.count);
    FOR_EACH (item, host->unit->files) {
        const SourceFile *file = *item;
        FileEdits *edits = &host->files[file->index];
        edits->edits = NEW_ARRAY(host->arena, Edit, file->tokens.count);
        edits->has_changes = file->had_control_z;
        if (!file->parent || !file->parent->text)
            continue;
        const Token *hash = first_token_from_line(file->parent, file->included_at + 1);
        while (hash > file->parent->tokens.items && !(--hash)->starts_line)
            continue;
        if (!starts_directive(hash, "include include_next"))
            continue;
        edits->include = hash;
        if (file->text && !file->is_generated)
            edit_of(host, hash)->enters = file;
    }
}

static void index_unit(Host *host)
{
    for (int i = host->unit->tokens.count; i-- > 0;) {
        Token *token = &host->unit->tokens.items[i];
        if (token->written.first)
            edit_of(host, token)->preprocessed = 1 + i;
        else if (token->in_system_header && token->kind == TOKEN_NAME)
            map_put(&host->system_names, token->text, token);
    }
}

Host *rewrite_host(Arena *arena, Diagnostics *diagnostics, HostInput input)
{
    Host *host = NEW(arena, Host);
    *host = (Host){
        .arena = arena,
        .diagnostics = diagnostics,
        .unit = input.unit,
        .program = input.program,
        .outline = outline_tokens(arena, input.unit->tokens.items),
        .library = input.library,
        .makes_header = input.is_header,
        .way_to_source = input.way_to_source,
        .kernels = {.arena = arena},
        .structs = {.arena = arena},
        .system_names = {.arena = arena},
        .macro_bodies = {.arena = arena},
        .symbols = {.arena = arena},
        .members = {.arena = arena},
        .variables = {.arena = arena},
        .callables = {.arena = arena},
        .labels = {.arena = arena},
    };
    if (input.library)
        host->library_outline = outline_tokens(arena, input.library->tokens.items);
    prepare_edits(host);
    index_unit(host);
    remove_kernels(host);
    walk_sequence(host, sequence_host_code(host));
    check_expanded_quantities(host);
    mend_library_use(host);
    add_kernel_replacements(host);
    plan_includes(host);
    return host;
}

/* The C compiler does not see that kernels use them, and would warn. */
static void use_constants(const Host *host, Text *output)
{
    FOR_EACH (constant, host->program->constants)
        if (!find_macro(host, (*constant)->name->text))
            text_format(output, "BRT_USE_CONSTANT(%s);\n", (*constant)->name->text);
}

/* gcc drops these where the kernels turn fast math off, and does not bring them back. */
static void keep_math_macros(Text *output, const char *verb)
{
    static const char *const names[] = {"ASSOCIATIVE_MATH", "FAST_MATH",       "FINITE_MATH_ONLY",
                                        "NO_MATH_ERRNO",    "NO_SIGNED_ZEROS", "NO_TRAPPING_MATH",
                                        "RECIPROCAL_MATH"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text_format(output, "#pragma %s_macro(\"__%s__\")\n", verb, names[i]);
}

void print_translation(Host *host, const Text *kernel_code, Text *output)
{
    keep_math_macros(output, "push");
    include_runtime(host, output);
    add_version_guard(output);
    add_header_claims(host, output);
    text_add(output, text_string(kernel_code));
    keep_math_macros(output, "pop");
    print_edited_text(host, output);
    use_constants(host, output);
    emit_inline_functions(host, output);
    add_layout_guards(host, output);
}
