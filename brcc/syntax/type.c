#include "syntax/type.h"

#include <string.h>

const Type error_type = {.kind = TYPE_ERROR, .name = "<error>", .alignment = 1};
const Type void_type = {.kind = TYPE_VOID, .name = "void", .alignment = 1};

#define VECTOR(of, spelling, bytes, lanes)                                                         \
    {                                                                                              \
        .kind = TYPE_VECTOR, .name = (spelling), .size = (int)(bytes) * (lanes),                   \
        .alignment = (int)(bytes), .leaves = (lanes), .scalar = (of), .width = (lanes)             \
    }
#define VECTORS(of, name, bytes)                                                                   \
    [of] = {VECTOR(of, name, bytes, 1), VECTOR(of, name "2", bytes, 2),                            \
            VECTOR(of, name "3", bytes, 3), VECTOR(of, name "4", bytes, 4)}

static const Type vectors[SCALAR_COUNT][MAX_WIDTH] = {
    VECTORS(SCALAR_BOOL, "bool", 1),
    VECTORS(SCALAR_CHAR, "char", 1),
    VECTORS(SCALAR_UCHAR, "uchar", 1),
    VECTORS(SCALAR_SHORT, "short", 2),
    VECTORS(SCALAR_USHORT, "ushort", 2),
    VECTORS(SCALAR_FIXED, "fixed", 1),
    VECTORS(SCALAR_SHORTFIXED, "shortfixed", 2),
    VECTORS(SCALAR_INT, "int", 4),
    VECTORS(SCALAR_UINT, "uint", 4),
    VECTORS(SCALAR_LONG, "long", 8),
    VECTORS(SCALAR_ULONG, "ulong", 8),
    VECTORS(SCALAR_LITERAL, "float", 8),
    VECTORS(SCALAR_FLOAT, "float", 4),
    VECTORS(SCALAR_DOUBLE, "double", 8),
};

const Type *vector_type(Scalar scalar, int width)
{
    return &vectors[scalar][width - 1];
}

const Type *scalar_type(Scalar scalar)
{
    return vector_type(scalar, 1);
}

const Type *unsigned_type(const Type *type)
{
    return vector_type(type->scalar + 1, type->width); /* each follows its signed twin */
}

const Type *builtin_type(const char *name)
{
    for (Scalar scalar = 0; scalar < SCALAR_COUNT; scalar++) {
        if (scalar == SCALAR_LITERAL || name[0] != vectors[scalar][0].name[0])
            continue;
        int widest = scalar == SCALAR_BOOL ? 1 : MAX_WIDTH;
        for (int width = 1; width <= widest; width++)
            if (strcmp(vector_type(scalar, width)->name, name) == 0)
                return vector_type(scalar, width);
    }
    return NULL;
}

const Type *array_type(Arena *arena, const Type *element, int length)
{
    const char *dimensions = element->name + strcspn(element->name, "[");
    Type *type = NEW(arena, Type);
    *type = (Type){
        .kind = TYPE_ARRAY,
        .name = arena_format(arena, "%.*s[%d]%s", (int)(dimensions - element->name), element->name,
                             length, dimensions),
        .size = element->size * length,
        .alignment = element->alignment,
        .leaves = element->leaves * length,
        .element = element,
        .length = length,
    };
    return type;
}

int array_rank(const Type *type)
{
    return type->kind == TYPE_ARRAY ? 1 + array_rank(type->element) : 0;
}

const Type *array_element(const Type *type)
{
    return type->kind == TYPE_ARRAY ? array_element(type->element) : type;
}

Type *struct_open(Arena *arena, const char *name)
{
    Type *type = NEW(arena, Type);
    *type = (Type){
        .kind = TYPE_STRUCT, .name = name, .alignment = 1, .field_indices = {.arena = arena}};
    return type;
}

static void append_field(Arena *arena, Type *type, const char *name, const Type *field_type)
{
    LIST_ADD(arena, type->fields, (Field){name, field_type, type->size, type->leaves});
    type->size += field_type->size;
    type->leaves += field_type->leaves;
}

/* Padding is made of leaves too, so that a copy keeps every byte. */
static void pad(Arena *arena, Type *type, int alignment)
{
    while (type->size % alignment)
        append_field(arena, type, NULL, scalar_type(padding_scalar(type->size)));
}

void struct_add_field(Arena *arena, Type *type, const char *name, const Type *field_type)
{
    pad(arena, type, field_type->alignment);
    map_put(&type->field_indices, name, arena_copy(arena, &type->fields.count, sizeof(int)));
    append_field(arena, type, name, field_type);
    if (type->alignment < field_type->alignment)
        type->alignment = field_type->alignment;
}

void struct_close(Arena *arena, Type *type)
{
    pad(arena, type, type->alignment);
}

const Field *struct_field(const Type *type, const char *name)
{
    const int *index = map_get(&type->field_indices, name);
    return index ? &type->fields.items[*index] : NULL;
}

const Field *field_with_leaf(const Type *type, int leaf)
{
    int low = 0, high = type->fields.count - 1;
    while (low < high) {
        int middle = high - (high - low) / 2;
        if (type->fields.items[middle].first_leaf > leaf)
            high = middle - 1;
        else
            low = middle;
    }
    return &type->fields.items[low];
}

Leaf type_leaf(const Type *type, int index)
{
    int offset = 0;
    while (type->kind != TYPE_VECTOR) {
        if (type->kind == TYPE_ARRAY) {
            type = type->element;
            offset += index / type->leaves * type->size;
            index %= type->leaves;
        } else {
            const Field *field = field_with_leaf(type, index);
            type = field->type;
            offset += field->offset;
            index -= field->first_leaf;
        }
    }
    return (Leaf){type->scalar, offset + index * type->alignment};
}
