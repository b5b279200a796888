"""The settings of alerts. Rules, arming and the time zone are in the database, where the dashboard can change them."""

from pydantic import Field

from depthid.config.section import Section


class AlertSettings(Section):
    clip_retention_days: float = Field(7, gt=0, le=36500, description="Age at which an alert's silhouettes are erased.")
