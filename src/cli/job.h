/* One job as cells of a table, for `export` and `show`. */
#ifndef CSW_JOB_H
#define CSW_JOB_H

#include "cli/sheet.h"
#include "store/results.h"

/* Visits every stored single value of an outcome but its status, its input and its checksum. Each
   is either a number or, where `text` is not NULL, text. */
typedef void csw_figure_visitor(void *context, const char *name, double number, const char *text);
void csw_job_figures(const csw_outcome *outcome, csw_figure_visitor *visit, void *context);

/* A job's arrays, as tables with a row for each entry. */
typedef enum { CSW_TRACES, CSW_HISTOGRAMS, CSW_MASS_POINTS, CSW_GROWTH } csw_detail;
#define CSW_DETAIL_NAMES "traces histograms mass_points growth"

typedef struct {
    const csw_results *results;
    int row; /* -1 to add an entry for its headings alone */
    const csw_result *arrays;
} csw_job_view;

int csw_job_entries(const csw_job_view *job, csw_detail detail);
/* Its estimate or its probability. Tables leave out an entry where that is NaN. */
double csw_job_entry_value(const csw_job_view *job, csw_detail detail, int i);
void csw_job_add_entry(const csw_job_view *job, csw_detail detail, int i, csw_sheet *t);

#endif
