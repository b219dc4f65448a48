/* The state of building a result set, and the steps that fill it in. */
#ifndef IOLENS_ANALYSIS_BUILDER_H
#define IOLENS_ANALYSIS_BUILDER_H

#include "analysis/plugin_call.h"
#include "analysis/profile.h"
#include "analysis/result_set.h"
#include "experiment/assessment.h"
#include "ingest/join.h"

/* What is known of a group that has a best run. */
typedef struct {
    const Group *group;
    RunProfiles profiles;
    const RunProfile *best;
    Assessment assessment;
    const char **cluster_names; /* With those that analyses gave. */
    bool has_given_names;
    /* Analyses' IOLENS_FINDING_VALUE and IOLENS_FINDING_CELL: the group's, and each cluster's. */
    Findings values, *cluster_values;
    ResultGroup *result;
} GroupAnalysis;

typedef struct {
    Arena *arena;
    const Pipeline *pipeline;
    const IngestResult *ingest_result;
    const Table *table;
    const Experiment *experiment; /* NULL without `cluster`. */
    ResultSet *results;
    const char *row_noun, *row_plural, *subject; /* The last may be NULL. */
    LIST(GroupAnalysis) groups;
    size_t report_group_count;
    Findings values; /* Analyses' IOLENS_FINDING_VALUE for the whole result. */
    NamedTables plugin_tables;
    ScopedFindings plugin_findings;     /* Those to display, which are added after the host's. */
    LIST(const StageConfig *) analyses; /* Those that apply to the table. */
} ResultBuilder;

/* Chooses the analyses and the nouns. */
ResultBuilder result_builder_create(Arena *arena, const Pipeline *pipeline,
                                    const IngestResult *ingest_result, ResultSet *results);
/* Runs the analyses. One that fails sets `results->plugin_failed`, after a message. */
void run_analyses(ResultBuilder *builder, TimingList *timings);
void add_plugin_tables(ResultBuilder *builder);
void add_plugin_findings(ResultBuilder *builder);

void add_run_tables(ResultBuilder *builder);
void add_row_tables(ResultBuilder *builder);
void add_cluster_tables(ResultBuilder *builder);
void add_agreement_table(ResultBuilder *builder);
void add_skipped_table(ResultBuilder *builder);

/* Its columns are the identity columns, which it also returns, then `column_names`. */
ResultTable create_row_table(Arena *arena, const Table *table, const char *column_names,
                             ColumnList *identity_columns);

void add_summary_findings(ResultBuilder *builder);
void add_overview_findings(ResultBuilder *builder, const double *start_times);
void add_cluster_findings(ResultBuilder *builder, const GroupAnalysis *group);
void add_row_charts(ResultBuilder *builder, const GroupAnalysis *group, const double *start_times);
void add_method_findings(ResultBuilder *builder, const GroupAnalysis *group);
void add_charts_by_group(ResultBuilder *builder, const FindingWriter *writer);
void add_input_warnings(ResultBuilder *builder);
void add_input_findings(ResultBuilder *builder, JoinReportList joins);

json_t *build_manifest(const ResultBuilder *builder, JoinReportList joins);
/* The strings of the result's IOLENS_FINDING_WARNING. */
StringList list_warnings(Arena *arena, const ResultSet *results);

TextTable build_ranking_table(Arena *arena, const Experiment *experiment, const Run *const *runs,
                              size_t count, bool has_all_metrics);

/* The distinct names of the findings of this kind and output, in order of first appearance. */
void collect_value_names(Arena *arena, Findings values, int kind, unsigned output,
                         StringList *names);
/* The last such finding with this name, or NULL. */
const Finding *find_value(Findings values, int kind, unsigned output, const char *name);
/* The headings of the IOLENS_FINDING_CELL of the group's clusters. */
StringList list_cluster_headings(Arena *arena, const GroupAnalysis *group, unsigned output);
/* Appends the text of the IOLENS_FINDING_CELL under each heading to the table's last row. */
void append_plugin_cells(TextTable *table, Findings values, unsigned output, StringList headings);

/* `name`, with a suffix if the cluster is unstable. */
const char *mark_unstable_cluster(Arena *arena, const RunProfile *profile, size_t index,
                                  const char *name);
/* Explains that suffix, if a displayed cluster has it. */
void write_stability_note(const ResultBuilder *builder, const RunProfile *profile,
                          const FindingWriter *writer);

const char *capitalize(Arena *arena, const char *word);

static inline const char *get_row_noun(const ResultBuilder *builder, size_t count) {
    return count == 1 ? builder->row_noun : builder->row_plural;
}

#endif
