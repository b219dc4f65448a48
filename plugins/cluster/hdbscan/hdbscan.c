/* Exact HDBSCAN (Campello, Moulavi and Sander 2013) with excess-of-mass cluster selection. It
 * determines k itself, and labels rows in low-density regions as noise. Time is close to O(n log n)
 * in low dimensions. A row that connects to two clusters at the same distance goes to the first. */
#include "spanning_tree.h"

#include "common/minmax.h"
#include "common/sort.h"
#include "common/try.h"
#include "numeric/union_find.h"

#include <math.h>

static const iolens_option OPTIONS[] = {
    {"min_cluster_size", IOLENS_OPTION_INTEGER, "5", "Fewest jobs in a cluster", .min = 2,
     .max = 1e9},
    {"min_cluster_share", IOLENS_OPTION_REAL, "0",
     "The same as a share of all jobs; the larger holds", .min = 0, .max = 1},
    {"min_samples", IOLENS_OPTION_INTEGER, "",
     "Jobs that make a dense neighbourhood; by default min_cluster_size", .min = 1, .max = 1e9},
};

/* A node of the single-linkage tree. The rows come first, then the merges by ascending distance. */
typedef struct {
    uint32_t parent, size;
    uint32_t cluster;   /* Index of its condensed cluster; 0 is the root. */
    bool is_pruned;     /* It or an ancestor is smaller than min_cluster_size. */
    bool is_true_split; /* Both children have at least min_cluster_size rows. */
    double lambda;      /* 1 / merge distance. */
} LinkageNode;

typedef struct {
    uint32_t parent;
    double birth_lambda, stability, child_stability;
    int32_t label;
} CondensedCluster;

static iolens_status build_single_linkage_tree(iolens_host *host, const Edge *edges,
                                               size_t row_count, size_t min_cluster_size,
                                               LinkageNode *nodes) {
    SortItem *order;
    uint32_t *parents;
    ALLOCATE(host, order, 2 * row_count);
    ALLOCATE(host, parents, 2 * row_count);
    for (uint32_t i = 0; i < 2 * row_count; i++) {
        parents[i] = i;
        nodes[i].size = 1;
    }
    sort_values(&edges->distance, sizeof *edges / sizeof(double), row_count - 1, order);
    for (uint32_t i = 0, merge_node = (uint32_t)row_count; i + 1 < row_count; i++, merge_node++) {
        Edge edge = edges[order[i].index];
        uint32_t a = find_root(parents, edge.a), b = find_root(parents, edge.b);
        parents[a] = parents[b] = nodes[a].parent = nodes[b].parent = merge_node;
        nodes[merge_node] = (LinkageNode){.size = nodes[a].size + nodes[b].size,
                                          .lambda = 1 / sqrt(edge.distance),
                                          .is_true_split = min_size(nodes[a].size, nodes[b].size) >=
                                                           min_cluster_size};
    }
    return IOLENS_OK;
}

/* Builds the condensed tree top-down. Returns the number of clusters. */
static uint32_t condense_tree(LinkageNode *nodes, size_t row_count, size_t min_cluster_size,
                              CondensedCluster *clusters) {
    uint32_t cluster_count = 1;
    for (size_t i = 2 * row_count - 2; i-- > 0;) {
        LinkageNode *node = &nodes[i];
        const LinkageNode *parent = &nodes[node->parent];
        node->cluster = parent->cluster;
        node->is_pruned = parent->is_pruned || node->size < min_cluster_size;
        CondensedCluster *cluster = &clusters[node->cluster];
        if (!parent->is_pruned && (node->is_pruned || parent->is_true_split) &&
            parent->lambda > cluster->birth_lambda)
            cluster->stability += node->size * (parent->lambda - cluster->birth_lambda);
        if (parent->is_true_split) {
            clusters[cluster_count] =
                (CondensedCluster){parent->cluster, .birth_lambda = parent->lambda};
            node->cluster = cluster_count++;
        }
    }
    return cluster_count;
}

/* Selects a cluster if its stability is at least that of the best selection among its descendants.
 * The root is never selected. */
static void select_clusters(CondensedCluster *clusters, uint32_t cluster_count) {
    for (uint32_t i = cluster_count; i-- > 1;)
        clusters[clusters[i].parent].child_stability +=
            max_real(clusters[i].stability, clusters[i].child_stability);
    clusters[0].label = IOLENS_NOISE;
    for (uint32_t i = 1; i < cluster_count; i++) {
        CondensedCluster *cluster = &clusters[i];
        cluster->label = clusters[cluster->parent].label;
        if (cluster->label == IOLENS_NOISE && cluster->stability >= cluster->child_stability)
            cluster->label = (int32_t)i - 1;
    }
}

static iolens_status fit_clusters(iolens_host *host, const iolens_points *points, iolens_fit *fit) {
    size_t row_count = points->all->rows,
           size_option = (size_t)host->integer(host, "min_cluster_size");
    size_t min_cluster_size = max_size(
        size_option, (size_t)ceil(host->real(host, "min_cluster_share") * (double)row_count));
    size_t min_samples = host->integer(host, "min_samples")
                             ? (size_t)host->integer(host, "min_samples")
                             : size_option;
    if (min_samples > row_count)
        return host->fail(host, IOLENS_REFUSED, "min_samples=%zu exceeds the row count (%zu)",
                          min_samples, row_count);
    Edge *edges;
    LinkageNode *nodes;
    CondensedCluster *clusters;
    ALLOCATE(host, edges, row_count);
    ALLOCATE(host, nodes, 2 * row_count);
    ALLOCATE(host, clusters, row_count + 1);
    TRY(build_spanning_tree(host, points, min_samples, edges));
    TRY(build_single_linkage_tree(host, edges, row_count, min_cluster_size, nodes));
    select_clusters(clusters, condense_tree(nodes, row_count, min_cluster_size, clusters));
    for (size_t row = 0; row < row_count; row++)
        fit->labels[row] = clusters[nodes[row].cluster].label;
    return IOLENS_OK;
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .fit = fit_clusters};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "hdbscan",
    .version = "1.0",
    .summary = "Density-based clusters of any shape, with noise",
    .flags = IOLENS_NEVER_CRASHES | IOLENS_CHOOSES_K,
    .options = OPTIONS,
    .option_count = IOLENS_COUNT(OPTIONS),
    .vtable = &VTABLE,
};
