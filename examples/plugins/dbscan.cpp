/* DBSCAN (Ester, Kriegel, Sander and Xu, 1996), as an example in C++. A row with at least
 * `min_samples` rows within `eps`, itself included, is a core point; core points within `eps` of
 * each other form a cluster. Any other row joins the first cluster with a core point within `eps`,
 * or is noise. It takes O(distinct rows^2) time and O(rows) memory. */
#include <iolens/plugin.h>

#include <algorithm>
#include <iterator>
#include <new>
#include <span>

namespace {

constexpr iolens_option OPTIONS[] = {
    {"eps", IOLENS_OPTION_REAL, "0.5", "The radius of a neighbourhood", 0, 1e100},
    {"min_samples", IOLENS_OPTION_INTEGER, "5", "Jobs in a neighbourhood that make a core", 1, 1e9},
};

/* The host frees the memory when the callback returns. */
template <typename Item> std::span<Item> allocate_span(iolens_host *host, size_t count) {
    void *memory = host->alloc(host, count, sizeof(Item));
    if (!memory)
        throw std::bad_alloc();
    return {static_cast<Item *>(memory), count};
}

/* Equal rows get equal labels, so this works on the distinct rows and their weights. */
class Dbscan {
  public:
    Dbscan(iolens_host *host, const iolens_points &points)
        : matrix(*points.distinct), weights(points.weights), eps(host->real(host, "eps")),
          min_samples(host->real(host, "min_samples")),
          is_core(allocate_span<bool>(host, matrix.rows)) {}

    iolens_status find_core_points(iolens_host *host) {
        auto task = [](iolens_host *, void *shared, size_t row) {
            static_cast<Dbscan *>(shared)->classify_row(row);
            return IOLENS_OK;
        };
        return host->parallel_for(host, matrix.rows, task, this);
    }

    iolens_status expand_clusters(iolens_host *host, std::span<int32_t> labels) const {
        std::ranges::fill(labels, IOLENS_NOISE);
        auto stack = allocate_span<size_t>(host, matrix.rows);
        int32_t cluster_count = 0;
        for (size_t seed = 0; seed < matrix.rows; seed++) {
            if (!is_core[seed] || labels[seed] != IOLENS_NOISE)
                continue;
            labels[seed] = cluster_count++;
            stack[0] = seed;
            for (size_t stack_size = 1; stack_size > 0;) {
                if (host->cancelled(host))
                    return IOLENS_CANCELLED;
                const size_t core = stack[--stack_size];
                for (size_t row = 0; row < matrix.rows; row++) {
                    if (labels[row] != IOLENS_NOISE || !are_neighbors(core, row))
                        continue;
                    labels[row] = labels[seed];
                    if (is_core[row])
                        stack[stack_size++] = row;
                }
            }
        }
        return IOLENS_OK;
    }

  private:
    bool are_neighbors(size_t a, size_t b) const {
        double squared_distance = 0;
        for (size_t i = 0; i < matrix.columns; i++) {
            const double difference =
                matrix.values[a * matrix.columns + i] - matrix.values[b * matrix.columns + i];
            squared_distance += difference * difference;
        }
        return squared_distance <= eps * eps;
    }

    void classify_row(size_t row) {
        double neighbor_weight = 0;
        for (size_t other = 0; other < matrix.rows && neighbor_weight < min_samples; other++)
            neighbor_weight += are_neighbors(row, other) ? weights[other] : 0;
        is_core[row] = neighbor_weight >= min_samples;
    }

    const iolens_matrix &matrix;
    const double *weights;
    double eps, min_samples;
    std::span<bool> is_core;
};

/* The host is C, so no exception may propagate out of a callback or a task. */
iolens_status fit_clusters(iolens_host *host, const iolens_points *points, iolens_fit *fit) try {
    Dbscan dbscan(host, *points);
    auto labels = allocate_span<int32_t>(host, points->distinct->rows);
    iolens_status status = dbscan.find_core_points(host);
    if (status == IOLENS_OK)
        status = dbscan.expand_clusters(host, labels);
    for (size_t row = 0; row < points->all->rows; row++)
        fit->labels[row] = labels[points->distinct_of[row]];
    return status;
} catch (const std::bad_alloc &) {
    return IOLENS_NO_MEMORY;
}

constexpr iolens_cluster_vtable VTABLE = {.size = sizeof(iolens_cluster_vtable),
                                          .fit = fit_clusters};

} // namespace

/* C++ requires designated initializers in declaration order. */
IOLENS_EXPORT const iolens_plugin iolens_descriptor = {
    IOLENS_DESCRIPTOR,
    .kind = IOLENS_KIND_CLUSTER,
    .name = "dbscan",
    .version = "1.0",
    .summary = "Dense regions of one density, with noise",
    .flags = IOLENS_CHOOSES_K,
    .options = OPTIONS,
    .option_count = std::size(OPTIONS),
    .vtable = &VTABLE,
};
