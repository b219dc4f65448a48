/* The result tables about runs, selected features and inputs. */
#include "analysis/builder.h"

#include "config/score_columns.h"

#include <math.h>

enum { MAX_COMPARED_METHODS = 40 };

static void add_score_row(ResultTable *table, const Experiment *experiment, const Run *run) {
    const Group *group = &experiment->groups.items[run_get_subset(run)->group_index];
    result_table_add_text(table, format_run_id(table->arena, experiment, run));
    result_table_add_text(table, group->name);
    result_table_add_text(table, run->sweep->selection->selector->label);
    result_table_add_text(table, run->sweep->clusterer->stage.label);
    result_table_add_text(table, format_run_options(table->arena, run));
    result_table_add_number(table, run->k ? (double)run->k : NAN);
    result_table_add_number(table,
                            run->result.status == IOLENS_OK ? (double)run->cluster_count : NAN);
    result_table_add_text(table, get_run_status_name(run));
    result_table_add_count(table, run == group->best_run);
    for (size_t i = 0; i < experiment->pipeline->score_columns.count; i++)
        result_table_add_number(table,
                                run_get_score(run, &experiment->pipeline->score_columns.items[i]));
    result_table_add_count(table, run->is_local_best);
    result_table_add_number(table, run->largest_share);
    result_table_add_number(table, run->objective);
    result_table_add_text(table, run->result.message);
}

static ResultTable build_scores(Arena *arena, const Experiment *experiment) {
    ResultTable table = result_table_create(arena, "scores", SCORE_COLUMNS_BEFORE);
    for (size_t i = 0; i < experiment->pipeline->score_columns.count; i++)
        PUSH(arena, table.column_names, experiment->pipeline->score_columns.items[i].name);
    result_table_add_columns(&table, SCORE_COLUMNS_AFTER);
    for (size_t i = 0; i < experiment->runs.count; i++)
        add_score_row(&table, experiment, experiment->runs.items[i]);
    return table;
}

static ResultTable build_features(Arena *arena, const Experiment *experiment) {
    ResultTable table =
        result_table_create(arena, "features", "group selector rank feature score options");
    for (size_t i = 0; i < experiment->selections.count; i++) {
        const FeatureSelection *selection = experiment->selections.items[i];
        for (size_t rank = 0; rank < selection->feature_count; rank++) {
            result_table_add_text(&table,
                                  experiment->groups.items[selection->subset->group_index].name);
            result_table_add_text(&table, selection->selector->label);
            result_table_add_count(&table, rank + 1);
            result_table_add_text(&table, selection->ranked_features[rank].column->name);
            result_table_add_number(&table, selection->ranked_features[rank].score);
            result_table_add_text(&table, selection->options);
        }
    }
    return table;
}

void add_run_tables(ResultBuilder *builder) {
    PUSH(builder->arena, builder->results->tables,
         build_scores(builder->arena, builder->experiment));
    PUSH(builder->arena, builder->results->tables,
         build_features(builder->arena, builder->experiment));
}

static void add_agreement_rows(ResultTable *table, const Experiment *experiment,
                               const Group *group) {
    Arena *arena = table->arena;
    RunList runs = list_selected_runs(arena, experiment, group);
    for (size_t i = 0; i < runs.count && i < MAX_COMPARED_METHODS; i++) {
        for (size_t j = i + 1; j < runs.count && j < MAX_COMPARED_METHODS; j++) {
            const Run *run = runs.items[i], *other = runs.items[j];
            if (run_get_subset(run) != run_get_subset(other))
                continue;
            result_table_add_text(table, group->name);
            result_table_add_text(table, format_run_id(arena, experiment, run));
            result_table_add_text(table, format_run_id(arena, experiment, other));
            result_table_add_text(table, format_run_method(arena, run));
            result_table_add_text(table, format_run_method(arena, other));
            result_table_add_number(table, compute_run_agreement(run, other, nullptr));
        }
    }
}

void add_agreement_table(ResultBuilder *builder) {
    ResultTable table = result_table_create(
        builder->arena, "agreement", "group run other_run method other_method adjusted_rand");
    for (size_t i = 0; i < builder->groups.count; i++)
        add_agreement_rows(&table, builder->experiment, builder->groups.items[i].group);
    PUSH(builder->arena, builder->results->tables, table);
}

void add_skipped_table(ResultBuilder *builder) {
    const InputList *inputs = &builder->ingest_result->inputs;
    ResultTable table = result_table_create(builder->arena, "skipped", "input reason readable");
    for (size_t i = 0; i < inputs->count; i++) {
        const Input *input = inputs->items[i];
        if (!input->skip_reason && !input->left_out_reason)
            continue;
        result_table_add_text(&table, input->path);
        result_table_add_text(&table,
                              input->skip_reason ? input->skip_reason : input->left_out_reason);
        result_table_add_count(&table, !input->skip_reason);
    }
    PUSH(builder->arena, builder->results->tables, table);
}
