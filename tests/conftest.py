import os

# The tests run on both cores already, and small matrices gain nothing from more threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
