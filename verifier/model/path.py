from verifier.policy.path import *  # noqa: F403
