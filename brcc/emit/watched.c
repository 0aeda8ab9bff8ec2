/* The C variables in which a debugger finds the user's, under their own names and types. */
#include "emit/forms.h"
#include "lower/lower.h"

/* Names that C, its compilers or Brook's headers may have taken get a prefix. */
static const char *safe_name(const Printer *printer, const char *name)
{
    static const char keywords[] = "restrict bool true false nullptr constexpr alignas alignof "
                                   "static_assert thread_local typeof_unqual linux unix i386";
    bool is_taken = name[0] == '_' || strncmp(name, "brt_", 4) == 0 ||
                    strncmp(name, "BRT_", 4) == 0 || strncmp(name, "BROOK_", 6) == 0 ||
                    token_is_one_of(&(Token){.text = name}, keywords);
    return is_taken ? FORMAT(printer, "brt_user_%s", name) : name;
}

static const char *scalar_spelling(Scalar scalar)
{
    static const char *const spellings[SCALAR_COUNT] = {
        [SCALAR_BOOL] = "_Bool",
        [SCALAR_CHAR] = "signed char",
        [SCALAR_UCHAR] = "unsigned char",
        [SCALAR_SHORT] = "short",
        [SCALAR_USHORT] = "unsigned short",
        [SCALAR_FIXED] = "float",
        [SCALAR_SHORTFIXED] = "float",
        [SCALAR_INT] = "int",
        [SCALAR_UINT] = "unsigned",
        [SCALAR_LONG] = "long long",
        [SCALAR_ULONG] = "unsigned long long",
        [SCALAR_LITERAL] = "double",
        [SCALAR_FLOAT] = "float",
        [SCALAR_DOUBLE] = "double",
    };
    return spellings[scalar];
}

static const char *declaration(const Printer *printer, const Type *type, const char *declarator)
{
    if (type->kind == TYPE_ARRAY)
        return declaration(printer, type->element,
                           FORMAT(printer, "%s[%d]", declarator, type->length));
    if (type->kind == TYPE_VECTOR && type->width == 1)
        return FORMAT(printer, "%s %s", scalar_spelling(type->scalar), declarator);
    if (type->kind == TYPE_VECTOR)
        return FORMAT(printer, "struct { %s %.*s; } %s", scalar_spelling(type->scalar),
                      3 * type->width - 2, "x, y, z, w", declarator);
    const char *fields = "";
    FOR_EACH (field, type->fields)
        if (field->name)
            fields = FORMAT(printer, "%s%s; ", fields,
                            declaration(printer, field->type, safe_name(printer, field->name)));
    return FORMAT(printer, "struct { %s} %s", fields, declarator);
}

/* Whether `declaration` gives the type as it lies in a stream. */
static bool is_held_as_stored(const Type *type)
{
    return type->kind == TYPE_VECTOR && !scalar_fixed_steps(type->scalar);
}

void print_watched_variables(Printer *printer)
{
    FOR_EACH (variable, printer->kernel->origin->watched) {
        const char *name = safe_name(printer, variable->name);
        if (variable->stream < 0)
            print_line(printer, "BRT_UNUSED %s;", declaration(printer, variable->type, name));
        else if (is_held_as_stored(variable->type))
            print_line(printer, "BRT_UNUSED %s = (void *)%sspan->operands[%d].data;",
                       declaration(printer, variable->type, FORMAT(printer, "*%s", name)),
                       printer->dialect->prefix, variable->stream);
    }
}

/* Returns NULL for padding. */
static const char *leaf_path(const Printer *printer, const char *path, const Type *type, int leaf)
{
    if (type->kind == TYPE_VECTOR)
        return type->width == 1 ? path : FORMAT(printer, "%s.%c", path, "xyzw"[leaf]);
    if (type->kind == TYPE_ARRAY)
        return leaf_path(printer, FORMAT(printer, "%s[%d]", path, leaf / type->element->leaves),
                         type->element, leaf % type->element->leaves);
    const Field *field = field_with_leaf(type, leaf);
    if (!field->name)
        return NULL;
    return leaf_path(printer, FORMAT(printer, "%s.%s", path, safe_name(printer, field->name)),
                     field->type, leaf - field->first_leaf);
}

const char *show_statement(const Printer *printer, const Instr *show)
{
    const WatchedVariable *variable = &printer->kernel->origin->watched.items[show->slot];
    const char *value = scalar_name(printer, arg(show, 0));
    const char *path =
        leaf_path(printer, safe_name(printer, variable->name), variable->type, show->part);
    if (!path)
        return FORMAT(printer, "(void)%s", value);
    return FORMAT(printer, "%s = (%s)%s", path,
                  scalar_spelling(type_leaf(variable->type, show->part).scalar), value);
}
