/* An analysis for iolens. The template finds the job that moves the most bytes in each class, and
 * advises to look at it if it dominates the class. Put your method in analyse_cluster.
 * iolens/analysis.h documents every field and the other kinds of finding. */
#include <iolens/analysis.h>

/* A pipeline sets these. */
static const iolens_option OPTIONS[] = {
    {"min_share", IOLENS_OPTION_REAL, "0.5",
     "The share of a class's bytes from which one job is reported", .min = 0, .max = 1},
};

/* The columns of the result file my_method.csv. They get the indexes 0, 1, ... in this order. */
static const iolens_column COLUMNS[] = {
    {"group", IOLENS_CELL_TEXT}, {"cluster"}, {"row"}, {"share"}};

static void analyse_cluster(iolens_host *host, iolens_analysis *analysis, const iolens_group *group,
                            const iolens_cluster *cluster, iolens_table *table) {
    const iolens_dataset *dataset = analysis->dataset;
    size_t column = dataset->find_meaning(dataset, IOLENS_MEANS_BYTES), largest_row = 0;
    double total_bytes = 0, max_bytes = 0;
    for (size_t i = 0; i < cluster->row_count; i++) {
        double bytes = dataset->get_number(dataset, cluster->rows[i], column); /* NaN if missing. */
        total_bytes += bytes > 0 ? bytes : 0;
        if (bytes > max_bytes) {
            max_bytes = bytes;
            largest_row = cluster->rows[i];
        }
    }
    if (total_bytes == 0)
        return;
    double share = max_bytes / total_bytes;
    table->add_row(table);
    table->set_text(table, 0, group->name);
    table->set_number(table, 1, cluster->label);
    table->set_number(table, 2, (double)largest_row);
    table->set_number(table, 3, share);
    if (share < host->real(host, "min_share"))
        return;
    /* This appears on the class's card in the report, and in advice.csv. */
    iolens_finding advice = {
        sizeof advice,
        IOLENS_FINDING_ADVICE,
        group,
        cluster,
        .name = "largest job",
        .text = analysis->format(analysis, "Tune the job in row %zu first.", largest_row),
        .evidence =
            analysis->format(analysis, "it moves %.0f%% of the class's bytes", 100 * share)};
    analysis->add_finding(analysis, &advice);
}

static iolens_status analyse(iolens_host *host, iolens_analysis *analysis) {
    iolens_table *table = analysis->get_result_table(analysis, "my_method");
    for (size_t i = 0; i < IOLENS_COUNT(COLUMNS); i++)
        table->column(table, &COLUMNS[i]);
    for (size_t i = 0; i < analysis->group_count; i++)
        for (size_t j = 0; j < analysis->groups[i]->cluster_count; j++)
            analyse_cluster(host, analysis, analysis->groups[i], analysis->groups[i]->clusters[j],
                            table);
    return IOLENS_OK;
}

static const char *const MEANINGS[] = {IOLENS_MEANS_BYTES, NULL};
static const iolens_analysis_vtable VTABLE = {sizeof VTABLE, .analyse = analyse,
                                              .required_meanings = MEANINGS};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_ANALYSIS,
    .name = "my_method",
    .version = "0.1",
    .summary = "The job that moves the most bytes in each class",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
