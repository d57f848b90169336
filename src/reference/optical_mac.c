/* Two users do no better than one who has both budgets, and no worse than any pair of inputs. */
#include "reference/optical_mac.h"

#include "reference/model.h"
#include "reference/reference.h"
#include "reference/search.h"

#include <math.h>

#define QUADRATURE_ERROR 1e-8 /* relative */

/* The MI of a geometric input with this spacing, which spends the whole mean. */
static double geometric_mi(void *context, double spacing) {
    const csw_channel *single = context;
    const double ratio = 1 / (1 + spacing / single->sampler.constraint->budget[CSW_COST_MEAN]);
    csw_arena *arena = csw_arena_create();
    const csw_atoms atoms = csw_atoms_create(arena, 2 + (int)(-32 / log(ratio)));
    for (int k = 0; k < atoms.count; k++) {
        atoms.x[k] = k * spacing;
        atoms.probability[k] = (1 - ratio) * pow(ratio, k);
    }
    const csw_distribution input = {CSW_ATOMS, 1,       atoms.count,
                                    atoms.x,   atoms.x, .probability = atoms.probability};
    const double mi = csw_reference_input_mi(single, &input);
    csw_arena_free(arena);
    return mi;
}

/* The sum can be exponential or geometric: one user's input is, and the other's is 0 or has the law
   of the sum. */
static double memoryless_sum(csw_channel *single) {
    const csw_constraint *both = single->sampler.constraint;
    const double exponential = csw_bounds_find(&single->law, both).lower;
    const double mean = both->budget[CSW_COST_MEAN];
    if (mean < 1e-4 || mean > 1e3)
        return exponential;
    return fmax(exponential,
                csw_search_peak(geometric_mi, single, 1, 7, 10).value * (1 - QUADRATURE_ERROR));
}

/* Each user takes the input that is best for one alone. */
static double selfish_pair(const csw_channel *channel, csw_channel single) {
    csw_reference alone[2];
    csw_distribution inputs[2];
    for (int u = 0; u < 2; u++) {
        single.sampler.constraint[0] = channel->sampler.constraint[u];
        csw_reference_compute(&single, &alone[u]);
        inputs[u] = (csw_distribution){CSW_ATOMS,         1,
                                       alone[u].points,   alone[u].position,
                                       alone[u].position, .probability = alone[u].probability};
    }
    return fmax(fmax(alone[0].lower_nats, alone[1].lower_nats),
                csw_reference_input_mi(channel, inputs) - QUADRATURE_ERROR);
}

csw_bounds csw_optical_mac_bounds(const csw_channel *channel) {
    const csw_constraint *users = channel->sampler.constraint;
    const csw_linear line = {1, 1, NULL, channel->law.linear->noise_sd};
    csw_channel single = {.sampler = {.x_dim = 1, .y_dim = 1, .users = 1, .constraint = {users[0]}},
                          .law = {.family = CSW_LAW_LINEAR, .linear = &line}};
    csw_constraint *both = single.sampler.constraint;
    both->peak += users[1].peak;
    both->budget[CSW_COST_MEAN] = fmin(users[0].budget[CSW_COST_MEAN], users[0].peak) +
                                  fmin(users[1].budget[CSW_COST_MEAN], users[1].peak);
    csw_reference joint;
    csw_reference_compute(&single, &joint);

    const csw_bounds own[2] = {csw_bounds_find(&single.law, &users[0]),
                               csw_bounds_find(&single.law, &users[1])};
    double lower =
        log1p(expm1(2 * own[0].lower) + expm1(2 * own[1].lower)) / 2; /* entropy powers */
    const bool has_peak = isfinite(users[0].peak) || isfinite(users[1].peak);
    if (!has_peak)
        lower = fmax(lower, memoryless_sum(&single));
    /* Where it might do better, and the inputs have few enough mass points. */
    if (lower < 1 || (has_peak && lower < 3))
        lower = fmax(lower, selfish_pair(channel, single));
    return (csw_bounds){lower, joint.upper_nats};
}
