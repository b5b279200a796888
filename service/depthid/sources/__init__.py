"""Where frames come from: recordings and sensors. Every source delivers millimetres, not mirrored."""
