/* Numbers and names as users type them. */
#ifndef CSW_TEXT_H
#define CSW_TEXT_H

#include <stdbool.h>

/* A finite decimal number and nothing else: "010" is ten, and "0x10" and "inf" are refused. */
bool csw_number_parse(const char *text, double *value);
/* What to add to the refusal of a number in a sweep file; empty if no common slip explains it. */
const char *csw_number_advice(const char *text);

typedef struct {
    char text[32];
} csw_number;

/* Text that reads back as the same value, as short as 15, 16 or 17 digits allow. */
csw_number csw_number_format(double value);
/* The nearest value with this many significant digits. */
double csw_number_round(double value, int digits);

/* Finds the offered name nearest to what was typed. Start with only `typed` set. */
typedef struct {
    const char *typed, *best;
    int distance;
} csw_nearest;

void csw_nearest_offer(csw_nearest *nearest, const char *name);

#endif
