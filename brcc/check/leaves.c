#include "check/leaves.h"

#include "base/text.h"
#include "check/checker.h"

static void add_leaves(Text *text, const Type *type)
{
    if (type->kind == TYPE_VECTOR) {
        for (int lane = 0; lane < type->width; lane++)
            text_add_bytes(text, &(char){scalar_letter(type->scalar)}, 1);
    } else if (type->kind == TYPE_ARRAY) {
        for (int i = 0; i < type->length; i++)
            add_leaves(text, type->element);
    } else {
        FOR_EACH (field, type->fields)
            if (field->name)
                add_leaves(text, field->type);
            else
                text_format(text, "%.*s", field->type->size, "....");
    }
}

const char *spell_leaves(Arena *arena, const Type *type)
{
    Text text = {.arena = arena};
    add_leaves(&text, type);
    return text_string(&text);
}

const Type *read_host_struct(Arena *arena, const Outline *outline, const Token *name, bool is_tag)
{
    const HostName *declared = map_get(is_tag ? &outline->tags : &outline->names, name->text);
    if (!declared || declared->kind != HOST_TYPE)
        return NULL;
    Checker checker = {
        .arena = arena,
        .diagnostics = diagnostics_new(arena, false),
        .program = &(Program){.structs_by_name = {.arena = arena}},
        .outline = *outline,
        .functions = {.arena = arena},
        .file_scope = {.names = {.arena = arena}},
        .scope = &checker.file_scope,
        .imported = {.arena = arena},
        .kernel = declared->declaration.last,
    };
    const Variable *alias = is_tag ? NULL : find_name(&checker, name);
    const Type *type = is_tag ? find_tag(&checker, name) : alias ? alias->type : NULL;
    return type && type->kind == TYPE_STRUCT && error_count(checker.diagnostics) == 0 ? type : NULL;
}
