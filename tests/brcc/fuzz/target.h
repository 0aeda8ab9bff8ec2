#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* The one file of the user's that `#include "..."` finds, in the current folder. */
#define HEADER_PATH "input.h"

/* What brcc printed for the latest input, and what it made of it; NULL if it refused. */
extern char *fuzz_messages, *fuzz_translation;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

#endif
