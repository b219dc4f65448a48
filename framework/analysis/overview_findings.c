/* The host's findings for the top of the report: totals, and with `group_by` all groups. */
#include "analysis/builder.h"

#include "common/format.h"
#include "common/minmax.h"
#include "experiment/rank.h"
#include "table/calendar.h"

#include <ctype.h>

enum { MAX_LISTED_GROUPS = 400 };

const char *capitalize(Arena *arena, const char *word) {
    char *copy = arena_format(arena, "%s", word);
    *copy = (char)toupper((unsigned char)*copy);
    return copy;
}

static void add_totals(ResultBuilder *builder, const double *start_times) {
    Arena *arena = builder->arena;
    FindingWriter writer = {arena, &builder->results->findings, IOLENS_OUTPUT_REPORT,
                            .position = 100};
    size_t row_count = builder->experiment ? 0 : builder->table->row_count,
           group_count = builder->groups.count;
    for (size_t i = 0; i < group_count; i++)
        row_count += run_get_subset(builder->groups.items[i].best->run)->row_count;
    write_fact(&writer, capitalize(arena, builder->row_plural),
               arena_format(arena, "%s", format_count(row_count).chars));
    writer.position = 200;
    size_t count =
        group_count == 1 ? builder->groups.items[0].best->run->cluster_count : group_count;
    if (group_count)
        write_fact(&writer, group_count == 1 ? "Classes" : "Groups",
                   arena_format(arena, "%s", format_count(count).chars));
    writer.position = 300;
    SummaryStats times = compute_summary_stats(start_times, 1, builder->table->row_count);
    if (times.count)
        write_fact(&writer, "Period",
                   arena_format(arena, "%s to %s",
                                format_period(arena, &PERIODS[PERIOD_DAY], times.min),
                                format_period(arena, &PERIODS[PERIOD_DAY], times.max)));
}

static void add_group_row(TextTable *table, const Pipeline *pipeline, const GroupAnalysis *group,
                          StringList headings) {
    const RunProfile *profile = group->best;
    const Run *elbow = sweep_find_elbow(pipeline, profile->run->sweep);
    ClusterStructure structure = group->assessment.structure;
    text_table_add_row(table);
    text_table_add_cell(table, "%s", group->group->name);
    text_table_add_cell(table, "%s", format_count(run_get_subset(profile->run)->row_count).chars);
    append_plugin_cells(table, group->values, IOLENS_OUTPUT_REPORT, headings);
    text_table_add_cell(table, "%zu", profile->run->cluster_count);
    text_table_add_number(table, "%.0f", elbow ? (double)elbow->k : NAN);
    text_table_add_cell(table, "%s",
                        structure == STRUCTURE_UNTESTED ? "" : get_structure_name(structure));
    text_table_add_cell(table, "%s", group->cluster_names[0]);
    text_table_add_cell(table, "%s", format_share(get_row_share(profile, profile->clusters)).chars);
}

static TextTable build_group_table(const ResultBuilder *builder) {
    static const char *const LAST_HEADINGS[] = {"classes", "elbow", "structure", "largest class",
                                                "its share"};
    size_t count = min_size(builder->groups.count, MAX_LISTED_GROUPS);
    StringList headings = {};
    for (size_t i = 0; i < count; i++)
        collect_value_names(builder->arena, builder->groups.items[i].values, IOLENS_FINDING_CELL,
                            IOLENS_OUTPUT_REPORT, &headings);
    TextTable table = text_table_create(builder->arena, "group");
    text_table_add_cell(&table, "%s", builder->row_plural);
    append_plugin_cells(&table, (Findings){}, IOLENS_OUTPUT_REPORT, headings);
    for (size_t i = 0; i < IOLENS_COUNT(LAST_HEADINGS); i++)
        text_table_add_cell(&table, "%s", LAST_HEADINGS[i]);
    for (size_t i = 0; i < count; i++)
        add_group_row(&table, builder->pipeline, &builder->groups.items[i], headings);
    return table;
}

void add_overview_findings(ResultBuilder *builder, const double *start_times) {
    add_totals(builder, start_times);
    if (builder->groups.count < 2)
        return;
    FindingWriter writer = {builder->arena, &builder->results->findings, IOLENS_OUTPUT_REPORT,
                            .position = 100};
    write_statement(&writer, FINDING_LEAD, "The %s were clustered in %zu groups, by %s.",
                    builder->row_plural, builder->groups.count, builder->pipeline->group_by.string);
    if (builder->groups.count > builder->report_group_count)
        write_statement(&writer, FINDING_PARAGRAPH,
                        "The last %zu groups have a section here; the CSV files have them all.",
                        builder->report_group_count);
    writer.position = 200;
    write_table(&writer, nullptr, build_group_table(builder), "The groups");
    writer.position = 300;
    add_charts_by_group(builder, &writer);
}
