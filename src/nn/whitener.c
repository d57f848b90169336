#include "nn/whitener.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { FITS = 4 };
static const double OUTLIER = 6; /* scales from the centre */

static double quantile(double *values, int n, double share) {
    return gsl_stats_select(values, 1, n, (size_t)(share * (n - 1)));
}

csw_scale csw_scale_fit(int n, const double *values, int stride, double *scratch) {
    for (int i = 0; i < n; i++)
        scratch[i] = values[(size_t)i * stride];
    const double sd = gsl_stats_sd(scratch, 1, n), centre = quantile(scratch, n, 0.5);
    for (int i = 0; i < n; i++)
        scratch[i] = fabs(scratch[i] - centre);
    /* The far quantile speaks for data that are nearly always the same, such as rare counts. */
    const double bulk = fmax(1.5 * quantile(scratch, n, 0.68), quantile(scratch, n, 0.995) / 32);
    const double scale = bulk > 1e-9 * sd ? fmin(sd, bulk) : sd;
    return (csw_scale){centre, scale > 0 ? scale : 1};
}

csw_whitener csw_whitener_create(csw_arena *arena, int sources, int targets, int pilot_rows) {
    const size_t side = (size_t)csw_max(sources + 1, targets);
    const csw_whitener whitener = {
        .sources = sources,
        .targets = targets,
        .source = CSW_STATE(arena, csw_scale, sources),
        .target = CSW_STATE(arena, csw_scale, targets),
        .whiten = CSW_STATE(arena, double, targets *targets),
        .predict = CSW_STATE(arena, double, targets *(sources + 1)),
        .scratch = CSW_NEW(arena, double, (size_t)pilot_rows *(targets + 2) + side * (side + 3))};
    for (int s = 0; s < sources; s++)
        whitener.source[s].scale = 1;
    for (int t = 0; t < targets; t++)
        whitener.target[t].scale = whitener.whiten[t * targets + t] = 1;
    return whitener;
}

typedef struct {
    csw_whitener *whitener;
    int n;
    const double *source, *target;
    double *residual; /* [n][targets], in units of its own scale */
    double *kept;     /* [n]: 1, or 0 for an outlier */
    double *sorting, *matrix, *row, *spread;
} fitting;

/* Standardises the residuals of the current fit, and marks the rows that the next one may use. */
static void measure(fitting *f) {
    const csw_whitener *w = f->whitener;
    for (int i = 0; i < f->n; i++) {
        const double *source = f->source + (size_t)i * w->sources;
        f->kept[i] = 1;
        for (int s = 0; s < w->sources; s++)
            f->kept[i] *= fabs(csw_scale_apply(w->source[s], source[s])) < 2 * OUTLIER;
        for (int t = 0; t < w->targets; t++)
            f->residual[i * w->targets + t] = f->target[i * w->targets + t] - w->target[t].centre -
                                              csw_whitener_prediction(w, t, source);
    }
    for (int t = 0; t < w->targets; t++) {
        csw_scale scale = csw_scale_fit(f->n, f->residual + t, w->targets, f->sorting);
        f->spread[t] = scale.scale =
            csw_clamp(scale.scale, 1e-12 * w->target[t].scale, w->target[t].scale);
        for (int i = 0; i < f->n; i++) {
            double *residual = &f->residual[i * w->targets + t];
            f->kept[i] *= fabs(csw_scale_apply(scale, *residual)) < OUTLIER;
            *residual /= scale.scale;
        }
    }
}

/* Row i of the design: the standardised source, then 1. */
static void design(const fitting *f, int i) {
    const csw_whitener *w = f->whitener;
    for (int s = 0; s < w->sources; s++)
        f->row[s] = csw_scale_apply(w->source[s], f->source[i * w->sources + s]);
    f->row[w->sources] = 1;
}

static void residuals(const fitting *f, int i) {
    memcpy(f->row, f->residual + i * f->whitener->targets, sizeof(double) * f->whitener->targets);
}

/* The Cholesky factor of the second moments of the kept rows. The ridge keeps it defined. */
static void factor(const fitting *f, int side, void (*fill)(const fitting *, int), double ridge) {
    memset(f->matrix, 0, sizeof(double) * side * side);
    for (int i = 0; i < f->n; i++) {
        fill(f, i);
        for (int a = 0; f->kept[i] && a < side; a++)
            for (int b = 0; b <= a; b++)
                f->matrix[a * side + b] += f->row[a] * f->row[b] / f->n;
    }
    for (int a = 0; a < side; a++)
        f->matrix[a * side + a] += ridge;
    csw_cholesky(side, f->matrix);
}

/* Adds the least-squares fit of the kept residuals to the prediction. */
static void regress(fitting *f) {
    const csw_whitener *w = f->whitener;
    const int side = w->sources + 1;
    double *solution = f->row + side;
    factor(f, side, design, 1e-10);
    for (int t = 0; t < w->targets; t++) {
        memset(solution, 0, sizeof(double) * side);
        for (int i = 0; i < f->n; i++) {
            design(f, i);
            for (int s = 0; f->kept[i] && s < side; s++)
                solution[s] += f->row[s] * f->residual[i * w->targets + t] * f->spread[t] / f->n;
        }
        csw_solve_lower(side, f->matrix, solution);
        csw_solve_upper(side, f->matrix, solution);
        for (int s = 0; s < side; s++)
            w->predict[t * side + s] += solution[s] / (s < w->sources ? w->source[s].scale : 1);
    }
}

/* Inverts the factor of the residuals' correlation, and folds it into the prediction. */
static void decorrelate(fitting *f) {
    const csw_whitener *w = f->whitener;
    const int targets = w->targets, side = w->sources + 1;
    factor(f, targets, residuals, 1e-12);
    for (int t = 0; t < targets; t++) {
        double norm = 0;
        for (int k = 0; k <= t; k++)
            norm = hypot(norm, f->matrix[t * targets + k]);
        for (int k = 0; k <= t; k++)
            f->matrix[t * targets + k] *= f->spread[t] / norm;
    }
    for (int column = 0; column < targets + side; column++) {
        const int stride = column < targets ? targets : side;
        double *to = column < targets ? w->whiten + column : w->predict + column - targets;
        for (int t = 0; t < targets; t++)
            f->row[t] = column < targets ? t == column : to[t * stride];
        csw_solve_lower(targets, f->matrix, f->row);
        for (int t = 0; t < targets; t++)
            to[t * stride] = f->row[t];
    }
}

void csw_whitener_fit(csw_whitener *whitener, int n, const double *source, const double *target) {
    const int sources = whitener->sources, targets = whitener->targets;
    const int side = csw_max(sources + 1, targets);
    fitting f = {whitener, n, source, target, .residual = whitener->scratch};
    f.kept = f.residual + (size_t)n * targets;
    f.sorting = f.kept + n;
    f.matrix = f.sorting + n;
    f.row = f.matrix + side * side;
    f.spread = f.row + 2 * side;
    for (int s = 0; s < sources; s++)
        whitener->source[s] = csw_scale_fit(n, source + s, sources, f.sorting);
    for (int t = 0; t < targets; t++)
        whitener->target[t] = csw_scale_fit(n, target + t, targets, f.sorting);
    memset(whitener->predict, 0, sizeof(double) * targets * (sources + 1));
    measure(&f);
    for (int fit = 0; fit < FITS; fit++) {
        regress(&f);
        measure(&f);
    }
    decorrelate(&f);
}

double csw_whitener_log_gain(const csw_whitener *whitener) {
    double sum = 0;
    for (int t = 0; t < whitener->targets; t++)
        sum += log(whitener->whiten[t * whitener->targets + t]);
    return sum;
}
