/* Holds the preprocessor's output to the limits on size before any token is stored, so refusal is
 * cheap. */
#ifndef BRCC_SOURCE_MEASURE_H
#define BRCC_SOURCE_MEASURE_H

#include "source/file.h"

/* Surveys what the preprocessor printed for the file. False, with a message, if that output or its
 * kernels are too large. */
bool measure_preprocessed(Diagnostics *diagnostics, const SourceFile *file, const Text *output,
                          Survey *survey);

/* The size of the headers that an output has entered, each time. It may be cut short. */
size_t bytes_of_headers(const Text *output);

#endif
