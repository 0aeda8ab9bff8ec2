/* Runs a kernel on constants, for one element. */
#ifndef BRCC_IR_INTERPRET_H
#define BRCC_IR_INTERPRET_H

#include "ir/builder.h"

typedef struct Interpreter {
    const Kernel *kernel;
    Builder constants; /* makes every value */
    Instr **values;    /* by id; an OUTPUT has the value that it stores */
    Instr ***cells;    /* by array */
    long steps_left;   /* for all runs together */
} Interpreter;

Interpreter ir_start_interpreter(const Kernel *kernel, long steps);
/* The caller sets the value of each INPUT and UNIFORM. False if the kernel needs more than those,
 * or the steps run out. */
bool ir_interpret(Interpreter *interpreter);

#endif
