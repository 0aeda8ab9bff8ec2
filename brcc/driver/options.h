/* The command line. */
#ifndef BRCC_DRIVER_OPTIONS_H
#define BRCC_DRIVER_OPTIONS_H

#include "source/command.h"

enum { STATUS_FAULTY_PROGRAM = 1, STATUS_WRONG_CALL = 2 };

typedef enum Mode {
    MODE_TRANSLATE,
    MODE_CHECK,
    MODE_LINK,
    MODE_RUN,
    MODE_MANIFEST, /* see manifest.h */
    /* These take no files. */
    MODE_HELP,
    MODE_VERSION,
    MODE_DEVICES,
} Mode;

typedef struct Options {
    Mode mode;
    StringList sources;      /* Brook files */
    StringList other_inputs; /* for the C compiler */
    const char *output, *dependency_file;
    /* Each list also goes to the steps after its own. */
    StringList preprocessor_flags, compiler_flags, linker_flags;
    StringList program_arguments;
    bool writes_header, keeps_opencl, writes_dependencies, warnings_are_errors, is_verbose, dumps;
} Options;

/* False for a wrong call, which it explains. */
bool parse_options(Arena *arena, char **arguments, Options *options);
void print_help(void);

/* A .brh file, which becomes a header. */
bool is_prototype_file(const char *path);

#endif
