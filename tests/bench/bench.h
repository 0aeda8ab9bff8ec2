/* What a contestant of the benchmark sees. Each is one program: its own file, linked with
 * the harness, which makes the inputs, keeps the time and checks the result. */
#ifndef BENCH_H
#define BENCH_H

#ifdef __cplusplus
extern "C" {
#endif

#define ALPHA 1.5f
#define RATE 0.02f
#define VOLATILITY 0.3f
#define SOFTENING 0.01f
#define MANDELBROT_LIMIT 256
#define FILTER_RADIUS 3
#define FILTER_SIDE (2 * FILTER_RADIUS + 1)
#define CLUSTERS 256
#define SCAN_ROW 100
#define FILL_BYTE 0x3f /* not 0, which some processors store without moving it */

/* One problem's data, in host memory. problems.c says what each computes. Matrices are row-major
 * and n by n, except that a product is of n by `depth` and `depth` by `width`. Peers only meet
 * squares, and an n that is tiny or a multiple of 128. */
typedef struct Task {
    int n, width, depth;
    const float *a, *b, *c;
    float *out;
} Task;

typedef struct Entry {
    const char *row;
    const char *label;
    /* Sets up, repeats the work `while (keep_timing())`, and leaves the result in `out`. */
    void (*run)(const Task *);
    const char *problem; /* if it is not named as the row is */
} Entry;

int keep_timing(void);

/* The contestant defines these two. The entries end with one of nulls. */
extern const Entry entries[];
void wait_for_work(void);

#ifdef __cplusplus
}
#endif

#endif
