"""A model as the runtime sees it: a folder with ONNX graphs and a manifest."""
