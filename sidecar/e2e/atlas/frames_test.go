package atlas

import (
	"image"
	"net/http"
	"testing"

	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
)

func TestAFileIsImportedAndSearchedByTheFrameThatIsNamed(t *testing.T) {
	a := newAtlas(t, 2)
	a.Run("import", "--cervigram", a.folder)
	frames := []*image.RGBA{photograph(1, smallSize), photograph(2, smallSize)}
	video := a.write("video.dcm", akintest.Encode(t, phantom.WrapFrames(frames, phantom.Options{PatientID: "V"})))
	for frame, want := range map[string]string{"1": "1.jpg", "2": "2.jpg"} {
		found := akintest.RunJSON[api.Results](a.Akin, "search", video, "--frame", frame)
		if found.Results[0].SOPInstanceUID != a.records()[want].SOPInstanceUID {
			t.Errorf("frame %s finds %s", frame, found.Results[0].Source)
		}
	}

	for _, step := range []struct {
		flags           []string
		frame, markings int
	}{
		{flags: []string{"--frame", "2", "--marking", lesion}, frame: 2, markings: 1},
		{flags: []string{"--cervigram"}, frame: 2, markings: 1},
		{flags: []string{"--frame", "1"}, frame: 1, markings: 0},
		{flags: []string{"--frame", "2"}, frame: 2, markings: 1},
		{flags: []string{"--marking", otherLesion}, frame: 1, markings: 1},
	} {
		a.Run(append([]string{"import", video}, step.flags...)...)
		got := a.records()["video.dcm"].Cervigram
		if got.Frame != step.frame || got.Frames != 2 || len(got.Markings) != step.markings {
			t.Errorf("after %q, the image is %+v", step.flags, got)
		}
	}

	if result := a.Command("import", video, "--frame", "3"); result.Code == 0 {
		t.Error("a frame that the file lacks is imported")
	}
	route := "PUT /instances/" + a.records()["video.dcm"].SOPInstanceUID + "/frame"
	if answer := a.Try(route, []byte(`{"frame": 2}`)); answer.Status != http.StatusConflict {
		t.Errorf("without an original, the answer is %d %s", answer.Status, answer.Body)
	}
}
