#include "analysis/assignment_results.h"

#include "analysis/builder.h"
#include "config/json.h"

#include <math.h>

static bool is_novel(const AssignedGroup *group, size_t index) {
    return !group->model || group->is_novel[index];
}

typedef struct {
    ColumnList identity_columns;
    /* For each row of the table: its group, if any, and its index there. */
    const AssignedGroup **groups;
    uint32_t *indexes;
} AssignmentSource;

static bool read_assignment(const void *shared, size_t row, ResultCell *cells) {
    const AssignmentSource *source = shared;
    const AssignedGroup *group = source->groups[row];
    size_t index = source->indexes[row];
    if (!group)
        return false;
    const Model *model = group->model;
    int32_t label = group->labels[index];
    for (size_t i = 0; i < source->identity_columns.count; i++)
        *cells++ = read_result_cell(source->identity_columns.items[i], row);
    *cells++ = make_text_cell(group->name);
    *cells++ = make_number_cell((double)row);
    *cells++ = make_number_cell(model ? (double)label : NAN);
    *cells++ = make_text_cell(!model                  ? nullptr
                              : label == IOLENS_NOISE ? "noise"
                                                      : model->clusters.items[label].name);
    *cells++ = make_number_cell(is_novel(group, index));
    *cells = make_number_cell(model ? group->distances[index] : NAN);
    return true;
}

static ResultTable build_assignments(Arena *arena, const Table *table, AssignedGroups groups) {
    AssignmentSource *source = NEW(arena, AssignmentSource, 1);
    source->groups = NEW(arena, const AssignedGroup *, table->row_count);
    source->indexes = NEW(arena, uint32_t, table->row_count);
    for (const AssignedGroup *group = groups.items; group < groups.items + groups.count; group++) {
        for (uint32_t i = 0; i < group->subset->row_count; i++) {
            source->groups[group->subset->table_rows[i]] = group;
            source->indexes[group->subset->table_rows[i]] = i;
        }
    }
    ResultTable result = create_row_table(arena, table, "group row cluster name novel distance",
                                          &source->identity_columns);
    result.read_row = read_assignment;
    result.source = source;
    return result;
}

/* One cluster's part of the rows, or of an additive column. */
typedef struct {
    double amount, novel_amount; /* In the new rows. */
    double earlier_amount;       /* In the rows that the model was fitted on. */
    double share, earlier_share; /* Of all clusters, without noise. */
} ClusterShare;

static void normalize_shares(ClusterShare *shares, size_t count) {
    double total = 0, earlier_total = 0;
    for (size_t i = 0; i < count; i++) {
        total += shares[i].amount;
        earlier_total += shares[i].earlier_amount;
    }
    for (size_t i = 0; i < count; i++) {
        shares[i].share = shares[i].amount / total;
        shares[i].earlier_share = shares[i].earlier_amount / earlier_total;
    }
}

static ClusterShare *compute_row_shares(Arena *arena, const AssignedGroup *group) {
    const Model *model = group->model;
    ClusterShare *shares = NEW(arena, ClusterShare, model->clusters.count);
    for (size_t i = 0; i < group->subset->row_count; i++) {
        if (group->labels[i] == IOLENS_NOISE)
            continue;
        shares[group->labels[i]].amount++;
        shares[group->labels[i]].novel_amount += is_novel(group, i);
    }
    for (size_t label = 0; label < model->clusters.count; label++)
        shares[label].earlier_amount = (double)model->clusters.items[label].jobs;
    normalize_shares(shares, model->clusters.count);
    return shares;
}

/* As compute_cluster_totals returns them. */
typedef struct {
    const Totals *all, *novel;
    size_t cluster_count;
} GroupTotals;

static GroupTotals compute_group_totals(const ResultBuilder *builder, const AssignedGroup *group) {
    const Model *model = group->model;
    LabeledRows rows = {builder->table, group->subset->table_rows, model ? group->labels : nullptr,
                        group->subset->row_count, model ? model->clusters.count : 0};
    return (GroupTotals){
        compute_cluster_totals(builder->arena, rows, nullptr),
        compute_cluster_totals(builder->arena, rows, model ? group->is_novel : nullptr),
        rows.cluster_count};
}

static ClusterShare *compute_column_shares(Arena *arena, const Model *model, GroupTotals totals,
                                           size_t column_index) {
    ClusterShare *shares = NEW(arena, ClusterShare, model->clusters.count);
    for (size_t label = 0; label < model->clusters.count; label++)
        shares[label] = (ClusterShare){totals.all[label].sums[column_index],
                                       totals.novel[label].sums[column_index],
                                       model->clusters.items[label].totals.sums[column_index]};
    normalize_shares(shares, model->clusters.count);
    return shares;
}

static void add_share_cells(ResultTable *table, ClusterShare share) {
    result_table_add_number(table, share.share);
    result_table_add_number(table, share.earlier_share);
    result_table_add_number(table, share.share - share.earlier_share);
}

static void display_change(TextTable *displayed, ClusterShare share) {
    /* Adding 0 turns -0 into 0. */
    text_table_add_number(displayed, "%+.1f",
                          round(1000 * (share.share - share.earlier_share)) / 10 + 0.0);
}

static void add_shares(const AssignedGroup *group, GroupTotals totals, ResultTable *table,
                       TextTable *displayed) {
    const Model *model = group->model;
    const ClusterShare *row_shares = compute_row_shares(table->arena, group);
    const ClusterShare *column_shares[ADDITIVE_COLUMN_COUNT];
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++)
        column_shares[i] = compute_column_shares(table->arena, model, totals, i);
    for (size_t label = 0; label < model->clusters.count; label++) {
        const char *name = model->clusters.items[label].name;
        ClusterShare row_share = row_shares[label];
        result_table_add_text(table, group->name);
        result_table_add_count(table, label);
        result_table_add_text(table, name);
        result_table_add_count(table, (size_t)row_share.amount);
        result_table_add_count(table, (size_t)row_share.novel_amount);
        add_share_cells(table, row_share);
        text_table_add_row(displayed);
        text_table_add_cell(displayed, "%s", group->name);
        text_table_add_cell(displayed, "%zu", label);
        text_table_add_number(displayed, "%.0f", row_share.amount);
        text_table_add_number(displayed, "%.0f", row_share.novel_amount);
        text_table_add_number(displayed, "%.1f%%", 100 * row_share.share);
        text_table_add_number(displayed, "%.1f%%", 100 * row_share.earlier_share);
        display_change(displayed, row_share);
        for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++) {
            ClusterShare share = column_shares[i][label];
            result_table_add_number(table, share.amount);
            result_table_add_number(table, share.novel_amount);
            add_share_cells(table, share);
            text_table_add_number(displayed, "%.1f%%", 100 * share.share);
            display_change(displayed, share);
        }
        result_table_add_text(table, group->shifts[label]);
        text_table_add_cell(displayed, "%s", name);
    }
}

static ResultTable create_share_table(Arena *arena) {
    ResultTable table = result_table_create(
        arena, "shares", "group cluster name jobs novel share share_before change");
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++) {
        const char *prefix = ADDITIVE_COLUMNS[i].meaning;
        result_table_add_columns(
            &table, arena_format(arena, "%s %s_novel %s_share %s_share_before %s_change", prefix,
                                 prefix, prefix, prefix, prefix));
    }
    result_table_add_columns(&table, "shift");
    return table;
}

static TextTable create_displayed_table(const ResultBuilder *builder) {
    Arena *arena = builder->arena;
    const char *header =
        arena_format(arena, "group,cluster,%s,novel,share,before,change", builder->row_plural);
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++)
        header = arena_format(arena, "%s,%s,change", header, ADDITIVE_COLUMNS[i].title);
    return text_table_create(arena, arena_format(arena, "%s,name", header));
}

/* Over all groups, including noise and the groups without a model. */
typedef struct {
    size_t row_count, novel_count;
    Totals totals, novel_totals;
} NoveltySummary;

static void add_to_summary(NoveltySummary *summary, const AssignedGroup *group,
                           GroupTotals totals) {
    summary->row_count += group->subset->row_count;
    for (size_t i = 0; i < group->subset->row_count; i++)
        summary->novel_count += is_novel(group, i);
    for (size_t label = 0; label <= totals.cluster_count; label++) {
        for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++) {
            summary->totals.sums[i] += totals.all[label].sums[i];
            summary->novel_totals.sums[i] += totals.novel[label].sums[i];
        }
    }
}

static void write_novelty_summary(const ResultBuilder *builder, FindingWriter *writer,
                                  const NoveltySummary *summary) {
    write_statement(writer, FINDING_PARAGRAPH,
                    "%zu of %zu %s assigned; %zu of them are novel: unlike any that the model saw.",
                    summary->row_count, builder->table->row_count, builder->row_plural,
                    summary->novel_count);
    const char *shares = "";
    for (size_t i = 0; i < ADDITIVE_COLUMN_COUNT; i++) {
        double share = summary->novel_totals.sums[i] / summary->totals.sums[i];
        if (isfinite(share))
            shares = arena_format(builder->arena, "%s%s%.1f%% of the %s", shares,
                                  *shares ? " and " : "", 100 * share, ADDITIVE_COLUMNS[i].title);
    }
    if (summary->novel_count && *shares)
        write_statement(writer, FINDING_PARAGRAPH, "Novel %s account for %s.", builder->row_plural,
                        shares);
}

static void write_shifts(const ResultBuilder *builder, FindingWriter *writer,
                         const AssignedGroup *group) {
    const char *prefix = *group->name ? arena_format(builder->arena, "%s: ", group->name) : "";
    for (size_t label = 0; group->model && label < group->model->clusters.count; label++)
        if (group->shifts[label])
            write_statement(writer, FINDING_PARAGRAPH,
                            "%sCluster %zu has shifted: its new %s have %s.", prefix, label,
                            builder->row_plural, group->shifts[label]);
}

static void add_share_results(ResultBuilder *builder, AssignedGroups groups) {
    Arena *arena = builder->arena;
    ResultTable table = create_share_table(arena);
    TextTable displayed = create_displayed_table(builder);
    NoveltySummary summary = {};
    for (const AssignedGroup *group = groups.items; group < groups.items + groups.count; group++) {
        GroupTotals totals = compute_group_totals(builder, group);
        add_to_summary(&summary, group, totals);
        if (group->model)
            add_shares(group, totals, &table, &displayed);
    }
    PUSH(arena, builder->results->tables, table);
    FindingWriter writer = {arena, &builder->results->findings, IOLENS_OUTPUT_SUMMARY,
                            SECTION_HEADER, 100};
    write_novelty_summary(builder, &writer, &summary);
    writer.section = SECTION_FINDINGS;
    write_statement(&writer, FINDING_PARAGRAPH, "%s", "");
    write_table(&writer, nullptr, displayed, nullptr);
    for (size_t i = 0; i < groups.count; i++)
        write_shifts(builder, &writer, &groups.items[i]);
}

ResultSet build_assignment_results(Arena *arena, const Pipeline *pipeline,
                                   const IngestResult *ingest_result, AssignedGroups groups,
                                   const char *model_path) {
    ResultSet results = {pipeline->name};
    ResultBuilder builder = result_builder_create(arena, pipeline, ingest_result, &results);
    PUSH(arena, results.tables, build_assignments(arena, builder.table, groups));
    add_share_results(&builder, groups);
    add_skipped_table(&builder);
    /* Without groups, the analyses add only what they have to say about the data. */
    run_analyses(&builder, &(TimingList){});
    add_input_warnings(&builder);
    add_plugin_findings(&builder);
    results.manifest =
        json_pack("{ss si ss so so so}", "format", RESULTS_FORMAT, "format_version",
                  RESULTS_FORMAT_VERSION, "iolens_version", IOLENS_VERSION, "model",
                  string_to_json(model_path), "ingest", source_to_json(&pipeline->ingest),
                  "warnings", string_list_to_json(list_warnings(arena, &results)));
    return results;
}
