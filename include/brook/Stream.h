// One of Brook+'s names for the C++ interface.
#include <brook/brook.hpp>
