"""The experiments of the paper, each behind one recipe of `depthid evaluate`."""
