"""The dataset folder: what an export holds, and what a worker hands to a recipe.

photos/ID.SUFFIX         upright sRGB photos
masks/QUESTION/ID.png    one picture per final mask
labels.csv               photo, and a column per choice question (empty: not labeled)
boxes.csv                photo, question, x, y, width, height (empty: read, and nothing there)
patients.csv             patient, photo, split, site, and a column per attribute
photos.json              color corrections and groups of near-duplicates, where there are any
manifest.json            the questions, the attributes, the fingerprint and the provenance
"""
