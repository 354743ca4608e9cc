"""Helm charts: their files, and the trial renders that show which parts of a render cannot be reproduced."""
