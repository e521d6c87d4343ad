package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	imagesPerStudy   = 2
	imagesPerPatient = 4
	stations         = 20
	// rowsPerTransaction keeps SQLite's write-ahead log small.
	rowsPerTransaction = 20_000
)

func uidOf(row int) string { return fmt.Sprintf("2.25.1%038d", row) }

// modalityOf makes one image in a hundred a mammogram, and shares the rest between CR and DX.
func modalityOf(row int) string {
	switch {
	case row%100 == 0:
		return "MG"
	case row%2 == 0:
		return "CR"
	default:
		return "DX"
	}
}

// studyDateOf spreads the rows evenly over ten years.
func studyDateOf(row, size int) string {
	const days = 3650
	return time.Date(2015, time.January, 1+row*days/size, 0, 0, 0, 0, time.UTC).Format("20060102")
}

func studyUIDOf(study int) string { return fmt.Sprintf("2.25.2%038d", study) }

func accessionOf(study int) string { return fmt.Sprintf("A%09d", study) }

func stationOf(number int) string { return fmt.Sprint("XR", number) }

// copyOf returns the record of a row. It has its own UIDs, pixels, patient, date, station, modality and tag.
func copyOf(original *record.Instance, row, size int, codes []corpus.Labelled, random *rand.Rand) *record.Instance {
	study := row / imagesPerStudy
	who := personOf(random.IntN(size / imagesPerPatient))

	i := *original
	i.ID = 0
	i.SOPInstanceUID = uidOf(row)
	i.StudyInstanceUID = studyUIDOf(study)
	i.StudyDate = studyDateOf(row, size)
	i.Modality = modalityOf(row)
	i.Pixels = fmt.Sprintf("%x", sha256.Sum256([]byte(i.SOPInstanceUID)))
	i.Patient.ID = who.id
	i.Patient.Name = who.family + "^" + who.given
	i.Patient.BirthDate = who.birthDate
	i.Attributes = maps.Clone(original.Attributes)
	i.Attributes[record.SexAttribute] = who.sex
	i.Attributes[record.AccessionAttribute] = accessionOf(study)
	i.Attributes[record.StationAttribute] = stationOf(random.IntN(stations))

	tagging := *original.Tagging
	tagging.Code = codes[random.IntN(len(codes))].Code
	// Most confidences are close to 1, as a trained model's are.
	tagging.Confidence = max(0, 1-random.ExpFloat64()/30)
	tagging.PartConfidence = tagging.Confidence
	tagging.Contradictions = nil
	// Three headers in a hundred are wrong, in one of fifty ways, and one in ten is empty.
	if random.IntN(100) < 3 {
		said := fmt.Sprint("PART", random.IntN(50))
		tagging.Contradictions = []record.Contradiction{{Attribute: "BodyPartExamined", Header: said, Pixels: "CHEST"}}
	} else if random.IntN(10) == 0 {
		i.Header.BodyPartExamined = ""
	}
	i.Tagging = &tagging
	return &i
}

// fill copies the only record in a data folder until there are size of them.
// It writes to the store, because a million imports would take hours.
func fill(t testing.TB, data string, keys *corpus.Keys, codes []corpus.Labelled, size int) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(data, store.FileName))
	rig.Check(t, err)
	defer db.Close()
	original, err := db.InstanceByID(ctx, 1)
	rig.Check(t, err)
	signature, err := db.Signature(ctx, original.ID)
	rig.Check(t, err)

	random := rand.New(rand.NewPCG(1, 2))
	for first := 2; first <= size; first += rowsPerTransaction {
		rig.Check(t, db.Update(ctx, func(tx *store.Tx) error {
			for row := first; row < first+rowsPerTransaction && row <= size; row++ {
				i := copyOf(original, row, size, codes, random)
				key := keys.At(row)
				rig.Check(t, tx.SaveInstance(ctx, i, &key)) //nolint:forbidigo // No catalogue is open.
				rig.Check(t, tx.SaveSignature(ctx, i.ID, signature))
			}
			return nil
		}))
	}
}
