"""Ask the questions of an environment's probes. The answers are plain data, which `engine/probes.py` judges."""
