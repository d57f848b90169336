/* I = h(Y) - h(Z), with h(Y) by the trapezoid rule on those parts of a lattice where the output's
   density varies. */
#include "reference/gaussian_noise.h"

#include "base/stats.h"
#include "reference/sorted.h"

#include <gsl/gsl_fft_halfcomplex.h>
#include <gsl/gsl_fft_real.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STEP 0.25
#define REACH 7.0
#define NOISE_ENTROPY (log(2 * M_PI * M_E) / 2)

void csw_modes_find(const csw_linear *linear, csw_modes *modes) {
    const int rows = linear->y_dim, columns = linear->x_dim;
    double matrix[CSW_MAX_DIM * CSW_MAX_DIM], unused[CSW_MAX_DIM];
    for (int i = 0; i < rows * columns; i++)
        matrix[i] =
            (linear->matrix ? linear->matrix[i] : i % (columns + 1) == 0) / linear->noise_sd;
    *modes = (csw_modes){.count = csw_min(rows, columns)};
    if (LAPACKE_dgesvd(LAPACK_ROW_MAJOR, 'A', 'A', rows, columns, matrix, columns, modes->gain,
                       modes->u, rows, modes->vt, columns, unused))
        modes->gain[0] = NAN;
}

static double entropy_term(double density) {
    return density > 0 ? -density * log(density) : 0;
}

/* The density at y of a uniform law on [low, high] plus unit noise. */
static double piece_density(double low, double high, double y) {
    const double width = high - low;
    if (width < 1e-3) {
        const double z = (y - low) - width / 2;
        return exp(-z * z / 2) / sqrt(2 * M_PI) * (1 + width * width * (z * z - 1) / 24);
    }
    const double below = y - low > REACH ? 0 : erfc((y - low) * M_SQRT1_2) / 2;
    const double above = high - y > REACH ? 0 : erfc((high - y) * M_SQRT1_2) / 2;
    return (1 - below - above) / width;
}

double csw_line_mi(csw_arena *arena, const csw_distribution *input, double gain) {
    double *edge = CSW_NEW(arena, double, 2 * input->count);
    for (int k = 0; k < input->count; k++) {
        edge[2 * k] = gain * input->low[k];
        edge[2 * k + 1] = gain * input->high[k];
    }
    const int edges = csw_sorted_make(edge, 2 * input->count);
    if (!edges || fmax(-edge[0], edge[edges - 1]) > 1e15)
        return NAN; /* doubles no longer resolve the lattice */

    /* Away from every edge the density is constant, and one node stands for the whole stretch. */
    const size_t room = (size_t)fmin(edges * (2 * REACH / STEP + 3),
                                     (edge[edges - 1] - edge[0] + 2 * REACH) / STEP + 3);
    double *node = CSW_NEW(arena, double, room), *weight = CSW_NEW(arena, double, room);
    int nodes = 0;
    int64_t next = (int64_t)floor((edge[0] - REACH) / STEP);
    for (int e = 0; e < edges; e++) {
        const int64_t first = (int64_t)floor((edge[e] - REACH) / STEP);
        if (first > next) {
            node[nodes] = STEP * (double)next;
            weight[nodes++] = STEP * (double)(first - next);
            next = first;
        }
        for (; STEP * (double)next <= edge[e] + REACH; next++) {
            node[nodes] = STEP * (double)next;
            weight[nodes++] = STEP;
        }
    }

    double *density = CSW_NEW(arena, double, nodes);
    for (int k = 0; k < input->count; k++) {
        const double low = gain * input->low[k], high = gain * input->high[k];
        for (int j = csw_sorted_rank(node, nodes, low - REACH);
             j < nodes && node[j] <= high + REACH; j++)
            density[j] += input->probability[k] * piece_density(low, high, node[j]);
    }
    double entropy = 0;
    for (int j = 0; j < nodes; j++)
        entropy += weight[j] * entropy_term(density[j]);
    return entropy - NOISE_ENTROPY;
}

/* In the plane the lattice is cut into square tiles, and an atom reaches at most four. */
enum { TILE = 64 };

typedef struct {
    double corner[2];
    int atom;
} visit;

static int compare_tiles(const visit *a, const visit *b) {
    const int d = a->corner[0] == b->corner[0];
    return (a->corner[d] > b->corner[d]) - (a->corner[d] < b->corner[d]);
}

static int compare_visits(const void *a, const void *b) {
    const int order = compare_tiles(a, b);
    return order ? order : ((const visit *)a)->atom - ((const visit *)b)->atom;
}

static void add_to_tile(double tile[TILE][TILE], const double *corner, const double *point,
                        double probability) {
    double factor[2][TILE];
    for (int d = 0; d < 2; d++) {
        for (int j = 0; j < TILE; j++) {
            const double z = (corner[d] - point[d]) + STEP * j;
            factor[d][j] = fabs(z) > REACH ? 0 : exp(-z * z / 2) / sqrt(2 * M_PI);
        }
    }
    for (int i = 0; i < TILE; i++)
        if (factor[0][i] > 0)
            for (int j = 0; j < TILE; j++)
                tile[i][j] += probability * factor[0][i] * factor[1][j];
}

double csw_plane_mi(csw_arena *arena, int count, const double *point, const double *probability) {
    const double side = TILE * STEP;
    visit *visits = CSW_NEW(arena, visit, 4 * count);
    for (int v = 0; v < 4 * count; v++) {
        visits[v].atom = v / 4;
        for (int d = 0; d < 2; d++) {
            const double x = point[v / 4 * 2 + d];
            if (fabs(x) > 1e16)
                return NAN;
            visits[v].corner[d] = side * (floor((x - REACH) / side) + (v >> d & 1));
        }
    }
    qsort(visits, 4 * (size_t)count, sizeof *visits, compare_visits);
    double entropy = 0;
    for (const visit *v = visits, *end = visits + 4 * count; v < end;) {
        double tile[TILE][TILE] = {{0}};
        for (const visit *first = v; v < end && !compare_tiles(first, v); v++)
            add_to_tile(tile, v->corner, point + 2 * v->atom, probability[v->atom]);
        for (int i = 0; i < TILE; i++)
            for (int j = 0; j < TILE; j++)
                entropy += entropy_term(tile[i][j]);
    }
    return STEP * STEP * entropy - 2 * NOISE_ENTROPY;
}

static void find_span(const csw_distribution *input, double *low, double *span) {
    double high = -INFINITY;
    *low = INFINITY;
    for (int k = 0; k < input->count; k++) {
        if (input->probability[k] > 1e-14) {
            *low = fmin(*low, input->low[k]);
            high = fmax(high, input->high[k]);
        }
    }
    *span = high - *low;
}

/* h(X1 + X2 + noise). Each user takes half of the noise's variance, which makes both densities
   smooth enough to be convolved on a lattice. */
#define SUM_STEP 0.4

static double sum_entropy(const csw_distribution *inputs, double noise_sd, int size) {
    const double sd = noise_sd * M_SQRT1_2;
    csw_arena *arena = csw_arena_create();
    double *mass[2];
    for (int u = 0; u < 2; u++) {
        const csw_distribution *input = &inputs[u];
        double origin, span;
        find_span(input, &origin, &span);
        mass[u] = CSW_NEW(arena, double, size);
        for (int k = 0; k < input->count; k++) {
            if (!(input->probability[k] > 1e-14))
                continue;
            const double low = (input->low[k] - origin) / sd + REACH;
            const double high = (input->high[k] - origin) / sd + REACH;
            for (int j = (int)((low - REACH) / SUM_STEP); j * SUM_STEP < high + REACH; j++)
                mass[u][j] +=
                    input->probability[k] * SUM_STEP * piece_density(low, high, j * SUM_STEP);
        }
        gsl_fft_real_radix2_transform(mass[u], 1, size);
    }
    double *a = mass[0], entropy = log(SUM_STEP * sd);
    const double *b = mass[1];
    a[0] *= b[0];
    a[size / 2] *= b[size / 2];
    for (int re = 1, im = size - 1; re < im; re++, im--) {
        const double real = a[re] * b[re] - a[im] * b[im];
        a[im] = a[re] * b[im] + a[im] * b[re];
        a[re] = real;
    }
    gsl_fft_halfcomplex_radix2_inverse(a, 1, size);
    for (int j = 0; j < size; j++)
        entropy += entropy_term(a[j]);
    csw_arena_free(arena);
    return entropy;
}

/* The least noise that a lattice of this size resolves. */
static double resolved_noise(double span, int size) {
    return M_SQRT2 * span / (SUM_STEP * (size - 2) - 4 * REACH);
}

static double convolved_mi(const csw_distribution *inputs) {
    enum { FIRST_TRIED = 1 << 14, LARGEST = 1 << 20 };
    double low, spans[2];
    for (int u = 0; u < 2; u++)
        find_span(&inputs[u], &low, &spans[u]);
    /* Where the true noise is too fine for the lattice, h(Y) is extrapolated from wider noises. It
       is linear in their variance once they are narrower than the features of the sum. */
    double last_variance = NAN, last_entropy = NAN, last_guess = NAN;
    for (int size = 128; size <= LARGEST; size *= 2) {
        const double sd = resolved_noise(spans[0] + spans[1], size);
        if (sd <= 1)
            return sum_entropy(inputs, 1, size) - NOISE_ENTROPY;
        if (size < FIRST_TRIED || sd <= 4)
            continue;
        const double entropy = sum_entropy(inputs, sd, size);
        const double guess =
            entropy + (1 - sd * sd) * (last_entropy - entropy) / (last_variance - sd * sd);
        /* An atom that is still hidden adds as much at each halving down to the true noise. */
        if (fabs(guess - last_guess) * log2(sd) < 2e-6)
            return guess - NOISE_ENTROPY;
        last_variance = sd * sd;
        last_entropy = entropy;
        last_guess = guess;
    }
    return NAN;
}

static bool only_points(const csw_distribution *input) {
    return !memcmp(input->low, input->high, sizeof(double) * input->count);
}

/* One input is atoms, so the sum is pieces again. */
static double paired_mi(csw_arena *arena, const csw_distribution *a, const csw_distribution *b) {
    const int count = a->count * b->count;
    double *low = CSW_NEW(arena, double, count), *high = CSW_NEW(arena, double, count);
    double *probability = CSW_NEW(arena, double, count);
    for (int k = 0; k < count; k++) {
        const int i = k / b->count, j = k % b->count;
        low[k] = a->low[i] + b->low[j];
        high[k] = a->high[i] + b->high[j];
        probability[k] = a->probability[i] * b->probability[j];
    }
    const csw_distribution sum = {CSW_PIECES, 1, count, low, high, .probability = probability};
    return csw_line_mi(arena, &sum, 1);
}

double csw_sum_mi(csw_arena *arena, const csw_distribution *inputs) {
    for (int u = 0; u < 2; u++) {
        if (inputs[u].kind != CSW_GAUSSIAN)
            continue;
        /* By the chain rule, with this user as noise to the other. */
        const csw_distribution *other = &inputs[1 - u];
        const double noise = 1 + inputs[u].variance;
        return log(noise) / 2 + (other->kind == CSW_GAUSSIAN
                                     ? log1p(other->variance / noise) / 2
                                     : csw_line_mi(arena, other, 1 / sqrt(noise)));
    }
    const double pairs = (double)inputs[0].count * inputs[1].count;
    const bool can_pair = only_points(&inputs[0]) || only_points(&inputs[1]);
    const double mi = can_pair && pairs < 5e3 ? NAN : convolved_mi(inputs);
    return isnan(mi) && can_pair && pairs < 1e5 ? paired_mi(arena, &inputs[0], &inputs[1]) : mi;
}
