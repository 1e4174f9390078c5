"""The default saliency estimator against those of shapiq."""
