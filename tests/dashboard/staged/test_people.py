import zipfile

import pytest
from playwright.sync_api import expect

from tests.api.service import seen
from tests.dashboard.steps import button, card, confirm, go_to, in_view, person_named, picture
from tests.support.figures import BO, CY, save_recording, stand

HOSTILE_NAMES = ["Zoë O'Neil", "=1+1", "a/b+#", "../x", '"><script>alert(1)</script>', "<img src=x>"]


@pytest.fixture(autouse=True)
def ada(service):
    service.enrol("Bo", BO)
    return service.enrol("Ada")


def upload(page, recording):
    dialog = page.get_by_role("dialog", name="Enrol from recordings")
    dialog.get_by_label("Recordings", exact=True).set_input_files(recording)
    dialog.get_by_text("Options for recordings").click()
    dialog.get_by_label("Fps").fill("15")
    dialog.get_by_label("the background is already removed").check()
    button(dialog, "Upload and review").click()
    return dialog


def test_upload_add_samples_export_move_and_remove(page, service, tmp_path, download):
    go_to(page, "People")
    button(page, "Upload recordings").click()
    page.get_by_role("dialog").get_by_label("Name").fill(" aDA")
    expect(page.get_by_role("dialog")).to_contain_text("Ada is already enrolled")
    page.get_by_role("dialog").get_by_label("Name").fill("Cy")
    (tmp_path / "notes.npz").write_text("not a recording")
    dialog = upload(page, tmp_path / "notes.npz")
    expect(dialog.get_by_role("alert")).to_contain_text("notes.npz")

    dialog.get_by_label("Recordings", exact=True).set_input_files(save_recording(tmp_path / "1.npz", stand(CY, 1)))
    button(dialog, "Upload and review").click()
    expect(page.get_by_role("dialog", name="Is this Cy?")).to_contain_text("Only one side")
    assert person_named(service, "Cy") is None
    confirm(page, "Save")
    expect(page.get_by_text("Cy is enrolled", exact=True)).to_be_visible()

    page.get_by_role("link", name="Cy").click()
    samples = card(page, "Samples").get_by_role("listitem")
    button(card(page, "Samples"), "Upload recordings").click()
    upload(page, save_recording(tmp_path / "2.npz", stand(CY, 1, at=(0.5, 3.2))))
    confirm(page, "Save")
    expect(page.get_by_text("1 sample added to Cy")).to_be_visible()
    expect(samples).to_have_count(2)
    assert zipfile.is_zipfile(download("Export"))

    button(samples.first, "Remove").click()
    confirm(page, "Remove")
    expect(samples).to_have_count(1)
    button(samples.first, "Move").click()
    page.get_by_label("Whom does it show?").select_option("Bo")
    confirm(page, "Move")
    expect(page.get_by_text("Without one they cannot be named")).to_be_visible()
    assert person_named(service, "Bo")["samples"] == 2

    # Another operator erases them.
    service.http.delete(f"/v1/people/{person_named(service, 'Cy')['person_id']}").raise_for_status()
    expect(page.get_by_role("heading", name="Cy")).to_have_count(0)


def test_hostile_names_stay_text_on_every_page(page, service, ada, pictures):
    service.show()
    go_to(page, "People")
    page.get_by_role("link", name="Ada").click()

    def rename(name):
        button(page, "Rename").click()
        page.get_by_role("dialog").get_by_label("Name").fill(name)
        button(page, "Save").click()

    rename("BO")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Bo")
    page.keyboard.press("Escape")
    for name in HOSTILE_NAMES:
        rename(name)
        expect(page.get_by_role("heading", level=1).locator("bdi")).to_have_text(name)
        assert person_named(service, name)

    name, zone = HOSTILE_NAMES[-1], "<b>zone</b>"
    polygon = [[-2, 2], [0, 2], [0, 4], [-2, 4]]
    service.http.post("/v1/zones", json={"sensor": "hall", "name": zone, "polygon_xy_m": polygon}).raise_for_status()
    service.show(seen(1, ada, at=(-1, 3)))
    button(page, "Erase").click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(f"Erase {name}?")
    page.keyboard.press("Escape")

    go_to(page, "Live")
    expect(picture(page).get_by_text(name)).to_be_visible()
    expect(in_view(page, name)).to_contain_text(zone)
    pages = {"Events": f"{name} entered {zone}", "Visits": zone, "Now": name, "Zones": zone, "People": name}
    for section, text in (pages | {"Admin": name}).items():
        go_to(page, section)
        expect(page.get_by_role("main")).to_contain_text(text)
        assert page.locator("img[src=x]").count() == 0
