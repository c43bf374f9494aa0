"""What other front ends and browsers do differently, imitated in Chromium."""

from playwright.sync_api import expect


def test_a_rule_opens_in_view_in_a_frame_as_tall_as_vs_codes(visit):
    book = visit.notebook(
        "import ipywidgets as w, exalted_mc as mc\nw.Box(layout={'height': '6000px'})",
        "mc.BattleStepper(mc.Battle(mc.example('ford'), seed=1))",
    )
    page, server = visit.page(height=700), visit.url("voila")
    frame = f'<iframe src="/voila/render/{book}" width="1300" height="14000"></iframe>'
    page.route(f"{server}/editor", lambda route: route.fulfill(body=frame, content_type="text/html"))
    page.goto(f"{server}/editor")
    outputs = page.frame_locator("iframe")
    outputs.get_by_role("button", name="Card of Ford Pikes").click()
    term = outputs.locator("[data-rule]:visible").first
    term.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    assert scrolled > 5000
    assert outputs.locator(".emc [href]").count() == 0  # VS Code would follow it
    term.press("Enter")
    expect(outputs.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == scrolled


OLD_SAFARI = "delete Promise.withResolvers; delete AbortSignal.any"
# Every widget's script loads too late for anywidget, as can happen on a busy machine.
LATE_SCRIPTS = """
const timeout = AbortSignal.timeout.bind(AbortSignal);
AbortSignal.timeout = (wait) => {
  if (wait !== 2000) return timeout(wait);
  const late = new AbortController();
  queueMicrotask(() => late.abort());
  return late.signal;
};
"""


def test_the_forecast_draws_on_an_old_and_slow_phone(visit):
    page = visit.page(width=390, height=800)
    page.add_init_script(OLD_SAFARI)
    page.add_init_script(LATE_SCRIPTS)
    visit.voila("notebooks/app.ipynb", page=page)
    page.get_by_role("tab", name="Forecast").tap()
    expect(page.locator(".emc-forecaster .emc-chart .trace").first).to_be_attached()
    page.get_by_role("button", name="What if?").tap()
    page.get_by_role("button", name="Balance").tap()
    expect(page.get_by_label("Wanted chance")).to_be_visible()
    assert not page.locator(".emc-connection:visible").count()


def test_the_tabs_work_after_lab_reloads_with_their_cell_out_of_view(visit):
    page = visit.lab(visit.notebook("import exalted_mc as mc", *["print('.\\n' * 40)"] * 8, "mc.Workbench()"))
    page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    page.reload()
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'")
    page.locator(".jp-Cell").first.wait_for()
    page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(9)")
    page.get_by_role("tab", name="Rules").click()
    expect(page.locator(".emc-rulebook")).to_be_visible()
