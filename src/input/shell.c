#include "input/shell.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <math.h>
#include <string.h>

csw_shell csw_shell_create(const csw_input_setup *setup) {
    const csw_constraint *constraint = csw_input_constraint(setup);
    const int dim = constraint->dim;
    const csw_shell shell = {.constraint = constraint,
                             .learns =
                                 dim > 1 && isinf(constraint->peak) && !constraint->nonnegative,
                             .shape = CSW_STATE(setup->arena, double, dim *dim),
                             .direction = CSW_NEW(setup->arena, double, (size_t)setup->rows *dim),
                             .work = CSW_NEW(setup->arena, double, dim *dim)};
    for (int d = 0; d < dim; d++)
        shell.shape[d * dim + d] = 1;
    return shell;
}

static double shaped(const csw_shell *shell, int d, const double *u) {
    double sum = 0;
    for (int e = 0; e <= d; e++)
        sum += shell->shape[d * shell->constraint->dim + e] * u[e];
    return sum;
}

void csw_shell_lift(const csw_shell *shell, csw_rng *rng, int i, double radius, double *x) {
    const csw_constraint *constraint = shell->constraint;
    const int dim = constraint->dim;
    if (dim == 1) {
        x[i] = radius;
        return;
    }
    double *u = shell->direction + (size_t)i * dim;
    for (int d = 0; d < dim; d++)
        u[d] = csw_rng_normal(rng);
    const double length = csw_constraint_cost(constraint, CSW_COST_MEAN, u);
    for (int d = 0; d < dim; d++) {
        u[d] = (constraint->nonnegative ? fabs(u[d]) : u[d]) / length;
        x[(size_t)i * dim + d] = radius * shaped(shell, d, u);
    }
}

double csw_shell_slope(const csw_shell *shell, int i, const double *slope) {
    const int dim = shell->constraint->dim;
    double sum = 0;
    for (int d = 0; d < dim; d++)
        sum += slope[i * dim + d] * (dim > 1 ? shaped(shell, d, shell->direction + i * dim) : 1);
    return sum;
}

double csw_shell_radius(const csw_shell *shell, const double *x) {
    const int dim = shell->constraint->dim;
    if (dim == 1)
        return *x;
    double u[CSW_MAX_DIM];
    for (int d = 0; d < dim; d++) {
        if (shell->constraint->nonnegative && x[d] < 0)
            return -1;
        u[d] = x[d];
    }
    if (shell->learns)
        csw_solve_lower(dim, shell->shape, u);
    return csw_constraint_cost(shell->constraint, CSW_COST_MEAN, u);
}

double csw_shell_log_area(const csw_shell *shell) {
    const int dim = shell->constraint->dim;
    if (dim == 1)
        return 0;
    double sum = M_LN2 + dim * log(M_PI) / 2 - log(tgamma(dim / 2.0));
    for (int d = 0; d < dim; d++)
        sum += log(shell->shape[d * dim + d]) - (shell->constraint->nonnegative ? M_LN2 : 0);
    return sum;
}

/* shape shape^T <- shape (I + rate mean[advantage (dim u u^T - I)]) shape^T */
void csw_shell_learn(csw_shell *shell, const csw_feedback *feedback, const double *advantage,
                     double rate) {
    if (!shell->learns)
        return;
    const int dim = shell->constraint->dim;
    double *step = memset(shell->work, 0, sizeof(double) * dim * dim), trace = 0;
    for (int i = 0; i < feedback->n; i++) {
        const double *u = shell->direction + (size_t)i * dim;
        const double gain = rate * feedback->weight[i] * advantage[i] / feedback->n;
        for (int d = 0; d < dim; d++)
            for (int e = 0; e <= d; e++)
                step[d * dim + e] += gain * (dim * u[d] * u[e] - (d == e));
    }
    for (int i = 0; i < dim * dim; i++) /* small entries keep the sum positive definite */
        step[i] = csw_clamp(step[i], -0.5 / dim, 0.5 / dim) + (i % (dim + 1) == 0);
    if (!csw_cholesky(dim, step))
        return;
    for (int d = 0; d < dim; d++) {
        double *row = shell->shape + d * dim;
        for (int e = 0; e <= d; e++) {
            double sum = 0;
            for (int k = e; k <= d; k++)
                sum += row[k] * step[k * dim + e];
            row[e] = sum;
            trace += sum * sum;
        }
    }
    for (int i = 0; i < dim * dim; i++)
        shell->shape[i] *= sqrt(dim / trace);
}

csw_distribution csw_shell_law(const csw_shell *shell, csw_distribution radius) {
    const int dim = shell->constraint->dim;
    return dim == 1 ? radius : (csw_distribution){.kind = CSW_OPAQUE, .dim = dim};
}

/* The largest singular value of the shape, by power iteration. */
static double stretch(const csw_shell *shell) {
    const int dim = shell->constraint->dim;
    double u[CSW_MAX_DIM], length = 1;
    for (int d = 0; d < dim; d++)
        u[d] = 1.0 / (d + 1);
    for (int i = 0; shell->learns && i < 200; i++) {
        double next[CSW_MAX_DIM] = {0};
        for (int d = 0; d < dim; d++) {
            const double image = shaped(shell, d, u) / length;
            for (int e = 0; e <= d; e++)
                next[e] += shell->shape[d * dim + e] * image;
        }
        memcpy(u, next, sizeof u);
        length = csw_constraint_cost(shell->constraint, CSW_COST_MEAN, u);
    }
    return sqrt(length);
}

csw_extent csw_shell_extent(const csw_shell *shell, csw_distribution radius) {
    const csw_moments moments = csw_distribution_moments(&radius);
    return (csw_extent){moments.power, moments.peak * stretch(shell)};
}
