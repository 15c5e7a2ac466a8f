"""Time onnxruntime on one thread: onnxruntime_eval.py NET.onnx POINTS OUTPUTS SECONDS.

POINTS and OUTPUTS are raw float64 files. Prints the least seconds per point over several batch sizes.
"""
import sys
import time

import numpy as np
import onnxruntime as ort

BATCHES = (256, 1024, 4096, 16384)

net, points_path, outputs_path, seconds = sys.argv[1:]
options = ort.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = ort.InferenceSession(net, options, providers=["CPUExecutionProvider"])
(source,), (result,) = session.get_inputs(), session.get_outputs()
precision = np.float64 if source.type == "tensor(double)" else np.float32
points = np.fromfile(points_path, "<f8").astype(precision).reshape(-1, source.shape[1])
session.run(None, {source.name: points})[0].astype("<f8").tofile(outputs_path)

best = float("inf")
for batch in BATCHES:
    # Bound buffers spare onnxruntime the copies and most of Python's overhead.
    x = points[:batch]
    y = np.empty((len(x), result.shape[1]), precision)
    binding = session.io_binding()
    binding.bind_cpu_input(source.name, x)
    binding.bind_output(result.name, "cpu", 0, precision, y.shape, y.ctypes.data)
    end = time.process_time() + float(seconds) / len(BATCHES)
    while time.process_time() < end:
        start = time.perf_counter()
        session.run_with_iobinding(binding)
        best = min(best, (time.perf_counter() - start) / len(x))
print(best)
