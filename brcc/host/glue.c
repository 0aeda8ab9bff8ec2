/* What host code calls in place of a kernel `k`:
 *
 *     brt_launch_k     a function that takes the call's place and then the arguments
 *     k                a function without the place, for pointers to the kernel
 *     k(...)           a macro that calls brt_launch_k
 *     brt_describe_k   a function that returns the kernel's descriptor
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

static void add_head(Text *text, const HostKernel *kernel, Form form)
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

static void add_definition(Text *text, const HostKernel *kernel, const Token *place, Form form)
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

static void add_call_macro(Text *text, const HostKernel *kernel)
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

static void add_describer_head(Text *text, const HostKernel *kernel)
{
    text_format(text, "%sconst brt_kernel *brt_describe_%s(void)",
                kernel->is_static ? "BRT_UNUSED static " : "", kernel->function->name->text);
}

void add_glue_declarations(Text *text, const HostKernel *kernel)
{
    add_describer_head(text, kernel);
    text_add(text, "; ");
    add_head(text, kernel, FORM_LAUNCH);
    text_add(text, "; BRT_BEGIN_KERNEL ");
    add_head(text, kernel, FORM_FUNCTION);
    text_format(text, " __asm__(\"brt_function_%s\"); BRT_END_KERNEL\n",
                kernel->function->name->text);
    add_call_macro(text, kernel);
    if (kernel->is_renamed)
        text_format(text, "#define brt_describe_%s brt_describe_%s\n", kernel->host_name,
                    kernel->function->name->text);
}

void add_glue_definitions(Text *text, const HostKernel *kernel, const Token *place)
{
    add_definition(text, kernel, place, FORM_LAUNCH);
    add_definition(text, kernel, place, FORM_FUNCTION);
    add_line_directive(text, place->line, place->path);
    add_describer_head(text, kernel);
    text_format(text, " { return &brt_kernel_%s; }\n", place->text);
}
