"""Times FAISS on the keys that Akin searched, one query at a time, with all the threads that it wants.

Arguments: the file of keys, the file of queries, and how many keys HNSW gets.
FAISS is fastest by Euclidean distance, so each index is timed by it, and judged by the exact answers under it.
"""
import json
import sys
import time

import faiss
import numpy as np

K, WIDTH = 10, 256
keys, queries = (np.fromfile(name, np.uint8).reshape(-1, WIDTH).astype(np.float32) for name in sys.argv[1:3])
rows = []


def build(index, stored, sample=50_000):
    start = time.perf_counter_ns()
    index.train(stored[:: max(1, len(stored) // sample)])
    index.add(stored)
    return time.perf_counter_ns() - start


def measure(name, index, built, truth, exhaustive=False):
    wall, cpu, found = [], [], 0
    index.search(queries[:1], K)
    for query, nearest in zip(queries, truth):
        start, used = time.perf_counter_ns(), time.process_time_ns()
        _, ids = index.search(query[None], K)
        wall.append(time.perf_counter_ns() - start)
        cpu.append(time.process_time_ns() - used)
        found += np.isin(ids[0], nearest).sum()
    return dict(name=name, keys=index.ntotal, build=built, wall=wall, cpu=cpu, recall=found / truth.size, exhaustive=exhaustive)


def widen(name, index, built, truth, parameter):
    """Doubles a parameter until the recall is 0.99."""
    for value in (8 << n for n in range(8)):
        faiss.ParameterSpace().set_index_parameter(index, parameter, value)
        row = measure(f"{name}, {parameter} {value}", index, built, truth)
        if row["recall"] >= 0.99:
            break
    return row


truth = faiss.knn(queries, keys, K)[1]
for name, make in {
    "flat": lambda: faiss.IndexFlatL2(WIDTH),
    "SQ8": lambda: faiss.IndexScalarQuantizer(WIDTH, faiss.ScalarQuantizer.QT_8bit),
    # The keys are bytes already, so this one loses nothing and computes in integers.
    "SQ8, direct": lambda: faiss.IndexScalarQuantizer(WIDTH, faiss.ScalarQuantizer.QT_8bit_direct),
}.items():
    index = make()
    rows.append(measure(name, index, build(index, keys), truth, exhaustive=True))

lists = int(len(keys) ** 0.5)
index = faiss.index_factory(WIDTH, f"IVF{lists},Flat")
rows.append(widen(f"IVF{lists}", index, build(index, keys), truth, "nprobe"))

keys = keys[: int(sys.argv[3])]
index = faiss.IndexHNSWFlat(WIDTH, 16)
rows.append(widen("HNSW16", index, build(index, keys), faiss.knn(queries, keys, K)[1], "efSearch"))
json.dump(rows, sys.stdout)
