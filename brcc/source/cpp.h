/* Runs the system's C preprocessor so that a header which it cannot find does not stop it. Host
 * code is not compiled by brcc, so its headers need to exist only when the C compiler runs. */
#ifndef BRCC_SOURCE_CPP_H
#define BRCC_SOURCE_CPP_H

#include "source/file.h"
#include "source/filter.h"

/* In the output, `#pragma MISSING_HEADER_PRAGMA LINE` marks an #include of the main file that was
 * left out. */
#define MISSING_HEADER_PRAGMA "brcc_missing"

/* An empty header in a folder of this name stands in for one that an included file lacks. */
#define STAND_IN_FOLDER "brcc_stand_ins"

/* Appends the output of `-E -dD`. `compiler` holds the user's flags. The file need not be
 * scanned yet. The compiler prints its own errors. */
bool run_preprocessor(Diagnostics *diagnostics, Command compiler, const SourceFile *file,
                      Text *output, bool *used_stand_ins);

/* Takes the string, with its quotes. */
const char *path_in_line_marker(Arena *arena, const char *quoted);

/* Unlike <built-in>. */
static inline bool is_real_path(const char *path)
{
    return path[0] != '<';
}

/* Returns false. */
bool refuse_for_size(Diagnostics *diagnostics, const char *path, int most, const char *unit);

/* Starts `-E -dD` on text of brcc's own. It fails without a message. */
Filter start_preprocessor(Command compiler, const Text *input);

#endif
