/* The reference writes a program's inputs and wanted results to SEED.tape, in the order in which
 * the program needs them. Each is a Record, its elements as C lays them out, and a bool for each
 * element that tells whether the language leaves its value open. */
#ifndef TAPE_H
#define TAPE_H

#include <stddef.h>

enum { MOST_LEAVES = 144 };

typedef enum Scalar {
    BOOL,
    CHAR,
    UCHAR,
    SHORT,
    USHORT,
    INT,
    UINT,
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    FIXED,
    SHORTFIXED,
} Scalar;

static inline size_t size_of(Scalar scalar)
{
    static const size_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 1, 2};
    return sizes[scalar];
}

/* An element's scalars, with its vectors and members taken apart. */
typedef struct Layout {
    int leaves;
    Scalar scalars[MOST_LEAVES];
} Layout;

typedef struct Record {
    Layout layout;
    size_t offsets[MOST_LEAVES], size, count;
    _Bool is_count_open;
} Record;

typedef struct Program {
    const char *seed;
    void (*run)(void);
} Program;

/* Each generated file has one, which ends with a null seed. */
extern const Program programs[];

#endif
