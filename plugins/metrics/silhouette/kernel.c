/* With larger tiles, the square roots no longer overlap with the next point's subtractions. */
#define TILE_VECTORS ((size_t)4)

#include "label_groups.h"

#include "numeric/distance.h"

#include <string.h>

/* SIMD form of compute_row_squared_distance. The tile's squared norms follow its coordinates. */
ALWAYS_INLINE void compute_sparse_distances(const double *tile, const iolens_matrix *points,
                                            size_t row, Vec squared_distances[TILE_VECTORS]) {
    Vec covered_norms[TILE_VECTORS] = {}, stored_sums[TILE_VECTORS] = {};
    for (size_t entry = points->row_starts[row]; entry < points->row_starts[row + 1]; entry++) {
        UNROLLED
        for (size_t t = 0; t < TILE_VECTORS; t++) {
            Vec values = vec_load(tile + points->cell_columns[entry] * LEAF_SIZE + t * LANE_COUNT);
            stored_sums[t] +=
                (values - points->cell_values[entry]) * (values - points->cell_values[entry]);
            covered_norms[t] += values * values;
        }
    }
    UNROLLED
    for (size_t t = 0; t < TILE_VECTORS; t++)
        squared_distances[t] =
            stored_sums[t] + vec_max(vec_load(tile + points->columns * LEAF_SIZE + t * LANE_COUNT) -
                                         covered_norms[t],
                                     vec_broadcast(0));
}

/* Computes, per slot, the sums of distances from the tile's points to the slot's points. */
ALWAYS_INLINE void sum_distances(const LabelGroups *groups, bool is_sparse, const double *tile,
                                 Vec *sums) {
    size_t dimension_count = groups->dimension_count;
    memset(sums, 0, groups->first_slots[groups->labeling_count] * TILE_VECTORS * sizeof(Vec));
    for (size_t group = 0, point = 0; group < groups->group_count; group++) {
        Vec group_sums[TILE_VECTORS] = {}, squared_distances[TILE_VECTORS];
        for (; point < groups->group_ends[group]; point++) {
            if (is_sparse)
                compute_sparse_distances(tile, &groups->points, point, squared_distances);
            else
                compute_tile_distances(tile, groups->points.values + point * dimension_count,
                                       dimension_count, squared_distances);
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++)
                group_sums[t] += vec_sqrt(squared_distances[t]) * groups->weights[point];
        }
        const uint32_t *slots = groups->slots + group * groups->labeling_count;
        for (size_t i = 0, labeling_count = groups->labeling_count; i < labeling_count; i++) {
            Vec *sum = sums + slots[i] * TILE_VECTORS;
            UNROLLED
            for (size_t t = 0; t < TILE_VECTORS; t++)
                sum[t] += group_sums[t];
        }
    }
}

/* Returns the silhouettes of LANE_COUNT points; 0 for noise and singleton clusters. */
static Vec compute_silhouettes(const LabelGroups *groups, size_t labeling, size_t first_point,
                               const Vec *sums) {
    Vec point_slots = vec_broadcast(0), intra_cluster_sum = vec_broadcast(0),
        cluster_weight = vec_broadcast(0), nearest_cluster_mean = vec_broadcast(INFINITY);
    for (size_t lane = 0; lane < LANE_COUNT; lane++)
        point_slots[lane] =
            groups->slots[groups->group_by_point[first_point + lane] * groups->labeling_count +
                          labeling];
    for (size_t slot = groups->first_slots[labeling] + 1; slot < groups->first_slots[labeling + 1];
         slot++) {
        Mask is_member = vec_equal(point_slots, vec_broadcast((double)slot));
        intra_cluster_sum = vec_select(is_member, sums[slot * TILE_VECTORS], intra_cluster_sum);
        cluster_weight =
            vec_select(is_member, vec_broadcast(groups->slot_weights[slot]), cluster_weight);
        nearest_cluster_mean = vec_select(
            is_member, nearest_cluster_mean,
            vec_min(sums[slot * TILE_VECTORS] / groups->slot_weights[slot], nearest_cluster_mean));
    }
    Vec intra_cluster_mean = intra_cluster_sum / (cluster_weight - 1),
        denominator = vec_max(intra_cluster_mean, nearest_cluster_mean);
    return vec_select_or_zero(
        vec_less(vec_broadcast(1), cluster_weight),
        vec_select_or_zero(vec_less(vec_broadcast(0), denominator),
                           (nearest_cluster_mean - intra_cluster_mean) / denominator));
}

static void load_leaf(const iolens_matrix *points, size_t leaf, double *coordinates) {
    double *squared_norms = coordinates + points->columns * LEAF_SIZE;
    memset(coordinates, 0, (points->columns + 1) * LEAF_SIZE * sizeof *coordinates);
    for (size_t lane = 0, row = leaf * LEAF_SIZE; lane < LEAF_SIZE && row < points->rows;
         lane++, row++) {
        size_t first_entry = points->values ? 0 : points->row_starts[row];
        for (size_t entry = first_entry;
             entry < (points->values ? points->columns : points->row_starts[row + 1]); entry++) {
            double value = points->values ? points->values[row * points->columns + entry]
                                          : points->cell_values[entry];
            coordinates[(points->values ? entry : points->cell_columns[entry]) * LEAF_SIZE + lane] =
                value;
            squared_norms[lane] += value * value;
        }
    }
}

static void add_leaf_silhouettes(const LabelGroups *groups, size_t leaf, double *coordinates,
                                 double *sums, double *totals) {
    load_leaf(&groups->points, leaf, coordinates);
    for (size_t tile = 0; tile < LEAF_SIZE; tile += TILE_POINTS) {
        if (groups->points.values)
            sum_distances(groups, false, coordinates + tile, (Vec *)sums);
        else
            sum_distances(groups, true, coordinates + tile, (Vec *)sums);
        for (size_t labeling = 0; labeling < groups->labeling_count; labeling++) {
            Vec total = vec_broadcast(0);
            for (size_t t = 0, first_point = leaf * LEAF_SIZE + tile; t < TILE_VECTORS;
                 t++, first_point += LANE_COUNT)
                total += vec_load(groups->weights + first_point) *
                         compute_silhouettes(groups, labeling, first_point, (const Vec *)sums + t);
            totals[labeling] += vec_reduce_add(total);
        }
    }
}

const SilhouetteKernel KERNEL(silhouette_kernel) = {add_leaf_silhouettes};
