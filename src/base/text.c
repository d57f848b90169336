#include "base/text.h"

#include "base/stats.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool csw_number_parse(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end) + 0.0; /* turns -0 into 0 */
    return end != text && !*end && !text[strspn(text, "0123456789+-.eE")] && isfinite(*value);
}

const char *csw_number_advice(const char *text) {
    if (strstr(text, "−") || strstr(text, "–"))
        return " (type the minus sign as a plain -)";
    if (strpbrk(text, ",;: "))
        return " (write a decimal as 2.5, with no unit, a list as [0, 5] and a range as {from: 0, "
               "to: 20, step: 5})";
    return "";
}

csw_number csw_number_format(double value) {
    csw_number number;
    if (fabs(value) < 1e15 && value == (long long)value) { /* the same text, several times sooner */
        snprintf(number.text, sizeof number.text, "%lld", (long long)value);
        return number;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            break;
    }
    return number;
}

double csw_number_round(double value, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, over the first characters of each. */
static int edit_distance(const char *a, const char *b) {
    enum { LONGEST = 48 };
    const int rows = (int)strnlen(a, LONGEST), columns = (int)strnlen(b, LONGEST);
    int edits[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= columns; j++) {
            int least = i + j;
            if (i && j)
                least = csw_min(edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]),
                                1 + csw_min(edits[i - 1][j], edits[i][j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                least = csw_min(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = least;
        }
    }
    return edits[rows][columns];
}

void csw_nearest_offer(csw_nearest *nearest, const char *name) {
    /* One name inside the other ("snr", "learning_lr") counts as a single slip. */
    const bool inside = strstr(name, nearest->typed) || strstr(nearest->typed, name);
    const int edits = 2 * edit_distance(nearest->typed, name);
    const int distance = inside ? csw_min(edits, 3) : edits;
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
