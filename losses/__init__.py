"""Top-k classification losses and Circle loss in JAX: pure functions that return one loss per example."""

from losses.accuracy import top_k_accuracy
from losses.calibrated_hinge import calibrated_top_k_hinge
from losses.entropies import softmax_cross_entropy, top_k_entropy, truncated_top_k_entropy
from losses.hinges import multiclass_hinge, top_k_hinge_alpha, top_k_hinge_beta
from losses.metric_learning import circle_loss, circle_loss_from_distances, cosine_distance
from losses.subset_hinge import top_k_subset_hinge

__all__ = [
    "calibrated_top_k_hinge",
    "circle_loss",
    "circle_loss_from_distances",
    "cosine_distance",
    "multiclass_hinge",
    "softmax_cross_entropy",
    "top_k_accuracy",
    "top_k_entropy",
    "top_k_hinge_alpha",
    "top_k_hinge_beta",
    "top_k_subset_hinge",
    "truncated_top_k_entropy",
]
