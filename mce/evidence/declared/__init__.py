"""What manifests and settings files declare, now and in the past: versions, dependencies and settings."""
