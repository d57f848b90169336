#include "nn/encoder.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

int csw_knots_fit(int n, double *values, int most, bool crowd, double *knots) {
    if (most < 2)
        return 0;
    gsl_sort(values, 1, n);
    int distinct = 0;
    for (int i = 0; i < n; i++)
        distinct += i == 0 || values[i] > values[i - 1];
    /* Where few values occur, each gets a knot. */
    const int tries = distinct <= most ? n : most;
    int count = 0;
    for (int k = 0; k < tries; k++) {
        const double even = (double)k / (tries - 1);
        const double rank = crowd && tries == most ? (1 - cos(M_PI * even)) / 2 : even;
        const double knot = values[(int)(rank * (n - 1) + 0.5)];
        if (count == 0 || knot > knots[count - 1])
            knots[count++] = knot;
    }
    return count > 1 ? count : 0;
}

csw_span csw_knots_find(const double *knots, int count, double value) {
    const int knot = csw_locate(knots, count - 1, value);
    return (csw_span){knot,
                      csw_clamp((value - knots[knot]) / (knots[knot + 1] - knots[knot]), 0, 1)};
}

csw_encoder csw_encoder_create(csw_arena *arena, int dim, int most_knots, int pilot_rows) {
    const csw_encoder encoder = {.dim = dim,
                                 .most_knots = most_knots,
                                 .scale = CSW_STATE(arena, csw_scale, dim),
                                 .first = CSW_STATE(arena, int, dim + 1),
                                 .knots = CSW_STATE(arena, double, dim *most_knots),
                                 .scratch = CSW_NEW(arena, double, pilot_rows)};
    encoder.first[dim] = dim * most_knots;
    return encoder;
}

void csw_encoder_fit(csw_encoder *encoder, int n, const double *values) {
    for (int d = 0; d < encoder->dim; d++) {
        encoder->scale[d] = csw_scale_fit(n, values + d, encoder->dim, encoder->scratch);
        for (int i = 0; i < n; i++)
            encoder->scratch[i] = values[i * encoder->dim + d];
        encoder->first[d + 1] =
            encoder->first[d] + csw_knots_fit(n, encoder->scratch, encoder->most_knots, true,
                                              encoder->knots + encoder->first[d]);
    }
}

int csw_encoder_features(const csw_encoder *encoder) {
    return encoder->dim + encoder->first[encoder->dim];
}

void csw_encoder_apply(const csw_encoder *encoder, csw_mlp *mlp, int rows, const double *values) {
    const int dim = encoder->dim;
    memset(csw_mlp_feature(mlp, dim), 0, sizeof(float) * encoder->first[dim] * mlp->rows);
    for (int d = 0; d < dim; d++) {
        const int first = encoder->first[d], count = encoder->first[d + 1] - first;
        float *plain = csw_mlp_feature(mlp, d), *bumps = csw_mlp_feature(mlp, dim + first);
        for (int r = 0; r < rows; r++)
            plain[r] = csw_scale_apply(encoder->scale[d], values[r * dim + d]);
        mlp->kernel->squash(rows, CSW_KNEE, plain, NULL);
        for (int r = 0; count && r < rows; r++) {
            const csw_span span =
                csw_knots_find(encoder->knots + first, count, values[r * dim + d]);
            bumps[span.knot * mlp->rows + r] = 1 - span.part;
            bumps[(span.knot + 1) * mlp->rows + r] = span.part;
        }
    }
}

void csw_encoder_pull_back(const csw_encoder *encoder, const csw_mlp *mlp, int rows,
                           const double *values, double *gradient) {
    const int dim = encoder->dim;
    for (int d = 0; d < dim; d++) {
        const int first = encoder->first[d], count = encoder->first[d + 1] - first;
        const double *knots = encoder->knots + first;
        const float *plain = csw_mlp_feature_gradient(mlp, d),
                    *bumps = csw_mlp_feature_gradient(mlp, dim + first);
        for (int r = 0; r < rows; r++) {
            const double value = values[r * dim + d],
                         u = csw_scale_apply(encoder->scale[d], value) / CSW_KNEE;
            gradient[r * dim + d] += plain[r] / (encoder->scale[d].scale * sqrt(1 + u * u));
            if (!count || value < knots[0] || value > knots[count - 1])
                continue;
            const int k = csw_knots_find(knots, count, value).knot;
            gradient[r * dim + d] += (bumps[(k + 1) * mlp->rows + r] - bumps[k * mlp->rows + r]) /
                                     (knots[k + 1] - knots[k]);
        }
    }
}
