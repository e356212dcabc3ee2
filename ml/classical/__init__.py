"""Classical learners, on rows of numbers. Fitting imports scikit-learn, and answering does not."""
