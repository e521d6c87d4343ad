package browser

import "github.com/chromedp/chromedp"

const laptopWidth = 1280

// brokenWords is JavaScript that lists the words, dates and codes which start on one line and end on the next.
// A word that is as long as a UID may break, and so may plain words at a hyphen.
const brokenWords = `const broken = new Set();
	const root = document.querySelector("dialog[open]") ?? document.body;
	const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
	while (walker.nextNode()) {
		const text = walker.currentNode;
		for (const {0: word, index} of text.data.matchAll(/[\d*][\d*a-z]*(-[\d*][\d*a-z]*){2,}|[^\s-]+/g)) {
			const range = new Range();
			range.setStart(text, index);
			range.setEnd(text, index + word.length);
			const lines = new Set([...range.getClientRects()].map((rect) => Math.round(rect.top)));
			if (lines.size > 1 && word.length < 24) broken.add(word);
		}
	}
	if (document.documentElement.scrollWidth > innerWidth) broken.add("(the page is wider than the window)");
	[...broken]`

// expectWholeWords checks a screen in a laptop's window, with text of the usual size and half as large again.
func (b *tab) expectWholeWords(name string) {
	b.t.Helper()
	b.settle()
	b.do(chromedp.EmulateViewport(laptopWidth, height))
	b.until(`innerWidth === %s`, laptopWidth)
	for _, size := range []string{"21px", ""} {
		eval[string](b, `document.documentElement.style.fontSize = %s`, size)
		if broken := eval[[]string](b, brokenWords); len(broken) > 0 {
			b.t.Errorf("on the screen %q with the font size %q, these break across lines: %q", name, size, broken)
		}
	}
	b.do(chromedp.EmulateViewport(width, height))
	b.until(`innerWidth === %s`, width)
}
