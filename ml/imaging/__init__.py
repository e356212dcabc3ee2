"""Files in, upright sRGB pixels and masks out, and back again."""
