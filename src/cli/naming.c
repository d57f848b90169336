#include "cli/naming.h"

#include "base/text.h"

#include <string.h>

static bool is_shown(const csw_parameter *p, bool csv, bool points_only) {
    if (csw_parameter_is_name(p))
        return false;
    if (csv)
        return p->varies || points_only;
    const bool of_channel = strncmp(p->key, "channel.", strlen("channel.")) == 0;
    return p->separates || (of_channel && p->varies);
}

static const char *last_part(const char *key) {
    return strrchr(key, '.') + 1;
}

csw_naming csw_naming_choose(csw_arena *arena, const csw_plan *plan, bool csv) {
    const csw_parameters all = csw_parameters_collect(arena, plan);
    csw_naming naming = {0, CSW_NEW(arena, const csw_parameter *, all.count),
                         CSW_NEW(arena, const char *, all.count)};
    for (int i = 0; i < all.count; i++)
        if (is_shown(&all.parameter[i], csv, !plan->setups))
            naming.parameter[naming.count++] = &all.parameter[i];
    for (int i = 0; i < naming.count; i++) {
        const char *key = naming.parameter[i]->key;
        int namesakes = 0;
        for (int k = 0; k < naming.count; k++)
            namesakes += strcmp(last_part(key), last_part(naming.parameter[k]->key)) == 0;
        naming.heading[i] = csv || namesakes > 1 ? key : last_part(key);
    }
    return naming;
}

void csw_naming_add(const csw_naming *naming, csw_sheet *table, int row) {
    enum { TYPED_DIGITS = 13 }; /* a longer number came from snr_db */
    for (int i = 0; i < naming->count; i++) {
        const csw_parameter *p = naming->parameter[i];
        const char *value = p->values[row] ? p->values[row] : "";
        double number;
        if (!p->numeric)
            csw_sheet_text(table, naming->heading[i], value);
        else if (!csw_sheet_is_csv(table) && strlen(value) > TYPED_DIGITS &&
                 csw_number_parse(value, &number))
            csw_sheet_number(table, naming->heading[i], number, -1);
        else
            csw_sheet_digits(table, naming->heading[i], value);
    }
}

void csw_naming_note(csw_sheet *table, const csw_point *point) {
    csw_sheet_note(table, "%s: %s%s%s", point->channel, point->equation,
                   *point->snr_definition ? "; " : "", point->snr_definition);
    if (*point->note)
        csw_sheet_note(table, "%s", point->note);
}
