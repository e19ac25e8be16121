"""`rapid_ocr.py MODELS`: for each JPEG's path on standard input, prints `[text, seconds]`."""

import json
import os
import sys
import time
from pathlib import Path

import onnxruntime
import rapidocr

onnxruntime.disable_telemetry_events()
models = Path(sys.argv[1])
[classifier] = (Path(rapidocr.__file__).parent / "models").glob("*_cls_*.onnx")
engine = rapidocr.RapidOCR(
    params={
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": len(os.sched_getaffinity(0)),
        # With every model named, it downloads none.
        "Det.model_path": str(models / "det.onnx"),
        "Cls.model_path": str(classifier),
        "Rec.model_path": str(models / "rec.onnx"),
    }
)

for line in sys.stdin:
    started = time.perf_counter()
    text = " ".join(engine(line.rstrip("\n")).txts or ())
    print(json.dumps([text, time.perf_counter() - started]), flush=True)
