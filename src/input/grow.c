#include "input/grow.h"

#include "base/numeric.h"
#include "input/atoms.h"
#include "input/ruler.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

/* One point may gain nothing where two would, as on a symmetric channel. */
enum { PATIENCE = 2 };
static const double SEARCH_SHARE = 0.15, FINAL_SHARE = 0.6;

/* The fewest points so far that no larger count has beaten by more than noise. */
typedef struct {
    int count;
    csw_score score;
    double position[CSW_GROW_MOST * CSW_MAX_DIM], probability[CSW_GROW_MOST];
} champion;

typedef struct {
    csw_atoms atoms;
    champion *best;
    csw_rng rng;
} grower;

/* Evenly in arc over a flat input's range, or at random in its ball. */
static void spread(grower *g, int count) {
    const csw_input *input = &g->atoms.input;
    const csw_constraint *constraint = input->constraint;
    const int dim = constraint->dim;
    const double flat = csw_constraint_flat_peak(constraint);
    const double first = csw_ruler_arc(input->ruler, -flat);
    const double last = fmax(csw_ruler_arc(input->ruler, flat), constraint->nonnegative ? 3 : 0);
    csw_rng rng = g->rng;
    for (int k = 0; k < count; k++) {
        double *x = g->atoms.position + k * dim;
        for (int d = 0; d < dim; d++)
            x[d] = dim == 1
                       ? csw_ruler_place(input->ruler, first + (last - first) * k / (count - 1))
                       : flat * csw_rng_normal(&rng) / sqrt(dim + 2);
        for (int d = 0; constraint->nonnegative && d < dim; d++)
            x[d] = fabs(x[d]);
    }
    csw_atoms_adopt_equal(&g->atoms, count);
}

/* Reads the learned atoms as a curve against their index, and takes one more point along it. */
static void refine(grower *g) {
    const csw_input *input = &g->atoms.input;
    const int count = input->cells->state->count;
    double *position = g->atoms.position, *probability = input->cells->probability;
    double index[CSW_GROW_MOST], arc[CSW_GROW_MOST], level[CSW_GROW_MOST];
    gsl_sort2(position, 1, probability, 1, count);
    for (int k = 0; k < count; k++) {
        index[k] = k / (count - 1.0);
        arc[k] = csw_ruler_arc(input->ruler, position[k]);
        level[k] = log(fmax(probability[k], 1e-6));
    }
    for (int k = 0; k <= count; k++) {
        const double at = (double)k / count;
        position[k] = csw_ruler_place(input->ruler, csw_interpolate(index, arc, count, at));
        probability[k] = exp(csw_interpolate(index, level, count, at));
    }
    csw_atoms_adopt(&g->atoms, count + 1);
}

static void next_round(csw_input *input, csw_score score) {
    grower *g = (grower *)input;
    champion *best = g->best;
    const int count = input->cells->state->count, dim = input->constraint->dim;
    const double noise = hypot(score.stderr_nats, best->score.stderr_nats);
    if (!best->count || score.estimate_nats - best->score.estimate_nats > noise) {
        best->count = count;
        best->score = score;
        memcpy(best->position, g->atoms.position, sizeof(double) * count * dim);
        memcpy(best->probability, input->cells->probability, sizeof(double) * count);
    }
    input->round->number++;
    if (count - best->count == PATIENCE || count == CSW_GROW_MOST) {
        *input->round = (csw_round){input->round->number, FINAL_SHARE, .last = true, .moves = true};
        memcpy(g->atoms.position, best->position, sizeof(double) * best->count * dim);
        memcpy(input->cells->probability, best->probability, sizeof(double) * best->count);
        csw_atoms_adopt(&g->atoms, best->count);
    } else if (dim == 1) {
        refine(g);
    } else {
        spread(g, count + 1);
    }
}

csw_input *csw_grow_create(csw_input_setup *setup, int points) {
    grower *g = csw_atoms_alloc(setup, sizeof *g, "ndt", points ? points : CSW_GROW_MOST, false);
    g->rng = csw_rng_split(&setup->rng);
    g->atoms.input.free_atoms = true;
    g->atoms.input.round->moves = true;
    if (!points) {
        g->best = CSW_STATE(setup->arena, champion, 1);
        g->atoms.ops.next_round = next_round;
        *g->atoms.input.round = (csw_round){.share = SEARCH_SHARE, .moves = true, .scored = true};
    }
    spread(g, points ? points : 2);
    return &g->atoms.input;
}
