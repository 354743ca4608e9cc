"""What Flux's controllers deploy."""
