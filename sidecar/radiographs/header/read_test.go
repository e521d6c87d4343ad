package header

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/suyashkumar/dicom/pkg/tag"

	"example.com/akin/dicomio"
	"example.com/akin/features/irma"
	"example.com/akin/sidecar/record"
)

func coded(value, scheme, meaning string) dicomio.Dataset {
	var item dicomio.Dataset
	item.Set(tag.CodeValue, value)
	item.Set(tag.CodingSchemeDesignator, scheme)
	item.Set(tag.CodeMeaning, meaning)
	return item
}

func TestAHeaderSurvivesStorage(t *testing.T) {
	var ds dicomio.Dataset
	ds.Set(tag.SOPClassUID, computedRadiography)
	ds.Set(tag.Modality, "CR")
	ds.Set(tag.BodyPartExamined, "Hand")
	ds.Set(tag.ViewPosition, "PA")
	ds.Set(tag.ImageLaterality, "R")
	ds.Set(tag.AnatomicRegionSequence, coded("T-D8700", "SRT", "Hand"))
	ds.Set(tag.ViewCodeSequence, coded("272479007", "SCT", "postero-anterior"))
	ds.Set(tag.SeriesDescription, "HAND PA", "OBL")
	ds.Set(tag.StudyDescription, "x"+strings.Repeat("é", 1000))
	stored, err := json.Marshal(Read(ds))
	if err != nil {
		t.Fatal(err)
	}
	var got record.Header
	if err := json.Unmarshal(stored, &got); err != nil {
		t.Fatal(err)
	}
	want := record.Header{
		SOPClassUID:       computedRadiography,
		Modality:          "CR",
		BodyPartExamined:  "Hand",
		ViewPosition:      "PA",
		Laterality:        irma.Right,
		AnatomicRegions:   []irma.Concept{{Value: "T-D8700", Scheme: "SRT", Meaning: "Hand"}},
		ViewCodes:         []irma.Concept{{Value: "272479007", Scheme: "SCT", Meaning: "postero-anterior"}},
		SeriesDescription: `HAND PA\OBL`,
		StudyDescription:  "x" + strings.Repeat("é", 127),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDoubtfulLateralityIsNone(t *testing.T) {
	// These are SNOMED CT codes.
	const (
		left      = "7771000"
		bilateral = "51440002"
		upper     = "261183002"
	)
	for _, c := range []struct {
		image, series, modifier, bodyPart string
		want                              irma.Side
	}{
		{image: "L", want: irma.Left},
		{series: "r", want: irma.Right},
		{modifier: left, want: irma.Left},
		{bodyPart: "KNEE_RT", want: irma.Right},
		{image: "L", series: "L", modifier: left, bodyPart: "LEFT HAND", want: irma.Left},
		{image: "R", modifier: upper, want: irma.Right},
		{},
		{image: "B"},
		{image: "B", series: "L"},
		{image: "U", series: "L"},
		{image: "L", series: "R"},
		{series: "L/R"},
		{series: "R", modifier: left},
		{series: "R", modifier: bilateral},
		{series: "R", bodyPart: "LEFT HAND"},
		{bodyPart: "L SPINE"},
		{bodyPart: "SPINE L"},
		{bodyPart: "L EXTREMITY"},
	} {
		var ds dicomio.Dataset
		region := coded("85562004", "SCT", "Hand")
		region.Set(tag.AnatomicRegionModifierSequence, coded(c.modifier, "SCT", ""))
		ds.Set(tag.AnatomicRegionSequence, region)
		ds.Set(tag.ImageLaterality, c.image)
		ds.Set(tag.Laterality, c.series)
		ds.Set(tag.BodyPartExamined, c.bodyPart)
		if got := Read(ds).Laterality; got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestFilmIsNotCalledDigital(t *testing.T) {
	for _, c := range []struct {
		header record.Header
		want   irma.Medium
	}{
		{record.Header{SOPClassUID: computedRadiography}, irma.Digital},
		{record.Header{SOPClassUID: computedRadiography + ".2"}, irma.Digital},
		{record.Header{Modality: "DX"}, irma.Digital},
		{record.Header{SOPClassUID: computedRadiography + ".2", Modality: "MG", DetectorType: "FILM"}, irma.Analog},
		{record.Header{SOPClassUID: secondaryCapture, Modality: "CR", ConversionType: "DF"}, irma.Analog},
		{record.Header{SOPClassUID: secondaryCapture, Modality: "CR", ConversionType: "WSD"}, irma.UnknownMedium},
		{record.Header{SOPClassUID: secondaryCapture + ".3", Modality: "DX"}, irma.UnknownMedium},
		{record.Header{SOPClassUID: secondaryCapture, DetectorType: "STORAGE"}, irma.Digital},
		{record.Header{SOPClassUID: "1.2.840.10008.5.1.4.1.1.12.1", Modality: "XA"}, irma.UnknownMedium},
		{record.Header{}, irma.UnknownMedium},
	} {
		if got := Medium(c.header); got != c.want {
			t.Errorf("%+v is %q", c.header, got)
		}
	}
}
