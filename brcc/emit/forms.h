/* The pieces of a kernel's generated code. Their names end in `name`, which is unique in the file.
 */
#ifndef BRCC_EMIT_FORMS_H
#define BRCC_EMIT_FORMS_H

#include "base/text.h"
#include "emit/pipeline.h"
#include "print/printer.h"

typedef enum Isa { ISA_SCALAR, ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

/* What the CPU's dialects take their Printer for. */
typedef struct SpanPrinter {
    Printer printer;
    const char *name;
    const Instr **store_groups; /* see vector_access.h */
    bool has_rows;
} SpanPrinter;

/* gang.c */
int vectors_in_gang(const CompiledKernel *compiled, Isa isa);
/* The instruction set whose span function serves this one. */
Isa isa_of_code(const CompiledKernel *compiled, Isa isa);

/* cpu.c */
const char *isa_name(Isa isa);
const Dialect *cpu_dialect(Isa isa);
int gang_size(const CompiledKernel *kernel, Isa isa);
void emit_cpu_tables(Text *out, const CompiledKernel *kernel);
/* Defines the span function brt_ISA_run_NAME. */
void emit_span_function(Text *out, const CompiledKernel *kernel, Isa isa);

/* tiles.c, for a kernel with tiled nests */
void emit_tile_functions(Text *out, const CompiledKernel *kernel, Isa isa);
/* Defines brt_tilings_NAME. */
void emit_tilings(Text *out, const CompiledKernel *kernel);

/* watched.c */
void print_watched_variables(Printer *printer);
const char *show_statement(const Printer *printer, const Instr *show);

/* opencl.c */
void emit_opencl_file(Text *out, CompiledKernels kernels);

/* descriptor.c */
void emit_descriptor(Text *out, const CompiledKernel *kernel);
/* For a kernel with vout parameters, which runs as two others. */
void emit_vout_descriptor(Text *out, const CompiledKernel *counter, const CompiledKernel *pusher);

/* speed.c: what `brcc -v` says of a kernel. */
void report_speed(Text *out, const CompiledKernel *kernel);

#endif
