"""A metric for iolens: the silhouette by Manhattan distance, without noise."""

import sys

import numpy as np
from sklearn.metrics import silhouette_score

table = np.loadtxt(sys.stdin, delimiter=",", skiprows=1, ndmin=2)
table = table[table[:, -1] >= 0]
jobs, labels = table[:, :-1], table[:, -1]
defined = 1 < len(set(labels)) < len(labels)
print(silhouette_score(jobs, labels, metric="manhattan") if defined else "nan")
