"""The Redis that the settings describe."""

from typing import TYPE_CHECKING

from depthid.config.settings import RedisSettings

if TYPE_CHECKING:
    from depthid.bus.remote import RedisBus


def redis_bus(settings: RedisSettings, default_url: str | None = None) -> "RedisBus | None":
    """None without a URL. Nothing is sent to the server yet."""
    url = settings.url.get_secret_value() if settings.url else default_url
    if url is None:
        return None
    from depthid.bus.remote import RedisBus  # here, to spare a service without Redis the client's memory

    password = settings.password.get_secret_value() if settings.password else None
    return RedisBus(url, password=password, ca_certificate=settings.ca_certificate)
