#include "input/atoms.h"

#include "base/stats.h"
#include "input/ruler.h"

#include <math.h>
#include <string.h>

static const double RATE = 0.2, EXPLORE = 0.5;

static void draw(csw_input *input, csw_rng *rng, int n, bool explore) {
    const csw_atoms *atoms = (const csw_atoms *)input;
    const int dim = input->constraint->dim;
    csw_cells_draw(input, rng, n, explore);
    for (int i = 0; i < n; i++)
        for (int d = 0; d < dim; d++)
            input->x[i * dim + d] = atoms->position[input->cell[i] * dim + d];
}

static csw_distribution law(const csw_input *input) {
    const csw_atoms *atoms = (const csw_atoms *)input;
    return (csw_distribution){.kind = CSW_ATOMS,
                              .dim = input->constraint->dim,
                              .count = input->cells->state->count,
                              .low = atoms->position,
                              .high = atoms->position,
                              .probability = input->cells->probability};
}

static double norm_of(const csw_atoms *atoms, const double *positions, int k) {
    const csw_constraint *constraint = atoms->input.constraint;
    return csw_constraint_cost(constraint, CSW_COST_MEAN, positions + k * constraint->dim);
}

/* Puts the atoms within the peak and the sign, and prices them. */
static void settle(csw_atoms *atoms) {
    const csw_constraint *constraint = atoms->input.constraint;
    const csw_cells *cells = atoms->input.cells;
    const int count = cells->state->count, dim = constraint->dim;
    double largest = 0;
    for (int k = 0; atoms->rigid && k < count; k++)
        largest = fmax(largest, norm_of(atoms, atoms->position, k));
    for (int i = 0; largest > constraint->peak && i < count * dim; i++)
        atoms->position[i] *= constraint->peak / largest;
    for (int k = 0; k < count; k++) {
        if (!constraint->labels)
            csw_constraint_clamp(constraint, atoms->position + k * dim);
        for (int c = 0; c < CSW_COSTS; c++)
            cells->cost[c][k] = csw_constraint_cost(constraint, c, atoms->position + k * dim);
    }
}

static double mean_cost(const csw_cells *cells, csw_cost cost) {
    double sum = 0;
    for (int k = 0; k < cells->state->count; k++)
        sum += cells->probability[k] * cells->cost[cost][k];
    return sum;
}

/* The factor by which a charge on a cost scales an atom of this norm. */
static double shrinkage(const csw_atoms *atoms, csw_cost cost, double charge, double norm) {
    if (cost == CSW_COST_POWER)
        return exp(-2 * charge);
    if (atoms->rigid)
        return exp(-charge / (2 * atoms->input.constraint->budget[cost]));
    return norm > 0 ? fmax(0, 1 - charge / norm) : 0;
}

static void shrink(void *owner, csw_cost cost, double amount, bool keep) {
    csw_atoms *atoms = owner;
    const int count = atoms->input.cells->state->count, dim = atoms->input.constraint->dim;
    if (!atoms->input.round->moves)
        return;
    for (int k = 0; k < count; k++) {
        const double factor = fmin(
            shrinkage(atoms, cost, amount * atoms->mobility[k], norm_of(atoms, atoms->anchor, k)),
            2);
        for (int d = 0; d < dim; d++)
            atoms->position[k * dim + d] = factor * atoms->anchor[k * dim + d];
    }
    settle(atoms);
    if (keep)
        memcpy(atoms->anchor, atoms->position, sizeof(double) * count * dim);
}

/* Steps are natural gradients: an atom moves by its slope times the squared resolution. */
static void measure_mobility(csw_atoms *atoms) {
    const csw_input *input = &atoms->input;
    const int dim = input->constraint->dim;
    for (int k = 0; input->round->moves && k < input->cells->state->count; k++) {
        const double *x = atoms->position + (atoms->rigid ? 0 : k * dim);
        const double width = input->ruler->high - input->ruler->low;
        atoms->mobility[k] = pow(fmin(csw_ruler_resolution(input->ruler, dim, x), width / 2), 2);
    }
}

static void project(csw_atoms *atoms, double rate) {
    csw_cells *cells = atoms->input.cells;
    settle(atoms);
    memcpy(atoms->anchor, atoms->position,
           sizeof(double) * cells->state->count * atoms->input.constraint->dim);
    csw_cells_project(cells, rate);
}

/* Fills `pull` with each atom's mean slope, net of its costs. */
static void measure_pull(csw_atoms *atoms, const csw_feedback *feedback) {
    const csw_input *input = &atoms->input;
    const csw_cells *cells = input->cells;
    const int dim = input->constraint->dim;
    const double *multiplier = cells->state->multiplier;
    memset(atoms->pull, 0, sizeof(double) * cells->state->count * dim);
    for (int i = 0; i < feedback->n; i++) {
        const int k = input->cell[i];
        const double norm = cells->cost[CSW_COST_MEAN][k];
        const double share = feedback->weight[i] / (feedback->n * cells->probability[k]);
        for (int d = 0; d < dim; d++) {
            const double x = atoms->position[k * dim + d];
            const double charge = multiplier[CSW_COST_MEAN] * (norm > 0 ? x / norm : 1) +
                                  multiplier[CSW_COST_POWER] * 2 * x;
            atoms->pull[k * dim + d] += share * (feedback->slope[i * dim + d] - charge);
        }
    }
}

static void move(csw_atoms *atoms, double rate) {
    const csw_input *input = &atoms->input;
    const csw_cells *cells = input->cells;
    const int count = cells->state->count, dim = input->constraint->dim;
    double stretch = 0;
    for (int i = 0; atoms->rigid && i < count * dim; i++)
        stretch += cells->probability[i / dim] * atoms->pull[i] * atoms->position[i];
    stretch =
        atoms->rigid ? rate * atoms->mobility[0] * stretch / mean_cost(cells, CSW_COST_POWER) : 0;
    for (int k = 0; k < count; k++) {
        double *x = atoms->position + k * dim;
        const double most = 0.3 * csw_ruler_grain(input->ruler, input->constraint, x);
        for (int d = 0; d < dim; d++)
            x[d] += atoms->rigid
                        ? x[d] * csw_clamp(stretch, -0.05, 0.05)
                        : csw_momentum_step(&atoms->momentum[k * dim + d], atoms->pull[k * dim + d],
                                            rate * atoms->mobility[k], most);
    }
}

static void learn(csw_input *input, const csw_feedback *feedback) {
    csw_atoms *atoms = (csw_atoms *)input;
    measure_mobility(atoms);
    if (input->round->moves)
        measure_pull(atoms, feedback);
    const double rate = csw_cells_learn(input, feedback, RATE);
    if (input->round->moves)
        move(atoms, rate);
    project(atoms, rate);
}

void *csw_atoms_alloc(const csw_input_setup *setup, size_t size, const char *name, int most,
                      bool fixed) {
    const int values = most * csw_input_constraint(setup)->dim;
    csw_atoms *atoms = csw_input_alloc(setup, size, name, NULL);
    atoms->ops = (csw_input_ops){.draw = draw, .law = law, .learn = fixed ? NULL : learn};
    atoms->input.ops = &atoms->ops;
    atoms->input.cells = csw_cells_create(setup, most, EXPLORE);
    atoms->input.cells->shrink = shrink;
    atoms->input.cells->owner = atoms;
    atoms->position = CSW_STATE(setup->arena, double, values);
    atoms->momentum = CSW_STATE(setup->arena, double, values);
    atoms->anchor = CSW_NEW(setup->arena, double, values);
    atoms->pull = CSW_NEW(setup->arena, double, values);
    atoms->mobility = CSW_NEW(setup->arena, double, most);
    return atoms;
}

void csw_atoms_adopt(csw_atoms *atoms, int count) {
    atoms->input.cells->state->count = count;
    memset(atoms->input.cells->momentum, 0, sizeof(double) * count);
    memset(atoms->momentum, 0, sizeof(double) * count * atoms->input.constraint->dim);
    measure_mobility(atoms);
    project(atoms, 0);
}

void csw_atoms_adopt_equal(csw_atoms *atoms, int count) {
    for (int k = 0; k < count; k++)
        atoms->input.cells->probability[k] = 1;
    csw_atoms_adopt(atoms, count);
}

csw_input *csw_atoms_of_labels(const csw_input_setup *setup, const char *name, bool fixed) {
    const int labels = csw_input_constraint(setup)->labels;
    csw_atoms *atoms = csw_atoms_alloc(setup, sizeof *atoms, name, labels, fixed);
    for (int k = 0; k < labels; k++)
        atoms->position[k] = k;
    csw_atoms_adopt_equal(atoms, labels);
    return &atoms->input;
}

/* A rare atom still counts if it spends a share of a budget. */
static bool faded(const csw_constraint *constraint, const double *x, double probability) {
    double worth = 1;
    for (int c = 0; c < CSW_COSTS; c++)
        worth = fmax(worth, csw_constraint_cost(constraint, c, x) / constraint->budget[c]);
    return probability * worth < 1e-4;
}

int csw_atoms_tidy(const csw_input *input, int count, double *position, double *probability) {
    const int dim = input->constraint->dim;
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const double *x = position + k * dim, mass = probability[k];
        if (faded(input->constraint, x, mass))
            continue;
        const double near = 0.2 * csw_ruler_grain(input->ruler, input->constraint, x);
        int into = 0;
        for (; into < kept; into++) {
            double squares = 0;
            for (int d = 0; d < dim; d++)
                squares += pow(position[into * dim + d] - x[d], 2);
            if (squares < near * near)
                break;
        }
        probability[into] = into < kept ? probability[into] + mass : mass;
        for (int d = 0; d < dim; d++) {
            double *to = &position[into * dim + d];
            *to = into < kept ? *to + (x[d] - *to) * mass / probability[into] : x[d];
        }
        kept += into == kept;
    }
    return kept;
}
