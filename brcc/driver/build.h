/* Builds a program from generated C, in a temporary folder, and runs it. */
#ifndef BRCC_DRIVER_BUILD_H
#define BRCC_DRIVER_BUILD_H

#include "driver/installation.h"
#include "driver/options.h"

/* `translations` holds the C for each of the sources. */
bool build_program(Arena *arena, const Options *options, Installation installation,
                   const Text *translations, const char *program);

/* Returns an open descriptor of a program that has no name left, or -1. */
int build_nameless_program(Arena *arena, const Options *options, Installation installation,
                           const Text *translations);

/* The program takes brcc's place, so its status and signals are the caller's. Returns on failure.
 */
void run_program(Arena *arena, const Options *options, int program);

/* Likewise becomes a program that lists the devices. */
void run_device_lister(Arena *arena, bool is_verbose, Installation installation);

#endif
