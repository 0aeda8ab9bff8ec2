/* Private: what `brcc --devices` asks of the library. */
#ifndef BROOK_PRIVATE_DEVICES_H
#define BROOK_PRIVATE_DEVICES_H

#include <brook/brook.h>

/* Prints on stdout what BRT_RUNTIME, BRT_ISA and BRT_DEVICE can choose, and opens nothing. */
BRT_API void brt_print_devices(void);

#endif
