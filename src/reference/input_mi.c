#include "reference/gaussian_noise.h"
#include "reference/model.h"
#include "reference/reference.h"

#include <cblas.h>
#include <math.h>

#define MOST_ERROR 1e-6

static bool is_integrable(const csw_distribution *input, int dim) {
    if (input->kind == CSW_OPAQUE || input->dim != dim || (input->kind == CSW_PIECES && dim > 1))
        return false;
    if (input->kind == CSW_GAUSSIAN)
        return isfinite(input->variance) && input->variance >= 0;
    double total = 0;
    for (int k = 0; k < input->count; k++)
        total += input->probability[k] >= 0 ? input->probability[k] : NAN;
    for (int i = 0; i < input->count * dim; i++)
        if (!isfinite(input->high[i] - input->low[i]) || input->high[i] < input->low[i])
            return false;
    return fabs(total - 1) < 1e-4;
}

/* Probabilities that were computed in single precision sum to 1 only roughly. */
static csw_distribution normalized(csw_arena *arena, csw_distribution input) {
    if (input.kind != CSW_GAUSSIAN) {
        double *probability = CSW_NEW(arena, double, input.count);
        cblas_daxpy(input.count, 1 / cblas_dasum(input.count, input.probability, 1),
                    input.probability, 1, probability, 1);
        input.probability = probability;
    }
    return input;
}

static double linear_mi(csw_arena *arena, const csw_linear *linear, const csw_distribution *input) {
    csw_modes modes;
    csw_modes_find(linear, &modes);
    if (input->kind == CSW_GAUSSIAN) {
        double mi = 0;
        for (int m = 0; m < modes.count; m++)
            mi += log1p(input->variance * modes.gain[m] * modes.gain[m]) / 2;
        return mi;
    }
    if (input->dim == 1)
        return csw_line_mi(arena, input, modes.gain[0]);
    if (modes.count > 2)
        return NAN;
    double *point = CSW_NEW(arena, double, 2 * input->count);
    for (int k = 0; k < input->count; k++)
        for (int m = 0; m < 2; m++)
            point[2 * k + m] = modes.gain[m] * cblas_ddot(input->dim, modes.vt + m * input->dim, 1,
                                                          input->low + k * input->dim, 1);
    return csw_plane_mi(arena, input->count, point, input->probability);
}

static double single_mi(csw_arena *arena, const csw_channel *channel,
                        const csw_distribution *input) {
    if (channel->law.family == CSW_LAW_LINEAR)
        return linear_mi(arena, channel->law.linear, input);
    if (input->dim > 1 && channel->law.family != CSW_LAW_FADING)
        return NAN;
    csw_atoms atoms;
    const csw_model *model = csw_model_discretize(arena, channel, input, &atoms);
    if (!model || model->error > MOST_ERROR)
        return NAN;
    return csw_model_mi(model, atoms, CSW_NEW(arena, double, model->outputs));
}

double csw_reference_input_mi(const csw_channel *channel, const csw_distribution *inputs) {
    const int users = channel->sampler.users;
    for (int u = 0; u < users; u++)
        if (!is_integrable(&inputs[u], channel->sampler.x_dim / users))
            return NAN;
    csw_arena *arena = csw_arena_create();
    csw_distribution exact[CSW_MAX_USERS] = {0};
    for (int u = 0; u < users; u++)
        exact[u] = normalized(arena, inputs[u]);
    const double mi = users == 1                              ? single_mi(arena, channel, exact)
                      : channel->law.family == CSW_LAW_LINEAR ? csw_sum_mi(arena, exact)
                                                              : NAN;
    csw_arena_free(arena);
    return mi < 0 ? 0 : mi;
}
