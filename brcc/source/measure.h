/* Holds a source to the limits on its size before any token is stored, so refusal is cheap. */
#ifndef BRCC_SOURCE_MEASURE_H
#define BRCC_SOURCE_MEASURE_H

#include "source/file.h"

/* The count of the tokens in what the preprocessor printed for the file. -1, with a message, if
 * that output, its kernels or the user's files are too large. */
int measure_preprocessed(const SourceFile *file, const Text *output);

#endif
