from tests.support.live import create_administrator

CONTENT = "Fecha;Texto;Dimensión;Cliente\n03/04/2025 10:00;Sin teléfono;productos;Orla\n"


def test_the_preview_follows_each_choice_and_the_import_ends_in_its_account(installation, browser):
    page = browser.new_page()
    create_administrator(page, installation.up("--workers", 1))
    page.goto(f"{installation.url}/upload/")
    file = {"name": "marzo.csv", "mimeType": "text/csv", "buffer": CONTENT.encode("cp1252")}
    page.get_by_label("Files", exact=True).set_input_files(file)
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("is ambiguous").wait_for()

    page.get_by_label("Encoding").select_option("cp1251")
    page.get_by_text("telйfono").wait_for()
    page.get_by_label("Encoding").select_option("")
    page.get_by_text("teléfono").wait_for()
    page.get_by_label("Entity column").select_option("Cliente")
    page.get_by_label("Day and month").select_option("dmy")
    page.get_by_label("Time zone").select_option("Europe/Madrid")
    page.get_by_text("3 Apr 2025, 08:00").wait_for()

    page.get_by_role("button", name="Import").click()
    page.get_by_text("Imported and classified.").wait_for(timeout=120_000)
    assert page.get_by_text("Labels applied: 1.").is_visible()
    assert page.get_by_role("link", name="Orla", exact=True).is_visible()
