/* The files that a run writes. They appear whole and together, or not at all, and never take the
 * place of a file that brcc did not generate. */
#ifndef BRCC_DRIVER_OUTPUT_H
#define BRCC_DRIVER_OUTPUT_H

#include <stdbool.h>

#include "base/list.h"
#include "base/text.h"

typedef enum OutputKind { OUTPUT_SOURCE, OUTPUT_MAKE_RULE, OUTPUT_PROGRAM } OutputKind;

typedef struct Output {
    const char *path;
    const char *draft; /* where it is written before it takes its name */
    Text text;         /* a source opens with a line that marks it; unused for a program */
    OutputKind kind;
} Output;

typedef struct Outputs {
    Arena *arena;
    LIST(Output *) files;
} Outputs;

/* Starts the text of a generated file. */
Text generated_text(Arena *arena, OutputKind kind);
bool write_text(const char *path, const Text *text);

/* False, with a message, if anything that was printed is lost. */
bool flush_standard_output(void);

/* NULL, with a message, if the path may not or cannot be written. */
Output *outputs_claim(Outputs *outputs, const char *path, OutputKind kind);
/* Only a program needs this called, so that the linker can write to its draft. */
bool create_draft(Arena *arena, Output *output);
bool outputs_commit(Outputs *outputs);
/* Removes the drafts, and unless brcc was interrupted, the outdated files of earlier runs. */
void outputs_abandon(Outputs *outputs);

#endif
