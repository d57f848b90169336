/* All that is not a setting is a YAML comment, so that the whole output is a sweep file. */
#include "base/text.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/notice.h"
#include "plan/canonical.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { BAR = 40 };

static csw_status find_job(const csw_results *results, const char *prefix, int *row,
                           csw_error *error) {
    int matches = 0;
    for (int i = 0; i < results->plan->jobs; i++) {
        if (strncasecmp(csw_id_format(results->plan->job[i].id).text, prefix, strlen(prefix)) ==
            0) {
            *row = i;
            matches++;
        }
    }
    if (matches == 1)
        return CSW_OK;
    return CSW_FAIL(error, CSW_BAD_INPUT,
                    "%s has %s whose id starts with '%s' (`capsweep export` lists the ids)",
                    results->path, matches ? csw_phrase_count(matches, "job").text : "no job",
                    prefix);
}

static void print_figure(void *context, const char *name, double number, const char *text) {
    (void)context;
    if (text ? !*text : isnan(number))
        return;
    csw_buffer value = {0};
    csw_escape(&value, CSW_FORMAT_TEXT, text ? text : csw_number_format(number).text);
    printf("#   %-21s%s\n", name, value.text);
    free(value.text);
}

static void print_detail(const csw_job_view *job, csw_detail detail) {
    static const char *const titles[] = {"Training trace, in nats", "Histogram of the input",
                                         "Mass points", "Estimate by number of points, in nats"};
    const int count = csw_job_entries(job, detail);
    double most = 0;
    bool any = false;
    for (int i = 0; i < count; i++) {
        any |= !isnan(csw_job_entry_value(job, detail, i));
        most = fmax(most, csw_job_entry_value(job, detail, i));
    }
    if (any)
        printf("#\n# %s\n", titles[detail]);
    csw_sheet *table = csw_sheet_create(CSW_FORMAT_TEXT, CSW_NATS);
    for (int i = 0; i < count; i++) {
        if (isnan(csw_job_entry_value(job, detail, i)))
            continue;
        char bar[BAR + 1] = "";
        const double share = csw_job_entry_value(job, detail, i) / most;
        memset(bar, '*', share > 0 && share <= 1 ? (size_t)lround(BAR * share) : 0);
        csw_sheet_text(table, "#", "# ");
        csw_job_add_entry(job, detail, i, table);
        csw_sheet_text(table, "", bar);
        csw_sheet_end_row(table);
    }
    csw_sheet_finish(table);
}

static csw_status show(csw_results *results, const csw_arguments *a, csw_error *error) {
    csw_result *arrays = CSW_NEW(a->arena, csw_result, 1);
    csw_job_view view = {results, 0, arrays};
    CSW_TRY(find_job(results, a->operands[1], &view.row, error));
    CSW_TRY(csw_results_arrays(results, CSW_JOB_ROW, view.row, arrays, error));
    const csw_job *job = &results->plan->job[view.row];
    const csw_outcome *outcome = &results->outcome[view.row];
    printf("# Job %s. Saved as a sweep file, this text runs it again.\n%sseeds: [%" PRId64
           "]\n\n# Figures\n",
           csw_id_format(job->id).text, results->plan->setup[job->setup].text, job->seed);
    print_figure(NULL, "status", NAN, csw_status_names[outcome->status]);
    print_figure(NULL, "input", NAN, outcome->input);
    print_figure(NULL, "snr_db",
                 results->plan->point[results->plan->setup[job->setup].point].snr_db, NULL);
    csw_job_figures(outcome, print_figure, NULL);
    for (csw_detail detail = CSW_TRACES; detail <= CSW_GROWTH; detail++)
        print_detail(&view, detail);
    return CSW_OK;
}

static int run(const csw_arguments *arguments, csw_error *error) {
    csw_results *results;
    CSW_TRY(csw_notice_open(arguments->operands[0], &results, error));
    const csw_status status = show(results, arguments, error);
    csw_results_free(results);
    return status;
}

const csw_command csw_show_command = {
    "show",
    "OUT.h5 ID",
    "Print one job: its sweep file, figures, trace and histogram",
    "The start of an id is enough. The whole output is a sweep file, which gives the\nsame bits "
    "again with the same build and --kernel.",
    2,
    2,
    "",
    run};
