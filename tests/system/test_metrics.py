"""What a real Prometheus makes of the three processes."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.support.processes import TOKEN
from tests.support.servers import Prometheus
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def parts(site):
    with site.in_parts() as parts:
        yield parts


@pytest.fixture(scope="module")
def prometheus(site, parts):
    jobs = [
        {
            "job_name": job,
            "authorization": {"credentials": TOKEN},
            "static_configs": [{"targets": [f"127.0.0.1:{getattr(parts, job).port}"]}],
        }
        for job in ("capture", "identity", "api")
    ]
    configuration = site.folder / "prometheus.yml"
    configuration.write_text(yaml.safe_dump({"global": {"scrape_interval": "1s"}, "scrape_configs": jobs}))
    with Prometheus(site.folder, configuration) as prometheus:
        wait_for(lambda: len(prometheus.query("count_over_time((up == 1)[1m:1s]) >= 3")) == len(jobs), "three scrapes")
        yield prometheus


def scraped(prometheus):
    return [series["metric"] for series in prometheus.query('{__name__=~"depthid_.+"}')]


def test_every_query_of_the_grafana_dashboard_has_an_answer(prometheus):
    dashboard = json.loads((ROOT / "deploy/monitoring/grafana/depthid.json").read_text())
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
    assert len(queries) > 15
    for query in queries:
        filled = query.replace("$sensor", "hall").replace("$__rate_interval", "1m")
        wait_for(lambda filled=filled: [each for each in prometheus.query(filled) if each["value"][1] != "NaN"], query)
    [variable] = (each for each in dashboard["templating"]["list"] if each["name"] == "sensor")
    metric, label = re.fullmatch(r"label_values\((\w+), ?(\w+)\)", variable["query"]).groups()
    assert {series["metric"][label] for series in prometheus.query(metric)} == {"hall"}


def test_the_alert_rules_use_only_metrics_that_exist(prometheus):
    used = set(re.findall(r"depthid_\w+", (ROOT / "deploy/monitoring/alerts.yml").read_text()))
    assert used - {labels["__name__"] for labels in scraped(prometheus)} == set()


def test_the_page_lists_every_metric_and_no_other(prometheus):
    listed = set(re.findall(r"(?m)^\| `(depthid_\w+)[`{]", (ROOT / "docs/monitoring.md").read_text()))
    names = {re.sub(r"_(bucket|sum|count)$", "", labels["__name__"]) for labels in scraped(prometheus)}
    assert {name for name in names if not name.startswith("depthid_process_")} == listed


def test_no_metric_holds_a_persons_name_or_id(parts):
    people = parts.api.get("/v1/people")["people"]
    assert parts.identity.metric("depthid_decisions_total", state="known") > 0
    for part in (parts.capture, parts.identity, parts.api):
        text = part.http.get("/metrics").raise_for_status().text
        assert not re.search("|".join(rf"\b{each['name']}\b|{each['person_id']}" for each in people), text, re.I)
        assert all(line.startswith(("#", "depthid_")) for line in text.splitlines())
