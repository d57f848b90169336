#include "channel/audit.h"

#include "channel/custom.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

typedef struct {
    const csw_channel *channel;
    const csw_sampler *sampler;
    csw_arena *scratch;
    const char *subject;
    csw_probe probe;
} audit;

static const char *x_text(const audit *a, const double *x) {
    return csw_vector_text(a->scratch, x, a->sampler->x_dim);
}

static csw_status check_replay(const audit *a, csw_error *error) {
    const int outputs = a->probe.n * a->sampler->y_dim;
    double *y = CSW_NEW(a->scratch, double, outputs);
    csw_rng rng = a->probe.rng;
    a->sampler->sample(a->sampler->self, &rng, a->probe.n, a->probe.x, y);
    for (int i = 0; i < outputs; i++)
        if (y[i] != a->probe.y[i])
            return CSW_FAIL(error, CSW_BAD_INPUT,
                            "%s gives other outputs from the same random stream: it must keep no "
                            "state, and draw only from its `random` argument",
                            a->subject);
    return CSW_OK;
}

/* Compares pull_back with a central difference along x itself, which stays allowed. */
static bool slope_agrees(const csw_sampler *sampler, csw_rng *rng, const double *x) {
    const double step = 1e-3;
    double dy[CSW_MAX_DIM], dx[CSW_MAX_DIM], at[CSW_MAX_DIM], y[CSW_MAX_DIM];
    double stated = 0, measured = 0, size = 0;
    for (int d = 0; d < sampler->y_dim; d++)
        dy[d] = csw_rng_normal(rng);
    const csw_rng noise = csw_rng_split(rng);
    for (int side = -1; side <= 1; side++) {
        csw_rng replay = noise;
        for (int d = 0; d < sampler->x_dim; d++)
            at[d] = x[d] * (1 - 2 * step + side * step);
        if (side == 0) {
            sampler->pull_back(sampler->self, &replay, 1, at, dy, dx);
            continue;
        }
        sampler->sample(sampler->self, &replay, 1, at, y);
        for (int d = 0; d < sampler->y_dim; d++) {
            measured += side * dy[d] * y[d] / (2 * step);
            size += fabs(dy[d] * y[d]);
        }
    }
    for (int d = 0; d < sampler->x_dim; d++)
        stated += dx[d] * x[d];
    /* The last term allows for a plugin that computes in single precision. */
    return fabs(stated - measured) <= 0.05 * fabs(measured) + 1e-4 * size;
}

static csw_status check_gradient(const audit *a, csw_error *error) {
    const csw_sampler *sampler = a->sampler;
    const int n = a->probe.n, inputs = n * sampler->x_dim;
    double *dx = CSW_NEW(a->scratch, double, inputs);
    for (int i = 0; i < inputs; i++)
        dx[i] = NAN;
    csw_rng rng = a->probe.rng;
    sampler->pull_back(sampler->self, &rng, n, a->probe.x, a->probe.y, dx);
    for (int i = 0; i < inputs; i++)
        if (!isfinite(dx[i]))
            return CSW_FAIL(error, CSW_BAD_INPUT, "in %s, pull_back gives %s at x = %s", a->subject,
                            isnan(dx[i]) ? "NaN" : "an infinite value",
                            x_text(a, &a->probe.x[i - i % sampler->x_dim]));
    /* A kink or a fast ripple spoils some differences, so it takes most of them to refuse. */
    const int stride = 7;
    int rows = 0, wrong = 0;
    for (int i = 0; i < n; i += stride, rows++)
        wrong += !slope_agrees(sampler, &rng, &a->probe.x[i * sampler->x_dim]);
    if (2 * wrong > rows)
        return CSW_FAIL(error, CSW_BAD_INPUT,
                        "in %s, pull_back differs from finite differences of sample at %d of %d "
                        "points: correct it, or leave it out",
                        a->subject, wrong, rows);
    return CSW_OK;
}

/* Estimates the total of a scalar output's law at x from sorted draws; 1 for the sampler's own.
   For a density, n W(y) times the gap to the next draw is exponential, with median ln 2. For whole
   numbers, the values that were not drawn hold about the share of those drawn once. */
static double total_mass(const audit *a, const double *x) {
    enum { DRAWS = 2048 };
    const csw_sampler *sampler = a->sampler;
    double *y = CSW_NEW(a->scratch, double, DRAWS), *gaps = CSW_NEW(a->scratch, double, DRAWS);
    csw_rng rng = a->probe.rng;
    for (int i = 0; i < DRAWS; i++)
        sampler->sample(sampler->self, &rng, 1, x, &y[i]);
    gsl_sort(y, 1, DRAWS);
    double total = 0;
    for (int i = 0; i < DRAWS; i++) {
        const double w = exp(a->channel->law.log_density(sampler->self, x, &y[i]));
        const bool first = i == 0 || y[i - 1] != y[i], last = i == DRAWS - 1 || y[i + 1] != y[i];
        total += first * w + (double)(first && last) / DRAWS;
        gaps[i] = i ? DRAWS * w * (y[i] - y[i - 1]) : 0;
    }
    return sampler->y_whole ? total : gsl_stats_median(gaps, 1, DRAWS) / M_LN2;
}

static csw_status check_density(const audit *a, csw_error *error) {
    const csw_sampler *sampler = a->sampler;
    for (int i = 0; i < a->probe.n; i++) {
        const double *x = &a->probe.x[i * sampler->x_dim], *y = &a->probe.y[i * sampler->y_dim];
        const double value = a->channel->law.log_density(sampler->self, x, y);
        if (!isfinite(value))
            return CSW_FAIL(error, CSW_BAD_INPUT,
                            "in %s, log_density gives %s at x = %s for y = %s, which sample drew",
                            a->subject, isnan(value) ? "NaN" : "an infinite value", x_text(a, x),
                            csw_vector_text(a->scratch, y, sampler->y_dim));
    }
    const double tolerance = 0.2; /* six standard errors */
    for (int end = 0; end <= 1 && sampler->y_dim == 1; end++) {
        const double x[CSW_MAX_DIM] = {end * csw_constraint_scale(&sampler->constraint[0])};
        const double total = total_mass(a, x);
        if (!(fabs(total - 1) < tolerance))
            return CSW_FAIL(error, CSW_BAD_INPUT,
                            "in %s, log_density is not the law of sample: at x = %s it gives the "
                            "draws a total of about %.2g, not 1. Check its normaliser, and y_whole",
                            a->subject, x_text(a, x), total);
    }
    return CSW_OK;
}

csw_status csw_channel_audit(const csw_channel *channel, csw_arena *scratch, const char *subject,
                             csw_error *error) {
    audit a = {
        .channel = channel, .sampler = &channel->sampler, .scratch = scratch, .subject = subject};
    CSW_TRY(csw_probe_draw(&a.probe, scratch, a.sampler, subject, 0, error));
    CSW_TRY(check_replay(&a, error));
    if (a.sampler->pull_back)
        CSW_TRY(check_gradient(&a, error));
    return channel->law.log_density ? check_density(&a, error) : CSW_OK;
}
