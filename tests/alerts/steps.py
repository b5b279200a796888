from tests.api.service import seen
from tests.support.waiting import wait_for


def add_rule(service, when="stranger", name="Door", **fields):
    return service.post("/v1/rules", name=name, when=when, **fields)


def alerts_of(service, **filters):
    return service.get("/v1/alerts", **filters)["alerts"]


def raised(service, count=1):
    """Wait until there are this many alerts, and return the newest."""
    return wait_for(lambda: len(found := alerts_of(service)) >= count and found[0], f"alert {count}")


def delivery_becomes(service, alert, state, service_name="JSON"):
    def found():
        deliveries = service.get(f"/v1/alerts/{alert['id']}")["deliveries"]
        return next((each for each in deliveries if (each["service"], each["state"]) == (service_name, state)), None)

    return wait_for(found, f"a delivery to be {state}")


def stranger_calls(service, track):
    """Far from where the last one stood, so that the site does not take them for one body."""
    service.show(seen(track, at=(3.0 * (track % 5), 3.0)))
    service.show()
    wait_for(lambda: track in [each["track"] for each in service.history("track.ended")], "the stranger to go")


def change(service, path, **fields):
    answer = service.http.patch(path, json=fields)
    assert answer.is_success, answer.text
    return answer.json()
