"""schemathesis makes requests, valid and not, from the OpenAPI description."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.api.service import SQUARE, seen
from tests.support.processes import AUTHORISED

EXAMPLES = 8  # of each operation
CHECKS = (not_a_server_error, status_code_conformance, response_schema_conformance)


def test_no_request_causes_a_server_error_or_an_undescribed_answer(serve):
    service = serve(api={"max_failed_sign_ins": 10**6})
    ada = service.enrol("Ada")
    service.show()
    service.post("/v1/zones", sensor="hall", name="Door", polygon_xy_m=SQUARE)
    service.show(seen(0, ada), seen(1))
    real = {"person_id": ada, "sensor": "hall"}

    def send(case):
        case.call_and_validate(base_url=service.url, headers=AUTHORISED, checks=CHECKS)
        # Made-up ids stop at 404, so the same request is also made of things that exist.
        parts = [part for part in (case.path_parameters, case.body) if isinstance(part, dict) and part.keys() & real]
        if parts and case.method != "DELETE":
            for part in parts:
                part.update({key: real[key] for key in part.keys() & real})
            case.call_and_validate(base_url=service.url, headers=AUTHORISED, checks=CHECKS)

    operations = [
        each.ok() for each in schemathesis.openapi.from_dict(service.get("/openapi.json")).get_all_operations()
    ]
    assert len(operations) > 30
    quickly = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in operations:
        valid, invalid = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
        quickly(given(st.one_of(valid, invalid))(lambda case: send(case)))()
