#include "channel/custom.h"

#include <math.h>
#include <string.h>

const csw_param csw_param_constants = {.name = "constants",
                                       .shape = CSW_MAP,
                                       .min = -1e100,
                                       .max = 1e100,
                                       .help = "named numbers, such as {a: 2}"};

const csw_param csw_param_nonnegative = {.name = "nonnegative",
                                         .kind = CSW_WORD,
                                         .words = "true false",
                                         .fallback = "false",
                                         .help = "whether X >= 0"};

csw_constraint csw_custom_constraint(const csw_config *config, int dim) {
    return csw_limits_read(config, dim, csw_config_is(config, "channel.nonnegative", "true"));
}

csw_status csw_custom_resolve(csw_config *config, csw_error *error) {
    const csw_constraint constraint = csw_custom_constraint(config, 1);
    if (isinf(csw_constraint_scale(&constraint)))
        return CSW_REJECT(error, config, "channel.name",
                          "the input of this %s has no constraint on its size: give peak, power "
                          "or mean",
                          csw_config_text(config, "channel.name"));
    if (isfinite(constraint.budget[CSW_COST_MEAN]) && !constraint.nonnegative)
        return CSW_REJECT(error, config, "channel.mean",
                          "mean bounds only an input that is never negative: add "
                          "'nonnegative: true', or give power or peak instead");
    return CSW_OK;
}

const char *csw_custom_name(const csw_setting *setting) {
    return setting->key + strlen("channel.") + strlen(setting->param->name) + 1;
}

const char *csw_vector_text(csw_arena *arena, const double *vector, int dim) {
    const char *text = "";
    for (int d = 0; d < dim; d++)
        text = csw_arena_printf(arena, "%s%s%g", text, d ? ", " : "", vector[d]);
    return dim > 1 ? csw_arena_printf(arena, "(%s)", text) : text;
}

/* A point of this norm: on an axis, or in a random direction. */
static void place(const csw_constraint *constraint, csw_rng *rng, double norm, int turn,
                  double *x) {
    if (turn < 2)
        x[csw_rng_below(rng, constraint->dim)] = turn ? -1 : 1;
    for (int d = 0; turn >= 2 && d < constraint->dim; d++)
        x[d] = csw_rng_normal(rng);
    const double length = csw_constraint_cost(constraint, CSW_COST_MEAN, x);
    for (int d = 0; d < constraint->dim; d++)
        x[d] = (constraint->nonnegative ? fabs(x[d]) : x[d]) / length * norm + 0.0;
    csw_constraint_clamp(constraint, x);
}

enum { STEPS = 64, TURNS = 16, RANGES = 2, PROBE_ROWS = RANGES * (STEPS + 1) * TURNS };

/* First where an input of this budget has nearly all its mass, then out to the peak. With no peak,
   the second range looks closely at the budget's own scale. */
static void spread(const csw_constraint *constraint, csw_rng *rng, double *x) {
    const double reach = fmin(constraint->peak, fmin(8 * sqrt(constraint->budget[CSW_COST_POWER]),
                                                     32 * constraint->budget[CSW_COST_MEAN]));
    const double ranges[RANGES] = {
        reach, isfinite(constraint->peak) ? constraint->peak : csw_constraint_scale(constraint)};
    for (int range = 0; range < RANGES; range++)
        for (int step = 0; step <= STEPS; step++)
            for (int turn = 0; turn < TURNS; turn++, x += constraint->dim)
                place(constraint, rng, ranges[range] * step / STEPS, turn, x);
}

csw_status csw_probe_draw(csw_probe *probe, csw_arena *arena, const csw_sampler *sampler,
                          const char *subject, int line, csw_error *error) {
    const int outputs = PROBE_ROWS * sampler->y_dim;
    csw_rng rng = csw_rng_stream(0, 0);
    *probe = (csw_probe){.n = PROBE_ROWS,
                         .x = CSW_NEW(arena, double, PROBE_ROWS * sampler->x_dim),
                         .y = CSW_NEW(arena, double, outputs),
                         .rng = csw_rng_split(&rng)};
    spread(&sampler->constraint[0], &rng, probe->x);
    for (int i = 0; i < outputs; i++)
        probe->y[i] = NAN; /* shows an output that is never written */
    rng = probe->rng;
    sampler->sample(sampler->self, &rng, probe->n, probe->x, probe->y);
    for (int i = 0; i < outputs; i++) {
        const double y = probe->y[i];
        if (isfinite(y) && (!sampler->y_whole || y == floor(y)))
            continue;
        const char *x =
            csw_vector_text(arena, &probe->x[i / sampler->y_dim * sampler->x_dim], sampler->x_dim);
        if (isfinite(y))
            csw_error_set(error, line, "%s sets y_whole, but gives y = %.15g at x = %s", subject, y,
                          x);
        else
            csw_error_set(error, line, "%s gives %s at x = %s, which the constraints allow",
                          subject, isnan(y) ? "NaN" : "an infinite y", x);
        return CSW_BAD_INPUT;
    }
    return CSW_OK;
}
