/* The quadrature rule of each family of laws. All are trapezoid rules, at a quarter of the noise's
   width, in a variable in which the integrand is smooth and vanishes at both ends. */
#include "reference/model.h"

#include "base/stats.h"
#include "reference/sorted.h"

#include <cblas.h>
#include <gsl/gsl_sf_bessel.h>
#include <math.h>

#define STEP 0.25
#define REACH CSW_MODEL_REACH

static void open_row(const csw_model *model, csw_row *row, double first, double end) {
    row->first = (int)csw_clamp(first, 0, model->outputs);
    row->count = (int)csw_clamp(end, 0, model->outputs) - row->first;
    row->own = 0;
}

void csw_row_open_between(const csw_model *model, csw_row *row, double low, double high) {
    open_row(model, row, csw_sorted_rank(model->node, model->outputs, low),
             csw_sorted_rank(model->node, model->outputs, high));
}

void csw_row_set(csw_row *row, int j, double log_mass) {
    row->mass[j] = log_mass > -600 ? exp(log_mass) : 0;
    if (row->mass[j] > 0)
        row->own += row->mass[j] * log_mass;
}

static bool set_outputs(csw_model *model, double outputs, int most_outputs) {
    model->outputs = outputs <= most_outputs ? (int)outputs : 0;
    return model->outputs > 0;
}

static double softplus(double t, double width) {
    return fmax(t, 0) + width * log1p(exp(-fabs(t) / width));
}

static double logistic(double t, double width) {
    return 1 / (1 + exp(-t / width));
}

/* Gaussian noise: nodes at start + STEP j, in units of the noise. */

static double noise_scale(const csw_model *model, double x) {
    (void)x;
    return model->channel->law.linear->noise_sd;
}

static void gaussian_row(const csw_model *model, double x, csw_row *row) {
    const double centre = x / noise_scale(model, x) - model->start;
    open_row(model, row, ceil((centre - REACH) / STEP), ceil((centre + REACH) / STEP));
    for (int j = 0; j < row->count; j++) {
        const double z = (row->first + j) * STEP - centre;
        csw_row_set(row, j, log(STEP / sqrt(2 * M_PI)) - z * z / 2);
    }
}

static bool make_gaussian(csw_model *model, int most_outputs) {
    const double sd = noise_scale(model, 0);
    model->row = gaussian_row;
    model->scale = noise_scale;
    model->start = model->low / sd - REACH;
    const double high = model->high / sd; /* r is a Laplace law of this scale */
    model->far_divergence = log(2 * high) + 1 + 1 / high - log(2 * M_PI * M_E) / 2;
    return set_outputs(model, (model->high / sd + REACH - model->start) / STEP + 2, most_outputs);
}

/* Gaussian noise in the plane, and x the radius of a uniform ring: the nodes are radii, which crowd
   towards 0, and each stands for a ring whose area is its weight. */

static void ring_row(const csw_model *model, double x, csw_row *row) {
    const double radius = x / noise_scale(model, x);
    csw_row_open_between(model, row, radius - REACH - 0.5, radius + REACH + 0.5);
    row->own = -log(2 * M_PI * M_E);
    for (int j = 0; j < row->count; j++) {
        const double y = model->node[row->first + j], log_area = model->log_weight[row->first + j];
        row->mass[j] = exp(log_area - (y - radius) * (y - radius) / 2) / (2 * M_PI) *
                       gsl_sf_bessel_I0_scaled(y * radius);
        row->own += row->mass[j] * log_area;
    }
}

static bool make_ring(csw_arena *arena, csw_model *model, int most_outputs) {
    const double width = 2 * STEP, start = -18 * width;
    const double end = model->high / noise_scale(model, 0) + REACH + 1;
    if (!set_outputs(model, (end - start) / STEP, most_outputs))
        return false;
    double *node = CSW_NEW(arena, double, model->outputs);
    double *log_weight = CSW_NEW(arena, double, model->outputs);
    for (int j = 0; j < model->outputs; j++) {
        const double t = start + STEP * j;
        node[j] = softplus(t, width);
        log_weight[j] = log(2 * M_PI * node[j] * STEP * logistic(t, width));
    }
    const double high = model->high / noise_scale(model, 0); /* r falls as exp(-|y| / high) */
    model->far_divergence = 2 * log(high) + M_SQRT2 / high;
    model->row = ring_row;
    model->scale = noise_scale;
    model->node = node;
    model->log_weight = log_weight;
    return true;
}

/* Poisson: the nodes are the first counts, then spread smoothly to STEP standard deviations. Sums
   over counts and over nodes agree, since past the first counts both equal an integral. A node's
   weight includes its probability at the rate that equals it. */

enum { WHOLE_COUNTS = 40 };

static double poisson_scale(const csw_model *model, double x) {
    return sqrt(x + model->channel->law.dark + 0.1);
}

static double least_count(double rate) {
    return rate - REACH * sqrt(rate);
}

static double most_count(double rate) {
    return rate + REACH * sqrt(rate) + 12;
}

static double poisson_index(double count) {
    const double past = count - WHOLE_COUNTS, square = STEP * STEP;
    return past < 0 ? count : WHOLE_COUNTS + 2 * (sqrt(1 + square * past) - 1) / square;
}

static void poisson_row(const csw_model *model, double x, csw_row *row) {
    const double rate = x + model->channel->law.dark;
    csw_row_open_between(model, row, least_count(rate), most_count(rate));
    for (int j = 0; j < row->count; j++) {
        const double y = model->node[row->first + j];
        const double fall = y > 0 ? y * log1p((y - rate) / rate) - (y - rate) : rate;
        csw_row_set(row, j, model->log_weight[row->first + j] - fall);
    }
}

static bool make_poisson(csw_arena *arena, csw_model *model, int most_outputs) {
    const double dark = model->channel->law.dark, width = 2;
    const double start = fmax(0, floor(poisson_index(least_count(model->low + dark))) - 1);
    if (!(model->low + dark >= 0) ||
        !set_outputs(model, poisson_index(most_count(model->high + dark)) + 2 - start,
                     most_outputs))
        return false;
    double *node = CSW_NEW(arena, double, model->outputs);
    double *log_weight = CSW_NEW(arena, double, model->outputs);
    for (int j = 0; j < model->outputs; j++) {
        const double t = start + j, past = t > 0 ? softplus(t - WHOLE_COUNTS, width) : 0;
        node[j] = t + STEP * STEP * past * past / 4;
        log_weight[j] = log1p(STEP * STEP * past / 2 * logistic(t - WHOLE_COUNTS, width)) +
                        csw_poisson_log_mass(node[j], node[j]);
    }
    model->far_divergence = log1p(model->high + dark) + 1; /* r is geometric */
    model->row = poisson_row;
    model->scale = poisson_scale;
    model->node = node;
    model->log_weight = log_weight;
    return true;
}

/* Fading: ln |Y|^2 is ln(1 + x^2) plus the logarithm of a unit exponential. */

#define FADING_STEP 0.2
#define FADING_BELOW 35.0
#define FADING_ABOVE 3.7

static double fading_scale(const csw_model *model, double x) {
    (void)model;
    return hypot(1, x) / 2;
}

static void fading_row(const csw_model *model, double x, csw_row *row) {
    const double centre = log1p(x * x) + FADING_BELOW;
    open_row(model, row, (centre - FADING_BELOW) / FADING_STEP,
             (centre + FADING_ABOVE) / FADING_STEP + 1);
    for (int j = 0; j < row->count; j++) {
        const double z = (row->first + j) * FADING_STEP - centre;
        csw_row_set(row, j, log(FADING_STEP) + z - exp(z));
    }
}

static bool make_fading(csw_model *model, int most_outputs) {
    const double span = FADING_BELOW + log1p(model->high * model->high) + FADING_ABOVE;
    model->far_divergence = 0; /* r is the row of `high` */
    model->row = fading_row;
    model->scale = fading_scale;
    return set_outputs(model, span / FADING_STEP + 2, most_outputs);
}

/* Finite outputs need no rule. */

static double quantized_scale(const csw_model *model, double x) {
    const double *thresholds = model->channel->law.thresholds;
    const int count = model->outputs - 1, cell = csw_sorted_rank(thresholds, count, x);
    const double distance = fmin(cell > 0 ? x - thresholds[cell - 1] : INFINITY,
                                 cell < count ? thresholds[cell] - x : INFINITY);
    return fmax(1, distance - REACH);
}

static void quantized_row(const csw_model *model, double x, csw_row *row) {
    const csw_law *law = &model->channel->law;
    open_row(model, row, csw_sorted_rank(law->thresholds, law->outputs - 1, x - REACH),
             csw_sorted_rank(law->thresholds, law->outputs - 1, x + REACH) + 1);
    for (int j = 0; j < row->count; j++) {
        const double cell = row->first + j;
        csw_row_set(row, j, law->log_density(model->channel->sampler.self, &x, &cell));
    }
}

static void matrix_row(const csw_model *model, double x, csw_row *row) {
    const double *mass = model->channel->law.matrix + (size_t)x * model->outputs;
    open_row(model, row, 0, model->outputs);
    for (int j = 0; j < row->count; j++)
        csw_row_set(row, j, log(mass[j]));
}

static bool make(csw_arena *arena, csw_model *model, int most_outputs) {
    const csw_law *law = &model->channel->law;
    switch (law->family) {
    case CSW_LAW_LINEAR:
        if (law->linear->matrix || law->linear->x_dim > 2)
            return false;
        return law->linear->x_dim == 1 ? make_gaussian(model, most_outputs)
                                       : make_ring(arena, model, most_outputs);
    case CSW_LAW_POISSON:
        return make_poisson(arena, model, most_outputs);
    case CSW_LAW_FADING:
        return make_fading(model, most_outputs);
    case CSW_LAW_QUANTIZED:
        model->outputs = law->outputs;
        model->far_divergence = log(law->outputs); /* r is uniform */
        if (model->low <= law->thresholds[0] - REACH &&
            model->high >= law->thresholds[law->outputs - 2] + REACH)
            model->far_divergence = -INFINITY;
        model->row = quantized_row;
        model->scale = quantized_scale;
        return true;
    default:
        if (!law->matrix)
            return csw_model_probe(arena, model, most_outputs);
        model->outputs = law->outputs;
        model->row = matrix_row;
        return true;
    }
}

const csw_model *csw_model_create(csw_arena *arena, const csw_channel *channel, double low,
                                  double high, int most_outputs) {
    csw_model *model = CSW_NEW(arena, csw_model, 1);
    *model = (csw_model){.channel = channel, .low = low, .high = high, .far_divergence = NAN};
    return isfinite(high - low) && make(arena, model, most_outputs) ? model : NULL;
}

double csw_model_cost(const csw_model *model, csw_cost cost, double x) {
    const double point[2] = {x, 0};
    return csw_constraint_cost(model->channel->sampler.constraint, cost, point);
}

csw_atoms csw_atoms_create(csw_arena *arena, int count) {
    return (csw_atoms){count, CSW_NEW(arena, double, count), CSW_NEW(arena, double, count)};
}

csw_row csw_row_create(csw_arena *arena, const csw_model *model) {
    return (csw_row){.mass = CSW_NEW(arena, double, model->outputs)};
}

double csw_row_divergence(const csw_row *row, const double *log_output) {
    return row->own - cblas_ddot(row->count, row->mass, 1, log_output + row->first, 1);
}

double csw_model_mi(const csw_model *model, csw_atoms atoms, double *output) {
    csw_arena *arena = csw_arena_create();
    csw_row row = csw_row_create(arena, model);
    double mi = 0;
    for (int i = 0; i < atoms.count; i++) {
        model->row(model, atoms.x[i], &row);
        mi += atoms.probability[i] * row.own;
        cblas_daxpy(row.count, atoms.probability[i], row.mass, 1, output + row.first, 1);
    }
    for (int j = 0; j < model->outputs; j++)
        mi -= output[j] > 0 ? output[j] * log(output[j]) : 0;
    csw_arena_free(arena);
    return mi;
}
