package main

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"example.com/akin/features/cervigram"
	"example.com/akin/internal/bench/corpus"
	"example.com/akin/internal/bench/rig"
	"example.com/akin/sidecar/cervigrams/findings"
	"example.com/akin/sidecar/record"
	"example.com/akin/sidecar/store"
)

const (
	imagesPerPatient = 2
	// rowsPerTransaction keeps SQLite's write-ahead log small.
	rowsPerTransaction = 10_000
)

// A value that is listed more than once is given more often.
var (
	stages      = []cervigram.Stage{cervigram.AceticAcid, cervigram.AceticAcid, cervigram.UnknownStage, cervigram.Iodine}
	hpvResults  = []string{"", "negative", "positive", "positive high-risk", "positive 16", "positive 31", "positive 6"}
	histologies = []string{
		"", "", "normal", "normal", "chronic cervicitis", "CIN1", "CIN1", "LSIL", "CIN2", "HSIL (CIN2)", "CIN2/3", "CIN3",
		"CIN3 with glandular involvement", "AIS", "SCC",
	}
)

func uidOf(row int) string { return fmt.Sprintf("2.25.1%038d", row) }

// copyOf returns the record of a row. It has its own UIDs, pixels, patient and date.
func copyOf(original *record.Instance, row, size int) *record.Instance {
	const days = 3650
	patient := row / imagesPerPatient
	i := *original
	i.ID = 0
	i.SOPInstanceUID = uidOf(row)
	i.StudyInstanceUID = fmt.Sprintf("2.25.2%038d", patient)
	i.StudyDate = time.Date(2015, time.January, 1+row*days/size, 0, 0, 0, 0, time.UTC).Format("20060102")
	i.Pixels = fmt.Sprintf("%x", sha256.Sum256([]byte(i.SOPInstanceUID)))
	i.Patient.ID = fmt.Sprint("P", patient)
	return &i
}

func randomContext(random *rand.Rand) record.ClinicalContext {
	return record.ClinicalContext{
		Stage: stages[random.IntN(len(stages))],
		Findings: record.Findings{
			Histology: histologies[random.IntN(len(histologies))],
			HPV:       hpvResults[random.IntN(len(hpvResults))],
			Swede:     new(random.IntN(findings.MaxSwede + 1)),
		},
	}
}

// fill adds generated cases to the only cervigram in a data folder until there are size of them.
// It writes to the store, because so many imports would take hours.
func fill(t testing.TB, data string, cases *corpus.Cervigrams, size int) {
	ctx := t.Context()
	db, err := store.Open(ctx, filepath.Join(data, store.FileName))
	rig.Check(t, err)
	defer db.Close()
	original, err := db.InstanceByID(ctx, 1)
	rig.Check(t, err)
	random := rand.New(rand.NewPCG(1, 2))

	save := func(tx *store.Tx, row int) {
		generated := cases.At(row)
		i := copyOf(original, row, size)
		rig.Check(t, tx.SaveInstance(ctx, i, nil)) //nolint:forbidigo // No catalogue is open.
		rig.Check(t, tx.SaveCervigramDetails(ctx, &record.CervigramDetails{
			Instance:        i.ID,
			UpToDate:        true,
			Version:         cervigram.Version,
			Look:            generated.Look[:],
			ClinicalContext: randomContext(random),
		}))
		signature, err := generated.Signature.MarshalBinary()
		rig.Check(t, err)
		rig.Check(t, tx.SaveMarking(ctx, &record.Marking{
			Instance:  i.ID,
			Author:    "generated",
			Landmark:  record.OwnLandmark,
			Size:      i.Size(),
			Marking:   generated.Marking,
			Signature: signature,
		}))
	}
	for first := 2; first <= size; first += rowsPerTransaction {
		rig.Check(t, db.Update(ctx, func(tx *store.Tx) error {
			for row := first; row < first+rowsPerTransaction && row <= size; row++ {
				save(tx, row)
			}
			return nil
		}))
	}
}
