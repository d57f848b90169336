/* Each heap of probability becomes one atom. Damped Newton steps then move the atoms, and their
   probabilities are solved for again after each. */
#include "reference/mass_points.h"

#include "base/stats.h"
#include "reference/sorted.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { MOST_MOVES = 40, MERGES = 5 };

#define TOLERANCE 1e-12
#define SAME_ATOM 0.02  /* in units of the scale */
#define DIFFERENCE 1e-3 /* the step of a derivative, likewise */

static double unit(const csw_model *model, double x) {
    return fmin(model->scale(model, x), model->high - model->low);
}

/* The Bhattacharyya coefficient: exp(-d^2 / 8) for Gaussians d standard deviations apart. */
static double overlap(const csw_row *a, const csw_row *b) {
    const int end = csw_min(a->first + a->count, b->first + b->count);
    double sum = 0;
    for (int j = csw_max(a->first, b->first); j < end; j++)
        sum += sqrt(a->mass[j - a->first] * b->mass[j - b->first]);
    return sum;
}

/* An input that the optimum does not use falls short of the best, or adds next to nothing. */
static bool is_used(const csw_weights *w, int i) {
    const double p = w->atoms.probability[i], size = fmin(w->mi, 1);
    const double divergence = csw_row_divergence(&w->rows[i], w->log_output);
    return p * fmax(divergence, size) > 1e-9 * size &&
           (w->shortfall[i] < 1e-6 * size || w->shortfall[i] < 1e-5 * divergence);
}

/* A heap ends where it grows too wide, or at a valley. */
static int heap_end(const csw_weights *grid, int first, double width) {
    const double *p = grid->atoms.probability;
    double top = p[first];
    int end = first + 1;
    for (; end < grid->atoms.count && is_used(grid, end); end++) {
        if (overlap(&grid->rows[first], &grid->rows[end]) < exp(-width * width / 8) ||
            (p[end] > p[end - 1] && p[end - 1] < top / 10))
            break;
        top = fmax(top, p[end]);
    }
    return end;
}

static int gather(const csw_weights *grid, double width, double *x) {
    const csw_atoms *atoms = &grid->atoms;
    int count = 0;
    for (int first = 0, end; first < atoms->count; first = end) {
        end = first + 1;
        if (!is_used(grid, first))
            continue;
        end = heap_end(grid, first, width);
        const double *p = atoms->probability + first;
        const int size = end - first, top = first + (int)cblas_idamax(size, p, 1);
        x[count++] = top == 0 || top == atoms->count - 1
                         ? atoms->x[top]
                         : cblas_ddot(size, p, 1, atoms->x + first, 1) / cblas_dasum(size, p, 1);
    }
    return count;
}

/* Atoms that have met become one. x has room for one more: 0, if no other is within budget. */
static const csw_weights *weigh(csw_arena *arena, const csw_model *model, int count, double *x) {
    count = csw_sorted_make(x, count);
    int kept = 0;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        if (!kept || x[i] - x[kept - 1] > SAME_ATOM * unit(model, x[i]))
            x[kept++] = x[i];
        else if (x[kept - 1] > model->low)
            x[kept - 1] = x[i] < model->high ? (x[kept - 1] + x[i]) / 2 : x[i];
    }
    const csw_constraint *constraint = model->channel->sampler.constraint;
    for (int i = 0; i < kept; i++) {
        if (fabs(x[i]) < 1e-6 * fmin(unit(model, 0), csw_constraint_scale(constraint)))
            x[i] = 0;
        least = fmin(least, fabs(x[i]));
    }
    if (least >= (1 - 1e-6) * csw_constraint_scale(constraint) &&
        csw_constraint_scale(constraint) < constraint->peak)
        x[kept++] = 0;
    return csw_weights_solve(arena, model, csw_sorted_make(x, kept), x, TOLERANCE);
}

/* The first two derivatives of the gain at atom i, and the first of its row, per `step` of x. */
static void differentiate(csw_arena *arena, const csw_weights *w, int i, double step,
                          csw_row *scratch, csw_row *slope, double *derivative) {
    const double x = w->atoms.x[i], middle = csw_weights_gain(w, x, scratch);
    *slope = (csw_row){scratch->first, scratch->count, CSW_NEW(arena, double, scratch->count), 0};
    for (int side = -1; side <= 1; side += 2) {
        const double rise = csw_weights_gain(w, x + side * DIFFERENCE * step, scratch) - middle;
        derivative[0] += side * rise / (2 * DIFFERENCE);
        derivative[1] += rise / (DIFFERENCE * DIFFERENCE);
        const int end = csw_min(slope->first + slope->count, scratch->first + scratch->count);
        for (int j = csw_max(slope->first, scratch->first); j < end; j++)
            slope->mass[j - slope->first] +=
                side * scratch->mass[j - scratch->first] / (2 * DIFFERENCE);
    }
}

/* The variables are each atom's probability and, next to it, probability times displacement. */
static int move(csw_arena *arena, const csw_weights *w, double damping, double *x) {
    const csw_model *model = w->model;
    const int n = w->atoms.count;
    const double *p = w->atoms.probability;
    csw_row scratch = csw_row_create(arena, model), *rows = CSW_NEW(arena, csw_row, 2 * n);
    double *derivative = CSW_NEW(arena, double, 2 * n), *step = CSW_NEW(arena, double, n);
    for (int i = 0; i < n; i++) {
        const double at = w->atoms.x[i], size = unit(model, at);
        rows[2 * i] = w->rows[i];
        rows[2 * i + 1].first = w->rows[i].first;
        step[i] = fmin(at - model->low, model->high - at) > DIFFERENCE * size ? size : 0;
        if (step[i] > 0)
            differentiate(arena, w, i, step[i], &scratch, &rows[2 * i + 1], &derivative[2 * i]);
    }
    csw_newton *system = csw_newton_create(arena, rows, 2 * n, model->outputs, 1 + w->costs);
    if (!system)
        return 0;
    for (int i = 0; i < n; i++) {
        system->diagonal[2 * i] = w->shortfall[i] / p[i];
        system->diagonal[2 * i + 1] = (fabs(derivative[2 * i + 1]) + damping) / p[i];
        system->force[2 * i + 1] = derivative[2 * i];
        system->border[0][2 * i] = 1;
        for (int k = 0; k < w->costs; k++) {
            const double at = w->atoms.x[i], h = DIFFERENCE * step[i];
            system->border[k + 1][2 * i] = csw_weights_excess(w, k, at);
            system->border[k + 1][2 * i + 1] =
                (csw_weights_excess(w, k, at + h) - csw_weights_excess(w, k, at - h)) /
                (2 * DIFFERENCE);
            system->softness[k + 1] = w->unused[k] / w->price[k];
        }
    }
    if (!csw_newton_solve(system, w->output))
        return 0;
    int count = 0;
    for (int i = 0; i < n; i++) {
        const double shift = step[i] * csw_clamp(system->step[2 * i + 1] / p[i], -0.5, 0.5);
        if (is_used(w, i))
            x[count++] = csw_clamp(w->atoms.x[i] + shift, model->low, model->high);
    }
    return count;
}

/* Leaving atoms out may leave the rest a rounding error over budget, so they are drawn in. */
static csw_atoms used_atoms(csw_arena *arena, const csw_weights *w) {
    csw_atoms atoms = csw_atoms_create(arena, w->atoms.count);
    atoms.count = 0;
    for (int i = 0; i < w->atoms.count; i++) {
        atoms.x[atoms.count] = w->atoms.x[i];
        atoms.probability[atoms.count] = w->atoms.probability[i];
        atoms.count += is_used(w, i);
    }
    cblas_dscal(atoms.count, 1 / cblas_dasum(atoms.count, atoms.probability, 1), atoms.probability,
                1);
    for (int k = 0; k < w->costs; k++) {
        double excess = 0;
        for (int i = 0; i < atoms.count; i++)
            excess += atoms.probability[i] * csw_weights_excess(w, k, atoms.x[i]);
        cblas_dscal(atoms.count, 1 / (1 + fmax(excess, 0)), atoms.x, 1);
    }
    return atoms;
}

/* The best places for the atoms that start at x, which is then scratch. May be NULL. */
static const csw_weights *settle(csw_arena *arena, const csw_model *model, int count, double *x) {
    const csw_weights *best = weigh(arena, model, count, x);
    if (!best)
        return NULL;
    const double size = fmin(best->mi, 1);
    double damping = 1e-5 * size;
    for (int turn = 0; turn < MOST_MOVES && damping < 10 * size; turn++) {
        count = move(arena, best, damping, x);
        const csw_weights *tried = count ? weigh(arena, model, count, x) : NULL;
        const double rise = tried ? tried->mi - best->mi : -INFINITY;
        if (tried && rise > 0)
            best = tried;
        if (fabs(rise) < TOLERANCE * size * count)
            break;
        damping *= rise > 0 ? 0.2 : 10;
    }
    return best;
}

/* Replaces close neighbours by their centre of mass, where their variance about it is small. */
static int merge(const csw_model *model, csw_atoms atoms, double variance, double *x) {
    int count = 0;
    double mass = 0;
    for (int i = 0; i < atoms.count; i++) {
        const double at = atoms.x[i], p = atoms.probability[i], part = p / (mass + p);
        const double last = count ? x[count - 1] : -INFINITY;
        const double distance = count ? (at - last) / fmin(unit(model, at), unit(model, last)) : 1;
        if (distance < 0.9 && part * (1 - part) * distance * distance < variance) {
            x[count - 1] = last == model->low  ? last
                           : at == model->high ? at
                                               : last + part * (at - last);
            mass += p;
        } else {
            x[count++] = at;
            mass = p;
        }
    }
    return count;
}

csw_atoms csw_mass_points_find(csw_arena *arena, const csw_weights *grid, double width, int most) {
    double *x = CSW_NEW(arena, double, grid->atoms.count + (MERGES + 1) * (MOST_MOVES + 1));
    const int heaps = gather(grid, width, x);
    const csw_weights *best = heaps && heaps <= most ? settle(arena, grid->model, heaps, x) : NULL;
    if (!best)
        return (csw_atoms){0};
    csw_atoms atoms = used_atoms(arena, best);
    /* Newton's method is slow to join two atoms that stand for one. Fewer win if they do as well.
     */
    const double enough = best->mi - 2e-11 * atoms.count * fmin(best->mi, 1);
    for (int pass = 0, tried = atoms.count; pass < MERGES; pass++) {
        const int count = merge(grid->model, atoms, 1e-4 * pow(6, pass), x);
        const csw_weights *fewer =
            count && count < tried ? settle(arena, grid->model, count, x) : NULL;
        tried = csw_min(tried, count);
        if (fewer && fewer->mi >= enough)
            atoms = used_atoms(arena, fewer);
    }
    return atoms.count <= most ? atoms : (csw_atoms){0};
}
