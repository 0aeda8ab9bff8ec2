/* Replaces each kernel's text with what host code calls. For a kernel `k` that is:
 *
 *     brt_launch_k   a function that takes the call's place and then the arguments
 *     k              a function without the place, for pointers to the kernel
 *     k(...)         a macro that calls brt_launch_k
 */
#include "host/rewriter.h"

typedef enum Form { FORM_LAUNCH, FORM_FUNCTION } Form;

bool is_sized_gather(const Variable *parameter)
{
    return parameter->kind == PARAMETER_GATHER && parameter->extents[0] > 0;
}

static bool may_be_host_memory(const Variable *parameter)
{
    return parameter->kind == PARAMETER_REDUCE || is_sized_gather(parameter);
}

bool takes_host_memory(const Function *function)
{
    FOR_EACH (parameter, function->parameters)
        if (may_be_host_memory(*parameter))
            return true;
    return false;
}

static const char *host_type_name(const Type *type)
{
    return type == scalar_type(SCALAR_BOOL) ? "_Bool" : type->name;
}

static void add_head(Text *text, const Kernel *kernel, Form form)
{
    const Function *function = kernel->function;
    text_add(text, kernel->is_static ? "BRT_UNUSED static void " : "void ");
    if (form == FORM_LAUNCH)
        text_format(text, "brt_launch_%s(brt_site brt_where, ", function->name->text);
    else
        text_format(text, "(%s)(", kernel->host_name);
    for (int i = 0; i < function->parameters.count; i++) {
        const Variable *parameter = function->parameters.items[i];
        const char *type = "brt_stream";
        if (parameter->kind == PARAMETER_CONSTANT)
            type = host_type_name(parameter->type);
        else if (form == FORM_LAUNCH && may_be_host_memory(parameter))
            type = "brt_argument";
        text_format(text, "%s%s brt_%d", i ? ", " : "", type, i);
    }
    text_add(text, ")");
}

static void add_definition(Text *text, const Kernel *kernel, const Token *place, Form form)
{
    const Function *function = kernel->function;
    add_line_directive(text, place->line, place->path);
    add_head(text, kernel, form);
    text_format(text, " { brt_call(%s, &brt_kernel_%s, (const brt_argument[]){",
                form == FORM_LAUNCH ? "brt_where" : "BRT_HERE", function->name->text);
    for (int i = 0; i < function->parameters.count; i++) {
        const Variable *parameter = function->parameters.items[i];
        text_add(text, i ? ", " : "");
        if (parameter->kind == PARAMETER_CONSTANT)
            text_format(text, "{0, &brt_%d}", i);
        else if (form == FORM_LAUNCH && may_be_host_memory(parameter))
            text_format(text, "brt_%d", i);
        else
            text_format(text, "{brt_%d, 0}", i);
    }
    text_add(text, "}); }\n");
}

static const char *twin_type_name(const Type *type)
{
    if (type == scalar_type(SCALAR_CHAR))
        return "signed char";
    if (type == scalar_type(SCALAR_LONG))
        return "long long";
    return type == scalar_type(SCALAR_ULONG) ? "unsigned long long" : host_type_name(type);
}

/* Adds the brackets for a gather's last `count` dimensions. */
static void add_sizes(Text *text, const Variable *gather, int count)
{
    text_add(text, ", ");
    for (int d = count - 1; d >= 0; d--)
        text_format(text, "[%d]", gather->extents[d]);
}

static void add_macro_argument(Text *text, const Variable *parameter, int index)
{
    if (!may_be_host_memory(parameter)) {
        text_format(text, ", brt_%d", index);
        return;
    }
    text_format(text, ", %s(%s, %s", is_sized_gather(parameter) ? "BRT_TABLE" : "BRT_RESULT",
                host_type_name(parameter->type), twin_type_name(parameter->type));
    if (is_sized_gather(parameter)) {
        add_sizes(text, parameter, parameter->rank);
        add_sizes(text, parameter, parameter->rank > 1 ? parameter->rank - 1 : 1);
    }
    text_format(text, ", brt_%d)", index);
}

static void add_call_macro(Text *text, const Kernel *kernel)
{
    const Function *function = kernel->function;
    const char *name = function->name->text;
    if (!takes_host_memory(function)) {
        text_format(text, "#define %s(...) brt_launch_%s(BRT_HERE, __VA_ARGS__)\n",
                    kernel->host_name, name);
        return;
    }
    /* The first macro lets an argument that is itself a macro expand to several. */
    text_format(text, "#define %s(...) BRT_CALL_%s(__VA_ARGS__)\n", kernel->host_name, name);
    text_format(text, "#define BRT_CALL_%s(", name);
    for (int i = 0; i < function->parameters.count; i++)
        text_format(text, "%sbrt_%d", i ? ", " : "", i);
    text_format(text, ") brt_launch_%s(BRT_HERE", name);
    for (int i = 0; i < function->parameters.count; i++)
        add_macro_argument(text, function->parameters.items[i], i);
    text_add(text, ")\n");
}

static void add_glue(Text *text, Kernel *kernel, const Function *function)
{
    const Token *place = function->name;
    if (!kernel->is_declared) {
        add_line_directive(text, place->line, place->path);
        add_head(text, kernel, FORM_LAUNCH);
        text_add(text, "; BRT_BEGIN_KERNEL ");
        add_head(text, kernel, FORM_FUNCTION);
        text_format(text, " __asm__(\"brt_function_%s\"); BRT_END_KERNEL\n", place->text);
        add_call_macro(text, kernel);
        kernel->is_declared = true;
    }
    if (function->body) {
        add_definition(text, kernel, place, FORM_LAUNCH);
        add_definition(text, kernel, place, FORM_FUNCTION);
    }
}

static void register_kernel(Host *host, const Function *function)
{
    const char *name = function->name->text;
    Kernel *kernel = map_get(&host->kernels, name);
    if (!kernel) {
        bool clashes = map_get(&host->outline.names, name) || find_macro(host, name);
        kernel = NEW(host->arena, Kernel);
        *kernel = (Kernel){
            .function = function,
            .host_name = clashes ? arena_format(host->arena, "brt_function_%s", name) : name,
            .is_renamed = clashes,
        };
        map_put(&host->kernels, name, kernel);
    }
    /* Several files of one program may include the same definition. */
    kernel->is_static |= function->is_static || (function->body && function->name->file->parent);
}

/* Directives stay, since they may outlast the kernel; but a file that gave it text goes too. */
static void remove_text(Host *host, const Function *function, const Token *first, const Token *last)
{
    for (const Token *token = first; token <= last; token++)
        change(host, token)->is_removed = !token->in_directive;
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
    for (const Token *token = first; token < end; token++)
        if (token->written.first == use)
            text_format(text, " %s", token->text);
}

static void replace_kernel(Host *host, Guards *guards, int index)
{
    Function *const *item = &host->program->functions.items[index];
    const Function *function = *item;
    TokenRange tokens = function->tokens;
    const Token *first = tokens.first->written.first, *last = tokens.last->written.last;
    if (!first || !last || first->file != last->file) {
        report_error(host->diagnostics, function->name,
                     "a kernel must lie within one file, outside system headers and #line");
        return;
    }
    Kernel *kernel = map_get(&host->kernels, function->name->text);
    if (function == kernel->function)
        edit_of(host, first)->declares = kernel;
    bool shares_first = edit_of(host, first)->is_removed;
    remove_text(host, function, first, last);
    if (error_count(host->diagnostics) > 0)
        return;

    Edit *edit = edit_of(host, last);
    Text text = {.arena = host->arena};
    text_add(&text, edit->after ? edit->after : "");
    if (!shares_first)
        add_rest_of_use(&text, first, index ? item[-1]->tokens.last + 1 : host->unit->tokens.items,
                        tokens.first);
    text_add(&text, "\n");
    if (!function->not_callable)
        add_glue(&text, kernel, function);
    add_macro_guards(guards, function, &text);
    add_line_directive(&text, last->line, last->path);
    bool is_last = index + 1 == host->program->functions.count;
    add_rest_of_use(&text, tokens.last->written.first, tokens.last + 1,
                    is_last ? &LIST_LAST(host->unit->tokens) : item[1]->tokens.first);
    edit->after = text_string(&text);
}

void replace_kernels(Host *host)
{
    FOR_EACH (function, host->program->functions)
        register_kernel(host, *function);
    Guards *guards = guards_new(host);
    for (int i = 0; i < host->program->functions.count; i++)
        replace_kernel(host, guards, i);
}
