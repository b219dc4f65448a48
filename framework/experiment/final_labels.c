/* Builds a group's model from its best run, and labels all rows of the group, including those
 * outside the subsample and those that preprocessing set aside. */
#include "experiment/groups.h"

#include "base/console.h"
#include "common/sort.h"
#include "experiment/weighted_classes.h"
#include "runtime/interrupt.h"

/* Lists the features in frame order, which is the clusterer's column order. */
static ModelFeatures list_model_features(Arena *arena, const FeatureSelection *selection) {
    SortItem *order = NEW(arena, SortItem, 2 * selection->feature_count);
    for (uint32_t i = 0; i < selection->feature_count; i++)
        order[i] = (SortItem){selection->ranked_features[i].feature_index, i};
    sort_items(order, selection->feature_count);
    ModelFeatures features = {};
    for (size_t i = 0; i < selection->feature_count; i++) {
        const SelectedFeature *feature = &selection->ranked_features[order[i].index];
        PUSH(arena, features, make_model_feature(feature->column, feature->transforms));
    }
    arena_release(arena, order);
    return features;
}

static void init_model(Experiment *experiment, Group *group) {
    const Run *best_run = group->best_run;
    const Plugin *plugin = best_run->sweep->clusterer->stage.plugin;
    const PreprocessVariant *variant = run_get_subset(best_run)->variant;
    const char *set_aside_name = variant->traits.set_aside_name;
    Model *model = &group->model;
    *model = (Model){
        group->name,
        .plugin = plugin->cluster.place && best_run->fitted_state.bytes ? plugin : nullptr,
        .settings = best_run->sweep->settings,
        .fitted = best_run->fitted_state,
        .numbers = {arena_copy(experiment->arena, best_run->label_map, best_run->label_map_length,
                               sizeof(int32_t)),
                    best_run->label_map_length},
        .features = list_model_features(experiment->arena, best_run->sweep->selection),
        .transforms = variant->transforms,
        .set_aside_name = set_aside_name,
        .required_column_name = variant->required_column ? variant->required_column->name : nullptr,
        .set_aside_cluster = set_aside_name ? (int32_t)best_run->cluster_count : IOLENS_NOISE};
    for (size_t i = 0; i < best_run->cluster_count + (set_aside_name != nullptr); i++)
        PUSH(experiment->arena, model->clusters, {0});
    fit_exemplars(experiment->arena, model, experiment->table, run_get_subset(best_run)->table_rows,
                  best_run->labels, run_get_subset(best_run)->row_count);
}

/* Returns the group's rows in table order, including those that are set aside. */
static RowSubset *list_all_rows(Experiment *experiment, const RowSubset *subset,
                                const uint32_t *group_index_by_row) {
    const RowSubset *active_subset = subset->parent ? subset->parent : subset;
    const PreprocessVariant *variant = subset->variant;
    SortItem *order = NEW(experiment->arena, SortItem,
                          2 * (active_subset->row_count + variant->set_aside_rows.count));
    size_t row_count = 0;
    for (size_t i = 0; i < active_subset->row_count; i++)
        order[row_count++].key = active_subset->table_rows[i];
    for (size_t i = 0; i < variant->set_aside_rows.count; i++)
        if (group_index_by_row[variant->set_aside_rows.items[i]] == subset->group_index)
            order[row_count++].key = variant->set_aside_rows.items[i];
    sort_items(order, row_count);
    RowSubset *full_subset = NEW(experiment->arena, RowSubset, 1);
    *full_subset = (RowSubset){variant, subset->group_index, row_count,
                               .table_rows = NEW(experiment->arena, uint32_t, row_count)};
    for (size_t i = 0; i < row_count; i++)
        full_subset->table_rows[i] = (uint32_t)order[i].key;
    arena_release(experiment->arena, order);
    return full_subset;
}

/* Gives each row the label in `labels` of the sampled row that has equal features, if there is one.
 * Which of several equal rows is in `sample` depends on table order. */
static void copy_labels_to_duplicates(const RowSubset *sample, const int32_t *labels,
                                      int32_t *label_by_row) {
    const RowSubset *parent = sample->parent;
    for (size_t first = 0, end = 0, sample_index = 0; first < parent->row_count; first = end) {
        size_t first_sample_index = sample_index;
        for (; end < parent->row_count && parent->row_hashes[end] == parent->row_hashes[first];
             end++)
            sample_index += sample_index < sample->row_count &&
                            sample->table_rows[sample_index] == parent->table_rows[end];
        for (size_t i = first; sample_index > first_sample_index && i < end; i++)
            label_by_row[parent->table_rows[i]] = labels[first_sample_index];
    }
}

/* Fills full_run->labels and `label_by_row`, which is indexed by table row. The best run's rows get
 * `sample_labels`, and the others the model's prediction. */
static bool compute_labels(Experiment *experiment, Group *group, const int32_t *sample_labels,
                           const Run *full_run, int32_t *label_by_row) {
    const RowSubset *subset = run_get_subset(group->best_run),
                    *full_subset = run_get_subset(full_run);
    while (full_subset->row_count > subset->row_count &&
           !predict_labels(&group->model, experiment->table, full_subset->table_rows,
                           full_subset->row_count, full_run->labels, nullptr)) {
        if (!group->model.plugin || is_interrupted())
            return false;
        log_message("each row goes to the cluster of its nearest exemplar instead");
        group->model.plugin = nullptr;
        experiment->has_plugin_failure = true;
    }
    for (size_t i = 0; i < full_subset->row_count; i++)
        label_by_row[full_subset->table_rows[i]] = full_run->labels[i];
    if (subset->parent && subset->parent->row_hashes)
        copy_labels_to_duplicates(subset, sample_labels, label_by_row);
    for (size_t i = 0; i < subset->row_count; i++)
        label_by_row[subset->table_rows[i]] = sample_labels[i];
    for (size_t i = 0; i < full_subset->row_count; i++)
        full_run->labels[i] = label_by_row[full_subset->table_rows[i]];
    return true;
}

static void apply_label_map(int32_t *labels, size_t count, const int32_t *label_map) {
    for (size_t i = 0; i < count; i++)
        labels[i] = labels[i] < 0 ? labels[i] : label_map[labels[i]];
}

/* Gives the clusters that have `is_merged` the label of the first of them, and returns that label,
 * or IOLENS_NOISE if there is none. Fills `merged_labels` for all clusters. */
static int32_t merge_clusters(const bool *is_merged, size_t cluster_count, int32_t *merged_labels) {
    int32_t first_label = IOLENS_NOISE;
    for (int32_t label = 0; label < (int32_t)cluster_count; label++) {
        first_label = is_merged[label] && first_label == IOLENS_NOISE ? label : first_label;
        merged_labels[label] = is_merged[label] ? first_label : label;
    }
    return first_label;
}

/* Merges the clusters that have `is_other`, and relabels full_run and the model by descending
 * cluster size over all rows. Removes empty clusters, but an empty set-aside class comes last. */
static void relabel_by_size(Arena *arena, Group *group, Run *full_run, const bool *is_other) {
    Model *model = &group->model;
    size_t cluster_count = model->clusters.count, row_count = run_get_subset(full_run)->row_count;
    int32_t *label_map = NEW(arena, int32_t, cluster_count);
    int32_t other_label = merge_clusters(is_other, cluster_count, label_map);
    SortItem *order = NEW(arena, SortItem, 2 * cluster_count);
    for (uint32_t i = 0; i < cluster_count; i++)
        order[i] = (SortItem){row_count, i};
    for (size_t row = 0; row < row_count; row++)
        if (full_run->labels[row] >= 0)
            order[label_map[full_run->labels[row]]].key--;
    sort_items(order, cluster_count);
    int32_t *size_ranks = NEW(arena, int32_t, cluster_count);
    double *stability = NEW(arena, double, cluster_count);
    full_run->cluster_count = model->clusters.count = 0;
    for (size_t i = 0; i < cluster_count; i++) {
        uint32_t label = order[i].index;
        size_ranks[label] = IOLENS_NOISE;
        if (order[i].key == row_count && (int32_t)label != model->set_aside_cluster)
            continue;
        size_t rank = model->clusters.count++;
        size_ranks[label] = (int32_t)rank;
        model->clusters.items[rank].jobs = row_count - order[i].key;
        full_run->cluster_count += order[i].key < row_count;
        stability[rank] = full_run->cluster_stability && !is_other[label] &&
                                  label < group->best_run->cluster_count
                              ? full_run->cluster_stability[label]
                              : NAN;
    }
    full_run->cluster_stability = stability;
    apply_label_map(label_map, cluster_count, size_ranks);
    apply_label_map(full_run->labels, row_count, label_map);
    apply_label_map(model->numbers.items, model->numbers.count, label_map);
    apply_label_map(model->exemplar_labels, model->exemplar_count, label_map);
    apply_label_map(&model->set_aside_cluster, 1, label_map);
    for (size_t i = 0; i < model->regions.count; i++)
        apply_label_map(&model->regions.items[i].label, 1, label_map);
    group->has_other_class = other_label != IOLENS_NOISE;
    group->other_label = group->has_other_class ? label_map[other_label] : IOLENS_NOISE;
    group->label_map = label_map;
}

bool label_all_rows(Experiment *experiment, Group *group, const uint32_t *group_index_by_row) {
    const Run *best_run = group->best_run;
    init_model(experiment, group);
    Run *full_run = arena_copy(experiment->arena, best_run, 1, sizeof *best_run);
    full_run->subset = list_all_rows(experiment, run_get_subset(best_run), group_index_by_row);
    full_run->labels = NEW(experiment->arena, int32_t, full_run->subset->row_count);
    if (!experiment->label_by_row)
        experiment->label_by_row = NEW(experiment->arena, int32_t, experiment->table->row_count);
    int32_t *label_by_row = experiment->label_by_row;
    if (!compute_labels(experiment, group, best_run->labels, full_run, label_by_row))
        return false;
    const int32_t *sample_labels = add_heavy_classes(experiment, group, label_by_row);
    if (sample_labels && !compute_labels(experiment, group, sample_labels, full_run, label_by_row))
        return false;
    relabel_by_size(experiment->arena, group, full_run,
                    find_light_singletons(experiment, group, label_by_row));
    group->full_run = full_run;
    return true;
}
