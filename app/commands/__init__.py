"""The commands of `topk-explainer`. Each imports what is slow only once it runs."""
