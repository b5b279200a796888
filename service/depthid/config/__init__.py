"""One typed configuration. Flags override the environment, which overrides the file."""

from depthid.config.loading import load_settings
from depthid.config.settings import SensorSettings, Settings

__all__ = ["SensorSettings", "Settings", "load_settings"]
