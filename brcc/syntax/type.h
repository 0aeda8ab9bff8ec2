/* The types of kernel code, laid out as the host's C compiler lays them out. */
#ifndef BRCC_SYNTAX_TYPE_H
#define BRCC_SYNTAX_TYPE_H

#include <stdbool.h>

#include "base/list.h"
#include "base/map.h"
#include "base/scalar.h"

typedef enum TypeKind {
    TYPE_ERROR, /* of what was already reported; fits everywhere */
    TYPE_VOID,
    TYPE_VECTOR, /* a scalar is a vector of width 1 */
    TYPE_ARRAY,
    TYPE_STRUCT,
} TypeKind;

typedef struct Type Type;

typedef struct Field {
    const char *name; /* NULL for padding */
    const Type *type;
    int offset;     /* in bytes */
    int first_leaf; /* among the struct's leaves */
} Field;

/* Vectors and structs are equal when their pointers are. */
struct Type {
    TypeKind kind;
    const char *name; /* as host code spells it: "float4", "Ray", "struct ray" */
    int size, alignment;
    int leaves; /* how many scalars it holds */

    Scalar scalar;       /* vector */
    int width;           /* vector: 1 to 4 */
    const Type *element; /* array */
    int length;          /* array */
    LIST(Field) fields;  /* struct */
    Map field_indices;   /* struct: from a name to an int */
};

enum { MAX_LEAVES = 1 << 20 };

extern const Type error_type, void_type;

const Type *vector_type(Scalar scalar, int width);
const Type *scalar_type(Scalar scalar);
/* Takes a vector of signed integers. */
const Type *unsigned_type(const Type *type);
/* Brook's own names, "float" and "uint3" alike; NULL for any other. */
const Type *builtin_type(const char *name);
const Type *array_type(Arena *arena, const Type *element, int length);

/* How many dimensions a type has, and what they hold; any other type is its own element. */
int array_rank(const Type *type);
const Type *array_element(const Type *type);

/* A struct is built by adding its fields in order and then closing it. */
Type *struct_open(Arena *arena, const char *name);
void struct_add_field(Arena *arena, Type *type, const char *name, const Type *field_type);
void struct_close(Arena *arena, Type *type);
const Field *struct_field(const Type *type, const char *name);

const Field *field_with_leaf(const Type *type, int leaf);
Leaf type_leaf(const Type *type, int index);

#endif
