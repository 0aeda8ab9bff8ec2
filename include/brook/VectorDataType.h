/* Brook+'s name for the vector types. */
#include <brook/vectors.h>
