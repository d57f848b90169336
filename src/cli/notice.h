/* What several commands tell the user on standard error. */
#ifndef CSW_NOTICE_H
#define CSW_NOTICE_H

#include "store/results.h"

/* One line, in which no character of a user's text acts on the terminal. */
void csw_notice(const char *format, ...) CSW_PRINTF(1, 2);

/* Opens a result file, and says if it has damaged rows or mixes code versions. */
csw_status csw_notice_open(const char *path, csw_results **results, csw_error *error);
void csw_notice_versions(const csw_results *results);
/* Each channel's note, such as a count of dropped rows. */
void csw_notice_channels(const csw_plan *plan);
/* The wanted setups whose ceiling lies below the reference. `brackets` follows `known`'s points. */
void csw_notice_ceilings(const csw_plan *wanted, const csw_plan *known,
                         const csw_bracket *brackets);

typedef struct {
    char text[32];
} csw_phrase;

/* "40 s", "12 min", "3.5 h"; "800 kB", "1.2 GB". */
csw_phrase csw_phrase_time(double seconds);
csw_phrase csw_phrase_size(double bytes);
/* "1 job", "2 jobs". */
csw_phrase csw_phrase_count(int count, const char *noun);

#endif
