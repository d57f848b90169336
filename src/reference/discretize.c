/* Any input as atoms: Gauss-Legendre panels no wider than the noise. */
#include "reference/model.h"
#include "reference/sorted.h"

#include <cblas.h>
#include <gsl/gsl_integration.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ORDER = 4, MOST_ATOMS = 1 << 20, MOST_OUTPUTS = 1 << 20 };

#define MOST_ERROR 1e-4    /* nats */
#define NEGLIGIBLE 1e-14   /* the probability of a piece that is left out */
#define GAUSSIAN_REACH 7.0 /* standard deviations */

static bool is_integrable(const csw_distribution *input, int dim) {
    if (input->kind == CSW_OPAQUE || input->dim != dim || (input->kind == CSW_PIECES && dim > 1))
        return false;
    if (input->kind == CSW_GAUSSIAN)
        return isfinite(input->variance) && input->variance >= 0;
    double total = 0;
    for (int k = 0; k < input->count; k++)
        total += input->probability[k] >= 0 ? input->probability[k] : NAN;
    for (int i = 0; i < input->count * dim; i++)
        if (!isfinite(input->high[i] - input->low[i]) || input->high[i] < input->low[i])
            return false;
    return fabs(total - 1) < 1e-4;
}

bool csw_distribution_normalize(csw_arena *arena, const csw_distribution *input, int dim,
                                csw_distribution *exact) {
    if (!is_integrable(input, dim))
        return false;
    *exact = *input;
    if (input->kind != CSW_GAUSSIAN) {
        double *probability = CSW_NEW(arena, double, input->count);
        cblas_daxpy(input->count, 1 / cblas_dasum(input->count, input->probability, 1),
                    input->probability, 1, probability, 1);
        exact->probability = probability;
    }
    return true;
}

typedef struct {
    const csw_model *model;
    const csw_distribution *input;
    gsl_integration_glfixed_table *rule;
    csw_atoms atoms;
    int capacity;
} builder;

static void add_atom(builder *b, double x, double probability) {
    csw_atoms *atoms = &b->atoms;
    if (atoms->count == b->capacity) {
        b->capacity = 2 * b->capacity + 1024;
        atoms->x = csw_resize(atoms->x, b->capacity, sizeof(double));
        atoms->probability = csw_resize(atoms->probability, b->capacity, sizeof(double));
    }
    atoms->x[atoms->count] = x;
    atoms->probability[atoms->count++] = probability;
}

/* The density of a Gaussian input, or in the plane of its radius. */
static double gaussian_density(const csw_distribution *input, double x) {
    const double variance = input->variance;
    return exp(-x * x / (2 * variance)) *
           (input->dim == 1 ? 1 / sqrt(2 * M_PI * variance) : x / variance);
}

static double panel_width(const builder *b, double x) {
    const csw_law *law = &b->model->channel->law;
    /* A density that was hard to integrate over y has kinks in x too. */
    const double scale = b->model->scale(b->model, x) / (b->model->error > 1e-6 ? 4 : 1);
    if (b->input->kind == CSW_GAUSSIAN)
        return fmin(scale, sqrt(b->input->variance) / 2);
    /* The entropy of a count goes as -rate ln(rate) near 0, and an unknown law may be one. */
    if (law->family == CSW_LAW_OTHER)
        return fmin(scale, x - b->model->low + 1e-4 * scale);
    return law->family == CSW_LAW_POISSON ? fmin(scale, x + law->dark + 1e-7) : scale;
}

static void add_interval(builder *b, double low, double high, double density) {
    while (low < high && b->atoms.count < MOST_ATOMS) {
        const double end = fmin(high, low + panel_width(b, low));
        for (int i = 0; i < ORDER; i++) {
            double x, weight;
            gsl_integration_glfixed_point(low, end, i, &x, &weight, b->rule);
            add_atom(b, x,
                     weight * (b->input->kind == CSW_GAUSSIAN ? gaussian_density(b->input, x)
                                                              : density));
        }
        low = end;
    }
}

static double position(const csw_distribution *input, const double *ends, int k) {
    return input->dim == 1 ? ends[k] : hypot(ends[2 * k], ends[2 * k + 1]);
}

/* Overlapping pieces are summed first, so that each stretch of x is integrated once. */
static void add_pieces(csw_arena *arena, builder *b) {
    const csw_distribution *input = b->input;
    double *edge = CSW_NEW(arena, double, 2 * input->count);
    double *density = CSW_NEW(arena, double, 2 * input->count);
    for (int k = 0; k < input->count; k++) {
        edge[2 * k] = position(input, input->low, k);
        edge[2 * k + 1] = position(input, input->high, k);
    }
    const int edges = csw_sorted_make(edge, 2 * input->count);
    for (int k = 0; k < input->count; k++) {
        const double low = position(input, input->low, k), high = position(input, input->high, k);
        if (input->probability[k] <= NEGLIGIBLE)
            continue;
        if (high - low < 1e-100)
            add_atom(b, low, input->probability[k]);
        else
            for (int e = csw_sorted_rank(edge, edges, low); edge[e] < high; e++)
                density[e] += input->probability[k] / (high - low);
    }
    for (int e = 0; e + 1 < edges; e++)
        if (density[e] > 0)
            add_interval(b, edge[e], edge[e + 1], density[e]);
}

static void find_range(const csw_distribution *input, double *low, double *high) {
    if (input->kind == CSW_GAUSSIAN) {
        *high = GAUSSIAN_REACH * sqrt(input->variance);
        *low = input->dim == 1 ? -*high : 0;
        return;
    }
    *low = INFINITY;
    *high = -INFINITY;
    for (int k = 0; k < input->count; k++) {
        if (input->probability[k] > NEGLIGIBLE) {
            *low = fmin(*low, position(input, input->low, k));
            *high = fmax(*high, position(input, input->high, k));
        }
    }
}

static double *move_to_arena(csw_arena *arena, double *values, int count) {
    double *copy = CSW_NEW(arena, double, count);
    if (values)
        memcpy(copy, values, sizeof(double) * count);
    free(values);
    return copy;
}

const csw_model *csw_model_discretize(csw_arena *arena, const csw_channel *channel,
                                      const csw_distribution *input, csw_atoms *atoms) {
    const int labels = channel->sampler.constraint[0].labels;
    if (input->dim > 1 && channel->law.family != CSW_LAW_FADING)
        return NULL;
    double low, high;
    find_range(input, &low, &high);
    if (labels && (input->kind != CSW_ATOMS || low < 0 || high > labels - 1))
        return NULL;
    builder b = {.model = csw_model_create(arena, channel, low, high, MOST_OUTPUTS),
                 .input = input};
    if (!b.model || b.model->error > MOST_ERROR)
        return NULL;
    b.rule = gsl_integration_glfixed_table_alloc(ORDER);
    if (input->kind != CSW_GAUSSIAN)
        add_pieces(arena, &b);
    else if (high > 0)
        add_interval(&b, low, high, NAN);
    else
        add_atom(&b, 0, 1);
    gsl_integration_glfixed_table_free(b.rule);
    *atoms = (csw_atoms){b.atoms.count, move_to_arena(arena, b.atoms.x, b.atoms.count),
                         move_to_arena(arena, b.atoms.probability, b.atoms.count)};
    return atoms->count < MOST_ATOMS ? b.model : NULL;
}
