"""What is read next, what is worth reading again, and the features that tell."""
