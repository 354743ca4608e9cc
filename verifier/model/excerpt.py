from verifier.secrets.excerpt import *  # noqa: F403
