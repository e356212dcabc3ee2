"""Settings, URLs, and what every app builds on."""
