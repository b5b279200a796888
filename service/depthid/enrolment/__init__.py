"""Where recognition meets the database: enrolling, loading the gallery and calibrating."""

from depthid.enrolment.enrolling import Enrolment, enrol
from depthid.enrolment.gallery import load_gallery

__all__ = ["Enrolment", "enrol", "load_gallery"]
