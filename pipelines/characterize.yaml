# The default: classes of I/O behaviour, tested for density valleys and against resamples.
name: characterize
seed: 1
ingest: {plugin: auto, behaviour: true, launches: true, paths: [../examples/logs]}
preprocess: [behaviour]
sample: 10000
select:
  - all
  - {plugin: random, top: 3}
cluster:
  - {plugin: kmeans, k: 2..16}
  - {plugin: ward, k: 2..16}
  - {plugin: gmm, k: 2..16, starts: 1}
  - {plugin: hdbscan, min_cluster_share: 0.02}
  - {plugin: kmeans, k: 1, as: one_class} # For jobs that are all alike.
metrics: [silhouette, davies_bouldin, calinski_harabasz]
compare: {common_space: true, shuffles: 5, resamples: 5, strong: 0.7}
rank_by: silhouette_robust
prefer_density: 0.03 # HDBSCAN can win with a lower score if under 3% of the jobs are noise.
max_k: 64 # A range of k grows up to this if a larger k scores better.
