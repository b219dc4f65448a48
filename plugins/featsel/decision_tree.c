/* Scores features by their impurity importance in one regression tree (Breiman et al. 1984) with
 * the squared-error criterion. Each feature is sorted once, and one pass over it finds its best
 * split in every node of a level: O(n log n + n x depth) per feature. It is deterministic. */
#include "common/sort.h"
#include "common/try.h"
#include "numeric/importance.h"
#include "numeric/samples.h"

#include <string.h>

static const iolens_option OPTIONS[] = {
    {"max_depth", IOLENS_OPTION_INTEGER, "10", "Most splits from the root to a leaf", .min = 1,
     .max = 1000},
};

static const uint32_t NO_NODE = UINT32_MAX; /* The row has reached a leaf. */

typedef struct {
    uint32_t row, rank; /* Equal values have equal ranks. */
} RankedRow;

typedef struct {
    double residual; /* weight x (target - mean target of the node) */
    uint32_t node, weight;
} RowState;

typedef struct {
    double weight, sum, first_target;
    bool is_impure;
    size_t feature;
    double threshold; /* Larger values go to the right child. */
    uint32_t first_child;
} TreeNode;

typedef struct {
    const iolens_matrix *features; /* The distinct rows. */
    WeightedSample *samples;
    RankedRow *ranked_rows; /* Per feature: all rows in ascending order. */
    RowState *row_states;
    TreeNode *nodes; /* Of the current level. */
    size_t node_count;
    double *gains;            /* Per node and feature. */
    uint32_t *last_left_rows; /* Per node and feature: the last row of the left child. */
} TreeBuilder;

static iolens_status sort_feature(iolens_host *host, void *shared, size_t feature) {
    const TreeBuilder *builder = shared;
    size_t row_count = builder->features->rows;
    SortItem *items;
    ALLOCATE(host, items, 2 * row_count);
    sort_values(builder->features->values + feature, builder->features->columns, row_count, items);
    for (uint32_t i = 0, rank = 0; i < row_count; i++) {
        rank += i > 0 && items[i].key != items[i - 1].key;
        builder->ranked_rows[feature * row_count + i] = (RankedRow){items[i].index, rank};
    }
    return IOLENS_OK;
}

typedef struct {
    double left_weight, right_weight;
    double left_sum; /* Of the residuals. */
    double gain;     /* The best so far, divided by the node's weight. */
    RankedRow previous;
    uint32_t last_left_row;
} SplitScan;

static iolens_status find_best_splits(iolens_host *host, void *shared, size_t feature) {
    const TreeBuilder *builder = shared;
    size_t row_count = builder->features->rows, column_count = builder->features->columns;
    SplitScan *scans;
    ALLOCATE(host, scans, builder->node_count);
    for (size_t node = 0; node < builder->node_count; node++)
        scans[node] = (SplitScan){.right_weight = builder->nodes[node].weight, .gain = -1};
    for (const RankedRow *ranked = builder->ranked_rows + feature * row_count,
                         *end = ranked + row_count;
         ranked < end; ranked++) {
        RowState row_state = builder->row_states[ranked->row];
        if (row_state.node == NO_NODE)
            continue;
        SplitScan *scan = &scans[row_state.node];
        double squared_sum = scan->left_sum * scan->left_sum,
               weight_product = scan->left_weight * scan->right_weight;
        if ((squared_sum > scan->gain * weight_product) & (ranked->rank != scan->previous.rank)) {
            scan->gain = squared_sum / weight_product;
            scan->last_left_row = scan->previous.row;
        }
        scan->left_weight += row_state.weight;
        scan->right_weight -= row_state.weight;
        scan->left_sum += row_state.residual;
        scan->previous = *ranked;
    }
    for (size_t node = 0; node < builder->node_count; node++) {
        builder->gains[node * column_count + feature] =
            scans[node].gain * builder->nodes[node].weight;
        builder->last_left_rows[node * column_count + feature] = scans[node].last_left_row;
    }
    return IOLENS_OK;
}

/* Nodes in which the target is constant become leaves. */
static void compute_node_statistics(TreeBuilder *builder) {
    for (size_t row = 0; row < builder->features->rows; row++) {
        if (builder->row_states[row].node == NO_NODE)
            continue;
        TreeNode *node = &builder->nodes[builder->row_states[row].node];
        if (node->weight == 0)
            node->first_target = builder->samples[row].target;
        node->weight += builder->row_states[row].weight;
        node->sum +=
            builder->row_states[row].weight * (builder->samples[row].target - node->first_target);
        node->is_impure |= builder->samples[row].target != node->first_target;
    }
    for (size_t row = 0; row < builder->features->rows; row++) {
        RowState *row_state = &builder->row_states[row];
        const TreeNode *node =
            row_state->node == NO_NODE ? nullptr : &builder->nodes[row_state->node];
        if (node && node->is_impure)
            row_state->residual =
                row_state->weight *
                (builder->samples[row].target - node->first_target - node->sum / node->weight);
        else
            row_state->node = NO_NODE;
    }
}

static void split_nodes(TreeBuilder *builder, double *importances) {
    const double *values = builder->features->values;
    size_t column_count = builder->features->columns;
    uint32_t child_count = 0;
    for (size_t i = 0; i < builder->node_count; i++) {
        TreeNode *node = &builder->nodes[i];
        node->feature =
            add_split_importance(builder->gains + i * column_count, column_count, importances);
        if (node->feature == column_count)
            continue;
        node->threshold =
            values[builder->last_left_rows[i * column_count + node->feature] * column_count +
                   node->feature];
        node->first_child = child_count;
        child_count += 2;
    }
    for (size_t row = 0; row < builder->features->rows; row++) {
        RowState *row_state = &builder->row_states[row];
        const TreeNode *node =
            row_state->node == NO_NODE ? nullptr : &builder->nodes[row_state->node];
        row_state->node =
            node && node->feature < column_count
                ? node->first_child + (values[row * column_count + node->feature] > node->threshold)
                : NO_NODE;
    }
    builder->node_count = child_count;
}

static iolens_status select_features(iolens_host *host, iolens_selection *selection) {
    iolens_matrix distinct;
    size_t column_count = selection->features->columns;
    TreeBuilder builder = {.features = &distinct, .node_count = 1};
    TRY(build_weighted_samples(host, selection, 1, &distinct, &builder.samples));
    ALLOCATE(host, builder.row_states, distinct.rows);
    for (size_t row = 0; row < distinct.rows; row++)
        builder.row_states[row].weight = builder.samples[row].weight;
    ALLOCATE(host, builder.ranked_rows, distinct.rows * column_count);
    TRY(host->parallel_for(host, column_count, sort_feature, &builder));
    memset(selection->scores, 0, column_count * sizeof(double));
    for (int64_t depth = 0; depth < host->integer(host, "max_depth") && builder.node_count;
         depth++) {
        ALLOCATE(host, builder.nodes, builder.node_count);
        ALLOCATE(host, builder.gains, builder.node_count * column_count);
        ALLOCATE(host, builder.last_left_rows, builder.node_count * column_count);
        compute_node_statistics(&builder);
        TRY(host->parallel_for(host, column_count, find_best_splits, &builder));
        split_nodes(&builder, selection->scores);
        host->release(host, builder.nodes);
        host->release(host, builder.gains);
        host->release(host, builder.last_left_rows);
    }
    normalize_importances(selection->scores, column_count);
    return IOLENS_OK;
}

static const iolens_featsel_vtable VTABLE = {sizeof VTABLE, select_features};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_FEATSEL,
    .name = "decision_tree",
    .version = "1.0",
    .summary = "Impurity importance in one regression tree",
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
