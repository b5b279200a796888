"""One typed configuration. Flags override the environment, which overrides the file."""

from depthid.config.loading import load_settings
from depthid.config.sensors import SensorSettings
from depthid.config.settings import Settings

__all__ = ["SensorSettings", "Settings", "load_settings"]
