/* Exact Ward minimum-variance clustering (Ward 1963). One dendrogram is cut at every k. Memory is
 * linear in the distinct rows; time is close to O(n log n) in low dimensions and O(n^2) in the
 * worst case. Merges of equal cost are applied in the order in which they were found. */
#include "linkage.h"

#include "common/sort.h"
#include "common/try.h"
#include "numeric/union_find.h"

static iolens_status fit_all_k(iolens_host *host, const iolens_points *points,
                               iolens_fit *const *fits, size_t fit_count) {
    size_t distinct_count = points->distinct->rows;
    Merge *merges;
    SortItem *order;
    uint32_t *parents;
    ALLOCATE(host, merges, distinct_count);
    ALLOCATE(host, order, 2 * distinct_count);
    ALLOCATE(host, parents, distinct_count);
    TRY(compute_ward_linkage(host, points, merges));
    for (uint32_t i = 0; i < distinct_count; i++) {
        order[i] = (SortItem){encode_sort_key(merges[i].cost), i};
        parents[i] = i;
    }
    sort_items(order, distinct_count - 1);

    double inertia = 0;
    for (size_t merge_count = 0; fit_count > 0; fit_count--) {
        iolens_fit *fit = fits[fit_count - 1];
        for (; merge_count < distinct_count - fit->k; merge_count++) {
            const Merge *merge = &merges[order[merge_count].index];
            uint32_t root = find_root(parents, merge->a);
            parents[find_root(parents, merge->b)] = root;
            inertia += merge->cost;
        }
        fit->objective = inertia;
        for (size_t row = 0; row < points->all->rows; row++)
            fit->labels[row] = (int32_t)find_root(parents, points->distinct_of[row]);
    }
    return IOLENS_OK;
}

static const iolens_cluster_vtable VTABLE = {sizeof VTABLE, .sweep = fit_all_k};

IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "ward",
    .version = "1.1",
    .summary = "Ward's hierarchical clustering, exact",
    .flags = IOLENS_NEVER_CRASHES,
    .vtable = &VTABLE,
};
