package browser

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestTeachingWorksByKeyboardAndAWrongGroupCanBeStruckBeforeApproval(t *testing.T) {
	t.Parallel()
	b := launch(t)
	a := akintest.Serve(t, "[learning]\nautomatic = false\nmin_images = 20")
	folder := t.TempDir()
	store := func(count, kind int, header phantom.Options) {
		for n := range count {
			header.PatientID = fmt.Sprint(kind, "-", n)
			object := phantom.Wrap(phantom.Draw(phantom.Kinds[kind], uint64(n)), header)
			testrig.WriteFile(t, folder, header.PatientID+".dcm", akintest.Encode(t, object))
		}
	}
	const chests, hands, knees = 0, 2, 5
	store(18, knees, phantom.Options{SeriesDescription: "P071"})
	store(10, chests, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})
	store(4, hands, phantom.Options{BodyPart: "CHEST", ViewPosition: "PA"})
	a.Run("import", folder)
	progress := func() api.TeachingProgress { return akintest.Call[api.TeachingProgress](a, "GET /teach", nil) }
	awaitFocusOnImages := func() { b.until(`document.activeElement.closest(".tile")`) }
	name := func(words string) {
		awaitFocusOnImages()
		b.press(words + kb.Enter)
		b.press(kb.Enter, chromedp.ModifierCtrl)
	}

	b.open(a.URL + "/#/teach")
	b.logIn(a.Token)
	b.see(".question", "P071")
	awaitFocusOnImages()
	b.press(kb.ArrowRight + " ")
	b.see(".question", "15 of 16 images ticked")
	b.look("teach")
	name("knee AP")
	b.see(".answers li", "15 images")
	answered := akintest.Call[api.Question](a, "GET /teach/1", nil)
	if !answered.Images[1].Excepted || answered.Answer.Meaning != "knee, anteroposterior" {
		t.Errorf("the answer is %+v, and the second image %+v", answered.Answer, answered.Images[1])
	}

	b.see(".question", "do not look like the other images")
	b.press("z", chromedp.ModifierCtrl)
	b.see(".question", "P071")
	if taught := progress().Taught; taught != 0 {
		t.Errorf("after the undo %d images are labelled", taught)
	}

	// This time the undo overtakes the next question, which must not then take the place of the reopened one.
	b.holdRequests("GET", "/teach/next")
	name("knee AP")
	b.see(".loading", "")
	b.press("z", chromedp.ModifierCtrl)
	b.see(".question", "P071")
	// The gains are fetched again once the next question has been dealt with.
	b.settle()
	eval[bool](b, `all(".teach .region > section")[0].remove(); true`)
	b.releaseRequests()
	b.see("h2", "Gained")
	b.see(".question", "P071")
	name("knee AP")
	b.see(".answers li", "16 images")

	a.Run("model", "train")
	b.goTo("/admin")
	b.click("button", "Approve version 1")
	b.see(".groups .badge", "unlike")
	b.look("approve-labels")
	b.click(".groups li:has(.badge) button", "Strike")
	b.see(".question", "takes the place of what their headers say")
	name("hand PA")
	b.until(`all(".answers li").length === 2`)

	// The next question has a suggestion, which Enter accepts.
	b.see(".question button", "Yes")
	awaitFocusOnImages()
	b.look("teach-suggestion")
	b.press(kb.Enter)
	b.until(`all(".answers li").length === 3`)
}
