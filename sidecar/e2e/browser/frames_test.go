package browser

import (
	"image"
	"testing"

	"example.com/akin/dicomio"
	cervix "example.com/akin/features/cervigram/phantom"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
)

func TestAPersonChoosesAFrameAndListsCervigramsByTheirFindings(t *testing.T) {
	t.Parallel()
	b := launch(t)
	first, marking := cervix.New(1)
	second, _ := cervix.New(2)
	options := phantom.Options{InstanceUID: dicomio.NewUID(), StudyDescription: "Synthetic colposcopy"}
	folder := t.TempDir()
	video := phantom.WrapFrames([]*image.RGBA{first, second}, options)
	testrig.WriteFile(t, folder, "video.dcm", akintest.Encode(t, video))
	a := akintest.Serve(t, "[archives.main]\nkind = 'folder'\npath = '"+folder+"'\n"+akintest.CervigramRule)
	a.Run("backfill", "main")
	uid := a.Record(options.InstanceUID).SOPInstanceUID
	a.Run("mark", uid, "--marking", string(akintest.JSON(t, marking)))
	a.Try("PUT /instances/"+uid+"/findings", []byte(`{"histology": "CIN2"}`))

	b.open(a.URL + "/#/case/" + uid)
	b.logIn(a.Token)
	b.see(".frames", "Frame 1 of 2")
	b.see(".canvas .os", "")
	b.click("button", "Other frames")
	b.set(`dialog [name="frame"]`, "2")
	b.until(`all('img[alt="Frame 2"]').some((img) => img.naturalWidth > 0)`)
	b.look("frames")
	b.click("button", "Use this frame")
	b.see(".frames", "Frame 2 of 2")
	b.until(`all(".canvas").length && !all(".canvas .os").length`)

	a.Run("mark", uid, "--frame", "1")
	if markings := a.Record(uid).Cervigram.Markings; len(markings) != 1 {
		t.Errorf("the first frame has %d markings", len(markings))
	}

	b.goTo("/worklist?histology=CIN3")
	b.see("p", "No image passes the filters")
	b.set(`.filters [name="histology"]`, "CIN2+")
	b.see(`tr[data-uid="`+uid+`"]`, "")
}
