/* Each lower bound takes the input of most entropy. Each upper bound is the dual bound for an
   output law of the same shape, made a margin wider and given the noise's own tails. Both come to

       min over price >= 0 of  ln Z(price) + price * budget,

   where Z normalises exp(-price * cost). */
#include "reference/bounds.h"

#include "reference/search.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>
#include <math.h>

#define NOISE_ENTROPY (log(2 * M_PI * M_E) / 2)
#define SEARCH_ERROR 1e-8

typedef enum {
    INTERVAL_MEAN,  /* x in [0, peak], with cost x */
    INTERVAL_POWER, /* x in [-peak, peak], with cost x^2 */
    DISC,           /* |x| <= peak in the plane, with cost |x|^2 */
    COUNTS          /* x in [start, start + peak], with weight 1 / sqrt(x) and cost x - start */
} shape;

typedef struct {
    shape shape;
    double start, peak, budget;
    bool has_tails;
} family;

static double partition(const family *f, double price) {
    const double tail = f->has_tails ? sqrt(M_PI / 2) : 0, square = f->peak * f->peak;
    switch (f->shape) {
    case INTERVAL_MEAN:
        return -expm1(-price * f->peak) / price + tail * (1 + exp(-price * f->peak));
    case INTERVAL_POWER:
        return sqrt(M_PI / price) * erf(sqrt(price) * f->peak) + 2 * tail * exp(-price * square);
    case DISC:
        return -M_PI * expm1(-price * square) / price +
               (f->has_tails && isfinite(square)
                    ? 2 * M_PI * (tail * f->peak + 1) * exp(-price * square)
                    : 0);
    default:
        return 2 * sqrt(M_PI / price) *
                   exp(price * f->start +
                       csw_normal_log_mass(sqrt(2 * price * f->start),
                                           sqrt(2 * price * (f->start + f->peak)))) +
               (f->has_tails ? 3 * sqrt(2 * M_PI) : 0);
    }
}

static double negated_dual(void *context, double price_times_budget) {
    const family *f = context;
    return -log(partition(f, price_times_budget / f->budget)) - price_times_budget;
}

static double most_entropy(family f) {
    const bool squared = f.shape == INTERVAL_POWER || f.shape == DISC;
    f.budget = fmin(f.budget, squared ? f.peak * f.peak : f.peak);
    return -csw_search_peak(negated_dual, &f, 0, 1.5, 50).value;
}

/* The dual bound of Lapidoth, Moser and Wigger, with the power and the plane treated alike. */
static double widened_bound(family f, double margin) {
    const double q = gsl_cdf_ugaussian_Q(margin), density = gsl_ran_ugaussian_pdf(margin);
    f.has_tails = true;
    f.peak += f.shape == INTERVAL_MEAN ? 2 * margin : margin;
    /* The mean cost of the output, once it is clamped to the wider range. */
    f.budget += f.shape == INTERVAL_MEAN ? margin + density - margin * q : f.shape == DISC ? 2 : 1;
    /* Half the mean square of what the clamp takes off. */
    const double spill =
        f.shape == DISC ? exp(-margin * margin / 2) : (1 + margin * margin) * q - margin * density;
    return most_entropy(f) + spill - (f.shape == DISC ? 2 : 1) * NOISE_ENTROPY;
}

static csw_bounds gaussian_bounds(const csw_constraint *constraint, double sd) {
    const int dim = constraint->dim;
    const double peak = constraint->peak / sd, mean = constraint->budget[CSW_COST_MEAN] / sd;
    const double power = constraint->budget[CSW_COST_POWER] / (sd * sd);
    const family f = {dim == 2                  ? DISC
                      : constraint->nonnegative ? INTERVAL_MEAN
                                                : INTERVAL_POWER,
                      .peak = peak, .budget = constraint->nonnegative ? mean : power};
    const double used = fmin(mean, peak / 2);
    const double variance =
        constraint->nonnegative ? used * (peak - used) : fmin(power, peak * peak);
    /* The entropy-power inequality, and the Gaussian input of the same variance. */
    const double entropy = most_entropy(f) - SEARCH_ERROR;
    csw_bounds bounds = {dim * log1p(exp(2 * (entropy / dim - NOISE_ENTROPY))) / 2,
                         isinf(peak) && constraint->nonnegative ? INFINITY
                                                                : dim * log1p(variance / dim) / 2};
    if (dim == 1) { /* McKellips */
        const double width = constraint->nonnegative ? peak : 2 * peak;
        bounds.upper = fmin(bounds.upper, log1p(width / exp(NOISE_ENTROPY)));
    }
    if (!constraint->nonnegative) {
        /* Equal and opposite points in each dimension: their MMSE is at least 1 - SNR. */
        const double snr = variance / dim;
        bounds.lower = fmax(bounds.lower, dim * (snr / 2 - snr * snr / 4));
    }
    for (int step = 0; step <= 16; step++)
        bounds.upper = fmin(bounds.upper, widened_bound(f, step / 2.0));
    return bounds;
}

/* Below, Lapidoth and Moser's H(Y) >= h(X) and H(Y | x) <= ln(2 pi e (x + dark + 1/12)) / 2.
   Above, q(y) is the largest probability that any rate in the wider range gives y, times
   exp(-price * y), and times sqrt(e) at y = 0. Against it every rate saves at least 1/2 nat. */
static csw_bounds poisson_bounds(const csw_constraint *constraint, double dark) {
    const double peak = constraint->peak, mean = constraint->budget[CSW_COST_MEAN];
    if (fmin(peak, mean) < 1 + 1e-4 * dark)
        return (csw_bounds){0, INFINITY};
    const double least = fmax(0, floor(dark - 8 * sqrt(dark)));
    const double most = ceil(dark + peak + 8 * sqrt(dark + peak) + 12);
    const family input = {COUNTS, dark + 1.0 / 12, peak, mean, false};
    const family output = {COUNTS, least, most - least, mean + dark - least, true};
    return (csw_bounds){fmax(0, most_entropy(input) - NOISE_ENTROPY - SEARCH_ERROR),
                        most_entropy(output) - NOISE_ENTROPY + SEARCH_ERROR};
}

csw_bounds csw_bounds_find(const csw_law *law, const csw_constraint *constraint) {
    const double power = constraint->budget[CSW_COST_POWER];
    switch (law->family) {
    case CSW_LAW_LINEAR:
        return gaussian_bounds(constraint, law->linear->noise_sd);
    case CSW_LAW_POISSON:
        return poisson_bounds(constraint, law->dark);
    case CSW_LAW_FADING: /* the dual bound for a Gaussian output */
        return (csw_bounds){0, log1p(power)};
    case CSW_LAW_QUANTIZED:
        return (csw_bounds){0, fmin(log(law->outputs), log1p(power) / 2)};
    default:
        return (csw_bounds){0, INFINITY};
    }
}
