#include "estimator/straighten.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <math.h>

enum { NODES = 384, ROWS = 256, FEWEST_NODES = 12, SMOOTHING = 3 };

/* u is linear between the nodes and beyond them. It is stored times `sign`, so that it rises. */
typedef struct {
    int count; /* 0 where t is x */
    double sign;
    double x[NODES], u[NODES], log_spread[NODES];
    float log_slope[NODES];
} curve;

struct csw_straightener {
    const csw_sampler *sampler;
    curve *curve;
    double *scratch;
};

csw_straightener *csw_straightener_create(const csw_estimator_setup *setup) {
    csw_straightener *s = CSW_NEW(setup->arena, csw_straightener, 1);
    *s = (csw_straightener){setup->sampler, CSW_STATE(setup->arena, curve, 1),
                            CSW_NEW(setup->arena, double, setup->rows)};
    return s;
}

/* The typical output and its spread, under one noise for every x. */
static csw_scale measure(const csw_sampler *sampler, csw_rng noise, double at) {
    double x[ROWS], y[ROWS], shift = 0;
    csw_constraint_clamp(&sampler->constraint[0], &at);
    for (int i = 0; i < ROWS; i++)
        x[i] = at;
    sampler->sample(sampler->self, &noise, ROWS, x, y);
    const csw_scale scale = csw_scale_fit(ROWS, y, 1, x);
    for (int i = 0; i < ROWS; i++)
        shift += csw_clamp(y[i] - scale.centre, -3 * scale.scale, 3 * scale.scale) / ROWS;
    return (csw_scale){scale.centre + shift, fmax(scale.scale, sampler->y_whole)};
}

/* Whether the output bends or its spread varies. A few probes spare a plain channel the rest. */
static bool is_needed(const csw_sampler *sampler, csw_rng noise, int count, const double *x) {
    const double from = x[count / 8], to = x[count - 1 - count / 8];
    double ends[] = {from, to};
    csw_constraint_clamp(&sampler->constraint[0], &ends[0]);
    csw_constraint_clamp(&sampler->constraint[0], &ends[1]);
    const csw_scale first = measure(sampler, noise, from), last = measure(sampler, noise, to);
    for (int i = 0; i <= 8; i++) {
        double at = x[(count - 1) * i / 8];
        csw_constraint_clamp(&sampler->constraint[0], &at);
        const csw_scale here = measure(sampler, noise, at);
        const double line =
            first.centre + (last.centre - first.centre) * (at - ends[0]) / (ends[1] - ends[0]);
        if (fabs(here.centre - line) > here.scale || fabs(log(here.scale / first.scale)) > 0.7)
            return true;
    }
    return false;
}

/* Keeps the nodes whose outputs stand clear of each other. Returns 0 if the output turns back. */
static int trace_curve(const csw_sampler *sampler, csw_rng noise, int nodes, curve *c) {
    c->sign = copysign(1, measure(sampler, noise, c->x[nodes - 1]).centre -
                              measure(sampler, noise, c->x[0]).centre);
    int count = 0;
    for (int node = 0; node < nodes; node++) {
        double at = c->x[node];
        csw_constraint_clamp(&sampler->constraint[0], &at);
        const csw_scale here = measure(sampler, noise, at);
        const double u = c->sign * here.centre, rise = count ? u - c->u[count - 1] : INFINITY;
        if (!(rise > -3 * here.scale))
            return 0;
        if (rise > 1.5 * here.scale) {
            c->x[count] = at;
            c->u[count] = u;
            c->log_spread[count++] = log(here.scale);
        }
    }
    return count;
}

bool csw_straightener_fit(csw_straightener *s, csw_rng *rng, int n, const double *x) {
    curve *c = s->curve;
    c->count = 0;
    if (s->sampler->x_dim > 1 || s->sampler->y_dim > 1)
        return false;
    for (int i = 0; i < n; i++)
        s->scratch[i] = x[i];
    const int nodes = csw_knots_fit(n, s->scratch, NODES, true, c->x);
    const csw_rng noise = csw_rng_split(rng);
    if (nodes < FEWEST_NODES || !is_needed(s->sampler, noise, nodes, c->x))
        return false;
    const int count = trace_curve(s->sampler, noise, nodes, c);
    if (count < FEWEST_NODES)
        return false;
    for (int k = 0; k + 1 < count; k++)
        c->log_slope[k] = (float)log((c->u[k + 1] - c->u[k]) / (c->x[k + 1] - c->x[k]));
    for (int pass = 0; pass < SMOOTHING; pass++) {
        double before = c->log_spread[0];
        for (int k = 1; k + 1 < count; k++) {
            const double here = c->log_spread[k];
            c->log_spread[k] = (before + here + c->log_spread[k + 1]) / 3;
            before = here;
        }
    }
    c->count = count;
    return true;
}

bool csw_straightener_active(const csw_straightener *straightener) {
    return straightener->curve->count > 0;
}

static double map(const curve *c, const double *from, const double *to, double value,
                  double log_spread, float *log_slope) {
    const int k = csw_locate(from, c->count - 1, value);
    *log_slope = c->log_slope[k] - (float)log_spread;
    return to[k] + (value - from[k]) * (to[k + 1] - to[k]) / (from[k + 1] - from[k]);
}

double csw_straighten(const csw_straightener *straightener, double y, double x, float *log_slope) {
    const curve *c = straightener->curve;
    const double log_spread = csw_interpolate(c->u, c->log_spread, c->count, c->sign * y);
    return (map(c, c->x, c->u, x, log_spread, log_slope) - c->sign * y) * exp(-log_spread);
}

void csw_unstraighten(const csw_straightener *straightener, double y, int count, double *values,
                      float *log_slope) {
    const curve *c = straightener->curve;
    const double log_spread = csw_interpolate(c->u, c->log_spread, c->count, c->sign * y);
    const double spread = exp(log_spread);
    for (int k = 0; k < count; k++)
        values[k] = map(c, c->u, c->x, c->sign * y + spread * values[k], log_spread, &log_slope[k]);
}
