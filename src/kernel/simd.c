/* The fused kernels. The build compiles this file once for each target, named by CSW_SIMD. */
#include "kernel/backends.h"
#include "kernel/vector.h"

/* A tile of C lives in registers: at most this many vectors across, and this many in all. */
enum { TILE_VECTORS = LANES == 16 ? 4 : 2, TILE_SIZE = LANES == 16 ? 24 : 12, TILE_ROWS = 12 };

#define UNROLL _Pragma("GCC unroll 12")

/* rows and vectors are constants wherever this is inlined. */
INLINE void finish_tile(const csw_product *p, int rows, int vectors, int i, int j,
                        vec sum[TILE_ROWS][TILE_VECTORS], csw_finish finish) {
    const size_t n = p->n;
    float *c = p->c + i * n + j;
    const float *extra = p->extra;
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            const size_t at = r * n + (size_t)v * LANES;
            vec value = sum[r][v];
            if (finish == CSW_ADD)
                value += load(c + at);
            if (finish == CSW_BIAS || finish == CSW_BIAS_RELU)
                value += load(extra + j + v * LANES);
            if (finish == CSW_BIAS_RELU)
                value = where(~(value < 0), value);
            if (finish == CSW_MASK)
                value = where(load(extra + i * n + j + at) > 0, value);
            store(c + at, value);
        }
    }
}

INLINE void tile(const csw_product *p, int rows, int vectors, int i, int j, size_t a_row,
                 size_t a_column) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < vectors; v++) sum[r][v] =
        splat(0);
    const float *a = p->a + i * a_row, *b = p->b + j;
    for (int k = p->k; k > 0; k--, a += a_column, b += p->n) {
        vec across[TILE_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) across[v] = load(b + v * LANES);
        UNROLL for (int r = 0; r < rows; r++) {
            const vec factor = splat(a[r * a_row]);
            UNROLL for (int v = 0; v < vectors; v++) sum[r][v] += factor * across[v];
        }
    }
    switch (p->finish) {
    case CSW_STORE:
        finish_tile(p, rows, vectors, i, j, sum, CSW_STORE);
        break;
    case CSW_ADD:
        finish_tile(p, rows, vectors, i, j, sum, CSW_ADD);
        break;
    case CSW_BIAS:
        finish_tile(p, rows, vectors, i, j, sum, CSW_BIAS);
        break;
    case CSW_BIAS_RELU:
        finish_tile(p, rows, vectors, i, j, sum, CSW_BIAS_RELU);
        break;
    case CSW_MASK:
        finish_tile(p, rows, vectors, i, j, sum, CSW_MASK);
        break;
    }
}

INLINE void panel_strided(const csw_product *p, int vectors, int j, size_t a_row, size_t a_column) {
    const int rows = vectors == 1 ? TILE_ROWS : TILE_SIZE / vectors;
    int i = 0;
    for (; i + rows <= p->m; i += rows)
        tile(p, rows, vectors, i, j, a_row, a_column);
    for (; i + 4 <= p->m; i += 4)
        tile(p, 4, vectors, i, j, a_row, a_column);
    if (i + 3 == p->m)
        tile(p, 3, vectors, i, j, a_row, a_column);
    else if (i + 2 == p->m)
        tile(p, 2, vectors, i, j, a_row, a_column);
    else if (i + 1 == p->m)
        tile(p, 1, vectors, i, j, a_row, a_column);
}

/* All rows of C, for one group of columns. */
INLINE void panel(const csw_product *p, int vectors, int j) {
    if (p->a_row == 1)
        panel_strided(p, vectors, j, 1, p->a_column);
    else
        panel_strided(p, vectors, j, p->a_row, 1);
}

static void multiply(const csw_product *product) {
    const csw_product p = *product; /* a copy, which no store to C can alias */
    for (int j = 0, left = p.n / LANES, vectors; left > 0; left -= vectors, j += vectors * LANES) {
        /* Five vectors go as three and two: a panel of one would wait on its loads. */
        vectors = left == 5 && TILE_VECTORS == 4 ? 3 : left < TILE_VECTORS ? left : TILE_VECTORS;
        if (vectors == 2 || TILE_VECTORS == 2)
            panel(&p, 2, j);
#if LANES == 16
        else if (vectors == 4)
            panel(&p, 4, j);
        else if (vectors == 3)
            panel(&p, 3, j);
        else
            panel(&p, 1, j);
#endif
    }
}

static void head_forward(int m, int n, const float *a, const float *w, float bias, float *out) {
    for (int r = 0; r < m; r++, a += n) {
        vec sum = load(a) * load(w);
        for (int j = LANES; j < n; j += LANES)
            sum += load(a + j) * load(w + j);
        out[r] = sum_lanes(sum) + bias;
    }
}

static void head_backward(int m, int n, const float *a, const float *w, const float *g, float *dw,
                          float *da) {
    for (int j = 0; j < n; j += LANES) {
        const vec weight = load(w + j);
        vec sum = load(dw + j), other = splat(0); /* two chains hide the latency of the add */
        for (int r = 0; r < m; r++) {
            const vec active = load(a + r * n + j), next = other + g[r] * active;
            store(da + r * n + j, where(active > 0, g[r] * weight));
            other = sum;
            sum = next;
        }
        store(dw + j, sum + other);
    }
}

static void add_rows(int m, int n, const float *a, float *sum) {
    for (int j = 0; j < n; j += LANES) {
        vec total = load(sum + j);
        int r = 0;
        for (; r + 4 <= m; r += 4)
            total += (load(a + r * n + j) + load(a + (r + 1) * n + j)) +
                     (load(a + (r + 2) * n + j) + load(a + (r + 3) * n + j));
        for (; r < m; r++)
            total += load(a + r * n + j);
        store(sum + j, total);
    }
}

static float dot(int n, const float *a, const float *b) {
    vec sum = splat(0);
    for (int i = 0; i < n; i += LANES)
        sum += load_some(a + i, n - i, 0) * load_some(b + i, n - i, 0);
    return sum_lanes(sum);
}

static float exp_all(int n, const float *in, float shift, float *out) {
    vec sum = splat(0);
    for (int i = 0; i < n; i += LANES) {
        /* A spare lane adds e^-80. */
        const vec value = exponential(load_some(in + i, n - i, -INFINITY) - shift);
        store_some(out + i, n - i, value);
        sum += value;
    }
    return sum_lanes(sum);
}

static void log_all(int n, float *v) {
    for (int i = 0; i < n; i += LANES)
        store_some(v + i, n - i, logarithm(load_some(v + i, n - i, 1)));
}

static void softmax(int m, int n, const float *logits, const float *offset, float *p,
                    float *log_sum) {
    /* Rows go in groups, one pass at a time, so that their long chains overlap. */
    for (int first = 0; first < m; first += LANES) {
        const int rows = m - first < LANES ? m - first : LANES;
        const float *in = logits + (size_t)first * n;
        float *out = p + (size_t)first * n, most[LANES] = {0}, total[LANES] = {0};
        for (int r = 0; r < rows; r++) {
            vec largest = splat(-INFINITY);
            for (int j = 0; j < n; j += LANES)
                largest = at_least(largest, load(in + r * n + j) + load(offset + j));
            most[r] = max_lanes(largest);
        }
        for (int r = 0; r < rows; r++) {
            vec sum = splat(0);
            for (int j = 0; j < n; j += LANES) {
                const vec value = exponential(load(in + r * n + j) + load(offset + j) - most[r]);
                store(out + r * n + j, value);
                sum += value;
            }
            total[r] = sum_lanes(sum);
        }
        for (int r = 0; r < rows; r++)
            for (int j = 0; j < n; j += LANES)
                store(out + r * n + j, load(out + r * n + j) * (1 / total[r]));
        store_some(log_sum + first, rows, load(most) + logarithm(load(total)));
    }
}

static void bells(int m, int n, int dim, const float *v, const float *table, float *out) {
    for (int r = 0; r < m; r++) {
        for (int j = 0; j < n; j += LANES) {
            vec sum = load(table + j);
            for (int d = 0; d < dim; d++) {
                const vec gap = v[r * dim + d] - load(table + (2 * d + 1) * n + j);
                sum -= load(table + (2 * d + 2) * n + j) * gap * gap;
            }
            store(out + r * n + j, sum);
        }
    }
}

static void add_scaled(int n, float factor, const float *from, float *to) {
    for (int i = 0; i < n; i += LANES)
        store_some(to + i, n - i,
                   load_some(to + i, n - i, 0) + factor * load_some(from + i, n - i, 0));
}

static void squash(int n, float knee, float *v, float *slope) {
    for (int i = 0; i < n; i += LANES) {
        const vec u = load_some(v + i, n - i, 0) * (1 / knee);
        const ivec sign = (ivec)u & INT32_MIN;
        const vec size = at_most((vec)((ivec)u ^ sign), splat(1e18F));
        const vec hypotenuse = root(size * size + 1);
        store_some(v + i, n - i, (vec)((ivec)(knee * logarithm(size + hypotenuse)) ^ sign));
        if (slope)
            store_some(slope + i, n - i, 1 / hypotenuse);
    }
}

static void adam(int n, const csw_adam_step *step, float *weights, float *gradient, float *mean,
                 float *square) {
    const csw_adam_step s = *step;
    for (int i = 0; i < n; i += LANES) {
        const vec g = load(gradient + i) * s.scale;
        const vec first = s.beta1 * load(mean + i) + (1 - s.beta1) * g;
        const vec second = s.beta2 * load(square + i) + (1 - s.beta2) * g * g;
        store(weights + i, load(weights + i) - s.rate * first / (root(second) + s.epsilon));
        store(mean + i, first);
        store(square + i, second);
        store(gradient + i, splat(0));
    }
}

#define PASTE(a, b) a##b
#define TABLE(target) PASTE(csw_kernel_, target)
#define QUOTE(text) #text
#define NAME(target) QUOTE(target)

const csw_kernel TABLE(CSW_SIMD) = {
    .name = NAME(CSW_SIMD),
    .summary = "fused kernels on vectors of " NAME(LANES) " floats",
    .multiply = multiply,
    .head_forward = head_forward,
    .head_backward = head_backward,
    .add_rows = add_rows,
    .dot = dot,
    .exp = exp_all,
    .log = log_all,
    .softmax = softmax,
    .bells = bells,
    .add_scaled = add_scaled,
    .squash = squash,
    .adam = adam,
};
