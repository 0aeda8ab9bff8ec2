/* Checks the host's uses of kernels. A call needs no edit, since the kernel's name is a macro; the
 * C compiler and the runtime check the arguments that cannot be seen from here. */
#include "host/rewriter.h"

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

static const char *what_fits(const Host *host, const Variable *parameter)
{
    const char *form = "a stream of";
    if (parameter->kind == PARAMETER_CONSTANT)
        form = "a value of type";
    else if (parameter->kind == PARAMETER_ITERATOR)
        form = "an iterator of";
    else if (parameter->kind == PARAMETER_REDUCE)
        form = "a variable or a stream of";
    else if (is_sized_gather(parameter))
        form = "an array or a stream of";
    return arena_format(host->arena, "%s %s", form, parameter->type->name);
}

static const char *misfit_stream(const Host *host, const Variable *parameter, const Symbol *stream)
{
    if (parameter->kind == PARAMETER_CONSTANT)
        return "a stream";
    if (stream->type && stream->type != parameter->type)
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
        if (both_scalar || type == parameter->type)
            return NULL;
    } else if (type == parameter->type) {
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
            HOST_ERROR(host, first, "parameter '%s' of '%s' takes %s, not %s",
                       (*parameter)->name->text, name->text, what_fits(host, *parameter), given);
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

/* A kernel named among the arguments of a call that takes an operator. */
static void check_operator(Host *host, const Function *function, const Token *name)
{
    const Token *opener = name->partner;
    if (opener && !function->is_reduction &&
        token_is_one_of(opener - 1,
                        "streamGatherOp streamScatterOp streamScan streamScanExclusive"))
        HOST_ERROR(host, name, "%s takes a 'reduce' function, and '%s' is not one", opener[-1].text,
                   name->text);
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
    if (!is_call) {
        check_operator(host, function, name);
        return;
    }
    if (function->not_callable) {
        HOST_ERROR(host, name, "host code cannot call kernel '%s': %s", name->text,
                   function->not_callable);
        return;
    }
    if (comes_too_early)
        HOST_ERROR(host, name, "kernel '%s' is called before it is declared; add a prototype",
                   name->text);
    check_call(host, function, name);
    if (takes_host_memory(function))
        shield_arguments(host, name + 1);
}
