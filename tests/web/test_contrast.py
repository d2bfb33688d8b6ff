"""WCAG 2's contrast, measured on what Chromium computes for every page."""

import pytest

from support.viewer import invent_work, settled

pytestmark = pytest.mark.real

PAGES = """tasks sessions session?id=rounding search?query=invoice files?path=invoice.py knowledge review
    injected health""".split()
FAULTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  function luminance(layers) {
    for (const colour of layers) Object.assign(pen, { fillStyle: colour }).fillRect(0, 0, 1, 1)
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
  }
  const behind = (node) => (node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : ["white"])
  function ratio(colour, node) {
    const [front, back] = [luminance([...behind(node), colour]), luminance(behind(node))]
    return Math.max(front / back, back / front)
  }
  const faults = []
  for (const node of document.querySelectorAll("body *")) {
    if (!node.checkVisibility()) continue
    const style = getComputedStyle(node)
    const hasText = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim())
    const fault = (what) => faults.push(`${what}: ${node.outerHTML.slice(0, 80)}`)
    if (hasText && ratio(style.color, node) < 4.5) fault("text")
    if (node.matches("input:not([type=checkbox]), select") && ratio(style.borderColor, node.parentElement) < 3) fault("border")
    if (node.matches(".bar div, .track i") && ratio(style.backgroundColor, node.parentElement) < 3) fault("bar")
    if (node.matches("main :is(p, pre, .meta) a") && style.textDecorationLine === "none") fault("link")
  }
  return faults
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_and_controls_stand_out_from_what_is_behind_them(box, visit, scheme):
    invent_work(box)
    box.quick_session().start()
    page = visit("review", color_scheme=scheme)
    for address in PAGES:
        page.evaluate(
            "address => { location.hash = address; document.querySelector('main').ariaBusy = true }",
            address,
        )
        settled(page)
        page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
        assert page.evaluate(FAULTS) == [], address
