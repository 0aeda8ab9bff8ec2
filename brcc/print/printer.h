/* Prints IR as C statements. The scalar, SIMD and OpenCL forms all come from here: they differ in
 * how they reach the launch's data, and the SIMD form repeats each varying statement for every
 * vector of its gang. Operations without a C operator are calls of the support code. */
#ifndef BRCC_PRINT_PRINTER_H
#define BRCC_PRINT_PRINTER_H

#include "base/map.h"
#include "base/text.h"
#include "passes/passes.h"

typedef struct Printer Printer;
typedef struct Borrower Borrower; /* a FUNCTION as it is printed */

/* The expression for an instruction that touches the launch or memory; NULL prints nothing. */
typedef const char *Access(Printer *printer, const Instr *instr, int copy);

typedef struct Dialect {
    Access *access;
    const char *prefix;  /* of its local names, to keep them apart from the user's */
    const char *vectors; /* the prefix of its vector types and operations; NULL if it has none */
    int lanes;           /* of one vector */
    const char *(*narrow_name)(Scalar); /* NULL if arrays hold the IR's own types */
    const char *endless_loop;
    const char *infinity, *not_a_number;
    bool has_builtin_fma; /* for scalars */
    bool calls_division;  /* of floats */
    /* If set, points each statement at its source line. */
    void (*mark_line)(Text *out, const Token *source, const Token *before);
    /* The statement for a SHOW, in the form that a debugger watches. */
    const char *(*show)(const Printer *printer, const Instr *show);
    /* Lends a function the names that `access` will use for one of its instructions. */
    void (*lend)(Printer *printer, Borrower *borrower, const Instr *instr);
    void (*open_function)(Printer *printer); /* if set, prints the first lines of each */
} Dialect;

struct Printer {
    Text *out;
    const Kernel *kernel;
    const Dialect *dialect;
    int copies; /* vectors in a gang */
    const Variance *variance;
    bool *is_splat;          /* by id: a scalar that vector operations use */
    const Instr **functions; /* by id: the FUNCTION that it stands in, or NULL */
    Borrower *borrowers;     /* by the id of a FUNCTION */
    int indent;
    const Token *source, *marked; /* of the next statement, and of the last */
};

Printer start_printer(Text *out, const Kernel *kernel, const Dialect *dialect, int copies);

void print_line(Printer *printer, const char *format, ...) PRINTF_LIKE(2);
#define FORMAT(printer, ...) arena_format((printer)->out->arena, __VA_ARGS__)

bool is_vector(const Printer *printer, const Instr *value);
const char *scalar_name(const Printer *printer, const Instr *value);
/* A scalar's name or literal; for a vector user, the vector of that copy. */
const char *operand_name(const Printer *printer, const Instr *user, int index, int copy);

/* How the support code names a leaf as it lies in memory, such as u8 or f32. */
const char *format_name(Scalar scalar);

/* Defines the constant arrays that the kernel uses. Their numbers go between prefix and suffix. */
void print_tables(Printer *printer, const char *qualifier, const char *prefix, const char *suffix);
void print_private_arrays(Printer *printer);
/* What those take for one element. */
long private_array_bytes(const Kernel *kernel);
void print_instr(Printer *printer, const Instr *instr);
void print_block(Printer *printer, const Block *block);

/* functions.c. A kernel that has functions is printed with one vector in its gang. */
/* Comes before the kernel's own text. Their names start with `name`. If `printed` is given, kernels
 * that share it share the functions that come out alike. */
void print_functions(Printer *printer, const char *qualifiers, const char *name, Map *printed);
void lend(Printer *printer, Borrower *borrower, const char *type, const char *name);

/* What the two files share. */
const Instr **find_enclosing_functions(const Kernel *kernel);
const char *function_expression(Printer *printer, const Instr *instr);
const char *value_name(const Printer *printer, const Instr *value, int copy);
const char *type_name(const Printer *printer, const Instr *value);
const char *array_cell_type(const Printer *printer, const Array *array, const char *vectors);
bool needs_splat(const Printer *printer, const Instr *user, int index);
void declare_splat(Printer *printer, const Instr *value);

#endif
