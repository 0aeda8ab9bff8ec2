/* Mathematical constants, and physical ones in SI units from CODATA 2022. They are unsuffixed
 * literals: doubles in host code, and in a kernel of the floating type that they meet. */
#ifndef BROOK_CONSTANTS_H
#define BROOK_CONSTANTS_H

#define BROOK_PI 3.14159265358979323846
#define BROOK_TAU 6.28318530717958647693
#define BROOK_E 2.71828182845904523536
#define BROOK_SQRT2 1.41421356237309504880
#define BROOK_LN2 0.69314718055994530942
#define BROOK_LN10 2.30258509299404568402
#define BROOK_GOLDEN_RATIO 1.61803398874989484820
#define BROOK_EULER_GAMMA 0.57721566490153286061

/* Exact by definition. */
#define BROOK_SPEED_OF_LIGHT 299792458.0             /* m/s */
#define BROOK_PLANCK 6.62607015e-34                  /* J s */
#define BROOK_REDUCED_PLANCK 1.0545718176461564e-34  /* J s */
#define BROOK_ELEMENTARY_CHARGE 1.602176634e-19      /* C */
#define BROOK_BOLTZMANN 1.380649e-23                 /* J/K */
#define BROOK_AVOGADRO 6.02214076e23                 /* 1/mol */
#define BROOK_MOLAR_GAS 8.31446261815324             /* J/(mol K) */
#define BROOK_FARADAY 96485.33212331002              /* C/mol */
#define BROOK_STEFAN_BOLTZMANN 5.6703744191844295e-8 /* W/(m^2 K^4) */
#define BROOK_STANDARD_GRAVITY 9.80665               /* m/s^2 */

/* Measured. */
#define BROOK_GRAVITATIONAL 6.67430e-11            /* m^3/(kg s^2) */
#define BROOK_VACUUM_PERMITTIVITY 8.8541878188e-12 /* F/m */
#define BROOK_VACUUM_PERMEABILITY 1.25663706127e-6 /* N/A^2 */
#define BROOK_FINE_STRUCTURE 7.2973525643e-3
#define BROOK_ELECTRON_MASS 9.1093837139e-31 /* kg */
#define BROOK_PROTON_MASS 1.67262192595e-27  /* kg */
#define BROOK_NEUTRON_MASS 1.67492750056e-27 /* kg */
#define BROOK_ATOMIC_MASS 1.66053906892e-27  /* kg */
#define BROOK_BOHR_RADIUS 5.29177210544e-11  /* m */
#define BROOK_RYDBERG 10973731.568157        /* 1/m */

#endif
