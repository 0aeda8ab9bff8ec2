// BrookGPU's other name for the C++ interface.
#include <brook/brook.hpp>
