from importlib.util import find_spec

# `make test-images` installs what these need.
collect_ignore_glob = [] if find_spec("pydicom") and find_spec("onnx") else ["test_*.py"]
