package browser

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

// defineBoxOf defines the JavaScript function boxOf(rect), which returns an outline as the API's parameter has it.
const defineBoxOf = `const boxOf = (rect) => ["x", "y", "width", "height"].map((name) => rect.getAttribute(name)).join();`

// drawnBox returns the box on the query.
func (b *tab) drawnBox() string {
	b.t.Helper()
	return eval[string](b, defineBoxOf+`all(".boxed .edge").map(boxOf).join()`)
}

// onScreen returns where some points in the query's pixels are in the window.
func (b *tab) onScreen(points ...[2]float64) [][2]float64 {
	b.t.Helper()
	const toScreen = `const m = all(".boxed svg")[0].getScreenCTM();
		%s.map(([x, y]) => [m.a * x + m.e, m.d * y + m.f])`
	return eval[[][2]float64](b, toScreen, points)
}

// dragMouse drags from one point of the window to another.
func (b *tab) dragMouse(from, to [2]float64) {
	b.t.Helper()
	b.do(
		chromedp.MouseEvent(chromedp.MousePressed, from[0], from[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, to[0], to[1], chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to[0], to[1], chromedp.ButtonLeft, chromedp.ClickCount(1)),
	)
}

// dragFinger is [tab.dragMouse] on a touch screen.
func (b *tab) dragFinger(from, to [2]float64) {
	b.t.Helper()
	for _, event := range []input.DispatchTouchEventParams{
		{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: from[0], Y: from[1]}}},
		{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: to[0], Y: to[1]}}},
		{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}},
	} {
		must(chromedp.Call(b.ctx, input.DispatchTouchEvent, event))
	}
}

// expectBox waits for the search by a box, whose numbers may be off by the pixel to which the pointer is rounded.
func (b *tab) expectBox(want [4]float64) {
	b.t.Helper()
	b.until(`all(".boxed .edge").some((rect) =>
		["x", "y", "width", "height"].every((name, n) => Math.abs(rect.getAttribute(name) - %s[n]) <= 2))`, want)
	b.see(".box-tools", "Searching by")
}

// expectResultsOfBox checks that the cards show the cases and places that the API finds for the box on the query.
func (b *tab) expectResultsOfBox(akin *akintest.Akin, uid string) {
	b.t.Helper()
	var uids, places []string
	route := "GET /instances/" + uid + "/similar?k=12&box=" + b.drawnBox()
	for _, result := range akintest.Call[api.Results](akin, route, nil).Results {
		uids = append(uids, result.SOPInstanceUID)
		if box := result.Box; box != nil {
			places = append(places, fmt.Sprintf("%d,%d,%d,%d", box.X, box.Y, box.Width, box.Height))
		}
	}
	if shown := b.results(); !slices.Equal(shown, uids) {
		b.t.Errorf("the page shows %v, and the API finds %v", shown, uids)
	}
	if outlined := eval[[]string](b, defineBoxOf+`all(".card .edge").map(boxOf)`); !slices.Equal(outlined, places) {
		b.t.Errorf("the cards outline %v, and the API finds %v", outlined, places)
	}
}

// screenRect is a rectangle in the window's pixels, from the centre of a stage.
type screenRect struct{ X, Y, Width float64 }

// outlinesInComparison returns the centre and width of the two outlines in the side-by-side dialog.
func (b *tab) outlinesInComparison() []screenRect {
	b.t.Helper()
	return eval[[]screenRect](b, `all(".viewport").map((stage) => {
		const frame = stage.getBoundingClientRect();
		const box = stage.querySelector(".edge").getBoundingClientRect();
		return {
			X: box.x + box.width / 2 - frame.x - frame.width / 2,
			Y: box.y + box.height / 2 - frame.y - frame.height / 2,
			Width: box.width,
		};
	})`)
}

func TestABoxIsDrawnAndItsPlacesAreCompared(t *testing.T) {
	t.Parallel()
	testrig.Tool(t, testrig.Chromium)
	akin := akintest.Serve(t, "")
	knee := phantom.Kinds[slices.IndexFunc(phantom.Kinds, func(k phantom.Kind) bool { return k.Name == "knee" })]
	var uid string
	var file []byte
	dir := t.TempDir()
	for n := range 8 {
		options := knee.Options()
		options.PatientID = fmt.Sprint("K", n)
		object := phantom.Wrap(phantom.Draw(knee, uint64(n)), options)
		uid = akintest.UID(object)
		file = akintest.Encode(t, object)
		testrig.WriteFile(t, dir, fmt.Sprint(n, ".dcm"), file)
	}
	akin.Run("import", dir)
	b := launch(t)
	b.open(akin.URL + "/#/case/" + uid)
	b.logIn(akin.Token)
	b.results()

	corners := b.onScreen([2]float64{260, 310}, [2]float64{60, 200})
	b.dragMouse(corners[0], corners[1])
	b.expectBox([4]float64{60, 200, 200, 110})
	b.expectResultsOfBox(akin, uid)
	b.look("box")
	testComparison(t, b)

	// A drag from within the box moves it, and it stops at the image's edge.
	ends := b.onScreen([2]float64{100, 250}, [2]float64{0, 270})
	b.dragMouse(ends[0], ends[1])
	b.expectBox([4]float64{0, 220, 200, 110})

	b.click("button", "Clear the box")
	b.until(`all(".edge").length === 0`)
	b.expectResultsOfBox(akin, uid)

	// The first arrow makes a box of the middle third, and each later one is a step of 11 pixels.
	b.press(kb.ArrowDown + kb.ArrowLeft)
	b.press(kb.ArrowRight+kb.ArrowRight, chromedp.ModifierShift)
	b.expectBox([4]float64{96, 171, 128, 170})
	b.expectResultsOfBox(akin, uid)
	b.press(kb.Escape)
	b.until(`all(".edge").length === 0`)

	// A file that is not stored takes a box too.
	b.click("a", "Search")
	b.see("button", "Choose a file")
	b.until(`(() => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%s), (c) => c.charCodeAt(0))], "knee.dcm"));
		dispatchEvent(new DragEvent("drop", {dataTransfer}));
		return true;
	})()`, file)
	b.results()
	corners = b.onScreen([2]float64{80, 180}, [2]float64{240, 320})
	b.dragFinger(corners[0], corners[1])
	b.expectBox([4]float64{80, 180, 160, 140})
	b.expectResultsOfBox(akin, uid)
}

// testComparison checks that the two pictures of the side-by-side dialog zoom, pan and are windowed together.
func testComparison(t *testing.T, b *tab) {
	// expect compares both outlines with what a function makes of where they were.
	expect := func(when string, before []screenRect, change func(screenRect) screenRect) {
		t.Helper()
		for n, got := range b.outlinesInComparison() {
			want := change(before[n])
			const tolerance = 5
			if math.Abs(got.X-want.X)+math.Abs(got.Y-want.Y)+math.Abs(got.Width-want.Width) > tolerance {
				t.Errorf("%s, outline %d is at %+v, and must be at %+v", when, n, got, want)
			}
		}
	}

	b.click(".card", "")
	b.see(".viewport .edge", "")
	whole := b.outlinesInComparison()
	b.look("box-compare")
	b.press("++")
	expect("after a zoom", whole, func(r screenRect) screenRect {
		return screenRect{X: 2 * r.X, Y: 2 * r.Y, Width: 2 * r.Width}
	})

	zoomed := b.outlinesInComparison()
	b.dragMouse([2]float64{300, 400}, [2]float64{360, 430})
	b.press(kb.ArrowRight, chromedp.ModifierShift)
	expect("after a pan", zoomed, func(r screenRect) screenRect {
		return screenRect{X: r.X + 60 - 40, Y: r.Y + 30, Width: r.Width}
	})
	b.see("span", "1 of 7")

	b.click("button", "Zoom to the box")
	b.click("button", "Next")
	onBoxes := b.outlinesInComparison()
	expect("on the boxes", onBoxes, func(screenRect) screenRect { return screenRect{Width: onBoxes[0].Width} })

	b.set(`[name="width"]`, "128")
	b.set(`[name="level"]`, "160")
	const ramp = `["slope", "intercept"].map((name) => document.querySelector("#window feFuncG").getAttribute(name)).join()`
	b.until(ramp + ` === "2,-0.75"`)
	b.until(`all(".viewport img").filter((img) => getComputedStyle(img).filter.includes("#window")).length === 2`)
	b.look("box-compare-zoomed")

	// The arrows of a slider do not go to another case.
	eval[any](b, `all('[name="level"]')[0].focus(); 0`)
	b.press(kb.ArrowRight)
	b.until(`all('[name="level"]')[0].value === "161"`)
	b.see("span", "2 of 7")

	b.click("button", "Previous")
	b.click("button", "Reset")
	b.until(ramp + ` === "1,0"`)
	expect("after a reset", whole, func(r screenRect) screenRect { return r })
	b.press(kb.Escape)
	b.until(`!document.querySelector("dialog")`)
}
