package browser

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"strings"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/internal/testrig/pacstest"
)

func TestAnAdministratorFindsAFailedObjectAndDismissesAStrayFile(t *testing.T) {
	t.Parallel()
	b := launch(t)
	dir := t.TempDir()
	broken := akintest.Phantom(0, 1)
	broken.Set(tag.PatientName, "Okafor^Ada")
	broken.Set(tag.AccessionNumber, "ACC-0815")
	broken.Set(tag.PixelData, make([]byte, 16))
	testrig.WriteFile(t, dir, "1.dcm", akintest.Encode(t, broken))
	testrig.WriteFile(t, dir, "notes.txt", []byte("Not an image."))
	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q", dir))

	b.open(a.URL + "/#/admin")
	b.logIn(a.Token)
	b.see(".failures td", "Okafor, Ada")
	b.see(".failures td", "accession ACC-0815")
	b.click("button", "Retry file notes.txt")
	b.see("#toast", "Tried 1 failure again")
	b.click("button", "Dismiss file notes.txt")
	b.until(`!all(".failures td", "notes.txt").length`)

	b.click("summary", "Skipped objects")
	b.click("summary", "1 object · dismissed by an administrator")
	b.see(".skip-reasons td", "notes.txt")
	b.look("admin-failures")
}

// cartoon returns a drawing of a house.
func cartoon() *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, 300, 300))
	wall := image.NewUniform(color.White)
	door := image.NewUniform(color.Gray{Y: 90})
	draw.Draw(picture, image.Rect(60, 100, 240, 280), wall, image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(90, 190, 130, 280), door, image.Point{}, draw.Src)
	return picture
}

func TestAReaderIsNotShownTheOperatorsWords(t *testing.T) {
	t.Parallel()
	b := launch(t)
	archive := pacstest.Start(t, pacstest.Dcm4chee)
	const settings = "model = %q\nreport_threshold = 0\n[archives.main]\nwrite_reports = true\npoll_every = '0'\n%s"
	a := akintest.Serve(t, fmt.Sprintf(settings, akintest.PhantomModel(t), archive.Settings()))
	imported := akintest.Phantom(0, 1)
	a.Run("import", testrig.WriteFile(t, t.TempDir(), "1.dcm", akintest.Encode(t, imported)))
	// These two are not forwarded, so the archive lacks them.
	pushed := akintest.Phantom(0, 2)
	drawing := phantom.Wrap(cartoon(), phantom.Options{PatientID: "cartoon"})
	for _, object := range []dicomio.Dataset{pushed, drawing} {
		if err := akintest.CStore(t, a.DICOM(), "CR1", object); err != nil {
			t.Fatal(err)
		}
	}
	a.Record(akintest.UID(drawing))

	b.open(a.URL + "/#/worklist")
	b.logIn(strings.TrimSpace(a.Run("token", "create", "reader", "--grant", "cervigrams")))
	b.see(".worklist .badge", "Unfamiliar image")
	b.goTo(caseRoute(a.Record(akintest.UID(pushed))))
	b.see(".report", "waits until the archive has the image too")
	b.look("case-report-waits")
	b.goTo(caseRoute(a.Record(akintest.UID(imported))))
	b.see(".report", "not set up to write reports")

	var whole bytes.Buffer
	if err := jpeg.Encode(&whole, phantom.Draw(phantom.Kinds[0], 1), nil); err != nil {
		t.Fatal(err)
	}
	cutShort := whole.Bytes()[:whole.Len()/2]
	b.drop("cut.jpg", cutShort)
	b.see(`[role="alert"]`, "may be damaged or incomplete")
	blue := image.NewRGBA(image.Rect(0, 0, 300, 300))
	draw.Draw(blue, blue.Rect, image.NewUniform(color.RGBA{B: 200, A: 255}), image.Point{}, draw.Src)
	b.drop("sky.png", akintest.PNG(t, blue))
	b.see(`[role="alert"]`, "did not recognise this picture")
	b.drop("house.png", akintest.PNG(t, cartoon()))
	b.see(".notice", "looks like a drawing")
	b.look("search-cartoon")

	// An administrator keeps the cause and the remedy.
	b.click("button", "Log out")
	b.logIn(a.Token)
	b.see(".caller", "administrator")
	b.drop("cut.jpg", cutShort)
	b.see(`[role="alert"]`, "Unreadable JPEG file")

	// The remedy for a photograph is a button here, and a flag on the command line.
	sky := akintest.PNG(t, blue)
	b.drop("sky.png", sky)
	b.see("a", "Treat as a cervigram")
	b.until(`!/--cervigram|kind=/.test(document.body.textContent)`)
	b.look("search-unrecognised")
	refused := a.Command("import", testrig.WriteFile(t, t.TempDir(), "sky.png", sky))
	expectText(t, refused.Stderr, "say so with --cervigram")

	b.goTo(caseRoute(a.Record(akintest.UID(imported))))
	b.see(".report", "write_reports = true")
}
