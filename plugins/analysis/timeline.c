/* Draws the phases of one job, from the extra table `timeline`. */
#include "common/minmax.h"
#include "findings/scope.h"

#include <string.h>

enum { MAX_INTERVALS = 300 };

typedef struct {
    const iolens_dataset *table;
    size_t path, start, end, phase; /* Columns. */
} Timeline;

/* Consecutive rows of one job, and its first distinct phases. */
typedef struct {
    size_t first_row, row_count;
    const char *phases[IOLENS_STYLE_COUNT];
    size_t phase_count;
} JobTimeline;

static bool are_equal(const char *left, const char *right) {
    return left && right && strcmp(left, right) == 0;
}

static JobTimeline read_job(const Timeline *timeline, size_t first_row) {
    const iolens_dataset *table = timeline->table;
    const char *path = table->get_text(table, first_row, timeline->path);
    JobTimeline job = {first_row};
    do {
        const char *phase = table->get_text(table, first_row + job.row_count++, timeline->phase);
        size_t index = 0;
        while (index < job.phase_count && !are_equal(job.phases[index], phase))
            index++;
        if (phase && index == job.phase_count && index < IOLENS_STYLE_COUNT)
            job.phases[job.phase_count++] = phase;
    } while (are_equal(path, table->get_text(table, first_row + job.row_count, timeline->path)));
    return job;
}

/* The first job with the most phases, preferring those that can be drawn in full. */
static JobTimeline choose_job(const Timeline *timeline) {
    JobTimeline chosen = {};
    for (size_t row = 0; row < timeline->table->row_count;) {
        JobTimeline job = read_job(timeline, row);
        if (job.phase_count > chosen.phase_count &&
            (job.row_count <= MAX_INTERVALS || !chosen.phase_count))
            chosen = job;
        row += job.row_count;
    }
    return chosen;
}

static void add_chart(Scope scope, const Timeline *timeline, const JobTimeline *job) {
    const iolens_dataset *table = timeline->table;
    iolens_mark marks[MAX_INTERVALS];
    iolens_series series[IOLENS_STYLE_COUNT];
    const char *categories[IOLENS_STYLE_COUNT];
    size_t mark_count = 0, count = 0,
           end_row = job->first_row + min_size(job->row_count, MAX_INTERVALS);
    for (; count < job->phase_count; count++) {
        size_t first_mark = mark_count;
        for (size_t row = job->first_row; row < end_row; row++) {
            if (!are_equal(table->get_text(table, row, timeline->phase), job->phases[count]))
                continue;
            marks[mark_count] =
                iolens_make_bar(count, 0, 1, table->get_number(table, row, timeline->end));
            marks[mark_count++].x = table->get_number(table, row, timeline->start);
        }
        if (mark_count == first_mark)
            break;
        categories[count] = FORMAT(scope, "%zu", count + 1);
        series[count] = (iolens_series){FORMAT(scope, "%zu: %s", count + 1, job->phases[count]),
                                        count, marks + first_mark, mark_count - first_mark};
    }
    const char *id =
        table->get_text(table, job->first_row, table->find_meaning(table, IOLENS_MEANS_JOB));
    add_finding(scope, (iolens_finding){.kind = IOLENS_FINDING_CHART,
                                        .position = 360,
                                        .name = "timeline",
                                        .text = id ? FORMAT(scope, "The phases of job %s", id)
                                                   : "The phases of one job",
                                        .chart_kind = IOLENS_CHART_RECTANGLES,
                                        .x = {"seconds since its start"},
                                        .y = {nullptr, categories, count},
                                        .series = series,
                                        .series_count = count});
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    const iolens_dataset *table = analysis->find_extra_table(analysis, "timeline");
    if (!table)
        return IOLENS_OK;
    Timeline timeline = {table, table->find_meaning(table, IOLENS_MEANS_PATH),
                         table->find_column(table, "start"), table->find_column(table, "end"),
                         table->find_column(table, "phase")};
    if (timeline.path == IOLENS_NOT_FOUND || timeline.start == IOLENS_NOT_FOUND ||
        timeline.end == IOLENS_NOT_FOUND)
        return IOLENS_OK;
    JobTimeline job = choose_job(&timeline);
    if (job.phase_count)
        add_chart((Scope){host, analysis}, &timeline, &job);
    return IOLENS_OK;
}

static const char *const MEANINGS[] = {IOLENS_MEANS_PHASE, nullptr};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, analyse, MEANINGS,
                                              .default_order = 60};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "timeline",
    .version = "1.0",
    .summary = "Draws the phases of the job that has the most, from the extra table timeline",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
