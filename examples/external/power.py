"""A transform for iolens: scikit-learn's Yeo-Johnson power transform."""

import base64
import os
import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.preprocessing import PowerTransformer

header = sys.stdin.readline()
rows = np.loadtxt(sys.stdin, delimiter=",", ndmin=2)
if os.environ["IOLENS_ACTION"] == "fit":
    print(header, end="")
    print(base64.b64encode(pickle.dumps(PowerTransformer().fit(rows))).decode())
else:
    model = pickle.loads(base64.b64decode(Path(os.environ["IOLENS_STATE"]).read_text()))
    np.savetxt(sys.stdout, model.transform(rows))
