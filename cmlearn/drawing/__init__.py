"""The drawing kit: canvas, chart, axes, labels and palette. It knows nothing of classifiers."""
