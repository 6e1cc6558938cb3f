"""The audit page as its user meets it, in a real browser."""

from playwright.sync_api import expect

ROWS = "".join(
    f"{year};{area};{n / 10 - 2}\n"
    for year, area, size in ((2026, "Algebra", 40), (2026, "Geometry", 18), (1999, "Latin", 9))
    for n in range(size)
)


def open_the_page(page, serve, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto(serve("catlab", "app", "--no-browser", "--ready", 0))
    page.get_by_role("link", name="Audit a pool").click()
    verdict = page.locator(".catlab-verdict")
    expect(verdict).to_contain_text("Made-up example: does the pool do its job?")
    return verdict


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a bank").click()
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def test_from_upload_to_download(page, serve):
    verdict = open_the_page(page, serve, 1280, 720)
    expect(verdict).to_contain_text("Item-writing plan:")
    expect(verdict).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("scaling constant")).to_have_count(0)
    write = page.get_by_role("button", name="Write the full report")

    upload(page, "huge.csv", b"b\n" + b"0.5\n" * 3_000_000)
    expect(page.get_by_text("huge.csv was not uploaded: it has 12.0 MB")).to_be_visible()
    expect(verdict).to_contain_text("No verdict yet")

    upload(page, "our bánk.csv", f"Year;Teil;Difficulty\n{ROWS}".replace(".", ",").encode())
    expect(write).to_be_disabled()
    page.get_by_title("does not state the scaling").select_option(index=2)
    expect(page.get_by_text("This bank has no content areas")).to_be_visible()
    page.get_by_text("Columns and rows", exact=True).click()
    page.get_by_label("Content area", exact=True).select_option(label="Teil")
    page.get_by_label("Keep rows by").select_option(label="Year")
    page.get_by_label("1999").uncheck()
    expect(page.get_by_text("58 items in 2 areas")).to_be_visible()
    page.get_by_label("Content areas").select_option(label="My own shares")
    enter(page, "% Algebra", "60")
    expect(verdict).to_contain_text("add up to 110%")
    enter(page, "% Geometry", "40")
    expect(verdict).to_contain_text("in step 4")
    said = verdict.locator(":scope > p").all_inner_texts()[1:-1]
    said += page.locator(".catlab-plan ~ p").all_inner_texts()
    assert any("“Geometry” lacks harder items" in sentence for sentence in said)

    write.click()
    enter(page, "Cut scores", "0.5")
    expect(page.get_by_text("This report is for your earlier settings")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="report.html").click()
    report = download.value.path().read_text(encoding="utf-8")
    assert [x for x in ("our bánk.csv", "1.7, as you", *said) if x not in report] == []
    expect(page.get_by_text("This report is for your earlier settings")).to_be_visible()
    assert not any(code in page.inner_text("body") for code in ("import", "D=", "columns="))


def test_on_a_phone(page, serve):
    verdict = open_the_page(page, serve, 360, 740)
    too_wide = """all => all.filter(x => x.checkVisibility() && !x.closest(".jp-RenderedHTMLCommon")
        && x.getBoundingClientRect().right > 360).map(x => x.className)"""
    assert page.locator(".catlab-desk *").evaluate_all(too_wide) == []
    upload(page, "a_long_name_" * 6 + ".csv", f"Year;Area;Difficulty\n{ROWS}".encode())
    expect(verdict).to_contain_text("No verdict yet")
    page.get_by_text("Columns and rows", exact=True).click()
    expect(page.get_by_label("Keep rows by")).to_be_visible()
    assert page.locator(".catlab-desk *").evaluate_all(too_wide) == []
    page.get_by_role("button", name="Back to the example").click()
    expect(verdict).to_contain_text("Made-up example: does the pool do its job?")
