/* Takes each kernel's text out of the host code, and puts what the host calls in its place. */
#include "host/rewriter.h"

static void add_glue(Host *host, Text *text, HostKernel *kernel, const Function *function)
{
    const Token *place = function->name;
    if (host->makes_header) {
        if (kernel->is_static || function->body)
            report_warning(host->diagnostics, place,
                           "callers in other files need a kernel that is defined in a .br file, "
                           "and not static");
        else
            add_exported_kernel(host, text, kernel);
        return;
    }
    if (!kernel->is_declared) {
        add_line_directive(text, place->line, place->path);
        add_glue_declarations(text, kernel);
        kernel->is_declared = true;
    }
    if (function->body)
        add_glue_definitions(text, kernel, place);
}

static void register_kernel(Host *host, const Function *function)
{
    const char *name = function->name->text;
    HostKernel *kernel = map_get(&host->kernels, name);
    if (!kernel) {
        bool clashes = map_get(&host->outline.names, name) || find_macro(host, name) ||
                       standard_header_of(host, name);
        kernel = NEW(host->arena, HostKernel);
        *kernel = (HostKernel){
            .function = function,
            .host_name = clashes ? arena_format(host->arena, "brt_function_%s", name) : name,
            .is_renamed = clashes,
        };
        map_put(&host->kernels, name, kernel);
    }
    /* Several files of one program may include the same definition. */
    kernel->is_static |= function->is_static || (function->body && function->name->file->parent);
}

/* A pragma such as `unroll` speaks of the kernel's statements, and is an error without them. */
static bool outlasts_kernel(const Token *hash)
{
    return !starts_directive(hash, "pragma") || token_is_one_of(hash + 2, "push_macro pop_macro") ||
           (token_is_one_of(hash + 2, "GCC clang") && token_is(hash + 3, "diagnostic"));
}

/* Most directives stay; but a file that gave the kernel text goes too. */
static void remove_text(Host *host, const Function *function, const Token *first, const Token *last)
{
    bool stays = false;
    for (const Token *token = first; token <= last; token++) {
        if (token->starts_line)
            stays = token->in_directive && outlasts_kernel(token);
        change(host, token)->is_removed = !stays;
    }
    const SourceFile *latest = first->file;
    for (const Token *token = function->tokens.first; token < function->tokens.last; token++) {
        const SourceFile *file = token->file;
        while (file->parent && file->parent != first->file)
            file = file->parent;
        if (!file->parent || file == latest)
            continue;
        latest = file;
        const Token *hash = first_token_from_line(first->file, file->included_at);
        for (const Token *word = hash; word <= last_token_of_line(hash); word++)
            change(host, word)->is_removed = true;
    }
}

/* A macro use that makes a kernel is removed whole, so the host code that it makes is spelled out:
 * this adds the tokens between two kernels that come from such a use. */
static void add_rest_of_use(Text *text, const Token *use, const Token *first, const Token *end)
{
    for (const Token *token = first; token < end; token++) {
        if (token->written.first == use) {
            text_add(text, " ");
            add_token_text(text, token);
        }
    }
}

static void remove_kernel(Host *host, const Function *function)
{
    const Token *first = function->tokens.first->written.first,
                *last = function->tokens.last->written.last;
    if (!first || !last || first->file != last->file) {
        report_error(host->diagnostics, function->name,
                     "a kernel must lie within one file, outside system headers and #line");
        return;
    }
    HostKernel *kernel = map_get(&host->kernels, function->name->text);
    if (function == kernel->function)
        edit_of(host, first)->declares = kernel;
    if (!edit_of(host, first)->is_removed || !edit_of(host, last)->is_removed)
        remove_text(host, function, first, last);
}

void remove_kernels(Host *host)
{
    FOR_EACH (function, host->program->functions)
        register_kernel(host, *function);
    FOR_EACH (function, host->program->functions)
        remove_kernel(host, *function);
}

/* The kernels of one macro use share the text that takes its place. */
static void add_replacement(Host *host, Guards *guards, int index, Text *text)
{
    Function *const *item = &host->program->functions.items[index];
    const Function *function = *item;
    TokenRange tokens = function->tokens;
    const Token *first = tokens.first->written.first, *last = tokens.last->written.last;
    bool shares_first = index > 0 && item[-1]->tokens.last->written.first == first;
    Edit *edit = edit_of(host, last);
    if (!edit->after)
        *text = (Text){.arena = host->arena};
    if (!shares_first)
        add_rest_of_use(text, first, index ? item[-1]->tokens.last + 1 : host->unit->tokens.items,
                        tokens.first);
    text_add(text, "\n");
    if (!function->not_callable)
        add_glue(host, text, map_get(&host->kernels, function->name->text), function);
    add_kernel_guards(guards, function, text);
    add_line_directive(text, last->line, last->path);
    bool is_last = index + 1 == host->program->functions.count;
    add_rest_of_use(text, tokens.last->written.first, tokens.last + 1,
                    is_last ? &LIST_LAST(host->unit->tokens) : item[1]->tokens.first);
    edit->after = text_string(text);
}

void add_kernel_replacements(Host *host)
{
    if (error_count(host->diagnostics) > 0)
        return;
    Guards *guards = guards_new(host);
    Text text = {.arena = host->arena};
    for (int i = 0; i < host->program->functions.count; i++)
        add_replacement(host, guards, i, &text);
}
