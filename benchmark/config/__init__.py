"""What users write and name: the catalog, the YAML files, and the settings they resolve to."""
