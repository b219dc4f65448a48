"""A clusterer for iolens: scikit-learn's BIRCH."""

import os
import sys

import numpy as np
from sklearn.cluster import Birch

jobs = np.loadtxt(sys.stdin, delimiter=",", skiprows=1, ndmin=2)
model = Birch(n_clusters=int(os.environ["IOLENS_K"]), threshold=0.1)
try:
    np.savetxt(sys.stdout, model.fit_predict(jobs), fmt="%d")
except ValueError as error:  # As when all jobs are alike.
    print(error, file=sys.stderr)
    sys.exit(65)
