"""The circle problem, worked out point by point."""

import numpy as np


def population(problem, nodes=400):
    """Angles, labels and masses that stand for the distribution: the midpoint rule on each segment."""
    angles = (
        problem.angles[:-1, None] + np.outer(np.diff(problem.angles), np.arange(nodes) + 0.5) / nodes
    ).ravel()
    masses = problem.mixes.repeat(nodes, axis=0) / len(angles)
    node, labels = np.nonzero(masses)
    return angles[node], labels, masses[node, labels]


def ranks_at(arrows, angles):
    """For each angle and class, how many other classes score at least as high."""
    scores = np.column_stack([np.cos(angles), np.sin(angles)]) @ np.transpose(arrows)
    return (scores[:, None, :] >= scores[:, :, None]).sum(axis=-1) - 1
