"""An unattended lottery terminal."""

__version__ = "1.0.0"
