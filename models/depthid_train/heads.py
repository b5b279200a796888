"""`python -m depthid_train.heads OUT.onnx` rebuilds the detector that ships with depthid."""

import typer

from depthid_train.training.detector.build import train_detector

if __name__ == "__main__":
    typer.run(train_detector)
