"""What plugins share. They reach it through `verifier.plugin`, and the core does not use it."""
