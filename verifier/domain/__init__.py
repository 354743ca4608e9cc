"""What a plugin implements, and what plugins share."""
