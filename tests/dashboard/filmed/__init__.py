"""Against `depthid serve` on a recording, so that pictures, tracks and names are the whole pipeline's."""
