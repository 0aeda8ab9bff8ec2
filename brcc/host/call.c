/* Checks the host's uses of kernels. The kernel's name is a macro, through which the C compiler
 * and the runtime check the arguments that cannot be seen from here. */
#include "host/rewriter.h"

#include <strings.h>

typedef struct Argument {
    const Variable *parameter;
    const Token *first, *end;
} Argument;

void shield_arguments(Host *host, const Token *opener)
{
    for (const Token *first = opener + 1; first < opener->partner;) {
        const Token *end = skip_to(first, ",");
        if (skip_to(first, ", {") != end) {
            insert_before(host, first, "(");
            insert_after(host, end - 1, ")");
        }
        first = end + 1;
    }
}

static const char *misfit_stream(const Host *host, const Variable *parameter, const Symbol *stream)
{
    if (parameter->kind == PARAMETER_CONSTANT)
        return "a stream";
    if (stream->type && !holds_same(host, stream->type, parameter->type))
        return arena_format(host->arena, "a stream of %s", stream->type->name);
    if (parameter->kind == PARAMETER_ITERATOR && stream->holds_data)
        return "an ordinary stream";
    return NULL;
}

static const char *misfit_variable(const Host *host, const Variable *parameter, Operand operand)
{
    const Type *type = operand.symbol->type;
    bool is_array = operand.indirection > 0;
    if (parameter->kind == PARAMETER_CONSTANT && !is_array) {
        bool both_scalar = type->width == 1 && parameter->type->width == 1;
        if (both_scalar || holds_same(host, type, parameter->type))
            return NULL;
    } else if (holds_same(host, type, parameter->type)) {
        if (is_array ? is_sized_gather(parameter) : parameter->kind == PARAMETER_REDUCE)
            return NULL;
    }
    return arena_format(host->arena, "%s %s", is_array ? "a host array of" : "a value of type",
                        type->name);
}

/* What the argument is, if it is sure not to fit. */
static const char *misfit(const Host *host, const Argument *argument)
{
    const Variable *parameter = argument->parameter;
    const Token *first = argument->first;
    if (first == argument->end)
        return "an empty argument";
    const Token *last = argument->end - 1;
    if (last->kind == TOKEN_NUMBER && last == first + token_is(first, "-"))
        return parameter->kind == PARAMETER_CONSTANT && parameter->type->width == 1 ? NULL
                                                                                    : "a number";
    if (token_is(first, "&") && !is_sized_gather(parameter))
        return "an address; leave out the '&'";

    Operand operand = whole_operand(host, first, argument->end);
    if (is_stream(operand))
        return misfit_stream(host, parameter, operand.symbol);
    if (operand.symbol && operand.symbol->kind == SYMBOL_STREAM)
        return "a pointer to a stream";
    return operand.symbol && operand.symbol->type ? misfit_variable(host, parameter, operand)
                                                  : NULL;
}

/* A reduction takes the address of its target, which may be a part of a variable. */
static void drop_register(Host *host, const Token *target)
{
    while (token_is(target, "("))
        target++;
    const Symbol *variable = find_symbol(host, target);
    if (variable && variable->register_word)
        replace(host, variable->register_word, "");
}

static void check_call(Host *host, const Function *function, const Token *name)
{
    const Token *opener = name + 1;
    int count = count_items(opener), wanted = function->parameters.count;
    if (count != wanted) {
        if (count > wanted || !may_hide_commas(host, opener))
            HOST_ERROR(host, name, "kernel '%s' takes %d argument%s, not %d", name->text, wanted,
                       wanted == 1 ? "" : "s", count);
        return;
    }
    const Token *first = opener + 1;
    FOR_EACH (parameter, function->parameters) {
        Argument argument = {*parameter, first, skip_to(first, ",")};
        const char *given = misfit(host, &argument);
        if (given)
            HOST_ERROR(host, first, "%s, not %s", what_fits(host->arena, function, *parameter),
                       given);
        if ((*parameter)->kind == PARAMETER_REDUCE)
            drop_register(host, first);
        first = argument.end + 1;
    }
}

static bool passes_stream(const Host *host, const Token *opener)
{
    for (const Token *first = opener + 1; first < opener->partner; first = skip_to(first, ",") + 1)
        if (is_stream(whole_operand(host, first, skip_to(first, ","))))
            return true;
    return false;
}

static bool is_shadowed(const Host *host, const Token *name)
{
    if (is_member(name))
        return true;
    const Symbol *symbol = find_symbol(host, name);
    if (!symbol || !symbol->is_local)
        return false;
    /* `float sum; sum(s, sum);` can mean only one thing. */
    bool cannot_be_called = symbol->type || symbol->kind == SYMBOL_STREAM;
    return !(cannot_be_called && token_is(name + 1, "("));
}

/* A name that is not followed by '(' is not taken for the kernel's macro. */
static void hide_from_macro(Host *host, const Token *name)
{
    const Token *first = start_of_postfix(name);
    if (first == host->sequence->tokens.items)
        return;
    insert_before(host, first, "(");
    insert_after(host, name, ")");
}

static bool is_macro_parameter(const Host *host, const Token *name)
{
    const Symbol *symbol = find_symbol(host, name);
    return symbol && symbol->name->in_directive;
}

/* Where the host has the kernel's name too, the arguments tell the two apart. */
static bool means_renamed_kernel(const Host *host, const HostKernel *kernel, const Token *name)
{
    const Function *function = kernel->function;
    if (function->not_callable)
        return false;
    if (!token_is(name + 1, "("))
        return name->is_live && !find_symbol(host, name);
    if (passes_stream(host, name + 1))
        return true;
    if (count_items(name + 1) != function->parameters.count)
        return false;
    const Token *first = name + 2;
    FOR_EACH (parameter, function->parameters) {
        Argument argument = {*parameter, first, skip_to(first, ",")};
        if (misfit(host, &argument))
            return false;
        first = argument.end + 1;
    }
    return true;
}

/* Whether brcc has seen every declaration that the C compiler will. A generated header hides its
 * kernels from brcc. */
static bool sees_all_kernels(const Host *host)
{
    FOR_EACH (file, host->unit->files)
        if ((*file)->is_generated)
            return false;
    return !host->unit->lacks_headers;
}

static const char *hint_for_kernel(const Host *host, const Token *name)
{
    Guess guess = {.typed = name->text};
    FOR_EACH (function, host->program->functions)
        guess_consider(&guess, (*function)->name->text);
    consider_stream_functions(&guess);
    return guess.best ? guess_hint(host->arena, &guess) : "; add its prototype";
}

void check_operator(Host *host, const Token *operation)
{
    const Token *name = operation + 2;
    int before = token_is_one_of(operation, "streamScan streamScanExclusive") ? 2 : 3;
    while (before-- > 0 && token_is(name = skip_to(name, ","), ","))
        name++;
    if (name->kind != TOKEN_NAME || !token_is_one_of(name + 1, ", )") ||
        find_macro(host, name->text) || may_hide_commas(host, operation + 1))
        return;
    const HostKernel *kernel = map_get(&host->kernels, name->text);
    if (kernel ? !kernel->function->is_reduction && !kernel->function->is_faulty
               : sees_all_kernels(host))
        HOST_ERROR(host, name, "%s takes a 'reduce' function, and '%s' is not one", operation->text,
                   name->text);
}

/* Whether the preprocessed text has the name, and only where nothing could declare it. */
static bool is_only_called(const Host *host, const Token *name)
{
    bool is_called = false;
    FOR_EACH (token, host->unit->tokens) {
        if (!token_is(token, name->text))
            continue;
        if (token == host->unit->tokens.items || !token_is(token + 1, "(") ||
            !token_is_one_of(token - 1, "; { } ) : else do"))
            return false;
        is_called = true;
    }
    return is_called;
}

/* The C compiler would take it for a function that returns int, and leave the error to the linker.
 */
void check_unknown_name(Host *host, const Token *name)
{
    if (name->text[0] == '_' || strncasecmp(name->text, "brt_", 4) == 0 || is_stream_function(name))
        return;
    if (!name->is_live || name[1].partner->kind == TOKEN_END || is_specifier_word(name) ||
        token_is_one_of(name, "if while for switch return else do sizeof") ||
        map_get(&host->outline.names, name->text) || find_macro(host, name->text) ||
        standard_header_of(host, name->text) || has_many_errors(host->diagnostics))
        return;
    if (passes_stream(host, name + 1) && sees_all_kernels(host) && is_only_called(host, name))
        HOST_ERROR(host, name, "no kernel or function '%s' is declared%s", name->text,
                   hint_for_kernel(host, name));
}

/* Whether no directive lies among a call's arguments, which other flags might then divide
 * otherwise. */
static bool has_no_directive(const Token *name)
{
    const Token *last = name[1].partner->written.first;
    for (const Token *raw = name->written.first; raw->file == last->file && raw <= last; raw++)
        if (raw->in_directive)
            return false;
    return name->file == last->file;
}

/* The C compiler's message about an argument names the first macro that is not Brook's own. That
 * would be the kernel's, at its declaration, so the call is spelled out in its place. */
static void expand_call(Host *host, const Function *function, const Token *name)
{
    replace(host, name, launch_opening(host->arena, function));
    replace(host, name + 1, "");
    const Token *first = name + 2;
    FOR_EACH (parameter, function->parameters) {
        const Token *end = skip_to(first, ",");
        const char *opening = host_memory_opening(host->arena, function, *parameter);
        if (opening && first < end) {
            insert_before(host, first, opening);
            insert_after(host, end - 1, ")");
        }
        first = end + 1;
    }
}

void rewrite_kernel_use(Host *host, const HostKernel *kernel, const Token *name)
{
    const Function *function = kernel->function;
    bool is_call = token_is(name + 1, "(");
    if (function->is_faulty || (is_call && name[1].partner->kind == TOKEN_END) ||
        token_is_one_of(name - 1, "# ## struct union enum"))
        return;
    if (is_shadowed(host, name)) {
        if (is_call && !kernel->is_renamed && !function->not_callable &&
            !is_macro_parameter(host, name))
            hide_from_macro(host, name);
        return;
    }
    bool comes_too_early = name->is_live && name - host->sequence->tokens.items < kernel->position;
    if (kernel->is_renamed) {
        if (comes_too_early || !means_renamed_kernel(host, kernel, name))
            return;
        replace(host, name, kernel->host_name);
    }
    if (!is_call)
        return;
    if (function->not_callable) {
        HOST_ERROR(host, name, "host code cannot call kernel '%s': %s", name->text,
                   function->not_callable);
        return;
    }
    if (comes_too_early)
        HOST_ERROR(host, name, "kernel '%s' is called before it is declared; add a prototype",
                   name->text);
    else if (kernel->is_static && !function->definition)
        HOST_ERROR(host, name, "kernel '%s' is static, but this file does not define it",
                   name->text);
    check_call(host, function, name);
    if (!takes_host_memory(function))
        return;
    if (name->is_live && count_items(name + 1) == function->parameters.count &&
        has_no_directive(name))
        expand_call(host, function, name);
    shield_arguments(host, name + 1);
}
