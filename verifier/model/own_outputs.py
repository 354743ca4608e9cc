from verifier.system.own_outputs import *  # noqa: F403
