/* The types of kernel code, laid out as the host's C compiler lays them out. */
#ifndef BRCC_SYNTAX_TYPE_H
#define BRCC_SYNTAX_TYPE_H

#include <stdbool.h>

#include "base/list.h"
#include "base/map.h"

/* From SCALAR_INT on, in the order in which mixed operands convert. */
typedef enum Scalar {
    SCALAR_BOOL,
    SCALAR_CHAR,
    SCALAR_UCHAR,
    SCALAR_SHORT,
    SCALAR_USHORT,
    SCALAR_FIXED,      /* a byte in memory, a float in 0..1 in a kernel */
    SCALAR_SHORTFIXED, /* likewise in two bytes */
    SCALAR_INT,
    SCALAR_UINT,
    SCALAR_LONG,
    SCALAR_ULONG,
    SCALAR_LITERAL, /* unsuffixed floating literals, also beside integers: a double until it meets
                       a floating type */
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
    SCALAR_COUNT
} Scalar;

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

/* One scalar within a value. */
typedef struct Leaf {
    Scalar scalar;
    int offset;
} Leaf;

enum { MAX_WIDTH = 4, MAX_RANK = 4, MAX_LEAVES = 1 << 20 };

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

bool scalar_is_floating(Scalar scalar);
bool scalar_is_signed(Scalar scalar);
/* What a fixed-point type stores for 1; 0 for any other type. */
int scalar_fixed_steps(Scalar scalar);
/* The scalar that arithmetic on this one is done in. */
Scalar scalar_promoted(Scalar scalar);

#endif
