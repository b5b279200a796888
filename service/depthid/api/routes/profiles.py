"""People's groups, notes and dates of consent."""

from depthid.alerts.groups import groups_in_use
from depthid.api.guard import Actor, TheCaller, TheHub, guarded_router
from depthid.people import profiles
from depthid.schemas.base import ResponseModel
from depthid.schemas.profiles import Profile, ProfileChange
from depthid.store.people import require_person
from depthid.store.tokens import Role

ROUTERS = (router,) = (guarded_router("people"),)


class Profiles(ResponseModel):
    profiles: list[Profile]
    groups: list[str]


@router.get("/profiles")
def list_profiles(hub: TheHub, caller: TheCaller) -> Profiles:
    with hub.database.read() as connection:
        described = profiles.describe_profiles(connection, with_notes=caller.role is not Role.READ)
        return Profiles(profiles=list(described.values()), groups=groups_in_use(connection))


@router.get("/people/{person_id}/profile")
def get_profile(person_id: str, hub: TheHub, caller: TheCaller) -> Profile:
    with hub.database.read() as connection:
        require_person(connection, person_id)
        return profiles.describe_profiles(connection, with_notes=caller.role is not Role.READ)[person_id]


@router.patch("/people/{person_id}/profile")
def change_profile(person_id: str, body: ProfileChange, hub: TheHub, actor: Actor) -> Profile:
    """Only the fields that are sent."""
    return profiles.change_profile(hub.database, actor, person_id, body)
