/* Finds the name that a misspelt one was most likely meant to be. */
#ifndef BRCC_BASE_SPELLING_H
#define BRCC_BASE_SPELLING_H

#include "base/arena.h"

/* `(Guess){.typed = name}` has seen no candidate yet. */
typedef struct Guess {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    int cost;
} Guess;

/* Of candidates that are equally close, the first wins. */
void guess_consider(Guess *guess, const char *candidate);
/* The end of a message: "; did you mean 'best'?", or nothing. */
const char *guess_hint(Arena *arena, const Guess *guess);

#endif
