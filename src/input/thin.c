/* Output laws are compared as soft histograms of samples. The atoms are merged a few at a time and
   refitted to the original histogram, by Levenberg-Marquardt on the Hellinger distance. Where
   outputs are few, a poor input can give the same histogram as a good one, so one more residual
   holds the fit to the worth of the original's atoms. */
#include "input/thin.h"

#include "base/numeric.h"
#include "base/stats.h"
#include "input/cells.h"
#include "input/ruler.h"
#include "nn/encoder.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

enum { MOST_NODES = 512, MOST_BINS = 256, SAMPLES = 600000, POOL = 8192, ITERATIONS = 20 };
static const double EMPTY = 1e-9; /* added to each bin, so that its root has a finite slope */

static const double WORTH_TOLERANCE = 1e-3; /* nats; the table gives worth only roughly */

/* Atoms, placed by their fractional index among the nodes of the table. */
typedef struct {
    int count;
    double *at, *root; /* the root of the probability */
} mixture;

typedef struct {
    const csw_ruler *ruler;
    int nodes, bins;
    double first_arc, node_arc;
    double *table;  /* [nodes][bins]: the histogram that each node gives */
    double *target; /* [bins]: roots */
    /* [nodes]: the divergence of each node's histogram from the target, less its costs, above the
       mean of that over the original atoms; scaled to a residual. */
    double *worth;
    double *fit, *jacobian, *normal, *factor, *gradient, *step;
} fitter;

static double node_x(const fitter *f, double at) {
    return csw_ruler_place(f->ruler, f->first_arc + at * f->node_arc);
}

static void tabulate(fitter *f, csw_arena *arena, const csw_sampler *sampler) {
    const int rows = csw_max(SAMPLES / f->nodes, 2048), most = csw_max(rows, POOL);
    double *x = CSW_NEW(arena, double, most), *y = CSW_NEW(arena, double, most), knots[MOST_BINS];
    csw_rng rng = csw_rng_stream(0, 1);
    for (int i = 0; i < POOL; i++)
        x[i] = node_x(f, (f->nodes - 1.0) * i / (POOL - 1));
    sampler->sample(sampler->self, &rng, POOL, x, y);
    f->bins = csw_knots_fit(POOL, y, (int)fmin(MOST_BINS, 12 + (f->nodes - 1) * f->node_arc / 0.4),
                            false, knots);
    f->table = CSW_NEW(arena, double, f->nodes * f->bins);
    for (int node = 0; f->bins && node < f->nodes; node++) {
        csw_rng shared = rng; /* one noise for all nodes keeps the table smooth along x */
        const double place = node_x(f, node);
        for (int i = 0; i < rows; i++)
            x[i] = place;
        sampler->sample(sampler->self, &shared, rows, x, y);
        for (int i = 0; i < rows; i++) {
            const csw_span span = csw_knots_find(knots, f->bins, y[i]);
            f->table[node * f->bins + span.knot] += (1 - span.part) / rows;
            f->table[node * f->bins + span.knot + 1] += span.part / rows;
        }
    }
}

static int node_below(const fitter *f, double at) {
    return csw_min((int)at, f->nodes - 2);
}

static double worth_at(const fitter *f, double at) {
    const int node = node_below(f, at);
    return f->worth[node] + (at - node) * (f->worth[node + 1] - f->worth[node]);
}

static double mean_worth(const fitter *f, const mixture *m) {
    double sum = 0;
    for (int k = 0; k < m->count; k++)
        sum += m->root[k] * m->root[k] * worth_at(f, m->at[k]);
    return sum;
}

/* Leaves the roots of the mixture's histogram in `fit`, and returns about its divergence. */
static double misfit(const fitter *f, const mixture *m) {
    for (int b = 0; b < f->bins; b++)
        f->fit[b] = EMPTY;
    for (int k = 0; k < m->count; k++) {
        const int node = node_below(f, m->at[k]);
        const double *row = f->table + node * f->bins, part = m->at[k] - node;
        for (int b = 0; b < f->bins; b++)
            f->fit[b] += m->root[k] * m->root[k] * (row[b] + part * (row[f->bins + b] - row[b]));
    }
    double sum = 2 * pow(fmin(mean_worth(f, m), 0), 2);
    for (int b = 0; b < f->bins; b++) {
        f->fit[b] = sqrt(f->fit[b]);
        sum += 2 * pow(f->fit[b] - f->target[b], 2);
    }
    return sum;
}

/* The normal equations at the mixture that `fit` holds. Unknowns alternate: root, place. */
static void linearise(const fitter *f, const mixture *m) {
    const int bins = f->bins, side = 2 * m->count;
    const double shortfall = fmax(-mean_worth(f, m), 0);
    double *by_worth = f->step;
    for (int k = 0; k < m->count; k++) {
        const int node = node_below(f, m->at[k]);
        const double *row = f->table + node * bins, part = m->at[k] - node, root = m->root[k];
        double *by_root = f->jacobian + 2 * k * bins, *by_place = by_root + bins;
        double *gradient = f->gradient + 2 * k;
        by_worth[2 * k] = (shortfall > 0) * 2 * root * worth_at(f, m->at[k]);
        by_worth[2 * k + 1] = (shortfall > 0) * root * root * (f->worth[node + 1] - f->worth[node]);
        gradient[0] = by_worth[2 * k] * shortfall;
        gradient[1] = by_worth[2 * k + 1] * shortfall;
        for (int b = 0; b < bins; b++) {
            const double rise = row[bins + b] - row[b];
            by_root[b] = root * (row[b] + part * rise) / f->fit[b];
            by_place[b] = root * root * rise / (2 * f->fit[b]);
            gradient[0] += by_root[b] * (f->target[b] - f->fit[b]);
            gradient[1] += by_place[b] * (f->target[b] - f->fit[b]);
        }
        if (gradient[1] < 0 ? m->at[k] <= 0 : m->at[k] >= f->nodes - 1) { /* held by an end */
            memset(by_place, 0, sizeof(double) * bins);
            gradient[1] = by_worth[2 * k + 1] = 0;
        }
    }
    for (int i = 0; i < side; i++) {
        const double *row = f->jacobian + i * bins;
        int first = 0, end = bins;
        while (first < end && row[first] == 0)
            first++;
        while (first < end && row[end - 1] == 0)
            end--;
        for (int j = 0; j <= i; j++) {
            double sum = by_worth[i] * by_worth[j];
            for (int b = first; b < end; b++)
                sum += row[b] * f->jacobian[j * bins + b];
            f->normal[i * side + j] = sum;
        }
    }
}

static void copy(mixture *to, const mixture *from) {
    to->count = from->count;
    memcpy(to->at, from->at, sizeof(double) * from->count);
    memcpy(to->root, from->root, sizeof(double) * from->count);
}

static void propose(const fitter *f, const mixture *m, double damping, mixture *next) {
    const int side = 2 * m->count;
    memcpy(f->factor, f->normal, sizeof(double) * side * side);
    memcpy(f->step, f->gradient, sizeof(double) * side);
    for (int i = 0; i < side; i++)
        f->factor[i * side + i] += damping * f->normal[i * side + i] + 1e-12;
    copy(next, m);
    if (!csw_cholesky(side, f->factor))
        return;
    csw_solve_lower(side, f->factor, f->step);
    csw_solve_upper(side, f->factor, f->step);
    for (int k = 0; k < m->count; k++) {
        next->root[k] += f->step[2 * k];
        next->at[k] = csw_clamp(next->at[k] + f->step[2 * k + 1], 0, f->nodes - 1);
    }
}

static bool refit(const fitter *f, mixture *m, mixture *spare, double tolerance) {
    double loss = misfit(f, m), damping = 0.01;
    bool moved = true;
    for (int i = 0; i < ITERATIONS && loss > tolerance / 2 && damping < 100; i++) {
        if (moved)
            linearise(f, m);
        propose(f, m, damping, spare);
        const double tried = misfit(f, spare);
        moved = tried < loss;
        damping *= moved ? 0.3 : 6;
        if (moved)
            copy(m, spare), loss = tried;
    }
    return loss <= tolerance;
}

/* Joins the neighbours whose merging changes the law least. */
static void merge(mixture *m) {
    gsl_sort2(m->at, 1, m->root, 1, m->count);
    int best = 0;
    double least = INFINITY;
    for (int k = 0; k + 1 < m->count; k++) {
        const double p = m->root[k] * m->root[k], q = m->root[k + 1] * m->root[k + 1];
        const double harm = pow(p * q / (p + q) * pow(m->at[k + 1] - m->at[k], 2), 2) / (p + q);
        if (harm < least)
            least = harm, best = k;
    }
    const double root = hypot(m->root[best], m->root[best + 1]);
    m->at[best] += (m->at[best + 1] - m->at[best]) * pow(m->root[best + 1] / root, 2);
    m->root[best] = root;
    m->count--;
    for (int k = best + 1; k < m->count; k++)
        m->at[k] = m->at[k + 1], m->root[k] = m->root[k + 1];
}

static mixture mixture_create(csw_arena *arena, int count) {
    return (mixture){count, CSW_NEW(arena, double, count), CSW_NEW(arena, double, count)};
}

static void appraise(const fitter *f, const csw_input *input, const mixture *m, double tolerance) {
    for (int node = 0; node < f->nodes; node++) {
        const double *row = f->table + node * f->bins, x = node_x(f, node);
        for (int b = 0; b < f->bins; b++)
            f->worth[node] += row[b] * log((row[b] + EMPTY) / (f->target[b] * f->target[b]));
        f->worth[node] -= csw_cells_charge(input->cells, &x);
    }
    const double mean = mean_worth(f, m);
    for (int node = 0; node < f->nodes; node++)
        f->worth[node] = (f->worth[node] - mean) * sqrt(tolerance / 2) / WORTH_TOLERANCE;
}

static void reduce(fitter *f, csw_arena *arena, const csw_input *input, mixture *m,
                   double tolerance) {
    const int side = 2 * m->count;
    f->target = CSW_NEW(arena, double, f->bins);
    f->fit = CSW_NEW(arena, double, f->bins);
    f->jacobian = CSW_NEW(arena, double, side * f->bins);
    f->normal = CSW_NEW(arena, double, side *side);
    f->factor = CSW_NEW(arena, double, side *side);
    f->gradient = CSW_NEW(arena, double, side);
    f->step = CSW_NEW(arena, double, side);
    f->worth = CSW_NEW(arena, double, f->nodes);
    misfit(f, m);
    memcpy(f->target, f->fit, sizeof(double) * f->bins);
    appraise(f, input, m, tolerance);
    mixture trial = mixture_create(arena, m->count), spare = mixture_create(arena, m->count);
    for (int merges = m->count; (merges = csw_min(merges, (m->count + 2) / 5)) > 0;) {
        copy(&trial, m);
        for (int i = 0; i < merges; i++)
            merge(&trial);
        if (refit(f, &trial, &spare, tolerance))
            copy(m, &trial);
        else
            merges /= 2;
    }
    refit(f, m, &spare, 0);
}

int csw_thin(const csw_sampler *sampler, const csw_input *input, double tolerance_nats, int count,
             double *position, double *probability) {
    const csw_ruler *ruler = input->ruler;
    gsl_sort2(position, 1, probability, 1, count);
    fitter f = {.ruler = ruler, .first_arc = csw_ruler_arc(ruler, position[0])};
    const double length = csw_ruler_arc(ruler, position[count - 1]) - f.first_arc;
    if (count < 3 || !(length > 0))
        return count;
    f.nodes = (int)csw_clamp(length / 0.25, 32, MOST_NODES);
    f.node_arc = length / (f.nodes - 1);
    csw_arena *arena = csw_arena_create();
    tabulate(&f, arena, sampler);
    mixture m = mixture_create(arena, count);
    for (int k = 0; k < count; k++) {
        m.at[k] = (csw_ruler_arc(ruler, position[k]) - f.first_arc) / f.node_arc;
        m.root[k] = sqrt(probability[k]);
    }
    if (f.bins)
        reduce(&f, arena, input, &m, tolerance_nats);
    gsl_sort2(m.at, 1, m.root, 1, m.count);
    for (int k = 0; m.count < count && k < m.count; k++) {
        position[k] = node_x(&f, m.at[k]);
        probability[k] = m.root[k] * m.root[k];
    }
    csw_arena_free(arena);
    return m.count;
}
