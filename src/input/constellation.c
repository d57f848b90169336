/* The usual alphabets, scaled to the tightest constraint. Shaping learns their probabilities and
   their scale. */
#include "input/atoms.h"

#include <math.h>

static int points_of(const csw_config *config) {
    return csw_config_int(config, "input.points");
}

static csw_input_traits traits(const csw_config *config) {
    return (csw_input_traits){.fixed = !csw_config_is(config, "input.shaping", "true"),
                              .atoms = true,
                              .most_points = points_of(config)};
}

static csw_status check(const csw_config *config, const csw_constraint *constraint,
                        csw_error *error) {
    const char *name = csw_config_text(config, "input.name");
    const int side = (int)sqrt(points_of(config));
    if (csw_config_is(config, "input.name", "pam"))
        return constraint->dim == 1
                   ? CSW_OK
                   : CSW_REJECT(error, config, "input.name", "pam needs a scalar input");
    if (constraint->dim != 2 || constraint->nonnegative)
        return CSW_REJECT(error, config, "input.name",
                          "%s needs a complex or two-dimensional input of either sign", name);
    if (csw_config_is(config, "input.name", "qam") && side * side != points_of(config))
        return CSW_REJECT(error, config, "input.points",
                          "qam needs a square number of points, such as 16 or 64");
    return CSW_OK;
}

static void place(const csw_config *config, const csw_constraint *constraint, int k, double *x) {
    const int count = points_of(config), side = (int)sqrt(count), row = k / side;
    if (constraint->dim == 1) {
        x[0] = constraint->nonnegative ? k : 2 * k + 1 - count;
    } else if (csw_config_is(config, "input.name", "psk")) {
        x[0] = cos(2 * M_PI * k / count);
        x[1] = sin(2 * M_PI * k / count);
    } else {
        x[0] = 2 * (k % side) + 1 - side;
        x[1] = 2 * row + 1 - side;
    }
}

static csw_input *create(csw_input_setup *setup) {
    const csw_constraint *constraint = csw_input_constraint(setup);
    const int count = points_of(setup->config), dim = constraint->dim;
    const bool fixed = traits(setup->config).fixed;
    if (!fixed)
        csw_input_ruler(setup);
    csw_atoms *atoms = csw_atoms_alloc(setup, sizeof *atoms,
                                       csw_config_text(setup->config, "input.name"), count, fixed);
    double peak = 0, mean = 0, power = 0;
    for (int k = 0; k < count; k++) {
        place(setup->config, constraint, k, atoms->position + k * dim);
        const double norm =
            csw_constraint_cost(constraint, CSW_COST_MEAN, atoms->position + k * dim);
        peak = fmax(peak, norm), mean += norm / count, power += norm * norm / count;
    }
    const double scale = csw_constraint_fit(constraint, peak, mean, power);
    for (int i = 0; i < count * dim; i++)
        atoms->position[i] *= scale;
    atoms->rigid = true;
    atoms->input.round->moves = !fixed;
    csw_atoms_adopt_equal(atoms, count);
    return &atoms->input;
}

#define POINTS_PARAM(count)                                                                        \
    (&(const csw_param){.name = "points",                                                          \
                        .kind = CSW_INTEGER,                                                       \
                        .min = 2,                                                                  \
                        .max = CSW_MAX_LABELS,                                                     \
                        .fallback = (count),                                                       \
                        .help = "size of the alphabet"})

static const csw_param shaping_param = {.name = "shaping",
                                        .kind = CSW_WORD,
                                        .words = "true false",
                                        .fallback = "false",
                                        .help = "whether to learn the probabilities and the scale"};

const csw_input_type csw_input_pam = {
    {"pam", "Evenly spaced real points", CSW_PARAMS(POINTS_PARAM("2"), &shaping_param)},
    traits,
    check,
    create,
    false};

const csw_input_type csw_input_psk = {
    {"psk", "Evenly spaced points on a circle", CSW_PARAMS(POINTS_PARAM("4"), &shaping_param)},
    traits,
    check,
    create,
    false};

const csw_input_type csw_input_qam = {
    {"qam", "A square lattice of complex points", CSW_PARAMS(POINTS_PARAM("16"), &shaping_param)},
    traits,
    check,
    create,
    false};
