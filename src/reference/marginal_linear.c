/* The output law of Y = H X + Z. */
#include "reference/gaussian_noise.h"
#include "reference/marginal.h"
#include "reference/sorted.h"

#include <cblas.h>

#define LOG_ROOT_TWO_PI (log(2 * M_PI) / 2)

static double gaussian_output(const csw_marginal *m, const double *y) {
    const int dim = m->channel->sampler.y_dim;
    double squares = 0;
    for (int i = 0; i < dim; i++) {
        double z = 0;
        for (int j = 0; j < dim; j++)
            z += m->whitening[i * dim + j] * y[j];
        squares += z * z;
    }
    return m->constant - squares / 2;
}

static void make_gaussian(csw_arena *arena, csw_marginal *m, double variance) {
    const csw_linear *linear = m->channel->law.linear;
    const int dim = linear->y_dim;
    csw_modes modes;
    csw_modes_find(linear, &modes);
    double *whitening = CSW_NEW(arena, double, dim *dim);
    for (int i = 0; i < dim; i++) {
        const double sd = linear->noise_sd * sqrt(1 + variance * modes.gain[i] * modes.gain[i]);
        for (int j = 0; j < dim; j++)
            whitening[i * dim + j] = modes.u[j * dim + i] / sd;
        m->constant -= log(sd) + LOG_ROOT_TWO_PI;
    }
    m->whitening = whitening;
    m->log_density = gaussian_output;
}

static double constellation_output(const csw_marginal *m, const double *y) {
    const int dim = m->channel->sampler.y_dim;
    const double inverse_sd = 1 / m->channel->law.linear->noise_sd;
    csw_log_sum sum = CSW_EMPTY_SUM;
    for (int k = 0; k < m->count; k++) {
        double squares = 0;
        for (int d = 0; d < dim; d++) {
            const double z = y[d] * inverse_sd - m->point[k * dim + d];
            squares += z * z;
        }
        csw_log_sum_add(&sum, m->log_weight[k] - squares / 2);
    }
    return m->constant + csw_log_sum_total(sum);
}

/* Scalar pieces in units of the noise, by rising low end. */
typedef struct {
    int count;
    double *low, *high, *log_weight;
    double *farthest; /* the largest high end so far */
} line;

static double piece_term(const line *l, int k, double y) {
    const double a = l->low[k] - y, b = l->high[k] - y, width = l->high[k] - l->low[k];
    return l->log_weight[k] + (width < 1e-5
                                   ? -(a + b) * (a + b) / 8
                                   : csw_normal_log_mass(a, b) - log(width) + LOG_ROOT_TWO_PI);
}

static double sum_nearby_pieces(double y, void *context) {
    const line *l = context;
    const int middle = csw_sorted_rank(l->low, l->count, y);
    csw_log_sum sum = CSW_EMPTY_SUM;
    for (int left = middle - 1, right = middle; left >= 0 || right < l->count;) {
        const double before = left >= 0 ? fmax(0, y - l->farthest[left]) : INFINITY;
        const double after = right < l->count ? l->low[right] - y : INFINITY;
        if (!(-pow(fmin(before, after), 2) / 2 > sum.top - CSW_NEGLIGIBLE_NATS))
            break;
        csw_log_sum_add(&sum, piece_term(l, before < after ? left-- : right++, y));
    }
    return csw_log_sum_total(sum);
}

/* Of ln q, but for the noise's constant. */
static const csw_table *tabulate_line(csw_arena *arena, int count, const double *low,
                                      const double *high, const double *probability) {
    line *l = CSW_NEW(arena, line, 1);
    double *room = CSW_NEW(arena, double, 4 * count), *edges = CSW_NEW(arena, double, 8 * count);
    *l = (line){count, room, room + count, room + 2 * count, room + 3 * count};
    size_t *order = CSW_NEW(arena, size_t, count);
    gsl_sort_index(order, low, 1, count);
    for (int k = 0; k < count; k++) {
        l->low[k] = low[order[k]];
        l->high[k] = high[order[k]];
        l->log_weight[k] = log(probability[order[k]]);
        l->farthest[k] = k ? fmax(l->high[k], l->farthest[k - 1]) : l->high[k];
    }
    /* Edges on a lattice of this step, on both sides of every end of a piece. */
    const double step = 6;
    for (int e = 0; e < 8 * count; e++)
        edges[e] = step * (floor((e & 4 ? high : low)[e / 8] / step) + e % 4 - 1);
    return csw_table_create(arena, (gsl_function){sum_nearby_pieces, l}, edges,
                            csw_sorted_make(edges, 8 * count));
}

static double independent_outputs(const csw_marginal *m, const double *y) {
    double sum = m->constant;
    for (int d = 0; d < m->channel->sampler.y_dim; d++)
        sum += csw_table_value(m->table[d], y[d] / m->channel->law.linear->noise_sd);
    return sum;
}

/* A square constellation has independent coordinates, and needs only a table for each. */
static bool make_product(csw_arena *arena, csw_marginal *m, const double *probability) {
    double *level[2], *share[2];
    int levels[2];
    for (int d = 0; d < 2; d++) {
        level[d] = CSW_NEW(arena, double, m->count);
        cblas_dcopy(m->count, m->point + d, 2, level[d], 1);
        levels[d] = csw_sorted_make(level[d], m->count);
        share[d] = CSW_NEW(arena, double, levels[d]);
    }
    if ((double)levels[0] * levels[1] > m->count)
        return false;
    double *joint = CSW_NEW(arena, double, m->count);
    for (int k = 0; k < m->count; k++) {
        int at[2];
        for (int d = 0; d < 2; d++) {
            at[d] = csw_sorted_rank(level[d], levels[d], m->point[2 * k + d]);
            share[d][at[d]] += probability[k];
        }
        joint[at[0] * levels[1] + at[1]] += probability[k];
    }
    for (int c = 0; c < levels[0] * levels[1]; c++)
        if (fabs(joint[c] - share[0][c / levels[1]] * share[1][c % levels[1]]) > 1e-10 * joint[c])
            return false;
    for (int d = 0; d < 2; d++)
        m->table[d] = tabulate_line(arena, levels[d], level[d], level[d], share[d]);
    return true;
}

static const double *noiseless_outputs(csw_arena *arena, const csw_linear *linear, const double *x,
                                       int count) {
    double *y = CSW_NEW(arena, double, count * linear->y_dim);
    for (int i = 0; i < count * linear->y_dim; i++)
        y[i] = csw_linear_mean(linear, x + i / linear->y_dim * linear->x_dim, i % linear->y_dim) /
               linear->noise_sd;
    return y;
}

static void make_mixture(csw_arena *arena, csw_marginal *m, const csw_distribution *input) {
    const csw_linear *linear = m->channel->law.linear;
    m->count = input->count;
    m->point = noiseless_outputs(arena, linear, input->low, m->count);
    m->log_weight = csw_logarithms(arena, input->probability, m->count);
    m->constant = -linear->y_dim * (log(linear->noise_sd) + LOG_ROOT_TWO_PI);
    if (linear->y_dim == 1) {
        const double *high = noiseless_outputs(arena, linear, input->high, m->count);
        const bool flips = linear->matrix && linear->matrix[0] < 0;
        m->table[0] = tabulate_line(arena, m->count, flips ? high : m->point,
                                    flips ? m->point : high, input->probability);
    }
    m->log_density =
        linear->y_dim == 1 || (linear->y_dim == 2 && make_product(arena, m, input->probability))
            ? independent_outputs
            : constellation_output;
}

bool csw_marginal_make_linear(csw_arena *arena, csw_marginal *m, const csw_distribution *input) {
    if (input->kind == CSW_GAUSSIAN)
        make_gaussian(arena, m, input->variance);
    else if (input->kind == CSW_ATOMS || m->channel->sampler.y_dim == 1)
        make_mixture(arena, m, input);
    return m->log_density;
}
