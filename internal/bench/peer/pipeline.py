"""From a DICOM file to HOG and LBP features and an SVM's class, on one thread.

The first argument is a folder of training images named NUMBER_CODE.png, where the SVM is kept too.
A benchmark appends its own script to this one.
"""
import json
import pickle
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pydicom
from PIL import Image
from pydicom.pixels import get_decoder, pixel_array
from skimage.feature import hog, local_binary_pattern
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

SIDE = 128
BLOCKS = 10 * (np.arange(SIDE)[:, None] // 32 * 4 + np.arange(SIDE) // 32)  # ten patterns in each of 4×4


def features(grey):
    shape = hog(grey, pixels_per_cell=(16, 16), cells_per_block=(2, 2))
    patterns = local_binary_pattern(grey, 8, 1, "uniform").astype(int)
    return np.concatenate([shape, np.bincount((BLOCKS + patterns).ravel(), minlength=160) / 1024])


def plain(header, plugin):
    return pixel_array(header, decoding_plugin=plugin)


def tuned(header, plugin):
    """Copies nothing, and sums rows in NumPy, which takes a fraction of Pillow's time."""
    pixels = pixel_array(header, decoding_plugin=plugin, view_only=True, correct_unused_bits=False)
    rows = max(1, len(pixels) // SIDE)
    return pixels[: len(pixels) // rows * rows].reshape(-1, rows, pixels.shape[1]).sum(1, dtype=np.uint32) / rows


def classify(header, plugin, read):
    small = np.asarray(Image.fromarray(read(header, plugin).astype(np.float32)).resize((SIDE, SIDE), Image.BOX))
    width = float(header.get("WindowWidth", 1 << header.BitsStored))
    shown = np.clip((small - float(header.get("WindowCenter", width / 2))) / width + 0.5, 0, 1)
    if header.PhotometricInterpretation == "MONOCHROME1":
        shown = 1 - shown
    return model.predict(features((255 * shown).astype(np.uint8))[None])


def cpu(file, plugin, read):
    start = time.process_time_ns()
    classify(pydicom.dcmread(file), plugin, read)
    return time.process_time_ns() - start


def fastest_decoder(file):
    """Returns the name of the fastest of pydicom's decoders that can read a file."""
    syntax = pydicom.dcmread(file, stop_before_pixels=True).file_meta.TransferSyntaxUID
    times = {}
    for plugin in get_decoder(syntax).available_plugins if syntax.is_compressed else [""]:
        try:
            times[plugin] = cpu(file, plugin, tuned)
        except (RuntimeError, NotImplementedError):  # Not every decoder takes 12 bits.
            pass
    return min(times, key=times.get)


warnings.simplefilter("ignore")
threadpool_limits(1)
folder = Path(sys.argv[1])
if not (folder / "svm").exists():
    training = sorted(folder.glob("*.png"))
    examples = [features(np.asarray(Image.open(path).resize((SIDE, SIDE), Image.BOX))) for path in training]
    (folder / "svm").write_bytes(pickle.dumps(SVC(C=10).fit(examples, [path.stem.split("_")[1] for path in training])))
model = pickle.loads((folder / "svm").read_bytes())
