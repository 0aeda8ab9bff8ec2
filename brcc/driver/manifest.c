#include "driver/manifest.h"

#include "base/json.h"

static void add_string(Text *text, const char *string)
{
    text_add(text, "\"");
    while (*string)
        text_add(text, json_escape_next(&string, STRAYS_KEPT).bytes);
    text_add(text, "\"");
}

/* Starts an item of a list, or a member of an object. */
static void separate(Text *text)
{
    char last = text->bytes[text->length - 1];
    text_add(text, last == '[' || last == '{' ? "" : ", ");
}

static void open_named(Text *text, const char *name)
{
    text_add(text, "{\"name\": ");
    add_string(text, name);
}

static void add_type(Text *text, const Type *type)
{
    if (type->kind == TYPE_VECTOR) {
        add_string(text, type->name);
        return;
    }
    if (type->kind == TYPE_ARRAY) {
        text_add(text, "[");
        add_type(text, type->element);
        text_format(text, ", %d]", type->length);
        return;
    }
    open_named(text, type->name);
    text_format(text, ", \"size\": %d, \"fields\": [", type->size);
    FOR_EACH (field, type->fields) {
        if (!field->name)
            continue;
        separate(text);
        open_named(text, field->name);
        text_format(text, ", \"offset\": %d, \"type\": ", field->offset);
        add_type(text, field->type);
        text_add(text, "}");
    }
    text_add(text, "]}");
}

static void add_parameter(Text *text, const Variable *parameter)
{
    open_named(text, parameter->name->text);
    text_format(text, ", \"role\": \"%s\", \"sizes\": [", role_name(parameter->kind));
    for (int d = parameter->rank - 1; d >= 0 && parameter->extents[d] > 0; d--) {
        separate(text);
        text_format(text, "%d", parameter->extents[d]);
    }
    text_add(text, "], \"type\": ");
    add_type(text, parameter->type);
    text_add(text, "}");
}

static void add_kernel(Text *text, const Function *function)
{
    open_named(text, function->name->text);
    text_add(text, ", \"parameters\": [");
    FOR_EACH (parameter, function->parameters) {
        separate(text);
        add_parameter(text, *parameter);
    }
    text_add(text, "]}");
}

void add_installation_manifest(Text *text, Installation installation)
{
    text_format(text, "{\"protocol\": %d, \"version\": \"%s\", \"headers\": ", MANIFEST_PROTOCOL,
                PACKAGE_VERSION);
    add_string(text, installation.include_folder);
    text_add(text, ", \"libraries\": ");
    add_string(text, installation.library_folder);
    text_add(text, "}\n");
}

void add_program_manifest(Text *text, const Program *program, const Text *kernel_code)
{
    Text table = {.arena = text->arena};
    text_add(text, "{\"kernels\": [");
    FOR_EACH (function, program->functions) {
        if (!is_entry_point(*function))
            continue;
        separate(text);
        add_kernel(text, *function);
        text_format(&table, "&brt_kernel_%s, ", (*function)->name->text);
    }
    text_add(text, "], \"structs\": [");
    FOR_EACH (type, program->structs) {
        separate(text);
        add_type(text, *type);
    }
    text_add(text, "]}\n#include <brook/private/kernel.h>\n");
    text_add(text, text_string(kernel_code));
    text_format(text, "const brt_kernel *const brt_manifest_kernels[] = {%s0};\n",
                text_string(&table));
}
