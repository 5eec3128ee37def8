"""The version of npsuite."""

VERSION = "1.0.0"
