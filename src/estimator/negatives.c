/* At high MI only near neighbours in x give a large e^T, and a few random partners rarely include
   one. A stratified plan sorts the batch by x and draws one partner from each of a series of
   strata that widen with distance. Weighted by their sizes, these are an unbiased sample of all
   pairs, at the cost of a few. */
#include "estimator/negatives.h"

#include "base/numeric.h"
#include "base/stats.h"

#include <math.h>
#include <string.h>

csw_negatives csw_negatives_create(csw_arena *arena, int rows, int width, int tile, bool sorts) {
    return (csw_negatives){.sorts = sorts,
                           .order = CSW_NEW(arena, int, rows),
                           .rank = CSW_NEW(arena, int, rows),
                           .centre = CSW_NEW(arena, int, rows),
                           .start = CSW_NEW(arena, int, CSW_FINAL_STRATA + 1),
                           .weight = CSW_NEW(arena, float, width),
                           .partner = CSW_NEW(arena, int, csw_max(tile, width)),
                           .keys = CSW_NEW(arena, float, rows),
                           .scratch = CSW_NEW(arena, unsigned, 3 * (size_t)rows)};
}

int csw_negatives_width(int count, int n, bool final) {
    count = count == CSW_STRATIFIED ? (final ? CSW_FINAL_STRATA : CSW_STRATA) : count;
    return count == CSW_ALL_PAIRS || count >= n - 1 ? n : count;
}

static void sort(csw_negatives *negatives, const double *values, int dim) {
    for (int i = 0; i < negatives->n; i++)
        negatives->keys[i] = (float)(values[(size_t)i * dim] - values[0]);
    csw_order(negatives->n, negatives->keys, negatives->order, negatives->scratch);
}

/* Centres each of the other rows on the sample whose y is next to it. */
static void match(csw_negatives *negatives, const double *y, int dim, const double *others) {
    sort(negatives, y, dim);
    for (int i = 0; i < negatives->n; i++) {
        const float key = (float)(others[(size_t)i * dim] - y[0]);
        int at = 0;
        for (int left = negatives->n; left > 1; left -= left / 2)
            at += negatives->keys[negatives->order[at + left / 2]] <= key ? left / 2 : 0;
        negatives->centre[i] = negatives->order[at];
    }
}

/* Offsets 1 .. span go round the sorted batch. Strata grow geometrically from both ends. */
static void stratify(csw_negatives *negatives, int span) {
    const int width = negatives->width, half = width / 2;
    int *start = negatives->start, reach = 0;
    start[0] = 1;
    start[width] = span + 1;
    for (int s = 1; s <= half; s++) {
        const int side = span / 2;
        const double ratio = pow((side + 1.0) / (reach + 1), 1.0 / (half - s + 1));
        reach = csw_min(csw_max(reach + 1, (int)((reach + 1) * ratio - 0.5)), side - (half - s));
        start[width - s] = span + 1 - reach;
        start[s] = 1 + reach;
    }
    for (int s = 0; s < width; s++)
        negatives->weight[s] = (float)(start[s + 1] - start[s]) / (float)span;
}

void csw_negatives_plan(csw_negatives *negatives, int count, bool final, const csw_batch *batch,
                        int x_dim, int y_dim, const double *others) {
    const int n = negatives->n = batch->n, span = others ? n : n - 1;
    negatives->width = csw_negatives_width(count, n, final);
    negatives->dense = negatives->width == n;
    negatives->stratified = count == CSW_STRATIFIED && !negatives->dense;
    negatives->own = others;
    for (int k = 0; k < negatives->width; k++)
        negatives->weight[k] = 1.0F / (float)(negatives->dense ? span : negatives->width);
    if (!negatives->stratified && !(negatives->dense && negatives->sorts))
        return;
    for (int i = 0; i < n; i++)
        negatives->centre[i] = i;
    if (others)
        match(negatives, batch->y, y_dim, others);
    sort(negatives, batch->x, x_dim);
    for (int place = 0; place < n; place++)
        negatives->rank[negatives->order[place]] = place;
    if (negatives->stratified)
        stratify(negatives, span);
}

csw_pairs csw_negatives_draw(csw_negatives *negatives, csw_rng *rng, int first, int rows) {
    const int n = negatives->n, width = negatives->width, *start = negatives->start;
    int *partner = negatives->partner;
    if (negatives->dense && (rows == 1 || !negatives->sorts))
        return (csw_pairs){first, rows, width, negatives->sorts ? negatives->order : NULL,
                           negatives->sorts};
    for (int i = first; i < first + rows; i++, partner += width) {
        if (negatives->dense) {
            memcpy(partner, negatives->order, sizeof(int) * width);
            continue;
        }
        if (!negatives->stratified) {
            for (int k = 0; k < width; k++)
                partner[k] = i + 1 + k - (i + 1 + k >= n ? n : 0);
            continue;
        }
        const int place = negatives->rank[negatives->centre[i]];
        const uint64_t part = csw_rng_bits(rng) >> 32;
        for (int k = 0; k < width; k++) {
            const int at = place + start[k] + (int)(part * (start[k + 1] - start[k]) >> 32);
            partner[k] = negatives->order[at - (at >= n ? n : 0)];
        }
    }
    return (csw_pairs){first, rows, width, negatives->partner, negatives->dense};
}
