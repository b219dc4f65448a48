/* The result tables about the best runs' clusters and groups. */
#include "analysis/builder.h"

#include "base/string_utils.h"
#include "experiment/rank.h"

#include <math.h>

/* The released columns, which scripts expect in every result. Analyses fill in those that the host
 * does not, and their other columns follow. */
#define CLUSTER_COLUMNS                                                                            \
    "group cluster name jobs job_share bytes_share io_time_share metadata_share core_hour_share "  \
    "dominant io_time_total io_time_mean stability median_bytes median_rate slow_jobs "            \
    "typical_row typical_job typical_log distinguishing batch_jobs core_hours"
#define GROUP_COLUMNS "group jobs phases run k clusters elbow pinned structure verdict"

typedef struct {
    const char *name;
    ResultCell cell;
} NamedCell;

static void add_row(ResultTable *table, const NamedCell *cells, size_t count, Findings values) {
    for (size_t column = 0; column < table->column_names.count; column++) {
        const char *name = table->column_names.items[column];
        const Finding *value = find_value(values, IOLENS_FINDING_VALUE, 0, name);
        ResultCell cell =
            value ? (ResultCell){value->text, value->number} : make_text_cell(nullptr);
        for (size_t i = 0; i < count; i++)
            cell = string_equals(cells[i].name, name) ? cells[i].cell : cell;
        PUSH(table->arena, table->cells, cell);
    }
}

static ResultCell join_feature_names(Arena *arena, const RunProfile *profile, const size_t *columns,
                                     size_t count) {
    StringList names = {};
    for (size_t i = 0; i < count; i++)
        PUSH(arena, names, profile->columns.items[columns[i]]->name);
    return make_text_cell(string_join(arena, names, "|"));
}

static void add_cluster_row(ResultTable *table, const Table *source, const GroupAnalysis *group,
                            size_t index) {
    Arena *arena = table->arena;
    const RunProfile *profile = group->best;
    const ClusterProfile *cluster = &profile->clusters[index];
    size_t typical_row = cluster->typical_row;
    const NamedCell cells[] = {
        {"group", make_text_cell(group->group->name)},
        {"cluster", make_number_cell(cluster->label)},
        {"name", make_text_cell(group->cluster_names[index])},
        {"jobs", make_number_cell((double)cluster->row_count)},
        {"job_share", make_number_cell(get_row_share(profile, cluster))},
        {"dominant",
         join_feature_names(arena, profile, cluster->dominant.items, cluster->dominant.count)},
        {"stability", make_number_cell(get_cluster_stability(profile, cluster))},
        {"typical_row", make_number_cell((double)typical_row)},
        {"typical_job",
         make_text_cell(table_get_string_by_meaning(arena, source, IOLENS_MEANS_JOB, typical_row))},
        {"typical_log", make_text_cell(table_get_string_by_meaning(arena, source, IOLENS_MEANS_PATH,
                                                                   typical_row))},
        {"distinguishing", join_feature_names(arena, profile, cluster->distinguishing.items,
                                              cluster->distinguishing.count)},
        {"separation", make_text_cell(get_separation_name(&group->assessment, cluster->label))},
    };
    add_row(table, cells, IOLENS_COUNT(cells), group->cluster_values[index]);
}

static ResultTable build_clusters(const ResultBuilder *builder) {
    ResultTable table = result_table_create(builder->arena, "clusters", CLUSTER_COLUMNS);
    const GroupAnalysis *end = builder->groups.items + builder->groups.count;
    for (const GroupAnalysis *group = builder->groups.items; group < end; group++)
        for (size_t i = 0; i < group->best->cluster_count; i++)
            collect_value_names(builder->arena, group->cluster_values[i], IOLENS_FINDING_VALUE, 0,
                                &table.column_names);
    PUSH(builder->arena, table.column_names, "separation");
    for (const GroupAnalysis *group = builder->groups.items; group < end; group++)
        for (size_t i = 0; i < group->best->cluster_count; i++)
            add_cluster_row(&table, builder->table, group, i);
    return table;
}

static void add_group_row(ResultTable *table, const Experiment *experiment,
                          const GroupAnalysis *group) {
    const Run *run = group->best->run, *elbow = sweep_find_elbow(experiment->pipeline, run->sweep);
    const NamedCell cells[] = {
        {"group", make_text_cell(group->group->name)},
        {"jobs", make_number_cell((double)run_get_subset(run)->row_count)},
        {"run", make_text_cell(format_run_id(table->arena, experiment, run))},
        {"k", make_number_cell(run->k ? (double)run->k : NAN)},
        {"clusters", make_number_cell((double)run->cluster_count)},
        {"elbow", make_number_cell(elbow ? (double)elbow->k : NAN)},
        {"pinned", make_number_cell(run_is_pinned(experiment, run))},
        {"structure", make_text_cell(get_structure_name(group->assessment.structure))},
        {"verdict", make_text_cell(string_join(table->arena, group->assessment.sentences, " "))},
    };
    add_row(table, cells, IOLENS_COUNT(cells), group->values);
}

static ResultTable build_groups(const ResultBuilder *builder) {
    const Experiment *experiment = builder->experiment;
    ResultTable table = result_table_create(builder->arena, "groups", GROUP_COLUMNS);
    for (size_t i = 0; i < builder->groups.count; i++)
        collect_value_names(builder->arena, builder->groups.items[i].values, IOLENS_FINDING_VALUE,
                            0, &table.column_names);
    for (size_t i = 0, analysed_count = 0; i < experiment->groups.count; i++) {
        const Group *group = &experiment->groups.items[i];
        const NamedCell cells[] = {{"group", make_text_cell(group->name)},
                                   {"jobs", make_number_cell((double)group->max_row_count)},
                                   {"pinned", make_number_cell(0)}};
        if (group->best_run)
            add_group_row(&table, experiment, &builder->groups.items[analysed_count++]);
        else if (group->max_row_count)
            add_row(&table, cells, IOLENS_COUNT(cells), (Findings){});
    }
    return table;
}

static void add_profile_rows(ResultTable *table, const Experiment *experiment,
                             const char *group_name, const RunProfile *profile) {
    const char *run = format_run_id(table->arena, experiment, profile->run);
    for (size_t i = 0; i < profile->cluster_count; i++) {
        for (size_t column = 0; column < profile->columns.count; column++) {
            const Statistics *statistics = &profile->clusters[i].statistics[column];
            result_table_add_text(table, run);
            result_table_add_text(table, group_name);
            result_table_add_number(table, profile->clusters[i].label);
            result_table_add_text(table, profile->columns.items[column]->name);
            result_table_add_number(table, statistics->mean);
            result_table_add_number(table, statistics->quartiles.median);
            result_table_add_number(table, statistics->quartiles.lower);
            result_table_add_number(table, statistics->quartiles.upper);
            result_table_add_count(table, statistics->dominance_ratio > 0);
            result_table_add_count(table, statistics->count);
            result_table_add_text(table, profile->columns.items[column]->unit);
            result_table_add_number(table, statistics->effect);
        }
    }
}

static ResultTable build_profile(const ResultBuilder *builder) {
    ResultTable table = result_table_create(
        builder->arena, "profile",
        "run group cluster feature mean median q1 q3 dominant jobs unit effect");
    for (size_t i = 0; i < builder->groups.count; i++) {
        const GroupAnalysis *group = &builder->groups.items[i];
        for (size_t j = 0; j < group->profiles.count; j++)
            add_profile_rows(&table, builder->experiment, group->group->name,
                             &group->profiles.items[j]);
    }
    return table;
}

void add_cluster_tables(ResultBuilder *builder) {
    PUSH(builder->arena, builder->results->tables, build_clusters(builder));
    PUSH(builder->arena, builder->results->tables, build_groups(builder));
    PUSH(builder->arena, builder->results->tables, build_profile(builder));
}
