// The benchmark's problems in ISPC, as plainly as in Brook. Each function covers the elements or
// rows from lo up to hi; ispc.c spreads those ranges over threads.

typedef const uniform float *uniform Input;
typedef uniform float *uniform Output;

export void saxpy_range(uniform int lo, uniform int hi, uniform float a,
                        Input x, Input y, Output out)
{
    foreach (i = lo ... hi)
        out[i] = a * x[i] + y[i];
}

export uniform float sum_range(uniform int lo, uniform int hi, Input x)
{
    float s = 0;
    foreach (i = lo ... hi)
        s += x[i];
    return reduce_add(s);
}

static inline float cnd(float d)
{
    float k = 1 / (1 + 0.2316419f * abs(d));
    float p = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
              k * (-1.821255978f + k * 1.330274429f))));
    float c = 0.39894228f * exp(-0.5f * d * d) * p;
    if (d > 0)
        c = 1 - c;
    return c;
}

export void blackscholes_range(uniform int lo, uniform int hi,
                               uniform float rate, uniform float vol,
                               Input s, Input x, Input t, Output call, Output put)
{
    foreach (i = lo ... hi) {
        float spot = s[i], q = vol * sqrt(t[i]);
        float d = (log(spot / x[i]) + (rate + 0.5f * vol * vol) * t[i]) / q;
        float e = x[i] * exp(-rate * t[i]);
        float c1 = cnd(d), c2 = cnd(d - q);
        call[i] = spot * c1 - e * c2;
        put[i] = e * (1 - c2) - spot * (1 - c1);
    }
}

export void mandelbrot_range(uniform int lo, uniform int hi, uniform int w,
                             uniform int h, uniform int maxit, Output out)
{
    uniform float dx = 3.0f / w, dy = 2.0f / h;
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... w) {
            float cr = -2 + x * dx, ci = -1 + y * dy;
            float zr = 0, zi = 0;
            int i = 0;
            while (i < maxit && zr * zr + zi * zi <= 4) {
                float t = zr * zr - zi * zi + cr;
                zi = 2 * zr * zi + ci;
                zr = t;
                i++;
            }
            out[y * w + x] = i;
        }
}

export void nbody_range(uniform int lo, uniform int hi, uniform int n,
                        uniform float softening, Input pos, Output acc)
{
    foreach (i = lo ... hi) {
        float px = pos[4 * i], py = pos[4 * i + 1], pz = pos[4 * i + 2];
        float ax = 0, ay = 0, az = 0;
        for (uniform int j = 0; j < n; j++) {
            Input q = pos + 4 * j;
            float dx = q[0] - px, dy = q[1] - py, dz = q[2] - pz;
            float r = rsqrt(dx * dx + dy * dy + dz * dz + softening);
            float s = q[3] * r * r * r;
            ax += dx * s;
            ay += dy * s;
            az += dz * s;
        }
        acc[4 * i] = ax;
        acc[4 * i + 1] = ay;
        acc[4 * i + 2] = az;
        acc[4 * i + 3] = 0;
    }
}

export void stencil_range(uniform int lo, uniform int hi, uniform int w,
                          uniform int h, Input src, Output out)
{
    uniform int zero = 0; // a literal is 8 or 16 bits on the wide targets
    for (uniform int y = lo; y < hi; y++) {
        Input mid = src + y * w;
        Input up = src + max(y - 1, zero) * w;
        Input down = src + min(y + 1, h - 1) * w;
        Output o = out + y * w;
        uniform int e = w - 1;
        foreach (x = 0 ... w)
            o[x] = 0.2f * (mid[x] + mid[max(x - 1, zero)] + mid[min(x + 1, e)] +
                           up[x] + down[x]);
    }
}

export void matmul_range(uniform int lo, uniform int hi, uniform int n,
                         Input a, Input b, Output c)
{
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... n) {
            float s = 0;
            for (uniform int k = 0; k < n; k++)
                s += a[y * n + k] * b[k * n + x];
            c[y * n + x] = s;
        }
}

export void matvec_range(uniform int lo, uniform int hi, uniform int n,
                         Input a, Input x, Output y)
{
    for (uniform int r = lo; r < hi; r++) {
        float s = 0;
        foreach (k = 0 ... n)
            s += a[r * n + k] * x[k];
        y[r] = reduce_add(s);
    }
}

export void min_plus_range(uniform int lo, uniform int hi, uniform int n,
                           Input a, Input b, Output c)
{
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... n) {
            float least = 1e30f;
            for (uniform int k = 0; k < n; k++)
                least = min(least, a[y * n + k] + b[k * n + x]);
            c[y * n + x] = least;
        }
}

export void transposed_range(uniform int lo, uniform int hi, uniform int n,
                             Input a, Input b, Output c)
{
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... n) {
            float s = 0;
            for (uniform int k = 0; k < n; k++)
                s += a[y * n + k] * b[x * n + k];
            c[y * n + x] = s;
        }
}

export void convolution_range(uniform int lo, uniform int hi, uniform int n,
                              Input image, Input weights, Output out)
{
    uniform int zero = 0, r = 3;
    for (uniform int y = lo; y < hi; y++)
        foreach (x = 0 ... n) {
            float s = 0;
            for (uniform int dy = -r; dy <= r; dy++) {
                Input row = image + clamp(y + dy, zero, n - 1) * n;
                for (uniform int dx = -r; dx <= r; dx++)
                    s += weights[(dy + r) * (2 * r + 1) + dx + r] *
                         row[clamp(x + dx, zero, n - 1)];
            }
            out[y * n + x] = s;
        }
}

export void k_means_range(uniform int lo, uniform int hi, uniform int count,
                          Input points, Input centres, Output nearest)
{
    foreach (i = lo ... hi) {
        float px = points[4 * i], py = points[4 * i + 1];
        float pz = points[4 * i + 2], pw = points[4 * i + 3];
        float least = 1e30f, best = 0;
        for (uniform int j = 0; j < count; j++) {
            Input c = centres + 4 * j;
            float dx = px - c[0], dy = py - c[1], dz = pz - c[2], dw = pw - c[3];
            float square = dx * dx + dy * dy + dz * dz + dw * dw;
            if (square < least) {
                least = square;
                best = j;
            }
        }
        nearest[i] = best;
    }
}

// Each lane searches its own columns, and the lanes meet once a row.
export void argmin_range(uniform int lo, uniform int hi, uniform int width, Input rows, Output out)
{
    for (uniform int y = lo; y < hi; y++) {
        Input row = rows + y * width;
        float least = row[0];
        int place = 0;
        foreach (x = 0 ... width) {
            place = select(row[x] < least, x, place);
            least = min(least, row[x]);
        }
        out[y] = reduce_min(select(least == reduce_min(least), place, width));
    }
}
