"""The parts of the stand-in for Azure that arm.py starts."""
