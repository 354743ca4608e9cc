"""Single objects: how they are read and sealed, and what their fields and Helm's marks on them mean."""
