/* Runs a pipeline's analysis plugins, and distributes what they add. */
#include "analysis/builder.h"

#include "base/console.h"
#include "base/string_utils.h"
#include "experiment/handlers.h"
#include "runtime/interrupt.h"
#include "runtime/tasks.h"

#include <stdlib.h>

/* The host's result files, also those that this pipeline does not have. */
#define RESERVED_TABLE_NAMES                                                                       \
    "scores features assignments labels clusters groups profile agreement skipped timings shares"

typedef struct {
    iolens_cluster api; /* First, so that get_statistics finds the rest from it. */
    const Table *table;
    const RunProfile *profile;
    const ClusterProfile *cluster;
} ClusterView;

ResultBuilder result_builder_create(Arena *arena, const Pipeline *pipeline,
                                    const IngestResult *ingest_result, ResultSet *results) {
    ResultBuilder builder = {arena, pipeline, ingest_result, &ingest_result->context.builder.table,
                             .results = results};
    for (size_t i = 0; i < pipeline->analyses.count; i++) {
        const StageConfig *entry = &pipeline->analyses.items[i];
        const iolens_analysis_vtable *vtable = &entry->plugin->analysis;
        if (find_missing_meaning(entry->plugin, builder.table))
            continue;
        PUSH(arena, builder.analyses, entry);
        if (!builder.row_noun) {
            builder.row_noun = vtable->row_noun;
            builder.row_plural = vtable->row_plural;
        }
        builder.subject = builder.subject ? builder.subject : vtable->subject;
    }
    if (!builder.row_noun) {
        builder.row_noun = "row";
        builder.row_plural = "rows";
    }
    return builder;
}

static int compare_columns(const void *key, const void *item) {
    const Column *left = key, *right = *(const Column *const *)item;
    return (left > right) - (left < right);
}

static iolens_statistics get_statistics(const iolens_cluster *api, size_t index) {
    const ClusterView *view = (const ClusterView *)api;
    ColumnList columns = view->profile->columns;
    columns.count -= run_get_subset(view->profile->run)->variant->new_columns.count;
    const Column **found = nullptr;
    /* Only the first, which may be the target, is not in table order. */
    if (index < view->table->columns.count && columns.count) {
        const Column *column = &view->table->columns.items[index];
        found = columns.items[0] == column ? columns.items
                                           : bsearch(column, columns.items + 1, columns.count - 1,
                                                     sizeof *columns.items, compare_columns);
    }
    if (!found)
        return (iolens_statistics){0, 0, NAN, NAN, NAN, NAN};
    const Statistics *statistics = &view->cluster->statistics[found - columns.items];
    return (iolens_statistics){
        statistics->count,           statistics->nonzero_count,    statistics->mean,
        statistics->quartiles.lower, statistics->quartiles.median, statistics->quartiles.upper};
}

static const iolens_matrix *create_exemplar_matrix(Arena *arena, const Model *model) {
    const char **names = NEW(arena, const char *, model->features.count);
    for (size_t i = 0; i < model->features.count; i++)
        names[i] = model->features.items[i].name;
    iolens_matrix matrix = {sizeof matrix, model->exemplar_count, model->features.count, names,
                            model->exemplars};
    return arena_copy(arena, &matrix, 1, sizeof matrix);
}

static const iolens_group *create_group_view(Arena *arena, const Table *table,
                                             const GroupAnalysis *group) {
    const RunProfile *profile = group->best;
    const Model *model = &group->group->model;
    const iolens_cluster **clusters = NEW(arena, const iolens_cluster *, profile->cluster_count);
    ClusterView *views = NEW(arena, ClusterView, profile->cluster_count);
    for (size_t i = 0; i < profile->cluster_count; i++) {
        const ClusterProfile *cluster = &profile->clusters[i];
        views[i] = (ClusterView){{sizeof(iolens_cluster), cluster->label, group->cluster_names[i],
                                  cluster->row_count, cluster->rows, cluster->typical_row,
                                  get_cluster_stability(profile, cluster), cluster->is_set_aside,
                                  get_statistics},
                                 table,
                                 profile,
                                 cluster};
        clusters[i] = &views[i].api;
    }
    iolens_group view = {sizeof view,
                         group->group->name,
                         run_get_subset(profile->run)->row_count,
                         profile->cluster_count,
                         clusters,
                         create_exemplar_matrix(arena, model),
                         model->exemplar_labels};
    return arena_copy(arena, &view, 1, sizeof view);
}

typedef struct {
    ResultBuilder *builder;
    const StageConfig *entry;
} AnalysisTask;

/* The reply is the call's result, then the plugin's output. */
static void execute_analysis(void *shared, size_t, Message *reply) {
    const AnalysisTask *task = shared;
    const ResultBuilder *builder = task->builder;
    Message output = {};
    AnalysisInput input = {builder->table, .may_show_paths = builder->pipeline->paths_in_report};
    const TableBuilder *ingest_result = &builder->ingest_result->context.builder;
    for (size_t i = 0; i < ingest_result->extras.count; i++)
        PUSH(&reply->arena, input.extra_tables,
             {ingest_result->extras.items[i]->name, &ingest_result->extras.items[i]->table});
    for (size_t i = 0; i < builder->groups.count; i++)
        PUSH(&reply->arena, input.groups,
             create_group_view(&reply->arena, builder->table, &builder->groups.items[i]));
    Call call;
    iolens_host *host = call_begin(&call, task->entry->plugin->descriptor.name,
                                   task->entry->variants.items, builder->pipeline->seed, 1);
    iolens_status status = call_analysis_plugin(host, task->entry->plugin, &input, &output);
    message_append_call_result(reply, call_end(&call, status, &reply->arena));
    for (size_t i = 0; i < output.parts.count; i++)
        PUSH(&reply->arena, reply->parts, output.parts.items[i]);
    arena_merge(&reply->arena, &output.arena);
}

static void distribute_finding(ResultBuilder *builder, ScopedFinding scoped) {
    GroupAnalysis *group =
        scoped.group == SIZE_MAX ? nullptr : &builder->groups.items[scoped.group];
    int kind = scoped.finding.kind;
    if (group && kind == IOLENS_FINDING_CLUSTER_NAME) {
        if (!is_other_class(group->group, scoped.cluster))
            group->cluster_names[scoped.cluster] = scoped.finding.text;
        group->has_given_names = true;
    } else if (kind == IOLENS_FINDING_VALUE || kind == IOLENS_FINDING_CELL) {
        Findings *values = !group                       ? &builder->values
                           : scoped.cluster == SIZE_MAX ? &group->values
                                                        : &group->cluster_values[scoped.cluster];
        PUSH(builder->arena, *values, scoped.finding);
    } else {
        PUSH(builder->arena, builder->plugin_findings, scoped);
    }
}

static void handle_analysis_result(void *shared, size_t, TaskResult *answer) {
    const AnalysisTask *task = shared;
    ResultBuilder *builder = task->builder;
    CallResult result = answer->crash_reason ? (CallResult){IOLENS_FAILED, answer->crash_reason}
                                             : message_read_call_result(&answer->reply);
    if (result.status != IOLENS_OK) {
        if (!is_interrupted())
            log_message("%sthe results lack the analysis %s: %s%s",
                        result.status == IOLENS_REFUSED ? "note: " : "", task->entry->label,
                        answer->crash_reason ? "it " : "", result.message);
        builder->results->plugin_failed |= result.status != IOLENS_REFUSED;
        return;
    }
    ScopedFindings findings = {};
    decode_analysis_output(builder->arena, &answer->reply, &builder->plugin_tables, &findings);
    for (size_t i = 0; i < findings.count; i++)
        distribute_finding(builder, findings.items[i]);
}

/* One after the other, since each sees the names that the earlier ones gave. */
void run_analyses(ResultBuilder *builder, TimingList *timings) {
    for (size_t i = 0; i < builder->analyses.count && !is_interrupted(); i++) {
        const StageConfig *entry = builder->analyses.items[i];
        progress_begin("analysis", entry->label, 1);
        tasks_run_isolated(
            &(TaskSet){1, &(AnalysisTask){builder, entry}, execute_analysis, handle_analysis_result,
                       .run_in_process = plugin_has_flag(entry->plugin, IOLENS_NEVER_CRASHES)});
        progress_end(builder->arena, timings);
    }
    for (size_t i = 0; i < builder->plugin_tables.count; i++)
        arena_merge(builder->arena, &builder->plugin_tables.items[i].table->arena);
}

void add_plugin_tables(ResultBuilder *builder) {
    Arena *arena = builder->arena;
    StringList reserved = string_split(arena, RESERVED_TABLE_NAMES, ' ');
    for (size_t i = 0; i < builder->plugin_tables.count; i++) {
        NamedTable named = builder->plugin_tables.items[i];
        if (string_list_find(reserved, named.name) == reserved.count &&
            strncasecmp(named.name, "extra-", strlen("extra-")) != 0) {
            PUSH(arena, builder->results->tables,
                 result_table_wrap(arena, named.name, named.table));
            continue;
        }
        log_message("an analysis called get_result_table(name='%s'), but %s.csv is a file of "
                    "iolens's own; its table is not written",
                    named.name, named.name);
        builder->results->plugin_failed = true;
    }
}

void add_plugin_findings(ResultBuilder *builder) {
    for (size_t i = 0; i < builder->plugin_findings.count; i++) {
        ScopedFinding scoped = builder->plugin_findings.items[i];
        Findings *findings = &builder->results->findings;
        if (scoped.group != SIZE_MAX) {
            ResultGroup *group = builder->groups.items[scoped.group].result;
            findings = scoped.cluster == SIZE_MAX ? &group->findings
                                                  : &group->clusters.items[scoped.cluster].findings;
        }
        findings_add(builder->arena, findings, scoped.finding);
    }
}
