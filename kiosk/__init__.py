"""An unattended lottery terminal."""

__version__ = "2.0.0"
