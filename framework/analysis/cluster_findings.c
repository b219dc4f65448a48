/* The host's findings about a group's clusters, for the report. */
#include "analysis/builder.h"

#include "base/string_utils.h"
#include "common/format.h"
#include "common/minmax.h"

#include <string.h>

enum { MAX_DISTINGUISHING_FEATURES = 4, MAX_MEAN_ROWS = 80, MAX_LOCAL_MAXIMA = 3 };
constexpr double MIN_SHARE_DIFFERENCE = 0.1;

static size_t count_displayed_clusters(const RunProfile *profile) {
    return min_size(profile->cluster_count, MAX_DISPLAYED_CLUSTERS);
}

const char *mark_unstable_cluster(Arena *arena, const RunProfile *profile, size_t index,
                                  const char *name) {
    return is_cluster_unstable(profile, &profile->clusters[index])
               ? arena_format(arena, "%s [unstable]", name)
               : name;
}

void write_stability_note(const ResultBuilder *builder, const RunProfile *profile,
                          const FindingWriter *writer) {
    bool has_unstable_cluster = false;
    for (size_t i = 0; i < count_displayed_clusters(profile); i++)
        has_unstable_cluster |= is_cluster_unstable(profile, &profile->clusters[i]);
    if (has_unstable_cluster)
        write_statement(writer, FINDING_PARAGRAPH,
                        "An unstable class often splits or merges when some %s are left out "
                        "(stability under %g).",
                        builder->row_plural, MIN_CLUSTER_STABILITY);
}

static void write_assessment(const ResultBuilder *builder, const GroupAnalysis *group,
                             FindingWriter *writer) {
    const Run *run = group->best->run;
    const char *rows =
        arena_format(builder->arena, "%s %s", format_count(run_get_subset(run)->row_count).chars,
                     builder->row_plural);
    StringList sentences = group->assessment.sentences;
    writer->position = 100;
    if (group->assessment.structure == STRUCTURE_NONE)
        write_statement(writer, FINDING_LEAD, "The %s show no clear structure.",
                        builder->row_plural);
    else if (group->assessment.structure == STRUCTURE_DOMINANT_CLUSTER)
        write_statement(writer, FINDING_LEAD, "The %s form one giant cluster plus outliers.", rows);
    else
        write_statement(writer, FINDING_LEAD, "The %s fall into %zu classes%s%s.", rows,
                        run->cluster_count, builder->subject ? " of " : "",
                        builder->subject ? builder->subject : "");
    writer->position = 200;
    write_statement(writer, FINDING_PARAGRAPH, "%s", sentences.items[0]);
    if (sentences.count > 1)
        write_statement(writer, FINDING_PARAGRAPH, "%s",
                        string_join(builder->arena,
                                    (StringList){sentences.items + 1, sentences.count - 1}, " "));
}

static void write_cluster_table(const ResultBuilder *builder, const GroupAnalysis *group,
                                const FindingWriter *writer) {
    Arena *arena = builder->arena;
    const RunProfile *profile = group->best;
    StringList headings = list_cluster_headings(arena, group, IOLENS_OUTPUT_REPORT);
    TextTable table = text_table_create(arena, "class,name");
    text_table_add_cell(&table, "%s", builder->row_plural);
    text_table_add_cell(&table, "share");
    append_plugin_cells(&table, (Findings){}, IOLENS_OUTPUT_REPORT, headings);
    text_table_add_cell(&table, "stability");
    for (size_t i = 0; i < count_displayed_clusters(profile); i++) {
        const ClusterProfile *cluster = &profile->clusters[i];
        text_table_add_row(&table);
        text_table_add_cell(&table, "%d", cluster->label);
        text_table_add_cell(&table, "%s",
                            mark_unstable_cluster(arena, profile, i, group->cluster_names[i]));
        text_table_add_cell(&table, "%s", format_count(cluster->row_count).chars);
        text_table_add_cell(&table, "%s", format_share(get_row_share(profile, cluster)).chars);
        append_plugin_cells(&table, group->cluster_values[i], IOLENS_OUTPUT_REPORT, headings);
        text_table_add_number(&table, "%.2f", get_cluster_stability(profile, cluster));
    }
    write_table(writer, "clusters", table,
                arena_format(arena, "The classes and their shares%s%s",
                             builder->subject ? " of the load" : "",
                             profile->cluster_count > MAX_DISPLAYED_CLUSTERS
                                 ? " (the largest; clusters.csv has all)"
                                 : ""));
}

static Chart build_share_chart(const ResultBuilder *builder, const GroupAnalysis *group) {
    Arena *arena = builder->arena;
    Chart chart = {IOLENS_CHART_RECTANGLES,
                   arena_format(arena, "Each class's share of the %s", builder->row_plural),
                   .x = {"percent"}};
    Series *bars = chart_add_series(arena, &chart, nullptr, IOLENS_STYLE_GREY);
    for (size_t i = 0; i < count_displayed_clusters(group->best); i++) {
        PUSH(arena, chart.y.categories, group->result->clusters.items[i].title);
        PUSH(arena, bars->marks,
             iolens_make_bar(i, 0, 1, 100 * get_row_share(group->best, &group->best->clusters[i])));
    }
    return chart;
}

static const char *describe_row(const ResultBuilder *builder, size_t row) {
    Arena *arena = builder->arena;
    const char *id = table_get_string_by_meaning(arena, builder->table, IOLENS_MEANS_JOB, row);
    const char *path =
        builder->pipeline->paths_in_report
            ? table_get_string_by_meaning(arena, builder->table, IOLENS_MEANS_PATH, row)
            : nullptr;
    return string_join_nonempty(arena, id ? id : arena_format(arena, "row %zu", row),
                                path ? path : "");
}

/* An effect depends only on ranks, so it is large even between 99.9% and 100%. */
static bool has_distinct_median(const Column *column, const Statistics *statistics) {
    double median = statistics->quartiles.median, other_median = statistics->other_median;
    double difference = statistics->effect > 0 ? median - other_median : other_median - median;
    bool is_share = strcmp(column->unit, "share") == 0;
    return difference > 0 && (!is_share || difference >= MIN_SHARE_DIFFERENCE) &&
           strcmp(format_value(column->unit, median).chars,
                  format_value(column->unit, other_median).chars) != 0;
}

static void write_distinguishing_features(const FindingWriter *writer, const RunProfile *profile,
                                          const ClusterProfile *cluster) {
    size_t count = 0;
    for (size_t i = 0; i < cluster->distinguishing.count && count < MAX_DISTINGUISHING_FEATURES;
         i++) {
        const Column *column = profile->columns.items[cluster->distinguishing.items[i]];
        const Statistics *statistics = &cluster->statistics[cluster->distinguishing.items[i]];
        if (has_distinct_median(column, statistics))
            write_fact(writer, count++ ? "" : "Set apart by",
                       arena_format(writer->arena, "%s %s (median %s, others %s, effect %+.2f)",
                                    statistics->effect > 0 ? "higher" : "lower",
                                    string_truncate(writer->arena, column->name, 120),
                                    format_value(column->unit, statistics->quartiles.median).chars,
                                    format_value(column->unit, statistics->other_median).chars,
                                    statistics->effect));
    }
}

static void add_cluster_facts(const ResultBuilder *builder, const GroupAnalysis *group,
                              size_t index) {
    Arena *arena = builder->arena;
    const ClusterProfile *cluster = &group->best->clusters[index];
    FindingWriter writer = {arena, &group->result->clusters.items[index].findings,
                            IOLENS_OUTPUT_REPORT, .position = 100};
    write_fact(&writer, capitalize(arena, builder->row_plural),
               arena_format(arena, "%s (%s)", format_count(cluster->row_count).chars,
                            format_share(get_row_share(group->best, cluster)).chars));
    writer.position = 200;
    if (is_cluster_unstable(group->best, cluster))
        write_fact(
            &writer, "Stability",
            arena_format(arena, "%.2f (unstable)", get_cluster_stability(group->best, cluster)));
    write_distinguishing_features(&writer, group->best, cluster);
    writer.position = 300;
    write_fact(&writer, arena_format(arena, "Typical %s", builder->row_noun),
               describe_row(builder, cluster->typical_row));
}

static bool is_mean_displayed(const Experiment *experiment, const RunProfile *profile,
                              size_t index) {
    const FeatureSelection *selection = profile->run->sweep->selection;
    const Column *column = profile->columns.items[index];
    bool is_displayed = column == experiment->target;
    for (size_t i = 0;
         i < selection->feature_count && selection->feature_count <= MAX_MEAN_ROWS / 4; i++)
        is_displayed |= selection->ranked_features[i].column == column;
    for (size_t i = 0; i < count_displayed_clusters(profile); i++)
        is_displayed |= profile->clusters[i].statistics[index].dominance_ratio > 0;
    return is_displayed;
}

static void write_means(const FindingWriter *writer, const Experiment *experiment,
                        const RunProfile *profile, bool is_best) {
    TextTable table = text_table_create(writer->arena, "feature");
    for (size_t i = 0; i < count_displayed_clusters(profile); i++)
        text_table_add_cell(&table, "class %d", profile->clusters[i].label);
    for (size_t index = 0; index < profile->columns.count && table.rows.count <= MAX_MEAN_ROWS;
         index++) {
        if (!is_mean_displayed(experiment, profile, index))
            continue;
        const Column *column = profile->columns.items[index];
        text_table_add_row(&table);
        text_table_add_cell(&table, "%s", column->name);
        for (size_t i = 0; i < count_displayed_clusters(profile); i++) {
            const Statistics *statistics = &profile->clusters[i].statistics[index];
            text_table_add_cell(&table, "%s%s", format_value(column->unit, statistics->mean).chars,
                                statistics->dominance_ratio > 0 ? " ▲" : "");
        }
    }
    write_table(writer, "means", table,
                arena_format(writer->arena,
                             "Means at %s, %zu classes. ▲ is dominant: over twice every other "
                             "class's mean",
                             is_best ? "the best run" : "another local maximum",
                             profile->run->cluster_count));
}

void add_cluster_findings(ResultBuilder *builder, const GroupAnalysis *group) {
    FindingWriter writer = {builder->arena, &group->result->findings, IOLENS_OUTPUT_REPORT};
    write_assessment(builder, group, &writer);
    writer.position = 300;
    write_cluster_table(builder, group, &writer);
    write_stability_note(builder, group->best, &writer);
    writer.position = 400;
    write_chart(&writer, "shares", build_share_chart(builder, group));
    for (size_t i = 0; i < count_displayed_clusters(group->best); i++)
        add_cluster_facts(builder, group, i);
    writer.section = SECTION_CLASSES;
    write_statement(
        &writer, FINDING_PARAGRAPH,
        "An effect runs from -1, below all other %s, to +1, above them all (Cliff's delta).",
        builder->row_plural);
    size_t max_count = builder->report_group_count == 1 ? 1 + MAX_LOCAL_MAXIMA : 1;
    for (size_t i = 0; i < min_size(group->profiles.count, max_count); i++)
        write_means(&writer, builder->experiment, &group->profiles.items[i], i == 0);
}
