"""Networks without torch: the compiled machine, `policy.npz` and `policy.onnx`."""
