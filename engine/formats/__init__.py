"""File formats: bytes to frozen records."""
