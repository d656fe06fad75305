"""From masks to scores: folds, scaling, classifiers, the cache and the fitness."""
