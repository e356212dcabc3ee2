"""Ways to train a model, behind one contract. Only the recipes themselves import torch."""
