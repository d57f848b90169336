/* A primal-dual interior-point method. With D_i = D(W(.|x_i) || q), it follows

       D_i - charge(x_i) + shortfall_i = level,    p_i shortfall_i = unused_k price_k = mu

   as mu falls to 0. Every input keeps a little probability, so q has no holes, and the dual bound
   stays tight at inputs that the optimum never uses. */
#include "reference/weights.h"

#include "base/stats.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_STEPS = 150, MOST_ENTRIES = 1 << 23 };

#define ROUNDING 1e-14 /* of a divergence */

double csw_weights_excess(const csw_weights *weights, int k, double x) {
    const csw_constraint *constraint = weights->model->channel->sampler.constraint;
    const double budget = constraint->budget[weights->cost[k]];
    return (csw_model_cost(weights->model, weights->cost[k], x) - budget) /
           (budget ? fabs(budget) : 1);
}

double csw_weights_charge(const csw_weights *weights, double x) {
    double charge = 0;
    for (int k = 0; k < weights->costs; k++)
        charge += weights->price[k] * csw_weights_excess(weights, k, x);
    return charge;
}

double csw_weights_gain(const csw_weights *weights, double x, csw_row *row) {
    weights->model->row(weights->model, x, row);
    return csw_row_divergence(row, weights->log_output) - csw_weights_charge(weights, x);
}

static bool make_rows(csw_arena *arena, csw_weights *w) {
    csw_row row = csw_row_create(arena, w->model);
    w->rows = CSW_NEW(arena, csw_row, w->atoms.count);
    for (int i = 0, entries = 0; i < w->atoms.count; i++) {
        w->model->row(w->model, w->atoms.x[i], &row);
        entries += row.count;
        if (entries > MOST_ENTRIES || !row.count || !isfinite(row.own))
            return false;
        w->rows[i] = row;
        w->rows[i].mass =
            memcpy(CSW_NEW(arena, double, row.count), row.mass, sizeof(double) * row.count);
    }
    return true;
}

static void find_costs(csw_weights *w) {
    const double *budget = w->model->channel->sampler.constraint->budget;
    for (csw_cost cost = 0; cost < CSW_COSTS; cost++) {
        bool binds = false;
        for (int i = 0; i < w->atoms.count; i++)
            binds |= csw_model_cost(w->model, cost, w->atoms.x[i]) > budget[cost];
        if (binds)
            w->cost[w->costs++] = cost;
    }
}

/* Probabilities that fall with the cost, and enough on the cheapest input to leave some budget. */
static void start(csw_weights *w, csw_newton *system) {
    const int n = w->atoms.count;
    double *p = w->atoms.probability, least = INFINITY;
    int cheapest = 0;
    for (int i = 0; i < n; i++) {
        system->border[0][i] = 1;
        p[i] = w->costs ? -INFINITY : -1;
        for (int k = 0; k < w->costs; k++) {
            system->border[k + 1][i] = csw_weights_excess(w, k, w->atoms.x[i]);
            p[i] = fmax(p[i], system->border[k + 1][i]);
        }
        if (p[i] < least)
            least = p[i], cheapest = i;
    }
    for (int i = 0; i < n; i++)
        p[i] = 1 / (1 + (p[i] - least) / -least);
    cblas_dscal(n, 1 / cblas_dasum(n, p, 1), p, 1);
    double kept = 1;
    for (int k = 0; k < w->costs; k++) {
        const double *excess = system->border[k + 1];
        const double above = cblas_ddot(n, excess, 1, p, 1) - excess[cheapest];
        kept = above > 0 ? fmin(kept, -0.5 * excess[cheapest] / above) : kept;
    }
    cblas_dscal(n, kept, p, 1);
    p[cheapest] += 1 - kept;
    for (int i = 0; i < n; i++)
        w->shortfall[i] = 1 / (n * p[i]);
    for (int k = 0; k < w->costs; k++) {
        w->unused[k] = -cblas_ddot(n, system->border[k + 1], 1, p, 1);
        w->price[k] = 1 / (n * w->unused[k]);
    }
}

static void measure(csw_weights *w, const csw_newton *system, double *gain) {
    const double *p = w->atoms.probability;
    for (int j = 0; j < w->model->outputs; j++)
        w->output[j] = DBL_MIN;
    for (int i = 0; i < w->atoms.count; i++)
        cblas_daxpy(w->rows[i].count, p[i], w->rows[i].mass, 1, w->output + w->rows[i].first, 1);
    for (int j = 0; j < w->model->outputs; j++)
        w->log_output[j] = log(w->output[j]);
    double best = -INFINITY;
    w->mi = 0;
    for (int i = 0; i < w->atoms.count; i++) {
        gain[i] = csw_row_divergence(&w->rows[i], w->log_output);
        w->mi += p[i] * gain[i];
        for (int k = 0; k < w->costs; k++)
            gain[i] -= w->price[k] * system->border[k + 1][i];
        best = fmax(best, gain[i]);
    }
    w->gap = best - w->mi;
}

static double mean_product(const csw_weights *w) {
    return (cblas_ddot(w->atoms.count, w->atoms.probability, 1, w->shortfall, 1) +
            cblas_ddot(w->costs, w->unused, 1, w->price, 1)) /
           (w->atoms.count + w->costs);
}

/* The step of b that goes with a step of a, towards a b = mu. */
static double paired_step(double a, double b, double a_step, double mu) {
    return (mu - b * a_step) / a - b;
}

static double shorten(double length, double value, double step) {
    return step < 0 ? fmin(length, -0.95 * value / step) : length;
}

/* Returns the part of the Newton step that it took. */
static double advance(csw_weights *w, csw_newton *system, const double *gain, double *level,
                      double mu) {
    const int n = w->atoms.count;
    double *p = w->atoms.probability, *s = w->shortfall;
    for (int i = 0; i < n; i++) {
        system->diagonal[i] = s[i] / p[i];
        system->force[i] = gain[i] - *level + mu / p[i];
    }
    system->target[0] = 1 - cblas_dasum(n, p, 1);
    for (int k = 0; k < w->costs; k++) {
        system->softness[k + 1] = w->unused[k] / w->price[k];
        system->target[k + 1] = -cblas_ddot(n, system->border[k + 1], 1, p, 1) - mu / w->price[k];
    }
    if (!csw_newton_solve(system, w->output))
        return 0;

    const double *dp = system->step, *dprice = system->change + 1;
    double length = 1;
    for (int i = 0; i < n; i++)
        length = shorten(shorten(length, p[i], dp[i]), s[i], paired_step(p[i], s[i], dp[i], mu));
    for (int k = 0; k < w->costs; k++)
        length = shorten(shorten(length, w->price[k], dprice[k]), w->unused[k],
                         paired_step(w->price[k], w->unused[k], dprice[k], mu));
    for (int i = 0; i < n; i++) {
        s[i] += length * paired_step(p[i], s[i], dp[i], mu);
        p[i] += length * dp[i];
    }
    for (int k = 0; k < w->costs; k++) {
        w->unused[k] += length * paired_step(w->price[k], w->unused[k], dprice[k], mu);
        w->price[k] += length * dprice[k];
    }
    *level += length * system->change[0];
    return length;
}

/* Rounding may leave the law a little over a budget. Thinning the dear inputs mends that. */
static void enforce_budgets(csw_weights *w, const csw_newton *system) {
    const int n = w->atoms.count;
    double *p = w->atoms.probability;
    for (int k = 0; k < w->costs; k++) {
        const double *excess = system->border[k + 1];
        double over = 0, under = 0;
        for (int i = 0; i < n; i++)
            *(excess[i] > 0 ? &over : &under) += p[i] * fabs(excess[i]);
        for (int i = 0; i < n && over > under; i++)
            p[i] *= excess[i] > 0 ? under / over : 1;
    }
    cblas_dscal(n, 1 / cblas_dasum(n, p, 1), p, 1);
}

const csw_weights *csw_weights_solve(csw_arena *arena, const csw_model *model, int count,
                                     const double *x, double tolerance) {
    csw_weights *w = CSW_NEW(arena, csw_weights, 1);
    *w = (csw_weights){.model = model,
                       .atoms = csw_atoms_create(arena, count),
                       .shortfall = CSW_NEW(arena, double, count),
                       .output = CSW_NEW(arena, double, model->outputs),
                       .log_output = CSW_NEW(arena, double, model->outputs)};
    memcpy(w->atoms.x, x, sizeof(double) * count);
    find_costs(w);
    csw_newton *system =
        make_rows(arena, w) ? csw_newton_create(arena, w->rows, count, model->outputs, 1 + w->costs)
                            : NULL;
    if (!system)
        return NULL;
    double *gain = CSW_NEW(arena, double, count);
    start(w, system);
    measure(w, system, gain);
    double level = w->mi + 1, length = 1;
    for (int step = 0, late = 0; step < MOST_STEPS && late < 8 && length > 0; step++) {
        const double goal = fmax(tolerance * fmin(w->mi, 1), ROUNDING), mu = mean_product(w);
        const double least_mu = goal / (4 * (count + w->costs));
        if (mu < 2 * least_mu && w->gap < goal)
            break;
        late += mu < 2 * least_mu;
        length = advance(w, system, gain, &level, fmax(least_mu, mu * fmax(0.1, 1 - length)));
        measure(w, system, gain);
    }
    enforce_budgets(w, system);
    measure(w, system, gain);
    return isfinite(w->gap) ? w : NULL;
}
