"""What `topk-explainer serve` adds to Panel's server. `panel serve app` runs the same page without it."""
