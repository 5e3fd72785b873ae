"""The Python interface to the commands: typed functions from paths and settings to an artefact."""
