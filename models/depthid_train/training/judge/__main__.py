"""`python -m depthid_train.training.judge OUT.onnx` rebuilds the judge that ships with depthid."""

import typer

from depthid_train.training.judge.build import train_judge

if __name__ == "__main__":
    typer.run(train_judge)
