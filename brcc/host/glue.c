/* What host code calls in place of a kernel `k`:
 *
 *     brt_launch_k     a function that takes the call's place, the signature that the caller has
 *                      seen, and then the arguments
 *     k                a function of the arguments alone, for pointers to the kernel
 *     k(...)           a macro that calls brt_launch_k
 *     brt_describe_k   a function that returns the kernel's descriptor
 *     brt_signature_k  the signature of the definition
 */
#include "host/rewriter.h"

#include "check/leaves.h"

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

/* A hash of what the runtime cannot check for itself: how many arguments there are, and the types
 * of those that may be host memory. */
unsigned signature_of(Arena *arena, const Function *function)
{
    Text text = {.arena = arena};
    FOR_EACH (item, function->parameters) {
        const Variable *parameter = *item;
        if (parameter->kind == PARAMETER_CONSTANT || may_be_host_memory(parameter))
            text_format(&text, "%s %d %s", role_name(parameter->kind),
                        parameter->type->kind == TYPE_STRUCT, spell_leaves(arena, parameter->type));
        for (int d = 0; is_sized_gather(parameter) && d < parameter->rank; d++)
            text_format(&text, " %d", parameter->extents[d]);
        text_add(&text, ",");
    }
    return hash_key(text_string(&text));
}

const char *what_fits(Arena *arena, const Function *function, const Variable *parameter)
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
    return arena_format(arena, "parameter '%s' of '%s' takes %s %s", parameter->name->text,
                        function->name->text, form, parameter->type->name);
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
        text_format(text, "brt_launch_%s(brt_site brt_where, unsigned brt_seen, ",
                    function->name->text);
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
    const char *name = function->name->text;
    text_add(text, " { ");
    if (form == FORM_LAUNCH)
        text_format(text,
                    "if (brt_seen != brt_signature_%s) brt_refuse_prototype(brt_where, "
                    "&brt_kernel_%s); else ",
                    name, name);
    text_format(text, "brt_call(%s, &brt_kernel_%s, (const brt_argument[]){",
                form == FORM_LAUNCH ? "brt_where" : "BRT_HERE", name);
    for (int i = 0; i < function->parameters.count; i++) {
        const Variable *parameter = function->parameters.items[i];
        text_add(text, i ? ", " : "");
        if (parameter->kind == PARAMETER_CONSTANT)
            text_format(text, "{0, &brt_%d, 0}", i);
        else if (form == FORM_LAUNCH && may_be_host_memory(parameter))
            text_format(text, "brt_%d", i);
        else
            text_format(text, "{brt_%d, 0, 0}", i);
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

const char *host_memory_opening(Arena *arena, const Function *function, const Variable *parameter)
{
    if (!may_be_host_memory(parameter))
        return NULL;
    Text text = {.arena = arena};
    text_format(&text, "%s(%s, %s, \"", is_sized_gather(parameter) ? "BRT_TABLE" : "BRT_RESULT",
                host_type_name(parameter->type), twin_type_name(parameter->type));
    /* gcc would print a backslash before each quote. */
    for (const char *word = what_fits(arena, function, parameter); *word; word++)
        text_add_bytes(&text, word, *word != '\'');
    text_add(&text, is_sized_gather(parameter) ? "\"" : ", and this is another type or const\"");
    if (is_sized_gather(parameter)) {
        add_sizes(&text, parameter, parameter->rank);
        add_sizes(&text, parameter, parameter->rank > 1 ? parameter->rank - 1 : 1);
    }
    text_add(&text, ", ");
    return text_string(&text);
}

const char *launch_opening(Arena *arena, const Function *function)
{
    return arena_format(arena, "brt_launch_%s(BRT_HERE, %uU, ", function->name->text,
                        signature_of(arena, function));
}

static void add_call_macro(Text *text, const HostKernel *kernel)
{
    const Function *function = kernel->function;
    const char *name = function->name->text, *launch = launch_opening(text->arena, function);
    if (!takes_host_memory(function)) {
        text_format(text, "#define %s(...) %s__VA_ARGS__)\n", kernel->host_name, launch);
        return;
    }
    /* The first macro lets an argument that is itself a macro expand to several. */
    text_format(text, "#define %s(...) BRT_CALL_%s(__VA_ARGS__)\n", kernel->host_name, name);
    text_format(text, "#define BRT_CALL_%s(", name);
    for (int i = 0; i < function->parameters.count; i++)
        text_format(text, "%sbrt_%d", i ? ", " : "", i);
    text_format(text, ") %s", launch);
    for (int i = 0; i < function->parameters.count; i++) {
        const char *opening =
            host_memory_opening(text->arena, function, function->parameters.items[i]);
        text_format(text, opening ? "%s%sbrt_%d)" : "%s%sbrt_%d", i ? ", " : "",
                    opening ? opening : "", i);
    }
    text_add(text, ")\n");
}

static void add_describer_head(Text *text, const HostKernel *kernel)
{
    text_format(text, "%sconst brt_kernel *brt_describe_%s(void)",
                kernel->is_static ? "BRT_UNUSED static " : "", kernel->function->name->text);
}

void add_glue_declarations(Text *text, const HostKernel *kernel)
{
    if (!kernel->is_static)
        text_format(text, "extern const unsigned brt_signature_%s; ", kernel->function->name->text);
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
    text_format(text, "%sconst unsigned brt_signature_%s = %uU;\n",
                kernel->is_static ? "static " : "", place->text,
                signature_of(text->arena, kernel->function));
    add_definition(text, kernel, place, FORM_LAUNCH);
    add_definition(text, kernel, place, FORM_FUNCTION);
    add_line_directive(text, place->line, place->path);
    add_describer_head(text, kernel);
    text_format(text, " { return &brt_kernel_%s; }\n", place->text);
}
