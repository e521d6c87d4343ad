package radiographs_test

import (
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/irma"
	"example.com/akin/sidecar/internal/sitetest"
	"example.com/akin/sidecar/record"
)

const (
	leftKnee        = "1111-120-942-700"
	leftKneeLateral = "1111-230-942-700"
	rightKnee       = "1111-120-943-700"
	eitherKnee      = "1111-120-940-700"
)

// history builds a patient's images. Each has the header of a chest, so only its tag can make it a prior of a knee.
type history struct {
	*sitetest.Site
	seed uint64
}

// exposure describes an image. Its study has the image's UID, and its pixels are new, unless they are given.
type exposure struct {
	uid, code, date, clock string
	study, issuer, patient string
	seed                   uint64
}

func (h *history) add(e exposure) *record.Instance {
	h.seed++
	img := sitetest.Image{UID: e.uid, Patient: e.patient, Study: e.study, Date: e.date, Seed: e.seed}
	if e.study == "" {
		img.Study = e.uid + ".9"
	}
	if e.seed == 0 {
		img.Seed = h.seed
	}
	object := img.Radiograph()
	object.Set(tag.StudyTime, e.clock)
	object.Set(tag.IssuerOfPatientID, e.issuer)
	i := h.Add(object)
	if e.code == "" {
		return i
	}
	return h.Changed(h.Radiographs.Correct(h.Context(), i, irma.MustParseCode(e.code), record.Editor{Name: "QA"}))
}

// expect checks the priors of an image, and which of them is the latest like one.
func (h *history) expect(present *record.Instance, latestLike string, want ...string) {
	h.Helper()
	priors, err := h.Radiographs.Priors(h.Context(), present, record.Filter{})
	h.Must(err)
	var got []string
	for _, prior := range priors {
		got = append(got, prior.Image.SOPInstanceUID)
	}
	if !slices.Equal(got, want) {
		h.Errorf("the priors of %s are %q, want %q", present.SOPInstanceUID, got, want)
	}

	like, err := h.Radiographs.LatestLikePrior(h.Context(), present, record.Filter{})
	h.Must(err)
	var likeUID string
	if like != nil {
		likeUID = like.SOPInstanceUID
	}
	if likeUID != latestLike {
		h.Errorf("the latest like prior of %s is %q, want %q", present.SOPInstanceUID, likeUID, latestLike)
	}
}

func TestPriorsHaveTheSameSideAndViewFirst(t *testing.T) {
	h := &history{Site: sitetest.New(t)}
	present := h.add(exposure{uid: "1.1", code: leftKnee, date: "20250601"})
	h.add(exposure{uid: "1.2", code: rightKnee, date: "20250501"})
	h.add(exposure{uid: "1.3", code: eitherKnee, date: "20250401"})
	h.add(exposure{uid: "1.4", code: leftKneeLateral, date: "20250301"})
	h.add(exposure{uid: "1.5", code: leftKnee, date: "20240101"})
	h.add(exposure{uid: "1.6", code: leftKnee, date: "20250201"})
	h.add(exposure{uid: "1.7", code: leftKnee})
	h.expect(present, "1.6", "1.6", "1.5", "1.4", "1.3", "1.7", "1.2")
}

func TestPriorsAreOnlyThePatientsEarlierImagesOfThatBodyPart(t *testing.T) {
	h := &history{Site: sitetest.New(t)}
	present := h.add(exposure{uid: "1.1", code: leftKnee, date: "20250601"})
	h.add(exposure{uid: "1.2", code: leftKnee, date: "20250602"})
	h.add(exposure{uid: "1.3", code: leftKnee, date: "20250101", patient: "Q"})
	h.add(exposure{uid: "1.4", code: leftKnee, date: "20250101", issuer: "elsewhere"})
	h.add(exposure{uid: "1.5", code: "1111-120-921-700", date: "20250101"})
	h.add(exposure{uid: "1.6", code: leftKneeLateral, date: "20250601", study: "1.1.9"})
	untagged := h.add(exposure{uid: "1.7", date: "20250301"})
	h.add(exposure{uid: "1.8", date: "20250101"})
	h.expect(present, "")
	h.expect(untagged, "")

	rest, err := h.Radiographs.RestOfStudy(t.Context(), present, record.Filter{})
	if err != nil || len(rest) != 1 || rest[0].SOPInstanceUID != "1.6" {
		t.Errorf("the rest of the study is %v, %v", rest, err)
	}
}

func TestStudiesOfOneDayAreOrderedByTheirTimes(t *testing.T) {
	h := &history{Site: sitetest.New(t)}
	noon := h.add(exposure{uid: "1.1", code: chest, date: "20250601", clock: "120000.5"})
	h.add(exposure{uid: "1.2", code: chest, date: "20250601", clock: "0700"})
	h.add(exposure{uid: "1.3", code: chestFromAP, date: "20250601", clock: "093000"})
	h.add(exposure{uid: "1.4", code: chest, date: "20250601", clock: "180000"})
	untimed := h.add(exposure{uid: "1.5", code: chest, date: "20250601"})
	h.expect(noon, "1.3", "1.3", "1.2", "1.5")
	h.expect(untimed, "", "1.4", "1.1", "1.3", "1.2")
}

func TestOnlyTheSameSideAndAnatomyAreLike(t *testing.T) {
	h := &history{Site: sitetest.New(t)}
	h.add(exposure{uid: "1.1", code: rightKnee, date: "20250101"})
	h.expect(h.add(exposure{uid: "1.2", code: leftKnee, date: "20250601"}), "", "1.1")

	const leftFinger = "1111-110-416-700"
	h.add(exposure{uid: "2.1", code: hand, date: "20240101"})
	h.add(exposure{uid: "2.2", code: leftFinger, date: "20250101"})
	h.expect(h.add(exposure{uid: "2.3", code: hand, date: "20250601"}), "2.1", "2.1", "2.2")
}

func TestCopiesOfAPictureAreOnePriorAndNeverTheirOwn(t *testing.T) {
	h := &history{Site: sitetest.New(t)}
	present := h.add(exposure{uid: "1.1", code: chest, date: "20250601", seed: 100})
	h.add(exposure{uid: "1.2", code: chest, date: "20250501", seed: 100})
	h.add(exposure{uid: "1.3", code: chest, date: "20250401", seed: 200})
	h.add(exposure{uid: "1.4", code: chest, date: "20200101", seed: 200})
	h.add(exposure{uid: "1.5", code: chest, date: "20230101"})
	h.expect(present, "1.5", "1.5", "1.4")
}
