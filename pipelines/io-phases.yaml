# Pavan et al. 2019: each job's four longest I/O phases, clustered month by month.
name: io-phases
seed: 1
ingest: {plugin: darshan_phases, paths: [../examples/logs]}
group_by: month
cluster:
  - {plugin: kmeans, k: 3..20, starts: 10}
metrics: [silhouette, distortion]
rank_by: silhouette
elbow: distortion
# To choose k yourself, after a look at both curves:
# pin_k: {2026-04: 11}
