/* Estimates the time that a tiling takes on a GPU of the usual build. */
#ifndef BROOK_GPU_TILE_COST_H
#define BROOK_GPU_TILE_COST_H

#include "gpu/survey.h"

/* Values are classed by the sides that they depend on: a bit for each. */
enum { CLASSES = 1 << SIDES };

enum { MOST_CODE = 6000 }; /* instructions of a tiled kernel, so that it builds quickly */

/* What a side stages. All but `trips` is for one position. */
typedef struct Stock {
    int values[IR_TYPE_COUNT]; /* of a trip, in the loop that has most */
    int loops;
    int code;             /* instructions that fetch those of a trip, in all loops */
    double trips;         /* of those loops, in all */
    double longest;       /* of them, in trips */
    double work;          /* to fetch the values of all trips */
    const Window *window; /* the heaviest among them, or NULL */
} Stock;

/* What a position costs, once it is settled which axes the sides take and which of them stage. */
typedef struct Bill {
    const Survey *survey;
    const Duty *duties;
    double work[CLASSES]; /* that an item does itself, but for gathers */
    int code[CLASSES];    /* instructions */
    int held[CLASSES];    /* words that stay in registers through a loop */
    Stock stocks[SIDES];
} Bill;

Bill draw_up_bill(const Survey *survey, const Side sides[SIDES]);

/* The bytes of one position's values in a trip, and of the widest among them. */
int stock_bytes(const Stock *stock);
int widest_in_stock(const Stock *stock);
/* The cells that an item fetches for a lot. */
int count_fetches(const Tiling *tiling, int side);
bool fits_local_memory(const Bill *bill, const Tiling *tiling);

/* In clock cycles; infinite if it does not fit the device. */
double estimate_time(const Bill *bill, const Tiling *tiling);
/* No more than that, whatever the items and the lot. */
double least_time(const Bill *bill, const Tiling *tiling);

#endif
