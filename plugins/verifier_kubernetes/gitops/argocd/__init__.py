"""What Argo CD would deploy: `application.py` renders an Application, and `application_set.py` expands a set."""
