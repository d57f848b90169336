/* Continuous inputs that learn nothing, as wide as the constraints allow. */
#include "input/atoms.h"

#include <math.h>

typedef struct {
    csw_input input;
    double variance;  /* of a Gaussian */
    double low, high; /* of a uniform law, in each dimension */
} fixed;

static csw_input_traits traits(const csw_config *config) {
    (void)config;
    return (csw_input_traits){.fixed = true};
}

static void gaussian_draw(csw_input *input, csw_rng *rng, int n, bool explore) {
    (void)explore;
    const double sd = sqrt(((const fixed *)input)->variance);
    for (int i = 0; i < n * input->constraint->dim; i++)
        input->x[i] = sd * csw_rng_normal(rng);
}

static csw_distribution gaussian_law(const csw_input *input) {
    return (csw_distribution){.kind = CSW_GAUSSIAN,
                              .dim = input->constraint->dim,
                              .variance = ((const fixed *)input)->variance};
}

static csw_extent gaussian_extent(const csw_input *input) {
    return (csw_extent){input->constraint->budget[CSW_COST_POWER], INFINITY};
}

static void gaussian_log_density(const csw_input *input, int n, const double *x, float *out) {
    const int dim = input->constraint->dim;
    const double variance = ((const fixed *)input)->variance;
    const double level = -dim * log(2 * M_PI * variance) / 2;
    for (int i = 0; i < n; i++, x += dim)
        out[i] = (float)(level -
                         csw_constraint_cost(input->constraint, CSW_COST_POWER, x) / 2 / variance);
}

static csw_status gaussian_check(const csw_config *config, const csw_constraint *constraint,
                                 csw_error *error) {
    if (constraint->nonnegative || isfinite(constraint->peak))
        return CSW_REJECT(error, config, "input.name",
                          "a gaussian input would break the limit on the %s of X: use uniform",
                          constraint->nonnegative ? "sign" : "peak");
    return CSW_OK;
}

static csw_input *gaussian_create(csw_input_setup *setup) {
    static const csw_input_ops ops = {gaussian_draw, gaussian_law, gaussian_extent,
                                      .log_density = gaussian_log_density};
    fixed *f = csw_input_alloc(setup, sizeof *f, "gaussian", &ops);
    f->variance = f->input.constraint->budget[CSW_COST_POWER] / f->input.constraint->dim;
    return &f->input;
}

const csw_input_type csw_input_gaussian = {
    {"gaussian", "Fixed: white Gaussian at the full power", CSW_NO_PARAMS},
    traits,
    gaussian_check,
    gaussian_create,
    false};

static void uniform_draw(csw_input *input, csw_rng *rng, int n, bool explore) {
    (void)explore;
    const fixed *f = (const fixed *)input;
    for (int i = 0; i < n * input->constraint->dim; i++)
        input->x[i] = f->low + (f->high - f->low) * csw_rng_uniform(rng);
}

static csw_distribution uniform_law(const csw_input *input) {
    static const double certain = 1;
    const fixed *f = (const fixed *)input;
    const int dim = input->constraint->dim;
    return (csw_distribution){
        dim == 1 ? CSW_PIECES : CSW_OPAQUE, dim, 1, &f->low, &f->high, .probability = &certain};
}

static csw_extent uniform_extent(const csw_input *input) {
    const double corner = ((const fixed *)input)->high * sqrt(input->constraint->dim);
    return (csw_extent){corner * corner / 3, corner};
}

static void uniform_log_density(const csw_input *input, int n, const double *x, float *out) {
    const fixed *f = (const fixed *)input;
    const int dim = input->constraint->dim;
    const float level = (float)(-dim * log(f->high - f->low));
    for (int i = 0; i < n; i++) {
        out[i] = level;
        for (int d = 0; d < dim; d++, x++)
            out[i] = *x >= f->low && *x <= f->high ? out[i] : -INFINITY;
    }
}

static csw_status uniform_check(const csw_config *config, const csw_constraint *constraint,
                                csw_error *error) {
    double cost = 0;
    for (int label = 0; constraint->label_costs && label < constraint->labels; label++)
        cost += constraint->label_costs[label] / constraint->labels;
    if (cost > constraint->budget[CSW_COST_MEAN] * (1 + 1e-14))
        return CSW_REJECT(error, config, "input.name",
                          "a uniform input costs %g on average, which exceeds the budget", cost);
    return CSW_OK;
}

static csw_input *uniform_create(csw_input_setup *setup) {
    static const csw_input_ops ops = {uniform_draw, uniform_law, uniform_extent,
                                      .log_density = uniform_log_density};
    const csw_constraint *constraint = csw_input_constraint(setup);
    if (constraint->labels)
        return csw_atoms_of_labels(setup, "uniform", true);
    fixed *f = csw_input_alloc(setup, sizeof *f, "uniform", &ops);
    /* The mean norm of a cube has no closed form, and its root mean square errs on the safe side.
     */
    const double dim = constraint->dim, power = dim / 3;
    f->high = csw_constraint_fit(constraint, sqrt(dim), dim == 1 ? 0.5 : sqrt(power), power);
    f->low = constraint->nonnegative ? 0 : -f->high;
    return &f->input;
}

const csw_input_type csw_input_uniform = {
    {"uniform", "Fixed: uniform on the widest interval or cube allowed, or on the labels",
     CSW_NO_PARAMS},
    traits,
    uniform_check,
    uniform_create,
    true};
