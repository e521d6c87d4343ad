package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/features/irma"
	"example.com/akin/features/tagger"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/internal/phantom"
	"example.com/akin/internal/testrig"
	"example.com/akin/internal/testrig/akintest"
	"example.com/akin/sidecar/api"
	"example.com/akin/sidecar/ingest/intake"
)

// serve runs Akin beside a folder that holds the archive, approves the model that it trains, and stores the arrivals.
func serve(t testing.TB, archive, arrivals []radiograph) (outcomes []outcome) {
	folder := t.TempDir()
	for _, r := range archive {
		file, uid := encode(t, r)
		testrig.WriteFile(t, folder, uid, file)
	}
	files := map[string][]byte{}
	byUID := map[string]radiograph{}
	for _, r := range arrivals {
		file, uid := encode(t, r)
		files[uid] = file
		byUID[uid] = r
	}

	a := akintest.Serve(t, fmt.Sprintf("[archives.main]\nkind = 'folder'\npath = %q\nwrite_reports = true", folder))
	defer a.Stop()
	a.Settle("main", len(archive))
	var models []*api.Model
	testrig.Eventually(t, "a model", func() bool {
		models = akintest.Call[api.Models](a, "GET /models", nil).Models
		return len(models) > 0
	})
	if !models[0].Check.Passed {
		t.Fatalf("the model was %s", models[0].Check.Verdict)
	}
	testrig.Eventually(t, "the model to tag", func() bool { return a.Status().Model != "" })
	a.Run("model", "approve")
	approved := a.Status().Model

	for uid, file := range files {
		testrig.WriteFile(t, folder, uid, file)
	}
	// The arrivals are read as soon as they are indexed, since they make a new model due.
	a.Await("main", "the arrivals", func(s api.ArchiveStatus) bool { return s.Images == len(archive)+len(arrivals) })
	newest := akintest.Call[api.Records](a, fmt.Sprint("GET /instances?limit=", len(arrivals)), nil)
	for _, found := range newest.Instances {
		r, arrived := byUID[found.SOPInstanceUID]
		if !arrived || found.Annotation.Model != approved {
			t.Fatalf("%s is no arrival, or was tagged by a later model", found.SOPInstanceUID)
		}
		outcomes = append(outcomes, outcomeOf(r, found))
	}
	return outcomes
}

// encode returns a radiograph as a CR object.
func encode(t testing.TB, r radiograph) (file []byte, uid string) {
	img, err := intake.Load(r.path)
	rig.Check(t, err)
	object := phantom.Wrap(img.Grey, phantom.Options{
		PatientID:         r.patient,
		BodyPart:          r.header.BodyPartExamined,
		ViewPosition:      r.header.ViewPosition,
		SeriesDescription: r.header.SeriesDescription,
	})
	object.Set(tag.StationName, r.header.StationName)
	return akintest.Encode(t, object), akintest.UID(object)
}

func outcomeOf(r radiograph, found *api.Record) outcome {
	annotation := found.Annotation
	isOfAnatomy := func(c api.Contradiction) bool { return c.Axis == irma.Anatomy }
	o := outcome{
		radiograph: r,
		tag:        irma.MustParseCode(annotation.Code),
		pixelCode:  irma.MustParseCode(annotation.PixelCode),
		report:     irma.Unknown,
		inReview:   annotation.PartConfidence < tagger.DefaultThreshold,
		inAudit:    slices.ContainsFunc(annotation.Contradictions, isOfAnatomy),
	}
	if found.Report != nil {
		o.report = irma.MustParseCode(found.Report.Code)
	}
	return o
}
