/* Golden-section search. GSL's wants a bracket with an inner peak, and ours are often at an end. */
#ifndef CSW_SEARCH_H
#define CSW_SEARCH_H

typedef struct {
    double x, value;
} csw_peak;

/* The top of a function that has one peak in [low, high]. Each step narrows it by 0.618. */
static inline csw_peak csw_search_peak(double (*function)(void *context, double x), void *context,
                                       double low, double high, int steps) {
    const double part = 0.3819660112501051;
    csw_peak best = {.x = low + part * (high - low)};
    best.value = function(context, best.x);
    for (int step = 0; step < steps; step++) {
        const double x = best.x + part * ((high - best.x > best.x - low ? high : low) - best.x);
        const csw_peak tried = {x, function(context, x)};
        const double worse = tried.value > best.value ? best.x : x;
        best = tried.value > best.value ? tried : best;
        *(worse < best.x ? &low : &high) = worse;
    }
    return best;
}

#endif
