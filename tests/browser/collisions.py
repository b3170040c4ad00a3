"""Find text that overlaps other text, or runs off its picture, as the browser lays it out."""

SCRIPT = """selector => [...document.querySelectorAll(selector)].flatMap(svg => {
    const sheet = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")].filter(text => text.textContent.trim());
    // A line's box is a little taller than its letters.
    const boxes = texts.map(text => text.getBoundingClientRect()).map(box => (
        {left: box.left + 1, right: box.right - 1, top: box.top + 2, bottom: box.bottom - 2}));
    const meet = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const within = (a, b) =>
        a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    const name = index => `"${texts[index].textContent}"`;
    return boxes.flatMap((box, i) => [
        ...(within(box, sheet) ? [] : [`${name(i)} runs off the picture`]),
        ...boxes.flatMap((other, j) => j > i && meet(box, other) ? `${name(i)} on ${name(j)}` : []),
    ]).map(fault => `${fault} in: ${svg.getAttribute("aria-label")}`);
})"""


def collisions(page, selector="svg"):
    return page.evaluate(SCRIPT, selector)
